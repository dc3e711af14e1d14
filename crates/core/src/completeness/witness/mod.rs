//! Turns a table that a search found into a [`Witness`]: `shrink` makes it as like the specification
//! as it can, `changes` finds what each state stands for, [`name`] makes it a machine, and `replay`
//! checks it with code of its own.

mod changes;
mod replay;
mod shrink;

pub use changes::Change;
use changes::Likeness;
pub use shrink::shrink;

use super::evidence::Findings;
use super::{Cell, Question};
use crate::machine::{Machine, Mealy};
use crate::pair::merging_words;
use crate::{Alphabet, Error, Idx, Input, Output, State, SymbolSet, Word};

/// A machine of the domain that passes the suite and is wrong. It numbers inputs and outputs as
/// the specification does. States of the specification are declared ones.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Witness {
    pub machine: Machine,
    /// A shortest word that exposes it: the test to add. It is empty if a Moore machine starts
    /// with a wrong output.
    pub trace: Word,
    /// For each input of the trace, the answers that the specification allows after those so far.
    pub allowed: Vec<Vec<Output>>,
    /// A prefix of the trace and another word that it takes to one state, with the two states that
    /// the specification has there.
    pub confused: Option<[(Word, State); 2]>,
    /// For each of its states, the state of the specification that it stands for.
    pub like: Vec<State>,
    /// The states that it has in addition to one for each state stood for.
    pub copies: Vec<State>,
    /// Its differences, each after a shortest word to its source. The faults come first, and of
    /// those the ones on the trace, in its order.
    pub changes: Vec<(Word, Change)>,
    pub origin: Origin,
    /// What the search had seen of the suite's other gaps.
    pub findings: Findings,
}

/// What found a witness.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It is, or behaves like, this listed machine.
    Listed(Machine),
    /// The two words of a `merging` set that it merges, and the state of the specification if they
    /// reach one there too.
    Merged([Word; 2], Option<State>),
    Local,
    Sat,
}

/// A copy is named with up to this many primes, and after that with a number.
const MOST_PRIMES: usize = 3;

/// The minimal form of a total table, with its states named after the specification's. It is a
/// Moore machine if it has an initial output.
pub(super) fn name(
    question: &Question,
    table: &Mealy,
    initial_output: Option<Output>,
    outputs: &SymbolSet<Output>,
) -> Result<Machine, Error> {
    let (table, shown) = minimal(table, initial_output);
    let likeness = Likeness::new(&table, question);
    let declared = question.subject.states();
    let (mut names, mut copies) = (SymbolSet::default(), vec![0; question.originals.len()]);
    for state in table.states() {
        let like = likeness.like[state];
        let original = &declared[question.originals[like]];
        let mut name = original.to_string();
        while (likeness.is_copy(state) && declared.contains(&name)) || names.contains(&name) {
            copies[like] += 1;
            name = match copies[like] {
                count @ ..=MOST_PRIMES => format!("{original}{}", "'".repeat(count)),
                count => format!("{original}'{count}"),
            };
        }
        names.intern(&name);
    }
    // Where the specification says "any other answer", the witness gives one of its own.
    let any = question.subject.any_output();
    let spelling = |(output, name): (Output, &_)| match Some(output) == any {
        true => outputs.unused("other", '_').into(),
        false => std::sync::Arc::clone(name),
    };
    let mut outputs = SymbolSet::from_iter(Output::enumerate(outputs.iter()).map(spelling));
    let used = table.transitions().map(|(.., step)| step.output).chain(initial_output).max();
    while used.is_some_and(|greatest| outputs.len() <= greatest.index()) {
        outputs.intern(&outputs.unused("other", '_'));
    }
    let (inputs, outputs) = (question.subject.inputs().clone(), Alphabet::new(outputs));
    let arcs = table.transitions().map(|(state, input, step)| (state, input, step.target));
    Ok(match shown {
        Some(shown) => Machine::moore(inputs, outputs, names.into(), table.initial, shown, arcs)?,
        None => Machine::named(&table, inputs, outputs, names.into())?,
    })
}

/// With an initial output it is minimised as a Moore machine, and comes with its states' outputs.
pub(super) fn minimal(
    table: &Mealy,
    initial_output: Option<Output>,
) -> (Mealy, Option<Vec<Output>>) {
    let Some(initial_output) = initial_output else { return (table.minimize().machine, None) };
    let probed = table.with_probe(initial_output).minimize().machine;
    let probe = Input::new(table.input_count());
    let mut minimal = Mealy::new(probed.state_count(), table.input_count());
    for (state, input, step) in probed.transitions().filter(|&(_, input, _)| input != probe) {
        minimal.set(state, input, step);
    }
    (minimal, Some(probed.states().map(|state| probed.step(state, probe).output).collect()))
}

/// Which words a minimal witness merges, if its cell asks for that.
pub(super) fn merge_in(question: &Question, cell: &Cell, table: &Mealy) -> Option<Origin> {
    let words = merging_words(table, cell.merging.first()?)?;
    let [a, b] = words.each_ref().map(|word| specified_state(question, table, word));
    Some(Origin::Merged(words, a.filter(|_| a == b).map(|state| question.originals[state])))
}

/// Where the specification is after a word and the machine's answers to it, if it allows them.
fn specified_state(question: &Question, table: &Mealy, word: &[Input]) -> Option<State> {
    let mut steps = word.iter().zip(table.run(table.initial, word));
    steps.try_fold(question.total.initial, |state, (&input, step)| {
        question.after(state, input, step.output)
    })
}
