//! Transition systems: their parts, what a tester sees of them, and their equivalences.

use std::sync::Arc;

use tspec_core::lts::{
    self, Block, BlockMachine, Deadlock, Endless, Experiment, Rivals, Semantics, Unexpected,
};
use tspec_core::pair::Verdict;
use tspec_core::solve::{Budget, Halt};
use tspec_core::words::{WordSet, Words};
use tspec_core::{Alphabet, machine};

use super::Call;
use super::arguments::At;
use super::entry::builtins;
use super::machines::{symbols, unless};
use crate::narrate::{Account, equivalences, machines, systems};
use crate::value::{self, Model, Outcome, System, Value};

builtins!(
    /// The input alphabet.
    /// Example: `Printer.inputs == { job }`
    #[member]
    fn inputs(call: &mut Call, system: Lts) -> Set<Input> {
        symbols(&system.lts.inputs)
    }

    /// The output alphabet.
    /// Example: `Printer.outputs == { done }`
    #[member]
    fn outputs(call: &mut Call, system: Lts) -> Set<Output> {
        symbols(&system.lts.outputs)
    }

    /// All declared states, reachable or not.
    /// Example: `Printer.states == { idle, busy }`
    #[member]
    fn states(call: &mut Call, system: Lts) -> Set<State> {
        symbols(&system.lts.states)
    }

    /// No state that takes an input can also output.
    /// Example: `Printer is well-structured`
    #[property("well-structured")]
    fn well_structured(call: &mut Call, system: Lts) -> Bool {
        let flaw = system.lts.hasty_inputs().next().map(|input| systems::hasty(&system, input));
        unless(call, flaw, || "no state that takes an input can also output".into())
    }

    /// Every state can take every input, perhaps after internal steps.
    /// Example: `Printer is not receptive`
    #[property]
    fn receptive(call: &mut Call, system: Lts) -> Bool {
        let flaw = system.lts.refusals().next().map(|refusal| systems::refusal(&system, refusal));
        unless(call, flaw, || "every state can take every input".into())
    }

    /// Both have the same responses to inputs that are sent all at once.
    /// Example: `Printer is io-equivalent to Stalling`
    #[property("io-equivalent to")]
    fn io_equivalent_to(call: &mut Call, system: At<Lts>, other: At<Lts>) -> Bool {
        asynchronous(call, [system, other], Semantics::Io)
    }

    /// Both look alike to a tester who sends more inputs whenever the system has fallen quiet.
    /// Example: `Printer is block-equivalent to Stalling`
    #[property("block-equivalent to")]
    fn block_equivalent_to(call: &mut Call, system: At<Lts>, other: At<Lts>) -> Bool {
        asynchronous(call, [system, other], Semantics::Block)
    }

    /// Both have the same traces and deadlocks through an input and an output queue.
    /// Example: `Printer is queue-equivalent to Stalling`
    #[property("queue-equivalent to")]
    fn queue_equivalent_to(call: &mut Call, system: At<Lts>, other: At<Lts>) -> Bool {
        asynchronous(call, [system, other], Semantics::Queue)
    }

    /// Both may pass the same tests: they have the same traces.
    /// Example: `Printer is may-equivalent to Stalling`
    #[property("may-equivalent to")]
    fn may_equivalent_to(call: &mut Call, system: Lts, other: Lts) -> Bool {
        synchronous(call, [system, other], Rivals::may_difference, "they have the same traces")
    }

    /// Both must pass the same tests.
    /// Example: `Printer is not must-equivalent to Stalling`
    #[property("must-equivalent to")]
    fn must_equivalent_to(call: &mut Call, system: Lts, other: Lts) -> Bool {
        let argument = "after each trace, both can diverge or both have the same acceptance sets";
        synchronous(call, [system, other], Rivals::must_difference, argument)
    }

    /// The output words that the system can give, before it falls quiet, for inputs sent all at
    /// once.
    /// Example: `responses(Printer, [job, job]) == { [done, done] }`
    fn responses(call: &mut Call, system: At<Lts>, inputs: At<Word>) -> Set<Seq<Output>> {
        let lts::Lts { inputs: alphabet, outputs, .. } = &system.lts;
        let number = |symbol: tspec_core::Symbol| {
            let foreign = || {
                machines::foreign_to(&system.origin.name, "an input", &symbol, alphabet)
                    .at(inputs.position)
            };
            alphabet.find(&symbol).ok_or_else(foreign)
        };
        let word: Vec<_> =
            inputs.iter().filter_map(Value::spelling).map(number).collect::<Result<_, _>>()?;
        if let Some(cycle) = system.lts.output_cycle() {
            return Err(systems::endless(&system, &cycle).at(system.position).into());
        }
        Ok(words(outputs.recast().into(), system.lts.responses(&word, call.budget)?))
    }

    /// The block observations of at most `upto` symbols, each a sequence of `[inputs, outputs]`.
    /// Example: `[[[], []], [[job], [done]]] in blocks(Printer, upto: 2)`
    fn blocks(call: &mut Call, system: Lts, upto: Count) -> Set<Seq<Seq<Seq<Symbol>>>> {
        let lts = &system.lts;
        let block = |Block { inputs, outputs }: &Block| {
            let sides = [lts.inputs.spell(inputs), lts.outputs.spell(outputs)];
            Value::Seq(sides.iter().map(Value::word).collect())
        };
        let all = lts.blocks(upto, call.budget)?;
        let observations = all.iter().map(|blocks| Value::Seq(blocks.iter().map(block).collect()));
        Ok(Value::Set(value::Set::new(observations.collect())?))
    }

    /// The traces through the queues, of at most `upto` symbols, that no delayed output or added
    /// input explains.
    /// Example: `tracks(Printer, upto: 2) == { [], [job, done] }`
    fn tracks(call: &mut Call, system: Lts, upto: Count) -> Set<Seq<Symbol>> {
        let lts = &system.lts;
        Ok(words(systems::letters(lts).into(), lts.tracks(upto, call.budget)?))
    }

    /// The traces through the queues, of at most `upto` symbols, that can end in silence. `blocked`
    /// keeps those with an unread input, or those without.
    /// Example: `[job, done] in deadlocked_traces(Printer, upto: 2)`
    fn deadlocked_traces(
        call: &mut Call,
        system: Lts,
        upto: Count,
        blocked: Option<Bool>,
    ) -> Set<Seq<Symbol>> {
        let lts = &system.lts;
        let kind = |blocked| if blocked { Deadlock::Blocked } else { Deadlock::Empty };
        let kind = blocked.map(kind);
        Ok(words(systems::letters(lts).into(), lts.deadlocked_traces(upto, kind, call.budget)?))
    }

    /// The machine whose outputs are the system's blocks. `refused` is its answer from an input on
    /// that the system does not take.
    /// Example: `run(as_mealy(Printer), [job]) == ["[done]"]`
    fn as_mealy(call: &mut Call, system: Lts, refused: Option<NewSymbol>) -> Machine {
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

    /// Hennessy's finite-state acceptance trees: the systems that never diverge, as must tests see
    /// them.
    /// Example: `Printer in acceptance_trees()`
    fn acceptance_trees(call: &mut Call) -> Systems {
        Ok(value::Domain::Described(value::Family::AcceptanceTrees).into())
    }

    /// The system that drops each unexpected input, or else goes to a dead state that takes all
    /// inputs.
    /// Example: `made_receptive(Printer, discard: true) is receptive`
    fn made_receptive(call: &mut Call, system: Lts, discard: Bool) -> Lts {
        let System { lts, origin } = &*system;
        let unexpected = if discard { Unexpected::Discard } else { Unexpected::Die };
        let name = format!("made_receptive({})", origin.name);
        Ok(Value::system(lts.made_receptive(unexpected)?, name, origin.source.clone()))
    }
);

fn words(alphabet: Alphabet<tspec_core::Input>, words: Words) -> Value {
    Value::Set(value::Set::Words(WordSet::new(alphabet, words)))
}

fn asynchronous(call: &mut Call, sides: [At<Arc<System>>; 2], semantics: Semantics) -> Outcome {
    let (positions, sides) =
        (sides.each_ref().map(|side| side.position), sides.map(|side| side.value));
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
            Err(systems::endless(&widened, &cycle).at(positions[side]).into())
        }
    }
}

fn synchronous(
    call: &mut Call,
    sides: [Arc<System>; 2],
    difference: fn(&Rivals, &Budget) -> Result<Option<Experiment>, Halt>,
    argument: &str,
) -> Outcome {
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
