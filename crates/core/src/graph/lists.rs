use std::ops::{Index, IndexMut, Range};

use crate::Idx;

/// Many lists in one allocation, known as compressed sparse rows: the adjacency lists of a graph,
/// or the rows of a sparse matrix. `lists[n]` is a slice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lists<T = u32> {
    /// List `n` is `items[starts[n]..starts[n + 1]]`.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Lists::with_capacity(0, 0)
    }
}

impl<T> Lists<T> {
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        Lists { starts, items: Vec::with_capacity(items) }
    }

    /// `count` lists, from items that each name their list. They keep their order: this is a
    /// counting sort, which goes through `entries` twice.
    pub fn grouped(count: usize, entries: impl Iterator<Item = (usize, T)> + Clone) -> Self
    where
        T: Copy,
    {
        // Shifted by one place, so that filling a list moves its start to where the next begins.
        let mut starts = vec![0u32; count + 2];
        entries.clone().for_each(|(list, _)| starts[list + 2] += 1);
        (2..starts.len()).for_each(|position| starts[position] += starts[position - 1]);
        let total = starts[count + 1] as usize;
        let mut items = entries.clone().next().map_or(Vec::new(), |(_, any)| vec![any; total]);
        entries.for_each(|(list, item)| {
            items[starts[list + 1] as usize] = item;
            starts[list + 1] += 1;
        });
        starts.pop();
        Lists { starts, items }
    }

    /// The number of lists.
    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items of all lists, one list after another.
    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where a list lies in [`Lists::items`].
    #[inline]
    pub fn range(&self, list: usize) -> Range<usize> {
        self.starts[list] as usize..self.starts[list + 1] as usize
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.starts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    /// Adds a list.
    #[inline]
    pub fn push(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
        self.starts.push(u32::new(self.items.len()));
    }

    /// Adds a list, sorted and without repeats.
    pub fn push_set(&mut self, items: impl IntoIterator<Item = T>)
    where
        T: Ord,
    {
        let start = self.items.len();
        self.items.extend(items);
        if !self.items[start..].is_sorted_by(|a, b| a < b) {
            let mut list = self.items.split_off(start);
            list.sort_unstable();
            list.dedup();
            self.items.append(&mut list);
        }
        self.starts.push(u32::new(self.items.len()));
    }

    /// Sorts each list and drops its repeats.
    pub fn sort_and_dedup(&mut self)
    where
        T: Ord + Copy,
    {
        let mut kept = 0;
        for list in 0..self.len() {
            let range = self.range(list);
            self.items[range.clone()].sort_unstable();
            self.starts[list] = u32::new(kept);
            for position in range.clone() {
                if position == range.start || self.items[position] != self.items[kept - 1] {
                    self.items[kept] = self.items[position];
                    kept += 1;
                }
            }
        }
        self.items.truncate(kept);
        *self.starts.last_mut().expect("there is one start more than lists") = u32::new(kept);
    }
}

impl<I: Idx> Lists<I> {
    /// For each number below `count`, the lists that hold it, in ascending order.
    pub fn transposed(&self, count: usize) -> Lists<I> {
        let entries = I::range(self.len())
            .zip(self.iter())
            .flat_map(|(number, list)| list.iter().map(move |item| (item.index(), number)));
        Lists::grouped(count, entries)
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }
}

impl<T> IndexMut<usize> for Lists<T> {
    #[inline]
    fn index_mut(&mut self, list: usize) -> &mut [T] {
        let range = self.range(list);
        &mut self.items[range]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grouping_keeps_the_order_and_transposing_twice_sorts() {
        let lists = Lists::grouped(4, [(2, 1u32), (0, 2), (2, 0)].into_iter());
        assert_eq!(Vec::from_iter(lists.iter()), [&[2][..], &[], &[1, 0], &[]]);
        let twice = lists.transposed(3).transposed(4);
        assert_eq!(Vec::from_iter(twice.iter()), [&[2][..], &[], &[0, 1], &[]]);
    }
}
