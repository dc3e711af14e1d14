//! The machines that leave the specification at one transition, run through a few copied states,
//! and then take one wrong step.

use fixedbitset::FixedBitSet;

use super::apartness::{Class, Graph, Observed};
use super::sieve::Sieve;
use super::walker::Walker;
use crate::machine::{Mealy, Step};
use crate::solve::{Budget, Halt};
use crate::words::{Edge, NodeId};
use crate::{Idx, Input, NONE, State};

/// Among more states than this, it pays to sift the targets of the wrong step.
pub const MANY_STATES: usize = 100;

pub struct Chains<'q> {
    total: &'q Mealy,
    /// Changed in place, and changed back.
    machine: Mealy,
    hosts: Option<Hosts>,
    walker: Walker<(Class, State)>,
    budget: &'q Budget<'q>,
}

/// The inputs that the copies take, of which the last goes wrong.
#[derive(Clone, Copy)]
pub enum Route<'r> {
    /// Every word of this length that the specification defines.
    Any(usize),
    Along(&'r [Input]),
}

/// Says whether a machine will do.
type Judge<'j> = dyn FnMut(&Mealy) -> Result<bool, Halt> + 'j;

impl<'q> Chains<'q> {
    /// Sifting passes over a machine that gets through a test only by going wrong twice in it.
    pub fn new(total: &'q Mealy, sifts: bool, budget: &'q Budget<'q>) -> Self {
        let hosts = sifts.then(|| Hosts::new(total));
        Chains { total, machine: total.clone(), hosts, walker: Walker::default(), budget }
    }

    /// Whether `judge` accepts some machine that leaves at `input` in `state`. It sees only those
    /// that pass what is tested after the classes `tested`, which that transition leads to.
    pub fn any<G: Graph>(
        &mut self,
        observed: Observed<G>,
        (state, input): (State, Input),
        tested: &[Class],
        route: Route,
        judge: &mut Judge,
    ) -> Result<bool, Halt> {
        self.budget.spend(4 + tested.len())?;
        let (usual, states) = (self.machine.step(state, input), self.machine.state_count());
        let found = match route {
            Route::Any(0) | Route::Along([]) => {
                self.go_wrong(observed, state, input, tested, judge)
            }
            _ => {
                let copy = self.machine.add_state();
                for (next, step) in self.total.moves(usual.target) {
                    self.machine.set(copy, next, step);
                }
                self.machine.set(state, input, Step { target: copy, ..usual });
                self.go_on(observed, usual.target, tested, route, judge)
            }
        };
        self.machine.truncate(states);
        self.machine.set(state, input, usual);
        found
    }

    /// Goes on from the newest copy, which is of `original`.
    fn go_on<G: Graph>(
        &mut self,
        observed: Observed<G>,
        original: State,
        tested: &[Class],
        route: Route,
        judge: &mut Judge,
    ) -> Result<bool, Halt> {
        let copy = State::new(self.machine.state_count() - 1);
        self.budget.spend(self.machine.input_count())?;
        for (input, _) in observed.specification.moves(original) {
            let rest = match route {
                Route::Any(length) => Route::Any(length - 1),
                Route::Along([first, rest @ ..]) if *first == input => Route::Along(rest),
                Route::Along(_) => continue,
            };
            self.budget.spend(tested.len())?;
            let onward: Vec<Class> =
                tested.iter().filter_map(|&class| Some(observed.arc(class, input)?.1)).collect();
            if self.any(observed, (copy, input), &onward, rest, judge)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn go_wrong<G: Graph>(
        &mut self,
        observed: Observed<G>,
        state: State,
        input: Input,
        tested: &[Class],
        judge: &mut Judge,
    ) -> Result<bool, Halt> {
        let usual = self.machine.step(state, input);
        let mut targets = FixedBitSet::with_capacity(self.total.state_count());
        targets.insert_range(..);
        targets.remove(usual.target.index());
        if let Some(hosts) = &mut self.hosts {
            hosts.sift(observed.graph, self.total, tested, &mut targets, self.budget)?;
        }
        let copies = self.total.state_count()..self.machine.state_count();
        let moves =
            targets.ones().chain(copies).map(|target| Step { target: State::new(target), ..usual });
        let answer = tested.is_empty().then(|| super::question::misanswered(usual));
        'steps: for step in answer.into_iter().chain(moves) {
            self.machine.set(state, input, step);
            for &class in tested {
                if !self.walker.passes(observed, class, &self.machine, step.target, self.budget)? {
                    continue 'steps;
                }
            }
            if judge(&self.machine)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Finds the states of the specification from which some tests may pass. Each stands in the sieve
/// as a word after which everything is tested.
struct Hosts {
    sieve: Sieve,
    loops: Vec<Edge>,
}

impl Hosts {
    const EVERYTHING: NodeId = NONE;

    fn new(total: &Mealy) -> Hosts {
        Hosts {
            sieve: Sieve::new(total.states().map(|state| Class { node: Self::EVERYTHING, state })),
            loops: total.inputs().map(|input| Edge { input, target: Self::EVERYTHING }).collect(),
        }
    }

    fn sift<G: Graph>(
        &mut self,
        graph: &G,
        total: &Mealy,
        tested: &[Class],
        states: &mut FixedBitSet,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let graph = WithEverything { graph, loops: &self.loops };
        let observed = Observed { graph: &graph, specification: total };
        for &class in tested {
            // A few states are quicker to run than to sift.
            if states.ones().nth(2).is_none() {
                break;
            }
            self.sieve.sift_roughly(observed, class, states, budget)?;
        }
        Ok(())
    }
}

struct WithEverything<'g, G> {
    graph: &'g G,
    loops: &'g [Edge],
}

impl<G: Graph> Graph for WithEverything<'_, G> {
    #[inline]
    fn edges(&self, node: NodeId) -> &[Edge] {
        if node == Hosts::EVERYTHING { self.loops } else { self.graph.edges(node) }
    }
}
