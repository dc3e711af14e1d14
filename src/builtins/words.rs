//! Sets of words.

use std::sync::Arc;

use tspec_core::solve::Limit;
use tspec_core::words::{WordSet, Words};
use tspec_core::{Input, SymbolSet};

use super::Call;
use super::signature::{Builtin, Parameter, Sig, Sig::*, function, optional, required};
use crate::pairs;
use crate::source::Code;
use crate::value::{self, Fault, Number, Outcome, Value};

const LENGTH: Limit = Limit { counts: "inputs in the words of `upto` and `exactly`", most: 20_000 };

const ALL: &[Parameter] = &[required("alphabet", Set(&Symbol)), required("length", Num)];
const SET: &[Parameter] = &[required("words", Sig::WORDS)];

pub static TABLE: &[Builtin] = &[
    function("upto", ALL, Sig::WORDS, "All words of at most this length.", |call| all(call, false)),
    function("exactly", ALL, Sig::WORDS, "All words of this length.", |call| all(call, true)),
    function(
        "prefixes",
        SET,
        Tied(&Sig::WORDS),
        "Every prefix of a member, `[]` and the member itself included.",
        |call| map(call, Words::prefixes),
    ),
    function(
        "maximal",
        SET,
        Tied(&Sig::WORDS),
        "The members that are not a prefix of another.",
        |call| map(call, Words::maximal),
    ),
    function(
        "cost",
        &[required("words", Sig::WORDS), optional("reset_cost", Num)],
        Num,
        "Resets plus inputs, after dropping words that are prefixes of others. A reset costs 1 by default.",
        cost,
    ),
];

fn all(call: &mut Call, exactly: bool) -> Outcome {
    let alphabet: SymbolSet<Input> =
        call.set(0)?.members()?.filter_map(|member| member.spelling()).collect();
    let length = call.count(1)?;
    LENGTH.admit(length)?;
    let words = Words::all(alphabet.len(), if exactly { length } else { 0 }, length)?;
    call.budget.spend(4 * alphabet.len() * length)?;
    Ok(Value::Set(value::Set::Words(WordSet::new(Arc::new(alphabet), words))))
}

fn map(call: &mut Call, change: fn(&Words) -> Result<Words, Limit>) -> Outcome {
    let set = call.words(0)?;
    call.budget.spend(8 * set.words.node_count())?;
    Ok(Value::Set(value::Set::Words(WordSet::new(set.alphabet.clone(), change(&set.words)?))))
}

fn cost(call: &mut Call) -> Outcome {
    let price = call.given(1, Call::number)?.unwrap_or(1.into());
    if price.is_negative() {
        return Err(Fault::new(Code::OutOfRange, format!("a reset cannot cost {price}"))
            .at(1)
            .into());
    }
    // The bounds on an optimum hold for the usual price only.
    call.measure(if price == 1.into() { "cost" } else { "" }, |_, set| {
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
