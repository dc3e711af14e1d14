//! A suite under construction, folded where its words are known to converge.
//!
//! Words that reach one state in every passing machine form a class and share their suffixes. So a
//! suffix may be tested after any word of its class, best of all after the end of a test.

use super::forest::{Forest, Node};
use super::separators::Specification;
use crate::solve::{Budget, Halt, Limit};
use crate::theory::machine::Cover;
use crate::theory::words::Words;
use crate::theory::{Input, NONE, State, Word};

/// How many states are looked at for the end of a test to go on from.
const NEIGHBOURS: usize = 128;

/// Class `s` holds the word of state `s` in the breadth-first cover, the basis. All other classes
/// hang from those in trees.
pub struct Folded<'a> {
    pub spec: &'a Specification<'a>,
    pub classes: Forest<Class>,
    tests: Vec<Test>,
    basis: Vec<Basis>,
    reset_cost: u64,
    /// Resets and inputs so far.
    pub cost: u64,
    merges: u32,
    /// The basis words are pairwise apart. Nothing may be merged before they are.
    pub basis_is_apart: bool,
    /// For each state, the last search for routes that met it.
    met: Vec<u32>,
    searches: u32,
    /// The states at which tests have come to end since this was last emptied.
    pub credited: Vec<State>,
    /// The test that was extended last, and the class that it ends in.
    latest: (u32, Node),
    pub budget: &'a Budget<'a>,
}

pub struct Class {
    pub state: State,
    parent: Node,
    input: Input,
    /// A list of the tests that end here.
    first_test: u32,
    /// Known to be apart from the basis words of all other states.
    pub identified: bool,
}

struct Test {
    word: Word,
    next: u32,
}

#[derive(Default)]
struct Basis {
    depth: u32,
    ends: u32,
    /// One verified transition from each state that has any to this one.
    sources: Vec<(State, Input)>,
    /// Ways to get here that are cheaper than a reset, shortest first.
    routes: Vec<Route>,
    /// The routes before this one start where no test ends.
    first_open: usize,
    routed_at: Option<u32>,
}

#[derive(Clone, Copy)]
struct Route {
    from: State,
    length: u32,
    input: Input,
    rest: usize,
}

