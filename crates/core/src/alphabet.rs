use std::ops::Index;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// The name of an input, output or state. A symbol is its spelling.
pub type Symbol = Arc<str>;

/// Symbols in the order of their first appearance, while they are being collected.
#[derive(Clone, Debug, Default)]
pub struct SymbolSet(IndexSet<Symbol, FxBuildHasher>);

impl SymbolSet {
    pub fn with_capacity(symbols: usize) -> SymbolSet {
        SymbolSet(IndexSet::with_capacity_and_hasher(symbols, FxBuildHasher))
    }

    /// `stem`, with as many marks after it as make it a new symbol.
    pub fn unused(&self, stem: &str, mark: char) -> String {
        let mut spelling = stem.to_string();
        while self.contains(&spelling) {
            spelling.push(mark);
        }
        spelling
    }

    /// The symbol's number, after adding it if it is new.
    pub fn intern(&mut self, spelling: &str) -> u32 {
        self.find(spelling).unwrap_or_else(|| self.0.insert_full(spelling.into()).0 as u32)
    }

    #[inline]
    pub fn find(&self, spelling: &str) -> Option<u32> {
        self.0.get_index_of(spelling).map(|position| position as u32)
    }

    pub fn contains(&self, spelling: &str) -> bool {
        self.0.contains(spelling)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Symbol> + Clone {
        self.0.iter()
    }

    pub fn spell(&self, word: &[u32]) -> Vec<Symbol> {
        word.iter().map(|&number| self[number].clone()).collect()
    }

    /// For each symbol of this set, its number in `other`, or [`NONE`](super::NONE).
    pub fn numbers_in(&self, other: &SymbolSet) -> Vec<u32> {
        self.iter().map(|symbol| other.find(symbol).unwrap_or(super::NONE)).collect()
    }
}

/// Order counts, because numbers depend on it.
impl PartialEq for SymbolSet {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_slice() == other.0.as_slice()
    }
}

impl Eq for SymbolSet {}

impl Index<u32> for SymbolSet {
    type Output = Symbol;

    fn index(&self, number: u32) -> &Symbol {
        &self.0[number as usize]
    }
}

impl<S: Into<Symbol>> FromIterator<S> for SymbolSet {
    fn from_iter<I: IntoIterator<Item = S>>(symbols: I) -> Self {
        SymbolSet(symbols.into_iter().map(Into::into).collect())
    }
}

/// A finished, shared list of distinct symbols.
pub type Alphabet = Arc<SymbolSet>;
