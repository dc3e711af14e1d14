//! The exact decider for `merging(A)`, and for all machines.
//!
//! If two words reach one state, the tests after either hold after both. Merge the ends of the two
//! paths, and let the rest of the suite branch off them. Unless two outputs clash, this is the most
//! general machine that merges the words and passes: it can be wrong exactly where it meets a
//! missing or different output. Beyond the paths a state is a set of classes, as in a subset
//! construction, so the suite is never unfolded.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::unseparated::Unseparated;
use super::word_list::WordList;
use crate::completeness::Question;
use crate::machine::{Mealy, ProductSearch, Step, TRANSITIONS};
use crate::solve::{Halt, Limit};
use crate::testing::{Apartness, Arc, CLASSES, Class, Observations, ROOT, Runner, TestingTree};
use crate::words::{NodeId, Words};
use crate::{Idx, Input, Output, State, Word};

const ACCESS_WORDS: Limit = Limit { counts: "words in the set given to `merging`", most: 200_000 };

pub enum Folding {
    /// No faulty machine merges the words. This many choices of pairs were not apart outright.
    Impossible {
        folded: usize,
    },
    Escapes(Mealy),
}

/// Looks for a faulty machine that passes, and merges two words of each of the sets.
pub fn fold(question: &Question, sets: &[&Words]) -> Result<Folding, Halt> {
    let mut folded = 0;
    let found = choose(question, sets, &mut Vec::new(), &mut folded)?;
    Ok(found.map_or(Folding::Impossible { folded }, Folding::Escapes))
}

fn choose(
    question: &Question,
    sets: &[&Words],
    pairs: &mut Vec<[Word; 2]>,
    folded: &mut usize,
) -> Result<Option<Mealy>, Halt> {
    let (expected, budget) = (question.expected(), question.budget);
    let Some((set, rest)) = sets.split_first() else {
        *folded += 1;
        return MostGeneral::new(question, pairs)?
            .map_or(Ok(None), |general| general.faulty_machine());
    };
    let mut words = WordList::new(expected, set, ACCESS_WORDS.most as usize + 1, budget)?;
    words.sort_by_length();
    let mut unseparated = Unseparated::new(expected, words.classes(), budget)?;
    for position in 0..words.count() {
        for other in unseparated.before(position, budget)?.ones() {
            pairs.push([other, position].map(|position| words.word(position)));
            if let Some(machine) = choose(question, rest, pairs, folded)? {
                return Ok(Some(machine));
            }
            pairs.pop();
        }
    }
    ACCESS_WORDS.admit(words.count())?;
    Ok(None)
}

/// A state of the most general machine.
#[derive(Clone, PartialEq, Eq, Hash)]
enum GeneralState {
    OnPaths(NodeId),
    /// The sorted classes of the tested words that end here.
    Beyond(Vec<Class>),
}

impl GeneralState {
    /// The memory that a search needs to remember it, in classes.
    fn weight(&self) -> usize {
        8 + if let GeneralState::Beyond(classes) = self { classes.len() } else { 0 }
    }
}

struct MostGeneral<'q> {
    question: &'q Question<'q>,
    paths: TestingTree<()>,
    /// The classes of the tested words that end in each node of the merged paths.
    classes: FxHashMap<NodeId, Vec<Class>>,
}

impl<'q> MostGeneral<'q> {
    /// Yields nothing if merging the pairs makes two outputs clash.
    fn new(question: &'q Question<'q>, pairs: &[[Word; 2]]) -> Result<Option<Self>, Halt> {
        let (expected, budget) = (question.expected(), question.budget);
        // The words need not be defined, so these nodes have no states.
        let mut paths = TestingTree::default();
        paths.add(());
        for pair in pairs {
            budget.spend(2 * (pair[0].len() + pair[1].len()))?;
            let [a, b] = pair.each_ref().map(|word| {
                word.iter().fold(ROOT, |node, &input| {
                    paths.child(node, input).unwrap_or_else(|| {
                        let target = paths.add(());
                        paths.link(node, Arc { input, output: (), target });
                        target
                    })
                })
            });
            paths.merge(a, b, budget)?;
        }
        let mut arrivals = IndexSet::<_, FxBuildHasher>::from_iter([(ROOT, expected.root())]);
        let mut classes: FxHashMap<NodeId, Vec<Class>> = FxHashMap::default();
        let mut apartness = Apartness::default();
        let mut next = 0;
        while let Some(&(node, class)) = arrivals.get_index(next) {
            next += 1;
            let together = classes.entry(node).or_default();
            budget.spend(8 + together.len())?;
            // Beyond the paths all is a tree, where outputs agree if they do so in pairs.
            for &other in together.iter().filter(|other| other.state != class.state) {
                if apartness.holds(expected, class, other, budget)? {
                    return Ok(None);
                }
            }
            together.push(class);
            arrivals.extend(
                expected
                    .arcs(class)
                    .filter_map(|(input, _, child)| Some((paths.child(node, input)?, child))),
            );
        }
        Ok(Some(MostGeneral { question, paths, classes }))
    }

