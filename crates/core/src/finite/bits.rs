//! Rows of bits, worked on a word at a time.

use std::ops::{Index, Range};

use crate::solve::Limit;

pub const BITS: Limit =
    Limit { counts: "cells in a matrix of tests and candidates", most: 1 << 33 };

/// A set of tests, candidates or couples, by number.
pub type Bits = fixedbitset::FixedBitSet;

const WORD: usize = usize::BITS as usize;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BitMatrix {
    height: usize,
    width: usize,
    words: Vec<usize>,
}

impl BitMatrix {
    pub fn new(height: usize, width: usize) -> Result<BitMatrix, Limit> {
        BITS.admit(height.saturating_mul(width.next_multiple_of(WORD)))?;
        Ok(BitMatrix { height, width, words: vec![0; height * width.div_ceil(WORD)] })
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// What reading one row costs, in steps of the budget.
    pub fn row_steps(&self) -> usize {
        1 + self.width / (8 * WORD)
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[usize]> + Clone {
        (0..self.height).map(|row| &self[row])
    }

    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        let words = self.width.div_ceil(WORD);
        row * words..(row + 1) * words
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [usize] {
        let span = self.span(row);
        &mut self.words[span]
    }

    #[inline]
    pub fn contains(&self, row: usize, column: usize) -> bool {
        has(&self[row], column)
    }

    #[inline]
    pub fn insert(&mut self, row: usize, column: usize) {
        self.row_mut(row)[column / WORD] |= 1 << (column % WORD);
    }

    pub fn insert_range(&mut self, row: usize, Range { mut start, end }: Range<usize>) {
        while start < end {
            let count = (WORD - start % WORD).min(end - start);
            self.row_mut(row)[start / WORD] |= usize::MAX >> (WORD - count) << (start % WORD);
            start += count;
        }
    }

    /// Sets each bit of a row to what `bit` says of its column.
    #[inline]
    pub fn fill(&mut self, row: usize, bit: impl Fn(usize) -> bool) {
        let width = self.width;
        for (start, word) in (0..).step_by(WORD).zip(self.row_mut(row)) {
            let places = 0..WORD.min(width - start);
            *word = places.fold(0, |word, place| word | usize::from(bit(start + place)) << place);
        }
    }

    /// Adds a row without bits, and returns its number.
    pub fn add_row(&mut self) -> Result<usize, Limit> {
        BITS.admit((self.height + 1).saturating_mul(self.width.next_multiple_of(WORD)))?;
        self.words.resize(self.span(self.height).end, 0);
        self.height += 1;
        Ok(self.height - 1)
    }

    pub fn set(&self, row: usize) -> Bits {
        Bits::with_capacity_and_blocks(self.width, self[row].iter().copied())
    }

    pub fn selected(&self, rows: impl IntoIterator<Item = usize>) -> BitMatrix {
        let mut selected = BitMatrix { width: self.width, ..BitMatrix::default() };
        for row in rows {
            selected.words.extend_from_slice(&self[row]);
            selected.height += 1;
        }
        selected
    }

    pub fn transposed(&self) -> BitMatrix {
        let words = vec![0; self.width * self.height.div_ceil(WORD)];
        let mut result = BitMatrix { height: self.width, width: self.height, words };
        for top in (0..self.height).step_by(WORD) {
            for left in (0..self.width).step_by(WORD) {
                let mut square = [0; WORD];
                for (word, row) in square.iter_mut().zip(top..self.height) {
                    *word = self[row][left / WORD];
                }
                transpose(&mut square);
                for (word, row) in square.into_iter().zip(left..self.width) {
                    result.row_mut(row)[top / WORD] = word;
                }
            }
        }
        result
    }
}

impl Index<usize> for BitMatrix {
    type Output = [usize];

    #[inline]
    fn index(&self, row: usize) -> &[usize] {
        &self.words[self.span(row)]
    }
}

/// Swaps the off-diagonal halves of ever smaller squares (Warren, "Hacker's Delight").
fn transpose(square: &mut [usize; WORD]) {
    let (mut half, mut mask) = (WORD / 2, usize::MAX >> (WORD / 2));
    while half > 0 {
        for block in square.chunks_exact_mut(2 * half) {
            let (upper, lower) = block.split_at_mut(half);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = (*upper >> half ^ *lower) & mask;
                *upper ^= swapped << half;
                *lower ^= swapped;
            }
        }
        half /= 2;
        mask ^= mask << half;
    }
}

/// The set of these numbers, all below `size`.
pub fn set_of(size: usize, members: impl IntoIterator<Item = usize>) -> Bits {
    let mut set = Bits::with_capacity(size);
    members.into_iter().for_each(|member| set.insert(member));
    set
}

pub fn complement(set: &Bits) -> Bits {
    let mut others = set.clone();
    others.toggle_range(..);
    others
}

#[inline]
pub fn has(row: &[usize], column: usize) -> bool {
    row[column / WORD] >> (column % WORD) & 1 == 1
}

#[inline]
pub fn meets(a: &[usize], b: &[usize]) -> bool {
    a.iter().zip(b).any(|(a, b)| a & b != 0)
}

#[inline]
pub fn is_subset(a: &[usize], b: &[usize]) -> bool {
    a.iter().zip(b).all(|(a, b)| a & !b == 0)
}

#[inline]
pub fn count_shared(a: &[usize], b: &[usize]) -> usize {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum()
}

pub fn ones(row: &[usize]) -> impl Iterator<Item = usize> {
    shared(row, row)
}

/// The columns that both rows have.
#[inline]
pub fn shared(a: &[usize], b: &[usize]) -> impl Iterator<Item = usize> {
    a.iter().zip(b).enumerate().flat_map(|(position, (a, b))| {
        let mut word = a & b;
        std::iter::from_fn(move || {
            let place = (word != 0).then(|| word.trailing_zeros() as usize)?;
            word &= word - 1;
            Some(position * WORD + place)
        })
    })
}

pub fn insert_all(set: &mut Bits, row: &[usize]) {
    set.as_mut_slice().iter_mut().zip(row).for_each(|(word, row)| *word |= row);
}

pub fn remove_all(set: &mut Bits, row: &[usize]) {
    set.as_mut_slice().iter_mut().zip(row).for_each(|(word, row)| *word &= !row);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    #[test]
    fn ranges_and_transposing_cross_word_borders() {
        for mut rng in random::seeds(30) {
            let (height, width) = (rng.usize(..150), rng.usize(..150));
            let mut matrix = BitMatrix::new(height, width).unwrap();
            let ranges: Vec<_> =
                (0..height).map(|_| rng.usize(..=width)..rng.usize(..=width)).collect();
            (0..height).for_each(|row| matrix.insert_range(row, ranges[row].clone()));
            let mut expected = BitMatrix::new(width, height).unwrap();
            (0..width)
                .for_each(|column| expected.fill(column, |row| ranges[row].contains(&column)));
            assert_eq!(matrix.transposed(), expected);
            assert!(matrix.rows().zip(ranges).all(|(row, range)| ones(row).eq(range)));
        }
    }
}
