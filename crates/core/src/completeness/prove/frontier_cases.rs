//! Case analysis for `near(A, k)` where separation fails. It needs a total specification, and a
//! prefix-closed interior whose successors are all tested.
//!
//! A machine of the domain unfolds into one whose states are the interior words, and whose outputs
//! the tests fix. All that is left to choose is each frontier word's *target*: the interior word
//! whose state it reaches. The machine is faulty exactly when some target has another specification
//! state. Each such choice is followed up by backtracking: the tests after it run on into other
//! frontier words, which need targets too. Either that always ends in a wrong output, or it shows
//! a witness.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Outcome;
use super::word_list::is_prefix_closed;
use crate::completeness::{Cell, Question};
use crate::machine::{Mealy, Step};
use crate::solve::{Halt, Limit, with_stack};
use crate::testing::{Class, Observations};
use crate::words::Words;
use crate::{Idx, Input, Output, State};

const BITS: Limit = Limit { counts: "pairs of a class and an interior word", most: 2_000_000_000 };

/// What a set of interior words takes besides its bits.
const OVERHEAD_BITS: usize = 512;

/// How many targets are tried while following up one gap. Each round allows more, so that a hard
/// gap does not hold up an easy witness.
const FIRST_TRIALS: usize = 32;
const TRIAL_GROWTH: usize = 8;
const MOST_TRIALS: usize = 2_048;

/// Once there is a witness, the search for a smaller one gets this many more steps.
const STEPS_FOR_SMALLER: u64 = 5_000_000;

/// Yields `Open` at once unless the specification is total and the interior as required.
pub fn follow_up(question: &Question, cell: &Cell, interior: &Words) -> Result<Outcome, Halt> {
    let Some(mut search) = FrontierSearch::new(question, interior)? else {
        return Ok(Outcome::Open);
    };
    search.narrow()?;
    let mut trials = FIRST_TRIALS;
    loop {
        let (mut is_open, mut has_narrowed) = (false, false);
        for frontier in 0..search.frontier.len() {
            match search.close_gaps(frontier, trials, cell, &mut has_narrowed)? {
                Outcome::Impossible => {}
                Outcome::Open => is_open = true,
                found if !question.is_for_a_reader => return Ok(found),
                Outcome::Escapes(mut smallest) => {
                    let _ = question.budget.attempt(STEPS_FOR_SMALLER, || {
                        for other in (frontier + 1..search.frontier.len()).rev() {
                            if let Outcome::Escapes(machine) =
                                search.close_gaps(other, trials, cell, &mut false)?
                                && machine.state_count() < smallest.state_count()
                            {
                                smallest = machine;
                            }
                        }
                        Ok(())
                    });
                    return Ok(Outcome::Escapes(smallest));
                }
            }
        }
        if !is_open || (!has_narrowed && trials == MOST_TRIALS) {
            return Ok(if is_open { Outcome::Open } else { Outcome::Impossible });
        }
        trials = MOST_TRIALS.min(TRIAL_GROWTH * trials);
    }
}

#[derive(Clone, Copy)]
enum Successor {
    Interior(usize),
    Frontier(usize),
}

struct Frontier {
    parent: usize,
    class: usize,
    /// The interior words that are known not to be its target.
    excluded: FixedBitSet,
    /// The classes of the tested words that arrive here, given the targets chosen so far.
    arrivals: Vec<usize>,
    target: Option<usize>,
}

enum Undo {
    Arrival(usize),
    Target(usize),
}

struct FrontierSearch<'q> {
    question: &'q Question<'q>,
    /// For each interior word, parents first: its specification state, parent and successors.
    states: Vec<State>,
    parents: Vec<usize>,
    successors: Vec<Vec<Successor>>,
    frontier: Vec<Frontier>,
    /// The classes of the frontier and all after them.
    classes: IndexSet<Class, FxBuildHasher>,
    /// For each class, the interior words from which the tests after it may pass.
    fitting: Vec<FixedBitSet>,
    trail: Vec<Undo>,
    trials: usize,
}

