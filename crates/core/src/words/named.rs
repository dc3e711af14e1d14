//! Sets of words with the names of their inputs.

use std::sync::Arc;

use super::{Bulk, Operation, Words};
use crate::solve::Limit;
use crate::{Alphabet, Idx, Input, Symbol, SymbolSet, Word};

/// A set of words with the alphabet that spells them. `==` compares the representation; use
/// [`WordSet::canonical`] to compare the sets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WordSet {
    pub alphabet: Alphabet<Input>,
    pub words: Arc<Words>,
}

/// Why a set of words cannot be spelt in another alphabet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Misspelt {
    Foreign(Symbol),
    TooLarge(Limit),
}

impl WordSet {
    pub fn new(alphabet: Alphabet<Input>, words: Words) -> WordSet {
        WordSet { alphabet, words: Arc::new(words) }
    }

    pub fn from_spelt<S: AsRef<str>>(
        words: impl IntoIterator<Item = impl IntoIterator<Item = S>>,
    ) -> Result<WordSet, Limit> {
        let (mut alphabet, mut bulk, mut numbers) =
            (SymbolSet::default(), Bulk::default(), Word::new());
        for word in words {
            numbers.clear();
            numbers.extend(word.into_iter().map(|symbol| alphabet.intern(symbol.as_ref())));
            bulk.insert(&numbers)?;
        }
        Ok(WordSet::new(alphabet.into(), bulk.finish()?))
    }

    /// The same words, numbered as in `alphabet`.
    pub fn over(&self, alphabet: &SymbolSet<Input>) -> Result<Arc<Words>, Misspelt> {
        let numbers = self.alphabet.numbers_in(alphabet);
        if Input::enumerate(&numbers).all(|(old, &new)| old == new) {
            return Ok(self.words.clone());
        }
        let used = self.words.used_inputs(numbers.len());
        match (0..numbers.len()).find(|&input| used[input] && numbers[input] == Input::NONE) {
            Some(foreign) => Err(Misspelt::Foreign(self.alphabet[Input::new(foreign)].clone())),
            None => self.words.renumbered(&numbers).map(Arc::new).map_err(Misspelt::TooLarge),
        }
    }

    /// The symbols that some word has, in the order of the alphabet.
    pub fn used_symbols(&self) -> impl Iterator<Item = &Symbol> {
        let used = self.words.used_inputs(self.alphabet.len());
        self.alphabet.iter().zip(used).filter_map(|(symbol, is_used)| is_used.then_some(symbol))
    }

    /// The form that equal sets share: over the symbols in use, sorted.
    pub fn canonical(&self) -> Result<WordSet, Limit> {
        let mut symbols: Vec<Symbol> = self.used_symbols().cloned().collect();
        symbols.sort_unstable();
        let alphabet = SymbolSet::from_iter(symbols);
        let words = self.words.renumbered(&self.alphabet.numbers_in(&alphabet))?;
        Ok(WordSet::new(alphabet.into(), words))
    }

    pub fn contains<S: AsRef<str>>(&self, word: impl IntoIterator<Item = S>) -> bool {
        let word: Option<Word> =
            word.into_iter().map(|symbol| self.alphabet.find(symbol.as_ref())).collect();
        word.is_some_and(|word| self.words.contains(&word))
    }

    pub fn combine(&self, operation: Operation, other: &WordSet) -> Result<WordSet, Limit> {
        self.with(other, |left, right| left.combine(operation, right))
    }

    pub fn concat(&self, other: &WordSet) -> Result<WordSet, Limit> {
        self.with(other, Words::concat)
    }

    fn with(
        &self,
        other: &WordSet,
        operation: impl FnOnce(&Words, &Words) -> Result<Words, Limit>,
    ) -> Result<WordSet, Limit> {
        if self.alphabet == other.alphabet {
            return Ok(WordSet::new(self.alphabet.clone(), operation(&self.words, &other.words)?));
        }
        let mut alphabet = SymbolSet::clone(&self.alphabet);
        let numbers: Word = other.alphabet.iter().map(|symbol| alphabet.intern(symbol)).collect();
        Ok(WordSet::new(
            alphabet.into(),
            operation(&self.words, &other.words.renumbered(&numbers)?)?,
        ))
    }
}
