//! Sets of words.

use std::sync::Arc;

use tspec_core::solve::Limit;
use tspec_core::words::{WordSet, Words};
use tspec_core::{Input, SymbolSet};

use super::Call;
use super::entry::builtins;
use crate::pairs;
use crate::value::{self, Number, Outcome, Value};

const LENGTH: Limit = Limit { counts: "inputs in the words of `upto` and `exactly`", most: 20_000 };

builtins!(
    /// All words of at most this length.
    /// Example: `upto({ coin }, 1) == { [], [coin] }`
    fn upto(call: &mut Call, alphabet: Set<Symbol>, length: Count) -> Words {
        all(call, &alphabet, 0, length)
    }

    /// All words of this length.
    /// Example: `size(exactly(Gate.inputs, 3)) == 8`
    fn exactly(call: &mut Call, alphabet: Set<Symbol>, length: Count) -> Words {
        all(call, &alphabet, length, length)
    }

    /// Every prefix of a member, `[]` and the member itself included.
    /// Example: `prefixes({ [coin] }) == { [], [coin] }`
    fn prefixes(call: &mut Call, words: Words) -> Tied<Words> {
        map(call, &words, Words::prefixes)
    }

    /// The members that are not a prefix of another.
    /// Example: `maximal({ [coin], [coin, push] }) == { [coin, push] }`
    fn maximal(call: &mut Call, words: Words) -> Tied<Words> {
        map(call, &words, Words::maximal)
    }

    /// Resets plus inputs, after dropping words that are prefixes of others. A reset costs 1 by
    /// default.
    /// Example: `cost(Smoke, reset_cost: 10) == 23`
    fn cost(call: &mut Call, words: Lazy<Words>, reset_cost: Option<ResetCost>) -> Num {
        let price = reset_cost.unwrap_or(1.into());

        // The bounds on an optimum hold for the usual price only.
        words.measure(call, if price == 1.into() { "cost" } else { "" }, |_, set| {
            if let Value::Suite(suite) = &set
                && suite.pair.function().is_some()
            {
                return Ok(pairs::cost(suite)?.into());
            }
            let (resets, inputs) = set
                .as_set()
                .and_then(|set| set.as_words())
                .expect("the argument is a set of words")
                .words
                .effort();
            Ok(Number::from(resets).multiply(&price)?.add(&inputs.into())?.into())
        })
    }
);

fn all(call: &Call, alphabet: &value::Set, shortest: usize, length: usize) -> Outcome {
    let alphabet: SymbolSet<Input> =
        alphabet.members()?.filter_map(|member| member.spelling()).collect();

    LENGTH.admit(length)?;
    let words = Words::all(alphabet.len(), shortest, length)?;
    call.budget.spend(4 * alphabet.len() * length)?;
    Ok(Value::Set(value::Set::Words(WordSet::new(Arc::new(alphabet), words))))
}

fn map(call: &Call, set: &WordSet, change: fn(&Words) -> Result<Words, Limit>) -> Outcome {
    call.budget.spend(8 * set.words.node_count())?;
    Ok(Value::Set(value::Set::Words(WordSet::new(set.alphabet.clone(), change(&set.words)?))))
}
