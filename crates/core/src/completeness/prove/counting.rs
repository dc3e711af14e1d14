//! State counting for `near(A, k)`, where the specification is partial or nondeterministic. It
//! adapts Petrenko and Yevtushenko, "Testing from Partial Deterministic FSM Specifications" (2005).
//!
//! Each state of a candidate is reached by a word of the interior A·I^≤k. Call such a word
//! *anchored* if all allowed answers keep it defined and end in a state from which one can still
//! fail, and let u words be not anchored. At most u states are *hidden*: reached by no anchored word.
//!
//! Take a shortest way from an anchored word, or from the start, to a failure. It repeats no pair
//! of a specification state and a candidate's state, and has none of an anchored word. So a word
//! on it that is apart from the anchored words of all other states reaches a hidden state, and
//! two that are apart or have one specification state reach different ones. Hence nothing escapes
//! if the next u + 1 layers of words are tested, and apart in that way. With u = 0 this is separation.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::loose::{Apartness, Observable, Separability};
use crate::solve::{Budget, Halt, with_stack};
use crate::testing::{CLASSES, Class};
use crate::words::{NodeId, Words};
use crate::{Input, State};

/// No suite is deep enough for more layers than this, unless it has a single input.
const MOST_HIDDEN_STATES: usize = 1_000;

/// The number of hidden states, if the argument holds.
pub fn hidden_states(
    separability: &Separability,
    specification: &Observable,
    tests: &Words,
    interior: &Words,
    budget: &Budget,
) -> Result<Option<usize>, Halt> {
    let mut walk = Anchored {
        specification,
        is_unconstrained: specification.unconstrained(),
        tests,
        interior,
        counts: FxHashMap::default(),
        classes: BTreeSet::new(),
        frontier: BTreeSet::new(),
        budget,
    };
    let Some(anchored) =
        walk.below(interior.root(), tests.root(), vec![Observable::INITIAL], true)?
    else {
        return Ok(None);
    };
    let hidden = usize::try_from(interior.count()).ok().map(|words| words - anchored);
    let Some(hidden) = hidden.filter(|&hidden| hidden <= MOST_HIDDEN_STATES) else {
        return Ok(None);
    };

    let mut apartness = Apartness::new(separability, tests, budget);
    let (mut earlier, mut layer) = (walk.classes.clone(), walk.frontier.clone());
    for depth in 0..=hidden {
        for (own, other) in
            layer.iter().flat_map(|own| earlier.iter().map(move |other| (own, other)))
        {
            budget.spend(1)?;
            if own.state != other.state
                && !apartness.holds((own.node, own.state), (other.node, other.state))?
            {
                return Ok(None);
            }
        }
        let mut next = BTreeSet::new();
        for &class in layer.iter().filter(|_| depth < hidden) {
            for input in specification.inputs() {
                let Some(children) = walk.children(class, input) else { return Ok(None) };
                next.extend(children);
            }
        }
        earlier.extend(std::mem::replace(&mut layer, next));
        CLASSES.admit(earlier.len())?;
    }
    Ok(Some(hidden))
}

/// A walk over the interior. Words with the same nodes and the same possible states go on alike.
struct Anchored<'a> {
    specification: &'a Observable,
    is_unconstrained: Vec<bool>,
    tests: &'a Words,
    interior: &'a Words,
    counts: FxHashMap<(NodeId, NodeId, Vec<State>, bool), usize>,
    /// The classes of the anchored words.
    classes: BTreeSet<Class>,
    /// The classes at which a shortest way to a failure can begin.
    frontier: BTreeSet<Class>,
    budget: &'a Budget<'a>,
}

impl Anchored<'_> {
    /// Counts the anchored words from a word on that all answers keep defined, given its nodes in
    /// the interior and in the suite. A way may begin at it if it `follows_anchored` word. Yields
    /// nothing if a word that matters is untested.
    fn below(
        &mut self,
        word: NodeId,
        node: NodeId,
        states: Vec<State>,
        follows_anchored: bool,
    ) -> Result<Option<usize>, Halt> {
        self.budget.spend(8 + self.specification.input_count() * states.len())?;
        let key = (word, node, states, follows_anchored);
        if let Some(&known) = self.counts.get(&key) {
            return Ok(Some(known));
        }
        let states = &key.2;
        let classes = states.iter().map(|&state| Class { node, state });
        let is_constrained = states.iter().all(|&state| !self.is_unconstrained[state]);
        let is_anchored = self.interior.is_member(word) && is_constrained;
        if is_anchored {
            self.classes.extend(classes.clone());
        } else if follows_anchored {
            self.frontier
                .extend(classes.clone().filter(|class| !self.is_unconstrained[class.state]));
        }
        let mut count = usize::from(is_anchored);
        for input in self.specification.inputs().filter(|_| is_constrained) {
            let rows = states.iter().map(|&state| self.specification.answers(state, input));
            let longer = self.interior.child(word, input);
            if let Some(longer) = longer.filter(|_| rows.clone().all(|row| !row.is_empty())) {
                let Some(child) = self.tests.child(node, input) else { return Ok(None) };
                let targets = BTreeSet::from_iter(rows.flatten().map(|step| step.target));
                let below =
                    with_stack(|| self.below(longer, child, Vec::from_iter(targets), is_anchored));
                let Some(below) = below? else { return Ok(None) };
                count = count.saturating_add(below);
            } else if is_anchored {
                for class in classes.clone() {
                    let Some(children) = self.children(class, input) else { return Ok(None) };
                    self.frontier.extend(children);
                }
            }
        }
        CLASSES.admit(self.counts.len())?;
        self.counts.insert(key, count);
        Ok(Some(count))
    }

    /// The classes after an input from which one can still fail, unless the input is defined and untested.
    fn children(&self, from: Class, input: Input) -> Option<Vec<Class>> {
        let steps = self.specification.answers(from.state, input);
        if steps.is_empty() {
            return Some(Vec::new());
        }
        let node = self.tests.child(from.node, input)?;
        let states = steps.iter().map(|step| step.target);
        Some(
            states
                .filter(|&s| !self.is_unconstrained[s])
                .map(|state| Class { node, state })
                .collect(),
        )
    }
}
