use std::ops::Index;

/// Many ascending lists of numbers in one allocation.
#[derive(Clone, Debug)]
pub struct Lists {
    /// List `n` is `items[starts[n]..starts[n + 1]]`.
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Default for Lists {
    fn default() -> Self {
        Lists::with_capacity(0, 0)
    }
}

impl Lists {
    pub fn with_capacity(lists: usize, entries: usize) -> Lists {
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        Lists { starts, items: Vec::with_capacity(entries) }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn entries(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.starts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    #[inline]
    pub fn push(&mut self, ascending: impl IntoIterator<Item = u32>) {
        self.items.extend(ascending);
        self.starts.push(self.items.len() as u32);
    }

    pub fn push_unordered(&mut self, items: impl IntoIterator<Item = u32>) {
        let start = self.items.len();
        self.items.extend(items);
        if !self.items[start..].is_sorted_by(|a, b| a < b) {
            let mut list = self.items.split_off(start);
            list.sort_unstable();
            list.dedup();
            self.items.append(&mut list);
        }
        self.starts.push(self.items.len() as u32);
    }

    /// For each number below `count`, the lists that hold it.
    pub fn transposed(&self, count: usize) -> Lists {
        // Shifted by one place, so that filling a list moves its start to where the next begins.
        let mut starts = vec![0u32; count + 2];
        self.items.iter().for_each(|&item| starts[item as usize + 2] += 1);
        (2..starts.len()).for_each(|position| starts[position] += starts[position - 1]);
        let mut items = vec![0; self.items.len()];
        for (number, list) in (0..).zip(self.iter()) {
            for &item in list {
                let next = &mut starts[item as usize + 1];
                items[*next as usize] = number;
                *next += 1;
            }
        }
        starts.pop();
        Lists { starts, items }
    }
}

impl Index<usize> for Lists {
    type Output = [u32];

    #[inline]
    fn index(&self, number: usize) -> &[u32] {
        &self.items[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}
