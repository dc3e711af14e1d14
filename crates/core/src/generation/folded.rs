//! A suite under construction, folded where its words are known to converge.
//!
//! Words that reach one state in every passing machine form a class and share their suffixes. So a
//! suffix may be tested after any word of its class, best of all after the end of a test.

use super::forest::{Forest, Node};
use super::routes::Routes;
use super::sieve::Sieve;
use super::specification::Specification;
use crate::machine::Cover;
use crate::solve::{Budget, Halt, Limit};
use crate::words::Words;
use crate::{Idx, Input, NONE, State, Word};

const INPUTS: Limit =
    Limit { counts: "inputs in a suite whose tests are listed", most: 30_000_000 };

/// Class `s` holds the word of state `s` in the breadth-first cover, the basis. All other classes
/// hang from those in trees.
pub struct Folded<'a> {
    pub spec: &'a Specification<'a>,
    pub classes: Forest<Class>,
    pub sieve: Sieve,
    tests: Vec<Test>,
    /// The length of all tests together.
    inputs: usize,
    pub routes: Routes,
    reset_cost: u64,
    /// Resets and inputs so far.
    pub cost: u64,
    /// The basis words are pairwise apart. Nothing may be merged before they are.
    pub basis_is_apart: bool,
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

impl<'a> Folded<'a> {
    pub fn new(spec: &'a Specification<'a>, reset_cost: u64, budget: &'a Budget<'a>) -> Folded<'a> {
        let (machine, cover) = (spec.machine, Cover::of(spec.machine));
        let mut classes = Forest::new(machine.input_count());
        for state in machine.states() {
            let (parent, input) = cover.parent(state).unwrap_or((State::NONE, Input::NONE));
            classes.add(Class {
                state,
                parent: parent.0,
                input,
                first_test: NONE,
                identified: true,
            });
        }
        for &state in &cover.order {
            if let Some((parent, input)) = cover.parent(state) {
                classes.link(parent.0, input, state.0);
            }
        }
        let (tests, credited) = (Vec::new(), Vec::new());
        Folded {
            spec,
            classes,
            sieve: Sieve::new(machine.state_count()),
            tests,
            inputs: 0,
            routes: Routes::new(machine, &cover, reset_cost),
            reset_cost,
            cost: 0,
            latest: (NONE, machine.initial.0),
            basis_is_apart: false,
            credited,
            budget,
        }
    }

    pub fn is_basis(&self, class: Node) -> bool {
        (class as usize) < self.spec.machine.state_count()
    }

    /// Whether a transition is not yet known to lead to its target's basis word.
    pub fn is_open(&self, (state, input): (State, Input)) -> bool {
        self.classes.child(state.0, input).is_none_or(|child| !self.is_basis(child))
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
        Some((State(top.parent), top.input))
    }

    /// Adds a test as it is.
    pub fn keep(&mut self, test: &[Input]) -> Result<(), Halt> {
        self.admit(test.len())?;
        let end = self.grow(self.spec.machine.initial.0, test)?;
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
        let added = (price - from.map_or(self.reset_cost, |_| 0)) as usize + missing.len();
        self.admit(added)?;
        let test = from.map_or(self.tests.len() as u32, |from| self.pop_end(from));
        if from.is_none() {
            self.tests.push(Test { word: Word::new(), next: NONE });
        }
        let mut inputs = std::mem::take(&mut self.tests[test as usize].word);
        inputs.reserve(added);
        let (before, mut at) = (inputs.len(), class);
        let top = from.unwrap_or(self.spec.machine.initial.0);
        while at != top && (from.is_none() || !self.is_basis(at)) {
            inputs.push(self.classes[at].input);
            at = self.classes[at].parent;
        }
        inputs[before..].reverse();
        if at != top {
            inputs.splice(before..before, self.routes.inputs_to(State(at)));
        }
        inputs.extend_from_slice(missing);
        self.tests[test as usize].word = inputs;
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
            Vec::from_iter(self.classes.child(source.0, input).map(|old| (old, target.0)));
        self.classes.link(source.0, input, target.0);
        self.routes.add(source, input, target);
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
            self.classes.remove(old);
        }
    }

    pub fn finish(self) -> Result<Words, Limit> {
        drop((self.classes, self.sieve, self.routes));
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

    /// The inputs on the way from `top` down to `class`, last first.
    pub fn climb(&self, class: Node, top: Node) -> impl Iterator<Item = Input> {
        let path = std::iter::successors(Some(class), |&class| Some(self.classes[class].parent));
        path.take_while(move |&class| class != top).map(|class| self.classes[class].input)
    }

    /// Whether the cheapest test for a class need not come through its parent.
    #[inline]
    pub fn is_stop(&self, class: Node) -> bool {
        self.is_basis(class) || self.classes[class].first_test != NONE
    }

    /// The least cost of getting a test to `class`, and where that test ends now, unless it is new.
    pub fn approach(&mut self, mut class: Node) -> (u64, Option<Node>) {
        let mut climbed = 0;
        while !self.is_stop(class) {
            (class, climbed) = (self.classes[class].parent, climbed + 1);
        }
        if !self.is_basis(class) {
            return (climbed, Some(class));
        }
        match self.routes.to(State(class)) {
            Some(route) => (climbed + u64::from(route.length), Some(route.from.0)),
            None => (climbed + self.routes.opening(State(class)), None),
        }
    }

    fn admit(&mut self, inputs: usize) -> Result<(), Halt> {
        self.inputs += inputs;
        INPUTS.admit(self.inputs)?;
        self.budget.spend(inputs / 64 * 64)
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
        if self.is_basis(class) {
            *self.routes.ends_mut(State(class)) += 1;
            self.credited.push(State(class));
        }
    }

    fn pop_end(&mut self, class: Node) -> u32 {
        let test = self.classes[class].first_test;
        self.classes[class].first_test = self.tests[test as usize].next;
        if self.is_basis(class) {
            *self.routes.ends_mut(State(class)) -= 1;
        }
        test
    }
}
