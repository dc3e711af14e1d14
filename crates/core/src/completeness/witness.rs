//! The replay, which alone makes a [`Witness`]. It shares no code with the searches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Question;
use super::changes::{Change, Likeness};
use super::evidence::Findings;
use crate::machine::{Machine, Mealy};
use crate::pair::{Domain, Undecided};
use crate::words::Words;
use crate::{Idx, Output, State, SymbolSet, Word};

/// A machine of the domain that passes the suite and is wrong. It numbers inputs and outputs as
/// the specification does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Witness {
    pub machine: Machine,
    /// A shortest word that exposes it: the test to add.
    pub trace: Word,
    /// For each of its states, the state of the declared specification that it stands for.
    pub like: Vec<State>,
    /// The states that it has in addition to one for each state stood for.
    pub copies: Vec<State>,
    /// Its differences, each after a shortest word to its source. `usual` is in declared states.
    /// The faults come first, and of those the ones on the trace, in its order.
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
    /// The two words of a `merging` set that it merges.
    Merged([Word; 2]),
    Local,
    Sat,
}

/// Differences past this many are left out of a witness's account.
const CHANGES_KEPT: usize = 1_000;

impl Witness {
    /// Names a minimal machine's states after the specification's.
    pub(super) fn name(
        question: &Question,
        table: &Mealy,
        outputs: &SymbolSet<Output>,
    ) -> Result<Machine, Undecided> {
        let likeness = Likeness::new(table, &question.total);
        let declared = question.subject.states();
        let mut names = SymbolSet::default();
        let mut copies = vec![0; question.originals.len()];
        for state in table.states() {
            let like = likeness.like[state].index();
            let original = &declared[question.originals[like]];
            let mut name = original.to_string();
            while likeness.is_copy(state) && (declared.contains(&name) || names.contains(&name)) {
                copies[like] += 1;
                name = if copies[like] <= 3 {
                    format!("{original}{}", "'".repeat(copies[like]))
                } else {
                    format!("{original}'{}", copies[like])
                };
            }
            names.intern(&name);
        }
        let mut outputs = outputs.clone();
        let needed =
            table.transitions().map(|(_, _, step)| step.output.index() + 1).max().unwrap_or(0);
        let mut unused = String::from("other");
        while outputs.len() < needed {
            outputs.intern(&unused);
            unused.push('_');
        }
        Ok(Machine::named(table, question.subject.inputs().clone(), outputs.into(), names.into())?)
    }

    /// Checks that `machine` is in the domain, passes the suite and is wrong.
    ///
    /// # Panics
    /// If it is not a witness: a search has a bug, and no verdict may come of it.
    pub(super) fn replay(
        question: &Question,
        domain: &Domain,
        machine: Machine,
        origin: Origin,
    ) -> Result<Witness, Undecided> {
        let table = machine.table().expect("a witness is deterministic");
        assert!(table.is_total(), "a witness is total");
        // A listed machine was checked as listed, which may be neither minimal nor total.
        if !matches!(origin, Origin::Listed(_)) {
            assert!(
                domain.contains(&machine, Some(question.subject), question.budget)? == Some(true),
                "the witness is outside the domain"
            );
        }
        assert!(passes(&table, &question.declared, question.tests), "the witness fails the suite");
        let trace = question.goal().disagreement(&table).expect("the witness is correct");
        let answers = |machine: &Mealy| {
            machine.run(machine.initial, &trace).map(|step| step.output).collect::<Vec<_>>()
        };
        let (expected, actual) = (answers(&question.declared), answers(&table));
        assert!(
            expected.len() == trace.len() && expected != actual,
            "the trace shows no difference"
        );

        let likeness = Likeness::new(&table, &question.total);
        let declared = |state: State| question.originals[state];
        let describe = |mut change: Change| {
            change.usual.target = declared(change.usual.target);
            (likeness.cover.word(change.source), change)
        };
        let mut changes = likeness.changes(&table, &question.specification);
        let sources = std::iter::once(table.initial)
            .chain(table.run(table.initial, &trace).map(|step| step.target));
        let mut first_taken = FxHashMap::default();
        for (position, transition) in sources.zip(trace.iter().copied()).enumerate() {
            first_taken.entry(transition).or_insert(position);
        }
        changes.sort_by_key(|change| {
            let taken = first_taken.get(&(change.source, change.input)).filter(|_| change.is_fault);
            (!change.is_fault, taken.copied().unwrap_or(usize::MAX))
        });
        Ok(Witness {
            changes: changes.into_iter().take(CHANGES_KEPT).map(describe).collect(),
            copies: table.states().filter(|&state| likeness.is_copy(state)).collect(),
            like: likeness.like.iter().map(|&state| declared(state)).collect(),
            machine,
            trace,
            origin,
            findings: Findings::default(),
        })
    }
}

fn passes(machine: &Mealy, specification: &Mealy, tests: &Words) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![(tests.root(), specification.initial, machine.initial)];
    while let Some((node, specified, state)) = pending.pop() {
        for edge in tests.edges(node) {
            let (expected, actual) =
                (specification.step(specified, edge.input), machine.step(state, edge.input));
            if expected.output != actual.output {
                return false;
            }
            let next = (edge.target, expected.target, actual.target);
            if edge.target != Words::LEAF && seen.insert(next) {
                pending.push(next);
            }
        }
    }
    true
}
