//! Transition systems: their parts, what a tester sees of them, and their equivalences.

use std::sync::Arc;

use tspec_core::lts::{
    self, Block, BlockMachine, Deadlock, Endless, Experiment, Rivals, Semantics, Unexpected,
};
use tspec_core::pair::Verdict;
use tspec_core::solve::{Budget, Halt};
use tspec_core::words::{WordSet, Words};
use tspec_core::{Alphabet, Idx, machine};

use super::Call;
use super::machines::unless;
use super::signature::{
    Builtin, Parameter, Sig, Sig::*, function, member, optional, property, required,
};
use crate::narrate::{Account, equivalences, machines, systems};
use crate::value::{self, Model, Outcome, Stop, System, Value, unpack};

const ONE: &[Parameter] = &[required("system", Lts)];
const TWO: &[Parameter] = &[required("system", Lts), required("other", Lts)];
const BOUNDED: &[Parameter] = &[required("system", Lts), required("upto", Num)];
const TRACES: Sig = Set(&Seq(&Symbol));

pub static TABLE: &[Builtin] = &[
    member("inputs", ONE, Set(&Input), "The input alphabet.", |call| {
        symbols(&system(call, 0)?.lts.inputs)
    }),
    member("outputs", ONE, Set(&Output), "The output alphabet.", |call| {
        symbols(&system(call, 0)?.lts.outputs)
    }),
    member("states", ONE, Set(&State), "All declared states, reachable or not.", |call| {
        symbols(&system(call, 0)?.lts.states)
    }),
    property("well-structured", ONE, "No state that takes an input can also output.", |call| {
        let system = system(call, 0)?;
        let flaw = system.lts.hasty_inputs().next().map(|input| systems::hasty(&system, input));
        unless(call, flaw, || "no state that takes an input can also output".into())
    }),
    property(
        "receptive",
        ONE,
        "Every state can take every input, perhaps after internal steps.",
        |call| {
            let system = system(call, 0)?;
            let flaw =
                system.lts.refusals().next().map(|refusal| systems::refusal(&system, refusal));
            unless(call, flaw, || "every state can take every input".into())
        },
    ),
    property(
        "io-equivalent to",
        TWO,
        "Both have the same responses to inputs that are sent all at once.",
        |call| asynchronous(call, Semantics::Io),
    ),
    property(
        "block-equivalent to",
        TWO,
        "Both look alike to a tester who sends more inputs whenever the system has fallen quiet.",
        |call| asynchronous(call, Semantics::Block),
    ),
    property(
        "queue-equivalent to",
        TWO,
        "Both have the same traces and deadlocks through an input and an output queue.",
        |call| asynchronous(call, Semantics::Queue),
    ),
    property(
        "may-equivalent to",
        TWO,
        "Both may pass the same tests: they have the same traces.",
        |call| synchronous(call, Rivals::may_difference, "they have the same traces"),
    ),
    property("must-equivalent to", TWO, "Both must pass the same tests.", |call| {
        let argument = "after each trace, both can diverge or both have the same acceptance sets";
        synchronous(call, Rivals::must_difference, argument)
    }),
    function(
        "responses",
        &[required("system", Lts), required("inputs", Sig::WORD)],
        Set(&Seq(&Output)),
        "The output words that the system can give, before it falls quiet, for inputs sent all at once.",
        responses,
    ),
    function(
        "blocks",
        BOUNDED,
        Set(&Seq(&Seq(&Seq(&Symbol)))),
        "The block observations of at most `upto` symbols, each a sequence of `[inputs, outputs]`.",
        blocks,
    ),
    function(
        "tracks",
        BOUNDED,
        TRACES,
        "The traces through the queues, of at most `upto` symbols, that no delayed output or added input explains.",
        |call| {
            let lts = &system(call, 0)?.lts;
            Ok(words(systems::letters(lts).into(), lts.tracks(call.count(1)?, call.budget)?))
        },
    ),
    function(
        "deadlocked_traces",
        &[required("system", Lts), required("upto", Num), optional("blocked", Bool)],
        TRACES,
        "The traces through the queues, of at most `upto` symbols, that can end in silence. `blocked` keeps those with an unread input, or those without.",
        |call| {
            let (lts, longest) = (&system(call, 0)?.lts, call.count(1)?);
            let kind = |blocked| if blocked { Deadlock::Blocked } else { Deadlock::Empty };
            let kind = call.given(2, Call::bool)?.map(kind);
            Ok(words(
                systems::letters(lts).into(),
                lts.deadlocked_traces(longest, kind, call.budget)?,
            ))
        },
    ),
    function(
        "as_mealy",
        &[required("system", Lts), optional("refused", NewSymbol)],
        Machine,
        "The machine whose outputs are the system's blocks. `refused` is its answer from an input on that the system does not take.",
        as_mealy,
    ),
    function(
        "acceptance_trees",
        &[],
        Systems,
        "Hennessy's finite-state acceptance trees: the systems that never diverge, as must tests see them.",
        |_| Ok(value::Domain::Described(value::Family::AcceptanceTrees).into()),
    ),
    function(
        "made_receptive",
        &[required("system", Lts), required("discard", Bool)],
        Lts,
        "The system that drops each unexpected input, or else goes to a dead state that takes all inputs.",
        |call| {
            let System { lts, origin } = &*system(call, 0)?;
            let unexpected = if call.bool(1)? { Unexpected::Discard } else { Unexpected::Die };
            let name = format!("made_receptive({})", origin.name);
            Ok(Value::system(lts.made_receptive(unexpected)?, name, origin.source.clone()))
        },
    ),
];

