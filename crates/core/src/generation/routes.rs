//! Ways along verified transitions from the end of one test to where another is needed.

use crate::machine::{Cover, Mealy};
use crate::{Idx, Input, State};

/// How many states are looked at for the end of a test to go on from.
const NEIGHBOURS: usize = 128;

pub struct Routes {
    places: Vec<Place>,
    reset_cost: u64,
    /// The states that have routes. Those last until another transition is verified.
    routed: Vec<State>,
    spare: Vec<Vec<Route>>,
    /// For each state, the last search that met it.
    met: Vec<u32>,
    searches: u32,
}

/// The class of a state's basis word.
#[derive(Default)]
struct Place {
    depth: u32,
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
    input: Input,
    rest: u32,
}

impl Routes {
    /// At first only the cover's transitions are verified.
    pub fn new(machine: &Mealy, cover: &Cover, reset_cost: u64) -> Routes {
        let mut places = Vec::from_iter(machine.states().map(|_| Place::default()));
        for &state in &cover.order {
            if let Some((parent, input)) = cover.parent(state) {
                places[state].depth = places[parent].depth + 1;
                places[state].sources.push((parent, input));
            }
        }
        let (met, routed, spare) = (vec![0; places.len()], Vec::new(), Vec::new());
        Routes { places, reset_cost, routed, spare, met, searches: 0 }
    }

    /// How many tests end in the class of a basis word.
    pub fn ends(&self, state: State) -> u32 {
        self.places[state].ends
    }

    pub fn ends_mut(&mut self, state: State) -> &mut u32 {
        &mut self.places[state].ends
    }

    /// The cost of a new test as far as the basis word of `state`.
    pub fn opening(&self, state: State) -> u64 {
        self.reset_cost + u64::from(self.places[state].depth)
    }

    /// Lets routes take a transition that has been verified.
    pub fn add(&mut self, source: State, input: Input, target: State) {
        let stale = |state: State| std::mem::take(&mut self.places[state].routes);
        self.spare.extend(self.routed.drain(..).map(stale));
        let sources = &mut self.places[target].sources;
        if source != target
            && sources.len() < NEIGHBOURS
            && sources.iter().all(|&(known, _)| known != source)
        {
            sources.push((source, input));
        }
    }

    /// A short way to `state` from the end of a test, if one is cheaper than a new test.
    pub fn to(&mut self, state: State) -> Option<Route> {
        let (opening, place) = (self.opening(state), &mut self.places[state]);
        let mut own = std::mem::take(&mut place.routes);
        if own.is_empty() {
            self.routed.push(state);
            own = self.spare.pop().unwrap_or_default();
            own.clear();
            own.push(Route { from: state, length: 0, input: Input::NONE, rest: 0 });
            place.first_open = 0;
        }
        // A breadth-first search against the transitions, taken no further than it is needed.
        let mut rest = place.first_open;
        if own.get(rest).is_some_and(|route| self.ends(route.from) == 0) {
            self.searches += 1;
            own.iter().for_each(|route| self.met[route.from] = self.searches);
        }
        while let Some(&route) = own.get(rest).filter(|route| self.ends(route.from) == 0) {
            if u64::from(route.length) + 1 < opening {
                for &(from, input) in &self.places[route.from].sources {
                    if own.len() < NEIGHBOURS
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
        let (found, place) = (own.get(rest).copied(), &mut self.places[state]);
        (place.routes, place.first_open) = (own, rest);
        found
    }

    /// The inputs of the route to `state` that was found last.
    pub fn inputs_to(&self, state: State) -> impl Iterator<Item = Input> {
        let Place { routes, first_open, .. } = &self.places[state];
        let first = routes[*first_open];
        let legs = std::iter::successors(Some(first), |route| Some(routes[route.rest as usize]));
        legs.take(first.length as usize).map(|route| route.input)
    }
}