impl<'a> Folded<'a> {
    pub fn new(spec: &'a Specification<'a>, reset_cost: u64, budget: &'a Budget<'a>) -> Folded<'a> {
        let (machine, cover) = (spec.machine, Cover::of(spec.machine));
        let mut classes = Forest::new(machine.input_count());
        let mut basis = Vec::from_iter(machine.states().map(|_| Basis::default()));
        for state in machine.states() {
            let (parent, input) = cover.parent(state).unwrap_or((NONE, NONE));
            classes.add(Class { state, parent, input, first_test: NONE, identified: true });
        }
        for &state in &cover.order {
            if let Some((parent, input)) = cover.parent(state) {
                classes.link(parent, input, state);
                basis[state as usize].depth = basis[parent as usize].depth + 1;
                basis[state as usize].sources.push((parent, input));
            }
        }
        let (tests, credited) = (Vec::new(), Vec::new());
        Folded {
            spec,
            classes,
            tests,
            basis,
            reset_cost,
            cost: 0,
            merges: 0,
            latest: (NONE, machine.initial),
            basis_is_apart: false,
            met: vec![0; machine.state_count()],
            searches: 0,
            credited,
            budget,
        }
    }

    pub fn is_basis(&self, class: Node) -> bool {
        (class as usize) < self.basis.len()
    }

    /// Whether a transition is not yet known to lead to its target's basis word.
    pub fn is_open(&self, (state, input): (State, Input)) -> bool {
        self.classes.child(state, input).is_none_or(|child| !self.is_basis(child))
    }

    pub fn open_transitions(&self) -> Vec<(State, Input)> {
        let transitions = self.spec.machine.transitions().map(|(state, input, _)| (state, input));
        transitions.filter(|&transition| self.is_open(transition)).collect()
    }

    /// The first open transition in the test that was extended last.
    pub fn latest_open(&self) -> Option<(State, Input)> {
        let path =
            std::iter::successors(Some(self.latest.1), |&class| Some(self.classes[class].parent));
        let top = &self.classes[path.take_while(|&class| !self.is_basis(class)).last()?];
        Some((top.parent, top.input))
    }

    /// How many tests end in the class of a basis word.
    pub fn ends(&self, state: State) -> u32 {
        self.basis[state as usize].ends
    }

    /// The cost of a new test as far as the basis word of `state`.
    pub fn opening(&self, state: State) -> u64 {
        self.reset_cost + u64::from(self.basis[state as usize].depth)
    }

    /// Adds a test as it is.
    pub fn keep(&mut self, test: &[Input]) -> Result<(), Halt> {
        let end = self.grow(self.spec.machine.initial, test)?;
        self.cost += self.reset_cost + test.len() as u64;
        self.tests.push(Test { word: test.to_vec(), next: NONE });
        self.push_end(end, self.tests.len() as u32 - 1);
        Ok(())
    }

    /// What [`Folded::require`] would add to the cost.
    pub fn price(&mut self, class: Node, word: &[Input]) -> u64 {
        let (class, missing) = self.follow(class, word);
        if missing.is_empty() { 0 } else { self.approach(class).0 + missing.len() as u64 }
    }

    /// Tests `word` after some word of the class, in the cheapest way.
    pub fn require(&mut self, class: Node, word: &[Input]) -> Result<(), Halt> {
        self.budget.spend(1 + word.len() / 2)?;
        let (class, missing) = self.follow(class, word);
        if missing.is_empty() {
            return Ok(());
        }
        let (price, from) = self.approach(class);
        self.cost += price + missing.len() as u64;
        let test = from.map_or(self.tests.len() as u32, |from| self.pop_end(from));
        if from.is_none() {
            self.tests.push(Test { word: Word::new(), next: NONE });
        }
        let inputs = &mut self.tests[test as usize].word;
        inputs.reserve(price.saturating_sub(self.reset_cost) as usize + missing.len());
        let (before, mut at) = (inputs.len(), class);
        let top = from.unwrap_or(self.spec.machine.initial);
        while at != top && (from.is_none() || at as usize >= self.basis.len()) {
            inputs.push(self.classes[at].input);
            at = self.classes[at].parent;
        }
        inputs[before..].reverse();
        if at != top {
            let Basis { routes, first_open, .. } = &self.basis[at as usize];
            let route =
                std::iter::successors(Some(routes[*first_open]), |route| Some(routes[route.rest]));
            inputs.splice(
                before..before,
                route.take(routes[*first_open].length as usize).map(|route| route.input),
            );
        }
        inputs.extend_from_slice(missing);
        let end = self.grow(class, missing)?;
        self.latest.0 = test;
        self.push_end(end, test);
        Ok(())
    }

    fn descend(&mut self, class: Node, input: Input) -> Node {
        self.classes.child(class, input).unwrap_or_else(|| {
            let state = self.spec.machine.step(self.classes[class].state, input).target;
            let child = self.classes.add(Class {
                state,
                parent: class,
                input,
                first_test: NONE,
                identified: false,
            });
            self.classes.link(class, input, child);
            child
        })
    }

    /// Records that a transition leads to the class of its target's basis word.
    pub fn merge(&mut self, (source, input): (State, Input)) {
        let target = self.spec.machine.step(source, input).target;
        let mut pending =
            Vec::from_iter(self.classes.child(source, input).map(|old| (old, target)));
        self.classes.link(source, input, target);
        self.merges += 1;
        let sources = &mut self.basis[target as usize].sources;
        if source != target
            && sources.len() < NEIGHBOURS
            && sources.iter().all(|&(known, _)| known != source)
        {
            sources.push((source, input));
        }
        let mut children = Vec::new();
        while let Some((old, new)) = pending.pop() {
            self.classes[new].identified |= self.classes[old].identified;
            while self.classes[old].first_test != NONE {
                let test = self.pop_end(old);
                self.push_end(new, test);
            }
            children.extend(self.classes.children(old));
            for (input, child) in children.drain(..) {
                if let Some(known) = self.classes.child(new, input) {
                    pending.push((child, known));
                } else {
                    self.classes.link(new, input, child);
                    self.classes[child].parent = new;
                }
            }
        }
    }

    /// Those of `rivals` whose basis words the suite confuses with a class.
    pub fn confused(
        &self,
        class: Node,
        rivals: impl IntoIterator<Item = State>,
    ) -> Result<Vec<State>, Halt> {
        let confused =
            |rival| self.confuses(class, rival).map(|is| is.then_some(rival)).transpose();
        rivals.into_iter().filter_map(confused).collect()
    }

    /// Whether two classes have different states, yet answer alike all that is tested after both.
    pub fn confuses(&self, a: Node, b: Node) -> Result<bool, Halt> {
        let mut pending = Vec::new();
        let mut next = (self.classes[a].state != self.classes[b].state).then_some((a, b));
        let differ = next.is_some();
        while let Some((a, b)) = next {
            // Outside the basis the graph is a tree, so the walk ends.
            let (inner, outer) = (a.min(b), a.max(b));
            if self.is_basis(outer) && self.basis_is_apart {
                return Ok(false);
            }
            self.budget.spend(2)?;
            let (s, t) = (self.classes[outer].state, self.classes[inner].state);
            for (input, child) in self.classes.children(outer) {
                let Some(other) = self.classes.child(inner, input) else { continue };
                let (own, theirs) =
                    (self.spec.machine.step(s, input), self.spec.machine.step(t, input));
                if own.output != theirs.output {
                    return Ok(false);
                }
                if own.target != theirs.target {
                    pending.push((child, other));
                }
            }
            next = pending.pop();
        }
        Ok(differ)
    }

    pub fn finish(self) -> Result<Words, Limit> {
        let mut tests = Vec::from_iter(self.tests.into_iter().map(|test| test.word));
        tests.sort_unstable();
        // Without inputs the empty test is all there is, as with the other methods.
        tests.extend(tests.is_empty().then(Word::new));
        Words::from_words(tests)
    }

    /// The last class on the way of `word`, and the inputs that remain.
    #[inline]
    pub fn follow<'w>(&self, mut class: Node, mut word: &'w [Input]) -> (Node, &'w [Input]) {
        while let Some(child) = word.first().and_then(|&input| self.classes.child(class, input)) {
            (class, word) = (child, &word[1..]);
        }
        (class, word)
    }

    /// The least cost of getting a test to `class`, and where that test ends now, unless it is new.
    pub fn approach(&mut self, mut class: Node) -> (u64, Option<Node>) {
        let mut climbed = 0;
        while !self.is_basis(class) {
            if self.classes[class].first_test != NONE {
                return (climbed, Some(class));
            }
            (class, climbed) = (self.classes[class].parent, climbed + 1);
        }
        match self.route_to(class) {
            Some(route) => (climbed + u64::from(route.length), Some(route.from)),
            None => (climbed + self.opening(class), None),
        }
    }

    fn route_to(&mut self, state: State) -> Option<Route> {
        let opening = self.opening(state);
        let mut own = std::mem::take(&mut self.basis[state as usize].routes);
        if self.basis[state as usize].routed_at.replace(self.merges) != Some(self.merges) {
            own.clear();
            own.push(Route { from: state, length: 0, input: NONE, rest: 0 });
            self.basis[state as usize].first_open = 0;
        }
        // A breadth-first search against the transitions, taken no further than it is needed.
        let mut rest = self.basis[state as usize].first_open;
        if own.get(rest).is_some_and(|route| self.ends(route.from) == 0) {
            self.searches += 1;
            own.iter().for_each(|route| self.met[route.from as usize] = self.searches);
        }
        while let Some(&route) = own.get(rest).filter(|route| self.ends(route.from) == 0) {
            if u64::from(route.length) + 1 < opening {
                for &(from, input) in &self.basis[route.from as usize].sources {
                    if own.len() < NEIGHBOURS
                        && std::mem::replace(&mut self.met[from as usize], self.searches)
                            != self.searches
                    {
                        own.push(Route { from, length: route.length + 1, input, rest });
                    }
                }
            }
            rest += 1;
        }
        let found = own.get(rest).copied();
        (self.basis[state as usize].routes, self.basis[state as usize].first_open) = (own, rest);
        found
    }

    fn grow(&mut self, class: Node, word: &[Input]) -> Result<Node, Halt> {
        // This also pays for folding the new classes away, which must not stop halfway.
        self.budget.spend(8 + 4 * word.len())?;
        self.classes.make_room(word.len())?;
        Ok(word.iter().fold(class, |class, &input| self.descend(class, input)))
    }

    fn push_end(&mut self, class: Node, test: u32) {
        if test == self.latest.0 {
            self.latest.1 = class;
        }
        self.tests[test as usize].next =
            std::mem::replace(&mut self.classes[class].first_test, test);
        if let Some(basis) = self.basis.get_mut(class as usize) {
            basis.ends += 1;
            self.credited.push(class);
        }
    }

    fn pop_end(&mut self, class: Node) -> u32 {
        let test = self.classes[class].first_test;
        self.classes[class].first_test = self.tests[test as usize].next;
        if let Some(basis) = self.basis.get_mut(class as usize) {
            basis.ends -= 1;
        }
        test
    }
}