fn system(call: &mut Call, position: usize) -> Result<Arc<System>, Stop> {
    let system = unpack!(call.value(position)?, System);
    call.budget.spend(system.lts.states.len() + system.lts.transitions().len())?;
    Ok(system)
}

fn symbols<I: Idx>(alphabet: &Alphabet<I>) -> Outcome {
    Ok(Value::Set(value::Set::of_symbols(alphabet)?))
}

fn words(alphabet: Alphabet<tspec_core::Input>, words: Words) -> Value {
    Value::Set(value::Set::Words(WordSet::new(alphabet, words)))
}

fn asynchronous(call: &mut Call, semantics: Semantics) -> Outcome {
    let sides = [system(call, 0)?, system(call, 1)?];
    let (rivals, names) = (Rivals::new(&sides[0].lts, &sides[1].lts), names(&sides));
    match rivals.equivalence(semantics, call.budget) {
        Ok(Verdict::Proved(proof)) => call.verdict(true, || equivalences::proof(proof, semantics)),
        Ok(Verdict::Refuted(witness)) => {
            call.verdict(false, || equivalences::witness(&witness, &rivals, names))
        }
        Ok(Verdict::Unknown(progress)) => Err(equivalences::progress(progress, semantics).into()),
        Err(Endless { side, cycle }) => {
            let widened =
                System { lts: rivals.systems[side].clone(), origin: sides[side].origin.clone() };
            Err(systems::endless(&widened, &cycle).at(side).into())
        }
    }
}

fn synchronous(
    call: &mut Call,
    difference: fn(&Rivals, &Budget) -> Result<Option<Experiment>, Halt>,
    argument: &str,
) -> Outcome {
    let sides = [system(call, 0)?, system(call, 1)?];
    let rivals = Rivals::new(&sides[0].lts, &sides[1].lts);
    let found = difference(&rivals, call.budget).map_err(value::Unknown::from)?;
    call.verdict(found.is_none(), || match found {
        Some(test) => equivalences::experiment(&test, &rivals, names(&sides)),
        None => Account::new("bisimulation up to congruence", argument),
    })
}

fn names(sides: &[Arc<System>; 2]) -> [&str; 2] {
    match sides.each_ref().map(|side| &*side.origin.name) {
        [left, right] if left == right => ["the first", "the second"],
        distinct => distinct,
    }
}

fn responses(call: &mut Call) -> Outcome {
    let system = system(call, 0)?;
    let lts::Lts { inputs, outputs, .. } = &system.lts;
    let number = |symbol: tspec_core::Symbol| {
        let foreign =
            || machines::foreign_to(&system.origin.name, "an input", &symbol, inputs).at(1);
        inputs.find(&symbol).ok_or_else(foreign)
    };
    let word: Vec<_> = call
        .sequence(1)?
        .iter()
        .filter_map(Value::spelling)
        .map(number)
        .collect::<Result<_, _>>()?;
    if let Some(cycle) = system.lts.output_cycle() {
        return Err(systems::endless(&system, &cycle).at(0).into());
    }
    Ok(words(outputs.recast().into(), system.lts.responses(&word, call.budget)?))
}

fn blocks(call: &mut Call) -> Outcome {
    let lts = &system(call, 0)?.lts;
    let block = |Block { inputs, outputs }: &Block| {
        let sides = [lts.inputs.spell(inputs), lts.outputs.spell(outputs)];
        Value::Seq(sides.iter().map(Value::word).collect())
    };
    let all = lts.blocks(call.count(1)?, call.budget)?;
    let observations = all.iter().map(|blocks| Value::Seq(blocks.iter().map(block).collect()));
    Ok(Value::Set(value::Set::new(observations.collect())?))
}

fn as_mealy(call: &mut Call) -> Outcome {
    let (system, refused) = (system(call, 0)?, call.given(1, Call::symbol)?);
    let BlockMachine { table, answers, states } = (system.lts)
        .as_mealy(refused.is_some(), call.budget)
        .map_err(|why| systems::not_mealy(&system, why))?;
    let name =
        |answer| systems::answer(&system.lts, answer, refused.as_deref().unwrap_or_default());
    let outputs = Alphabet::new(answers.iter().map(name).collect());
    let machine =
        machine::Machine::named(&table, system.lts.inputs.clone(), outputs, states.into())?;
    Ok(Value::Machine(Model::new(machine, format!("as_mealy({})", system.origin.name), None)))
}
