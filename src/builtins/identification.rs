//! Words that tell which state a machine is in, and invertible walks.

use std::sync::Arc;

use tspec_core::identification::{self as theory, Ads, Stranded, Unseparated};
use tspec_core::machine::Mealy;
use tspec_core::solve::Optimum;
use tspec_core::words::{WordSet, Words};
use tspec_core::{self as ids, Word};

use super::signature::{Builtin, Parameter, Sig, Sig::*, function, member, optional, required};
use super::{Call, optimum};
use crate::narrate::{Account, identification as narrate, machines, spell};
use crate::value::{self, Model, Number, Outcome, Stop, Value, unpack};

const MACHINE: Parameter = required("machine", Machine);
const STATE: Parameter = required("state", State);
const WORD: Parameter = required("word", Sig::WORD);
const TARGETS: Parameter = required("targets", Set(&State));

pub static TABLE: &[Builtin] = &[
    function(
        "uio",
        &[MACHINE, STATE],
        Sig::WORD,
        "A shortest word that the state answers unlike every other. Absent if there is none.",
        uio,
    ),
    function(
        "pds",
        &[MACHINE],
        Sig::WORD,
        "A shortest word that no two states answer alike. Absent if there is none.",
        pds,
    ),
    function(
        "ads",
        &[MACHINE],
        Tree,
        "An adaptive distinguishing sequence, after Lee and Yannakakis. Absent if there is none.",
        ads,
    ),
    member("depth", &[required("tree", Tree)], Num, "The length of its longest branch.", |call| {
        call.measure("depth", |_, tree| {
            let tree = unpack!(tree, Report);
            let depth = tree.members.iter().find(|(name, _)| *name == "depth");
            depth.expect("a tree has a depth").1.clone()
        })
    }),
    function(
        "characterizing_set",
        &[MACHINE],
        Sig::WORDS,
        "Words whose prefixes hold a shortest separator for any two states that are not equivalent.",
        characterizing_set,
    ),
    function(
        "identifies",
        &[MACHINE, STATE, WORD],
        Bool,
        "Whether the state answers the word unlike every other.",
        identifies,
    ),
    function(
        "invertible",
        &[MACHINE, STATE, WORD, optional("proper", Bool)],
        Bool,
        "Whether no other state answers the word alike and ends in the same state. \
         With `proper`, that must hold for every suffix of the walk.",
        invertible,
    ),
    function(
        "longest_proper_invertible",
        &[MACHINE, STATE],
        Sig::WORD,
        "The inputs of a longest walk into the state that has only invertible transitions and \
         repeats no state.",
        longest_proper_invertible,
    ),
    function(
        "spanning_invertible",
        &[MACHINE, TARGETS],
        Sig::WORDS,
        "The fewest words that give every other state an invertible walk into the targets that \
         repeats no state. Absent if there are none.",
        spanning_invertible,
    ),
    function(
        "reaching_invertible",
        &[MACHINE, required("sources", Set(&State)), TARGETS],
        Sig::WORD,
        "A shortest word that takes the sources onto the targets, and is invertible from each. \
         Absent if there is none.",
        reaching_invertible,
    ),
];

fn uio(call: &mut Call) -> Outcome {
    let (model, table) = call.deterministic(0)?;
    let state = state_for(call, 1, &model)?;
    let found = theory::shortest_uio(&table, state, call.budget);
    optimal_word(found, &model, || narrate::without_uio(&model.machine, &table, state))
}

fn pds(call: &mut Call) -> Outcome {
    let (model, table) = call.deterministic(0)?;
    optimal_word(theory::shortest_pds(&table, call.budget), &model, || {
        match Ads::new(&table, call.budget).as_ref().ok().and_then(Ads::blocking) {
            Some(blocking) => narrate::without_ads(&model.machine, &table, blocking),
            None => "no one word tells all the states apart".into(),
        }
    })
}

fn ads(call: &mut Call) -> Outcome {
    let (model, table) = call.deterministic(0)?;
    let ads = Ads::new(&table, call.budget)?;
    if let Some(blocking) = ads.blocking() {
        return Err(Stop::Absent(narrate::without_ads(&model.machine, &table, blocking).into()));
    }
    let members = vec![("depth", Ok(Number::from(ads.depth()).into()))];
    Ok(Value::Report(Arc::new(value::Report {
        text: narrate::tree(&model.machine, &ads),
        tree: Some(narrate::branches(&model.machine, &ads)),
        members,
    })))
}

fn characterizing_set(call: &mut Call) -> Outcome {
    let (model, table) = call.deterministic(0)?;
    match theory::characterizing_set(&table, call.budget) {
        Ok(words) => Ok(word_set(&model, words)),
        Err(Unseparated::Halted(halt)) => Err(halt.into()),
        Err(Unseparated::Inseparable(a, b)) => {
            Err(Stop::Absent(narrate::inseparable(&model.machine, &[a, b]).into()))
        }
    }
}

