//! A specification as the deterministic Mealy machine that most methods want.
//!
//! A Moore machine gets one more input, the *probe*, which stays in the state and answers with its
//! output. A tester sees that output anyway, so the probes are erased from the finished suite. Any
//! Moore machine that passes the erased tests passes the original ones once it has a probe too, so
//! the suite is as complete as it was.

use super::{Method, Obstacle, Promise, Request, checking, complete_suite, generate};
use crate::loose::Observable;
use crate::machine::{Mealy, Step};
use crate::solve::{Budget, Halt, Limit};
use crate::words::{Builder, Edge, NodeId, Words};
use crate::{Error, Idx, Input, State};

/// It comes first, so that it wins ties against inputs that are not free.
const PROBE: Input = Input(0);

/// A minimal machine, whose states are numbered like those of the specification.
pub struct Table {
    pub machine: Mealy,
    has_probe: bool,
}

impl Table {
    /// There is none if answers decide where the specification goes, or overlap too much.
    pub fn of(specification: &Observable, budget: &Budget) -> Result<Option<Table>, Halt> {
        let Some(found) = specification.as_deterministic(budget)? else { return Ok(None) };
        if specification.shown(Observable::INITIAL).is_none() {
            return Ok(Some(Table { machine: found.table, has_probe: false }));
        }
        let mut machine = Mealy::new(specification.state_count(), specification.input_count() + 1);
        for (state, input, step) in found.table.transitions() {
            machine.set(state, Input(input.0 + 1), step);
        }
        for (state, output) in machine.states().filter_map(|s| Some((s, specification.shown(s)?))) {
            machine.set(state, PROBE, Step { output, target: state });
        }
        Ok(Some(Table { machine, has_probe: true }))
    }

    /// The suite of a published method.
    pub fn generate(
        &self,
        method: Method,
        extra: usize,
        budget: &Budget,
    ) -> Result<Words, Error<Obstacle>> {
        Ok(self.without_probes(generate(&self.machine, method, extra, budget)?)?)
    }

    /// One test that is complete for at most `bound` states.
    pub fn checking_sequence(
        &self,
        bound: usize,
        budget: &Budget,
    ) -> Result<Words, Error<Obstacle>> {
        // With a single input there is a single test, whatever the bound.
        if self.machine.input_count() <= 1 + usize::from(self.has_probe) {
            let request =
                Request { promise: Promise::States(bound), keep: &Words::default(), reset_cost: 1 };
            return self.complete_suite(&request, budget);
        }
        let word = checking::checking_sequence(&self.machine, bound, budget)?;
        Ok(self.without_probes(Words::from_words([word])?)?)
    }

    pub(super) fn complete_suite(
        &self,
        request: &Request,
        budget: &Budget,
    ) -> Result<Words, Error<Obstacle>> {
        let keep = self.numbered(request.keep)?;
        let access;
        let promise = match request.promise {
            Promise::Near(words, extra) => {
                access = self.numbered(words)?;
                Promise::Near(&access, extra)
            }
            promise => promise,
        };
        let request = Request { promise, keep: &keep, ..*request };
        Ok(self.without_probes(complete_suite(&self.machine, &request, budget)?)?)
    }

    /// The first transition that is missing, in the specification's numbers.
    pub(super) fn first_gap(&self) -> Option<(State, Input)> {
        self.machine.states().find_map(|state| {
            let row = &self.machine.row(state)[usize::from(self.has_probe)..];
            Some((state, Input::new(row.iter().position(|step| !step.is_defined())?)))
        })
    }

    /// Words of the specification, in the table's numbers.
    fn numbered(&self, words: &Words) -> Result<Words, Limit> {
        match self.has_probe {
            true => words.renumbered(&Vec::from_iter(self.machine.inputs().skip(1))),
            false => Ok(words.clone()),
        }
    }

    /// Tests of the table, as tests of the specification.
    fn without_probes(&self, tests: Words) -> Result<Words, Limit> {
        if !self.has_probe {
            return Ok(tests);
        }
        let (mut builder, mut erased) = (Builder::default(), vec![Words::EMPTY]);
        for node in 1..NodeId::new(tests.node_count()) {
            let edges = tests.edges(node).iter().filter(|edge| edge.input != PROBE);
            let edges = edges.map(|edge| Edge {
                input: Input(edge.input.0 - 1),
                target: erased[edge.target.index()],
            });
            let own = builder.node(false, edges)?;
            let probed = tests.child(node, PROBE).map(|child| erased[child.index()]);
            erased.push(builder.overlay([own].into_iter().chain(probed))?);
        }
        Ok(builder.finish(erased[tests.root().index()]))
    }
}