    fn classes<'p>(&'p self, place: &'p GeneralState) -> &'p [Class] {
        match place {
            GeneralState::OnPaths(node) => self.classes.get(node).map_or(&[], Vec::as_slice),
            GeneralState::Beyond(classes) => classes,
        }
    }

    /// The output that the tests force, if any, and the next place.
    fn step(
        &self,
        place: &GeneralState,
        input: Input,
    ) -> Result<(Option<Output>, GeneralState), Halt> {
        self.question.budget.spend(20 + 3 * self.classes(place).len())?;
        let arcs = self
            .classes(place)
            .iter()
            .filter_map(|&class| self.question.expected().arc(class, input));
        let output = arcs.clone().next().map(|(output, _)| output);
        if let GeneralState::OnPaths(node) = place
            && let Some(next) = self.paths.child(*node, input)
        {
            return Ok((output, GeneralState::OnPaths(next)));
        }
        let mut classes: Vec<Class> =
            arcs.map(|(_, class)| class).filter(|class| class.node != Words::LEAF).collect();
        classes.sort_unstable();
        classes.dedup();
        Ok((output, GeneralState::Beyond(classes)))
    }

    /// A state of the specification that passes all that is tested beyond the paths, `usual` if it can.
    fn state_that_passes(
        &self,
        place: &GeneralState,
        usual: State,
        runner: &mut Runner,
    ) -> Result<Option<State>, Halt> {
        let GeneralState::Beyond(classes) = place else { return Ok(None) };
        let (expected, Question { total, budget, .. }) = (self.question.expected(), self.question);
        'states: for state in std::iter::once(usual).chain(classes.iter().map(|class| class.state))
        {
            for &class in classes.iter().filter(|class| class.state != state) {
                if !runner.passes(expected, class, total, state, budget)? {
                    continue 'states;
                }
            }
            return Ok(Some(state));
        }
        Ok(None)
    }

    /// A shortest word on which the output is missing or wrong, with the output answer last.
    fn unforced_word(&self) -> Result<Option<(Word, Output)>, Halt> {
        let goal = self.question.goal();
        let mut search = ProductSearch::new((GeneralState::OnPaths(ROOT), goal.initial));
        let mut held = 0;
        while let Some((place, state)) = search.pop() {
            for (input, answer) in goal.moves(state) {
                let (output, next) = self.step(&place, input)?;
                if output != Some(answer.output) {
                    return Ok(Some((search.word_then(input), answer.output)));
                } else if search.push(input, (next.clone(), answer.target)) {
                    held += next.weight();
                    CLASSES.admit(held)?;
                }
            }
        }
        Ok(None)
    }

    /// Makes states for the merged paths and along the unforced word, and goes back to the
    /// specification's own states as soon as the tests allow.
    fn faulty_machine(&self) -> Result<Option<Mealy>, Halt> {
        let Some((trace, answer)) = self.unforced_word()? else { return Ok(None) };
        let total = &self.question.total;
        let mut machine = total.clone();
        // Each new state's place, its depth if it is on the trace, and the state that it resembles.
        let mut places = IndexMap::<(GeneralState, Option<usize>), State, FxBuildHasher>::default();
        places.insert((GeneralState::OnPaths(ROOT), None), total.initial);
        let mut place = GeneralState::OnPaths(ROOT);
        let (mut on_trace, mut like) = (vec![0], total.initial);
        for (depth, &input) in trace[..trace.len() - 1].iter().enumerate() {
            (place, like) = (self.step(&place, input)?.1, total.step(like, input).target);
            let entry = places
                .entry((place.clone(), matches!(place, GeneralState::Beyond(_)).then_some(depth)));
            on_trace.push(entry.index());
            entry.or_insert(like);
        }
        let mut runner = Runner::default();
        let (first, mut held) = (total.state_count(), 0);
        while let Some(((place, _), &like)) = places.get_index(machine.state_count() - first) {
            let (place, state) = (place.clone(), machine.add_state());
            TRANSITIONS.admit(machine.state_count() * machine.input_count())?;
            for (input, usual) in total.moves(like) {
                let (output, next) = self.step(&place, input)?;
                let target = match self.state_that_passes(&next, usual.target, &mut runner)? {
                    Some(original) => original,
                    None => {
                        held += next.weight();
                        CLASSES.admit(held)?;
                        let entry = places.entry((next, None));
                        let target = State::new(first + entry.index());
                        entry.or_insert(usual.target);
                        target
                    }
                };
                machine.set(state, input, Step { output: output.unwrap_or(usual.output), target });
            }
        }
        machine.initial = State::new(first);
        let states: Vec<State> =
            on_trace.iter().map(|&position| State::new(first + position)).collect();
        for (depth, (&state, &input)) in states.iter().zip(&trace).enumerate() {
            let mut step = machine.step(state, input);
            match states.get(depth + 1) {
                Some(&next) => step.target = next,
                None if step.output == answer => {
                    step.output = Output(u32::from(answer == Output(0)))
                }
                None => {}
            }
            machine.set(state, input, step);
        }
        Ok(Some(machine))
    }
}
