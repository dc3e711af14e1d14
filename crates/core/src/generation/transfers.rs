//! Transfer sequences: ways along verified transitions from the end of one test to the state where
//! another is needed. Taking one saves a reset.

use crate::machine::{Cover, Mealy};
use crate::{Idx, Input, State};

/// How many states are looked at for the end of a test to go on from: so many for each input that
/// a reset costs, within bounds. The lower bound is more than the real models have states.
const NEIGHBOURS_PER_INPUT: u64 = 8;
const NEIGHBOURS: (u64, u64) = (128, 4096);

pub struct Transfers {
    classes: Vec<BasisClass>,
    reset_cost: u64,
    neighbours: usize,
    /// The states whose routes are cached, until another transition is verified.
    routed: Vec<State>,
    /// Emptied lists of routes, to save allocations.
    spare: Vec<Vec<Route>>,
    /// For each state, the last search that met it.
    met: Vec<u32>,
    searches: u32,
}

/// The class of a state's basis word.
#[derive(Default)]
struct BasisClass {
    depth: u32,
    /// How many tests end here.
    ends: u32,
    /// One verified transition from each state that has any to this one.
    sources: Vec<(State, Input)>,
    /// Ways to get here that are cheaper than a reset, shortest first.
    routes: Vec<Route>,
    /// The routes before this one start where no test ends.
    first_open: usize,
}

#[derive(Clone, Copy)]
pub struct Route {
    pub from: State,
    pub length: u32,
    /// Its first input, and the position of the route that goes on from there.
    input: Input,
    rest: u32,
}

impl Transfers {
    /// At first only the cover's transitions are verified.
    pub fn new(machine: &Mealy, cover: &Cover, reset_cost: u64) -> Transfers {
        let mut classes = Vec::from_iter(machine.states().map(|_| BasisClass::default()));
        for &state in &cover.order {
            if let Some((parent, input)) = cover.parent(state) {
                classes[state].depth = classes[parent].depth + 1;
                classes[state].sources.push((parent, input));
            }
        }
        let (met, routed, spare) = (vec![0; classes.len()], Vec::new(), Vec::new());
        let neighbours =
            (NEIGHBOURS_PER_INPUT * reset_cost).clamp(NEIGHBOURS.0, NEIGHBOURS.1) as usize;
        Transfers { classes, reset_cost, neighbours, routed, spare, met, searches: 0 }
    }

    /// How many tests end in the class of a basis word.
    pub fn ends(&self, state: State) -> u32 {
        self.classes[state].ends
    }

    pub fn ends_mut(&mut self, state: State) -> &mut u32 {
        &mut self.classes[state].ends
    }

    /// The cost of a new test as far as the basis word of `state`.
    pub fn restart(&self, state: State) -> u64 {
        self.reset_cost + u64::from(self.classes[state].depth)
    }

    /// Lets routes take a transition that has been verified.
    pub fn add(&mut self, source: State, input: Input, target: State) {
        let stale = |state: State| std::mem::take(&mut self.classes[state].routes);
        self.spare.extend(self.routed.drain(..).map(stale));
        let sources = &mut self.classes[target].sources;
        if source != target
            && sources.len() < self.neighbours
            && sources.iter().all(|&(known, _)| known != source)
        {
            sources.push((source, input));
        }
    }

    /// A short way to `state` from the end of a test, if one is cheaper than a new test.
    pub fn to(&mut self, state: State) -> Option<Route> {
        let (restart, class) = (self.restart(state), &mut self.classes[state]);
        let mut own = std::mem::take(&mut class.routes);
        if own.is_empty() {
            self.routed.push(state);
            own = self.spare.pop().unwrap_or_default();
            own.clear();
            own.push(Route { from: state, length: 0, input: Input::NONE, rest: 0 });
            class.first_open = 0;
        }
        // A breadth-first search against the transitions, taken no further than it is needed.
        let mut rest = class.first_open;
        if own.get(rest).is_some_and(|route| self.ends(route.from) == 0) {
            self.searches += 1;
            own.iter().for_each(|route| self.met[route.from] = self.searches);
        }
        while let Some(&route) = own.get(rest).filter(|route| self.ends(route.from) == 0) {
            if u64::from(route.length) + 1 < restart {
                for &(from, input) in &self.classes[route.from].sources {
                    if own.len() < self.neighbours
                        && std::mem::replace(&mut self.met[from], self.searches) != self.searches
                    {
                        own.push(Route {
                            from,
                            length: route.length + 1,
                            input,
                            rest: rest as u32,
                        });
                    }
                }
            }
            rest += 1;
        }
        let (found, class) = (own.get(rest).copied(), &mut self.classes[state]);
        (class.routes, class.first_open) = (own, rest);
        found
    }

    /// The inputs of the route to `state` that was found last.
    pub fn inputs_to(&self, state: State) -> impl Iterator<Item = Input> {
        let BasisClass { routes, first_open, .. } = &self.classes[state];
        let first = routes[*first_open];
        let legs = std::iter::successors(Some(first), |route| Some(routes[route.rest as usize]));
        legs.take(first.length as usize).map(|route| route.input)
    }
}