impl<'q> FrontierSearch<'q> {
    fn new(question: &'q Question<'q>, interior: &Words) -> Result<Option<Self>, Halt> {
        let expected = question.expected();
        if !question.specification.is_total() || !is_prefix_closed(interior) {
            return Ok(None);
        }
        let mut words = vec![(interior.root(), expected.root(), 0)];
        let (mut successors, mut frontier, mut classes) =
            (Vec::new(), Vec::new(), IndexSet::default());
        while let Some(&(node, class, _)) = words.get(successors.len()) {
            let (parent, arcs) = (successors.len(), expected.arcs(class));
            question.budget.spend(8 * arcs.len())?;
            BITS.admit((words.len() + OVERHEAD_BITS) * (frontier.len() + words.len()))?;
            if arcs.len() < question.total.input_count() {
                return Ok(None);
            }
            let successor = |(input, _, child)| match interior.child(node, input) {
                Some(next) => {
                    words.push((next, child, parent));
                    Successor::Interior(words.len() - 1)
                }
                None => {
                    let class = classes.insert_full(child).0;
                    frontier.push(Frontier {
                        parent,
                        class,
                        excluded: FixedBitSet::new(),
                        arrivals: vec![class],
                        target: None,
                    });
                    Successor::Frontier(frontier.len() - 1)
                }
            };
            successors.push(arcs.map(successor).collect());
        }
        let mut next = 0;
        while let Some(&class) = classes.get_index(next) {
            classes.extend(expected.arcs(class).map(|arc| arc.2));
            BITS.admit((words.len() + OVERHEAD_BITS) * classes.len())?;
            question.budget.spend(8 + words.len() / 64)?;
            next += 1;
        }
        // A node comes after those that it leads to, so one pass in this order goes bottom up.
        let own: Vec<Class> = frontier.iter().map(|frontier| classes[frontier.class]).collect();
        classes.sort_unstable();
        for (frontier, class) in frontier.iter_mut().zip(own) {
            frontier.class = classes.get_index_of(&class).expect("it was inserted");
            (frontier.arrivals[0], frontier.excluded) =
                (frontier.class, FixedBitSet::with_capacity(words.len()));
        }
        let showing_alike = |&class: &Class| {
            let mut alike = FixedBitSet::with_capacity(words.len());
            alike.insert_range(..);
            if let Some(shown) = expected.shown(class) {
                words
                    .iter()
                    .enumerate()
                    .for_each(|(at, word)| alike.set(at, expected.shown(word.1) == Some(shown)));
            }
            alike
        };
        let (states, parents) =
            words.iter().map(|&(_, class, parent)| (class.state, parent)).unzip();
        Ok(Some(FrontierSearch {
            question,
            states,
            parents,
            successors,
            frontier,
            fitting: classes.iter().map(showing_alike).collect(),
            classes,
            trail: Vec::new(),
            trials: 0,
        }))
    }

    /// The arcs of a class, with each child's position in `classes`.
    fn arcs(&self, class: usize) -> impl Iterator<Item = (Input, Output, usize)> {
        let position =
            |child: Class| self.classes.get_index_of(&child).expect("the classes are closed");
        self.question
            .expected()
            .arcs(self.classes[class])
            .map(move |(input, output, child)| (input, output, position(child)))
    }

