//! Which states of a specification no one state of an implementation can conform to at once.
//!
//! Such states are *r-distinguishable* (Petrenko, Yevtushenko and von Bochmann, "Testing
//! Deterministic Implementations from Nondeterministic FSM Specifications", 1996): some input that
//! both define leads to r-distinguishable states on every answer that both allow. That holds at
//! once if they allow no answer in common. The relation is not transitive: a state that answers
//! `{x, y}` is separable neither from one that answers `x` nor from one that answers `y`.

use std::cmp::Reverse;

use super::Observable;
use crate::solve::{Budget, Halt, Limit};
use crate::{Idx, Input, NONE, State};

const PAIRS: Limit = Limit { counts: "pairs of states in a loose specification", most: 30_000_000 };

/// A shallowest separator for each pair of states that has one.
pub struct Separability<'s> {
    pub specification: &'s Observable,
    separators: Vec<Separator>,
}

/// An adaptive experiment: an input, and then the separators of the pairs that it leads to.
#[derive(Clone, Copy)]
pub struct Separator {
    /// Its longest word. It is 0 for states of a Moore machine that show different outputs.
    pub depth: u32,
    pub input: Input,
    /// At most how many words it has.
    pub words: u32,
}

impl<'s> Separability<'s> {
    pub fn of(specification: &'s Observable, budget: &Budget) -> Result<Self, Halt> {
        let count = specification.state_count();
        PAIRS.admit(count * count / 2)?;
        let missing = Separator { depth: NONE, input: Input::NONE, words: 1 };
        let mut found = Separability { specification, separators: vec![missing; slot(count, 0)] };
        let mut open = Vec::new();
        for a in specification.states() {
            for b in State::range(a.index()) {
                if specification.shown(a) == specification.shown(b) {
                    open.push((a, b));
                } else {
                    found.separators[slot(a.index(), b.index())].depth = 0;
                }
            }
        }
        let inputs = found.most_telling_first(budget)?;
        for depth in 1.. {
            let before = std::mem::take(&mut open);
            for &(a, b) in &before {
                budget.spend(2 * inputs.len())?;
                let words = |&input: &Input| Some((found.words_after(a, b, input, depth)?, input));
                match inputs.iter().filter_map(words).min_by_key(|&(words, _)| words) {
                    Some((words, input)) => {
                        let separator = Separator { depth, input, words };
                        found.separators[slot(a.index(), b.index())] = separator;
                    }
                    None => open.push((a, b)),
                }
            }
            if open.len() == before.len() {
                break;
            }
        }
        Ok(found)
    }

    /// The inputs, by how many pairs they separate at once. In this order many pairs get the same
    /// separator, and so their tests coincide.
    fn most_telling_first(&self, budget: &Budget) -> Result<Vec<Input>, Halt> {
        let specification = self.specification;
        let mut ranked = Vec::new();
        for input in specification.inputs() {
            budget.spend(4 * specification.state_count())?;
            let first = |state| specification.answers(state, input).first().map(|step| step.output);
            let mut outputs = Vec::from_iter(specification.states().filter_map(first));
            outputs.sort_unstable();
            let alike: usize = outputs.chunk_by(|a, b| a == b).map(|run| run.len().pow(2)).sum();
            ranked.push((Reverse(outputs.len().pow(2) - alike), input));
        }
        ranked.sort_unstable();
        Ok(ranked.into_iter().map(|(_, input)| input).collect())
    }

    /// The words of the separator that starts with `input`, if it is at most `depth` deep.
    fn words_after(&self, a: State, b: State, input: Input, depth: u32) -> Option<u32> {
        let words = self.successors(a, b, input)?.try_fold(0u32, |words, (a, b)| {
            let rest = self.separator(a, b).filter(|rest| rest.depth < depth)?;
            Some(words.saturating_add(rest.words))
        });
        Some(words?.max(1))
    }

    #[inline]
    pub fn separator(&self, a: State, b: State) -> Option<Separator> {
        let slot = (a != b).then(|| slot(a.max(b).index(), a.min(b).index()))?;
        Some(self.separators[slot]).filter(|separator| separator.depth != NONE)
    }

    #[inline]
    pub fn apart(&self, a: State, b: State) -> bool {
        self.separator(a, b).is_some()
    }

    /// Where two states go on the answers that both allow, unless one does not define the input.
    #[inline]
    pub fn successors(
        &self,
        a: State,
        b: State,
        input: Input,
    ) -> Option<impl Iterator<Item = (State, State)> + use<'s>> {
        let specification = self.specification;
        let [own, theirs] = [a, b].map(|state| specification.answers(state, input));
        let pairs = own.iter().filter_map(move |step| {
            Some((step.target, specification.after(b, input, step.output)?))
        });
        // Alternative answers mostly share their target.
        let mut previous = None;
        let pairs = pairs.filter(move |&pair| previous.replace(pair) != Some(pair));
        (!own.is_empty() && !theirs.is_empty()).then_some(pairs)
    }
}

fn slot(high: usize, low: usize) -> usize {
    high * high.saturating_sub(1) / 2 + low
}
