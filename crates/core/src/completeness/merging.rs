//! The exact decider for `merging(A)`, and for all machines.
//!
//! If two words reach one state, the tests after either hold after both. Fold the two paths into a
//! *skeleton* and hang the rest of the suite on it. Unless two outputs clash, this is the most
//! general machine that merges the words and passes: it can be wrong exactly where it meets a
//! missing or different output. Beyond the skeleton a state is a set of classes, so the suite is
//! never unfolded.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Question;
use super::apartness::{CLASSES, Class};
use super::confusions::Confusions;
use super::members::Members;
use super::question::misanswered;
use super::tree::Tree;
use super::walker::Walker;
use crate::machine::{Mealy, Step, TRANSITIONS, Trace};
use crate::solve::{Halt, Limit};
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
    let (observed, budget) = (question.observed(), question.budget);
    let Some((set, rest)) = sets.split_first() else {
        *folded += 1;
        return Skeleton::new(question, pairs)?
            .map_or(Ok(None), |skeleton| skeleton.faulty_machine());
    };
    let mut words = Members::new(observed, set, ACCESS_WORDS.most as usize + 1, budget)?;
    words.sort_by_length();
    let mut confusions = Confusions::new(observed, words.classes(), budget)?;
    for position in 0..words.count() {
        for other in confusions.before(position, budget)?.ones() {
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
enum Place {
    Bone(NodeId),
    /// The sorted classes of the tested words that end here.
    Beyond(Vec<Class>),
}

impl Place {
    /// The memory that a search needs to remember it, in classes.
    fn weight(&self) -> usize {
        8 + if let Place::Beyond(classes) = self { classes.len() } else { 0 }
    }
}

struct Skeleton<'q> {
    question: &'q Question<'q>,
    bones: Tree,
    /// The classes of the tested words that end in each node of the skeleton.
    classes: FxHashMap<NodeId, Vec<Class>>,
}

impl<'q> Skeleton<'q> {
    /// Yields nothing if merging the pairs makes two outputs clash.
    fn new(question: &'q Question<'q>, pairs: &[[Word; 2]]) -> Result<Option<Self>, Halt> {
        let (observed, budget) = (question.observed(), question.budget);
        let mut bones = Tree::unfold(&Words::from_words(pairs.iter().flatten())?, budget)?;
        for [a, b] in pairs {
            let [a, b] =
                [a, b].map(|word| bones.follow(word).expect("the skeleton has both words"));
            bones.merge(a, b, budget)?;
        }
        let mut arrivals = IndexSet::<_, FxBuildHasher>::from_iter([(Tree::ROOT, observed.root())]);
        let mut classes: FxHashMap<NodeId, Vec<Class>> = FxHashMap::default();
        let mut walker = Walker::default();
        let mut next = 0;
        while let Some(&(bone, class)) = arrivals.get_index(next) {
            next += 1;
            let together = classes.entry(bone).or_default();
            budget.spend(8 + together.len())?;
            // Beyond the skeleton all is a tree, where outputs agree if they do so in pairs.
            for &other in together.iter().filter(|other| other.state != class.state) {
                if walker.apart(observed, class, other, budget)? {
                    return Ok(None);
                }
            }
            together.push(class);
            arrivals.extend(
                observed
                    .arcs(class)
                    .filter_map(|(input, _, child)| Some((bones.child(bone, input)?, child))),
            );
        }
        Ok(Some(Skeleton { question, bones, classes }))
    }

    fn classes<'p>(&'p self, place: &'p Place) -> &'p [Class] {
        match place {
            Place::Bone(bone) => self.classes.get(bone).map_or(&[], Vec::as_slice),
            Place::Beyond(classes) => classes,
        }
    }

    /// The output that the tests force, if any, and the next place.
    fn step(&self, place: &Place, input: Input) -> Result<(Option<Output>, Place), Halt> {
        self.question.budget.spend(20 + 3 * self.classes(place).len())?;
        let arcs = self
            .classes(place)
            .iter()
            .filter_map(|&class| self.question.observed().arc(class, input));
        let output = arcs.clone().next().map(|(output, _)| output);
        if let Place::Bone(bone) = place
            && let Some(next) = self.bones.child(*bone, input)
        {
            return Ok((output, Place::Bone(next)));
        }
        let mut classes: Vec<Class> =
            arcs.map(|(_, class)| class).filter(|class| class.node != Words::LEAF).collect();
        classes.sort_unstable();
        classes.dedup();
        Ok((output, Place::Beyond(classes)))
    }

    /// A shortest word on which the output is missing or wrong, with the output expected last.
    fn weak_spot(&self) -> Result<Option<(Word, Output)>, Halt> {
        let goal = self.question.goal();
        let mut search = Trace::new((Place::Bone(Tree::ROOT), goal.initial));
        let mut seen = FxHashSet::default();
        let (mut index, mut held) = (0, 0);
        while let Some((place, state)) = search.get(index) {
            for (input, expected) in goal.moves(state) {
                let (output, next) = self.step(&place, input)?;
                if output != Some(expected.output) {
                    return Ok(Some((search.word_then(index, input), expected.output)));
                } else if seen.insert((next.clone(), expected.target)) {
                    held += next.weight();
                    CLASSES.admit(held)?;
                    search.push(index, input, (next, expected.target));
                }
            }
            index += 1;
        }
        Ok(None)
    }

    /// Makes states for the skeleton and for the way to the weak spot, and goes back to the
    /// specification's own states as soon as the tests allow.
    fn faulty_machine(&self) -> Result<Option<Mealy>, Halt> {
        let Some((trace, expected)) = self.weak_spot()? else { return Ok(None) };
        let Question { total, budget, .. } = self.question;
        let mut machine = total.clone();
        // Each new state's place, its depth if it is on the trace, and the state that it resembles.
        let mut places = IndexMap::<(Place, Option<usize>), State, FxBuildHasher>::default();
        places.insert((Place::Bone(Tree::ROOT), None), total.initial);
        let mut place = Place::Bone(Tree::ROOT);
        let (mut on_trace, mut like) = (vec![0], total.initial);
        for (depth, &input) in trace[..trace.len() - 1].iter().enumerate() {
            (place, like) = (self.step(&place, input)?.1, total.step(like, input).target);
            let entry =
                places.entry((place.clone(), matches!(place, Place::Beyond(_)).then_some(depth)));
            on_trace.push(entry.index());
            entry.or_insert(like);
        }
        let mut walker = Walker::default();
        let (first, mut held) = (total.state_count(), 0);
        while let Some(((place, _), &like)) = places.get_index(machine.state_count() - first) {
            let (place, state) = (place.clone(), machine.add_state());
            TRANSITIONS.admit(machine.state_count() * machine.input_count())?;
            for (input, usual) in total.moves(like) {
                let (output, next) = self.step(&place, input)?;
                let mut target = State::NONE;
                if let Place::Beyond(classes) = &next {
                    'states: for original in
                        std::iter::once(usual.target).chain(classes.iter().map(|class| class.state))
                    {
                        for &class in classes.iter().filter(|class| class.state != original) {
                            if !walker.passes(
                                self.question.observed(),
                                class,
                                total,
                                original,
                                budget,
                            )? {
                                continue 'states;
                            }
                        }
                        target = original;
                        break;
                    }
                }
                if target == State::NONE {
                    held += next.weight();
                    CLASSES.admit(held)?;
                    let entry = places.entry((next, None));
                    target = State::new(first + entry.index());
                    entry.or_insert(usual.target);
                }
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
                None if step.output == expected => step = misanswered(step),
                None => {}
            }
            machine.set(state, input, step);
        }
        Ok(Some(machine))
    }
}