    /// Drops the interior words from which some test must fail, whatever the targets of the frontier
    /// words on its way. This is arc consistency.
    fn narrow(&mut self) -> Result<(), Halt> {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for class in 0..self.classes.len() {
                let mut fitting = std::mem::take(&mut self.fitting[class]);
                let before = fitting.count_ones(..);
                for (input, output, child) in self.arcs(class) {
                    self.question
                        .budget
                        .spend(4 + fitting.count_ones(..) * (1 + self.states.len() / 1024))?;
                    let onward = &self.fitting[child];
                    let fails = |&word: &usize| {
                        self.question.specification.step(self.states[word], input).output != output
                            || match self.successors[word][input] {
                                Successor::Interior(next) => !onward.contains(next),
                                Successor::Frontier(next) => {
                                    self.frontier[next].class != class
                                        && onward
                                            .is_disjoint(&self.fitting[self.frontier[next].class])
                                }
                            }
                    };
                    let failing = Vec::from_iter(fitting.ones().filter(fails));
                    failing.into_iter().for_each(|word| fitting.remove(word));
                }
                has_changed |= fitting.count_ones(..) < before;
                self.fitting[class] = fitting;
            }
        }
        Ok(())
    }

    /// Follows up each wrong target of a frontier word, and excludes those that prove impossible.
    fn close_gaps(
        &mut self,
        frontier: usize,
        trials: usize,
        cell: &Cell,
        has_narrowed: &mut bool,
    ) -> Result<Outcome, Halt> {
        let own = self.classes[self.frontier[frontier].class].state;
        let mut outcome = Outcome::Impossible;
        for word in self.options(&self.frontier[frontier]).into_ones() {
            if self.states[word] != own {
                self.trials = trials;
                match self.try_target(frontier, word, cell)? {
                    Outcome::Escapes(machine) => {
                        return Ok(Outcome::Escapes(machine.minimize().machine));
                    }
                    Outcome::Open => outcome = Outcome::Open,
                    Outcome::Impossible => {
                        self.frontier[frontier].excluded.insert(word);
                        *has_narrowed = true;
                    }
                }
            }
        }
        Ok(outcome)
    }

    /// What comes of this target, given those chosen before.
    fn try_target(&mut self, frontier: usize, word: usize, cell: &Cell) -> Result<Outcome, Halt> {
        if self.trials == 0 {
            return Ok(Outcome::Open);
        }
        self.trials -= 1;
        let mark = self.trail.len();
        let outcome = if self.redirect(frontier, word)? {
            with_stack(|| self.branch(cell))?
        } else {
            Outcome::Impossible
        };
        for undo in self.trail.drain(mark..).rev() {
            match undo {
                Undo::Arrival(frontier) => drop(self.frontier[frontier].arrivals.pop()),
                Undo::Target(frontier) => self.frontier[frontier].target = None,
            }
        }
        Ok(outcome)
    }

    /// Runs the tests that arrive at a frontier word on from `word`. Tells whether they may pass.
    fn redirect(&mut self, frontier: usize, word: usize) -> Result<bool, Halt> {
        self.frontier[frontier].target = Some(word);
        self.trail.push(Undo::Target(frontier));
        let mut pending: Vec<(usize, usize)> =
            self.frontier[frontier].arrivals.iter().map(|&class| (class, word)).collect();
        while let Some((class, word)) = pending.pop() {
            if !self.fitting[class].contains(word) {
                return Ok(false);
            }
            for (input, _, child) in self
                .arcs(class)
                .filter(|arc| self.classes[arc.2].node != Words::LEAF)
                .collect::<Vec<_>>()
            {
                self.question.budget.spend(6)?;
                match self.successors[word][input] {
                    Successor::Interior(next) => pending.push((child, next)),
                    Successor::Frontier(next) if !self.frontier[next].arrivals.contains(&child) => {
                        self.frontier[next].arrivals.push(child);
                        self.trail.push(Undo::Arrival(next));
                        pending.extend(self.frontier[next].target.map(|word| (child, word)));
                    }
                    Successor::Frontier(_) => {}
                }
            }
        }
        Ok(true)
    }

    /// The targets that a frontier word may still have.
    fn options(&self, frontier: &Frontier) -> FixedBitSet {
        let mut options = self.fitting[frontier.class].clone();
        options.difference_with(&frontier.excluded);
        frontier.arrivals[1..]
            .iter()
            .for_each(|&class| options.intersect_with(&self.fitting[class]));
        options
    }

    /// Chooses a target for a frontier word at which words of another state arrive.
    fn branch(&mut self, cell: &Cell) -> Result<Outcome, Halt> {
        let state = |class: &usize| self.classes[*class].state;
        let touched = self.trail.iter().filter_map(|undo| {
            if let Undo::Arrival(frontier) = undo { Some(*frontier) } else { None }
        });
        let is_contested = |&position: &usize| {
            let frontier = &self.frontier[position];
            frontier.target.is_none()
                && frontier.arrivals.iter().any(|class| state(class) != state(&frontier.class))
        };
        self.question.budget.spend(self.trail.len() * (4 + self.states.len() / 128))?;
        let contested = touched
            .filter(is_contested)
            .map(|position| (position, self.options(&self.frontier[position])));
        let Some((frontier, options)) = contested.min_by_key(|(_, options)| options.count_ones(..))
        else {
            let machine = self.completed();
            return Ok(if self.question.escapes(cell, &machine)? {
                Outcome::Escapes(machine)
            } else {
                Outcome::Open
            });
        };
        // Later words have fewer tests after them, and are in the way of fewer.
        let mut outcome = Outcome::Impossible;
        for word in options.ones().rev() {
            match self.try_target(frontier, word, cell)? {
                Outcome::Impossible => {}
                Outcome::Open => (outcome, self.trials) = (Outcome::Open, self.trials / 4),
                escapes => return Ok(escapes),
            }
        }
        Ok(outcome)
    }

    /// Gives every other frontier word a target of its own state, far from the chosen ones if it can,
    /// so that fewer tests run into those.
    fn completed(&self) -> Mealy {
        let specification = &self.question.specification;
        // How few inputs lead from each word to a chosen target.
        let mut distance = vec![usize::MAX; self.states.len()];
        self.frontier
            .iter()
            .filter(|frontier| frontier.target.is_some())
            .for_each(|frontier| distance[frontier.parent] = 0);
        for word in (1..self.states.len()).rev() {
            distance[self.parents[word]] =
                distance[self.parents[word]].min(distance[word].saturating_add(1));
        }
        let mut representatives = vec![State::NONE; specification.state_count()];
        for (word, &state) in self.states.iter().enumerate() {
            let representative = &mut representatives[state];
            if *representative == State::NONE || distance[word] > distance[representative.index()] {
                *representative = State::new(word);
            }
        }
        let mut machine = Mealy::new(self.states.len(), specification.input_count());
        for (word, successors) in State::enumerate(&self.successors) {
            for (input, usual) in specification.moves(self.states[word]) {
                let target = match successors[input] {
                    Successor::Interior(next) => State::new(next),
                    Successor::Frontier(next) => {
                        self.frontier[next].target.map_or(representatives[usual.target], State::new)
                    }
                };
                // A state with no interior word has no representative, and then any word is as good.
                machine.set(
                    word,
                    input,
                    Step { target: target.some().unwrap_or(State(0)), ..usual },
                );
            }
        }
        machine
    }
}