fn identifies(call: &mut Call) -> Outcome {
    let (model, table, state, word) = walk(call)?;
    let name = |state| spell::state(&model.machine, state);
    let flaw = leaves(&model, &table, state, &word).or_else(|| {
        let other = theory::lookalike(&table, state, &word)?;
        Some(format!("the word does not tell {} from {}", name(state), name(other)))
    });
    judge(call, flaw, "every other state answers the word differently")
}

fn invertible(call: &mut Call) -> Outcome {
    let (model, table, state, word) = walk(call)?;
    let proper = call.given(3, Call::bool)?.unwrap_or(false);
    let flaw = leaves(&model, &table, state, &word).or_else(|| {
        let (from, word) = match proper {
            true => theory::first_uninvertible(&table, state, &word).map(|(s, i)| (s, vec![i]))?,
            false => (state, word),
        };
        Some(format!(
            "states {} answer {} alike and both end in {}",
            narrate::states(&model.machine, &[from, theory::joiner(&table, from, &word)?]),
            spell::inputs(&model.machine, &word),
            spell::state(&model.machine, table.after(from, &word)?)
        ))
    });
    judge(call, flaw, "no other state answers alike and ends in the same state")
}

fn longest_proper_invertible(call: &mut Call) -> Outcome {
    let (model, table) = call.deterministic(0)?;
    let found = theory::longest_proper_invertible(&table, state_for(call, 1, &model)?, call.budget);
    optimal_word(found.map(|walk| walk.word), &model, || unreachable!("the empty walk is one"))
}

fn spanning_invertible(call: &mut Call) -> Outcome {
    let (model, table) = call.deterministic(0)?;
    let targets = states_for(call, 1, &model)?;
    let (found, stranded) = match theory::spanning_invertible(&table, &targets, call.budget) {
        Ok(found) => (found, None),
        Err(Stranded(state)) => (Optimum::Impossible, Some(state)),
    };
    let as_set = |words: Vec<Word>| {
        word_set(&model, Words::from_words(&words).expect("the search kept within a lower limit"))
    };
    optimum(found.map(as_set), "size", || {
        let state = narrate::states(&model.machine, stranded.as_slice());
        format!("state {state} has no invertible walk to the targets that repeats no state")
    })
}

fn reaching_invertible(call: &mut Call) -> Outcome {
    let (model, table) = call.deterministic(0)?;
    let (sources, targets) = (states_for(call, 1, &model)?, states_for(call, 2, &model)?);
    optimal_word(
        theory::reaching_invertible(&table, &sources, &targets, call.budget),
        &model,
        || "no word that is invertible from every source takes them onto the targets".into(),
    )
}

fn optimal_word(
    found: Optimum<Word>,
    model: &Model,
    why_absent: impl FnOnce() -> String,
) -> Outcome {
    let spelt = found.map(|word| Value::word(&model.machine.inputs().spell(&word)));
    optimum(spelt, "length", why_absent)
}

fn word_set(model: &Model, words: Words) -> Value {
    Value::Set(value::Set::Words(WordSet::new(model.machine.inputs().clone(), words)))
}

/// True unless there is a `flaw`.
fn judge(call: &mut Call, flaw: Option<String>, otherwise: &str) -> Outcome {
    call.verdict(flaw.is_none(), || Account::evaluated(flaw.as_deref().unwrap_or(otherwise)))
}

/// The machine, state and word of a call that is about to give that word to every state.
fn walk(call: &mut Call) -> Result<(Model, Arc<Mealy>, ids::State, Word), Stop> {
    let (model, table) = call.deterministic(0)?;
    let (state, word) = (state_for(call, 1, &model)?, call.word_for(2, &model)?);
    call.budget.spend(table.state_count() * (1 + word.len()))?;
    Ok((model, table, state, word))
}

/// Where the walk meets a missing transition, if it does.
fn leaves(model: &Model, table: &Mealy, state: ids::State, word: &[ids::Input]) -> Option<String> {
    let defined = table.run(state, word).count();
    let input = spell::symbol(&model.machine.inputs()[*word.get(defined)?]);
    let stuck = spell::state(&model.machine, table.after(state, &word[..defined])?);
    Some(format!("state {stuck} has no transition for {input}"))
}

fn state_for(call: &mut Call, position: usize, model: &Model) -> Result<ids::State, Stop> {
    state_named(&call.symbol(position)?, position, model)
}

fn states_for(call: &mut Call, position: usize, model: &Model) -> Result<Vec<ids::State>, Stop> {
    let set = call.set(position)?;
    let names = set.members()?.filter_map(|member| member.spelling());
    names.map(|name| state_named(&name, position, model)).collect()
}

fn state_named(name: &ids::Symbol, position: usize, model: &Model) -> Result<ids::State, Stop> {
    let states = model.machine.states();
    states
        .find(name)
        .ok_or_else(|| machines::foreign(model, "a state", name, states).at(position).into())
}
