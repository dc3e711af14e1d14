//! Which states can be reached, and how far away they are.

use rustc_hash::FxHashSet;

use super::{Machine, Mealy, Step};
use crate::solve::Limit;
use crate::words::{Builder, Edge, Words};
use crate::{Idx, Input, NONE, State, Word};

/// A breadth-first tree: the first shortest word to each reachable state.
pub struct Cover {
    /// The reachable states, parents first.
    pub order: Vec<State>,
    parents: Vec<Option<(State, Input)>>,
}

impl Cover {
    pub fn of(machine: &Mealy) -> Cover {
        Cover::search(machine.initial, machine.state_count(), |state| machine.moves(state))
    }

    /// The tree of any graph of so many states, given the transitions from each.
    pub fn search<M: Iterator<Item = (Input, Step)>>(
        initial: State,
        states: usize,
        moves: impl Fn(State) -> M,
    ) -> Cover {
        let mut cover = Cover { order: vec![initial], parents: vec![None; states] };
        let mut next = 0;
        while let Some(&state) = cover.order.get(next) {
            next += 1;
            for (input, step) in moves(state) {
                if !cover.reaches(step.target) {
                    cover.parents[step.target] = Some((state, input));
                    cover.order.push(step.target);
                }
            }
        }
        cover
    }

    pub fn reaches(&self, state: State) -> bool {
        state == self.order[0] || self.parent(state).is_some()
    }

    /// The transition by which the tree enters `state`.
    pub fn parent(&self, state: State) -> Option<(State, Input)> {
        self.parents[state]
    }

    pub fn word(&self, state: State) -> Word {
        let path = std::iter::successors(self.parent(state), |&(parent, _)| self.parent(parent));
        let mut word: Word = path.map(|(_, input)| input).collect();
        word.reverse();
        word
    }

    pub fn words(&self) -> Result<Words, Limit> {
        let mut builder = Builder::default();
        let mut children: Vec<Vec<Edge>> = vec![Vec::new(); self.parents.len()];
        let mut target = Words::EMPTY;
        for &state in self.order.iter().rev() {
            target = builder.node(true, children[state].drain(..).rev())?;
            if let Some((parent, input)) = self.parent(state) {
                children[parent].push(Edge { input, target });
            }
        }
        Ok(builder.finish(target))
    }
}

impl Mealy {
    /// The first shortest word to each state of the minimal form.
    pub fn state_cover(&self) -> Result<Words, Limit> {
        Cover::of(&self.minimize().machine).words()
    }

    /// The least k such that a word of `access` and at most k more inputs reach each reachable
    /// state, with a state that needs all k. The error is a state that no k is enough for.
    pub fn eccentricity(&self, access: &Words) -> Result<(usize, State), State> {
        let mut distance = vec![NONE; self.state_count()];
        let mut queue = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![(access.root(), self.initial)];
        while let Some((node, state)) = pending.pop() {
            if access.is_member(node) && std::mem::replace(&mut distance[state], 0) != 0 {
                queue.push(state);
            }
            let next = access
                .edges(node)
                .iter()
                .map(|edge| (edge.target, self.step(state, edge.input).target));
            pending.extend(next.filter(|&class| class.1 != State::NONE && seen.insert(class)));
        }
        let mut next = 0;
        while let Some(&state) = queue.get(next) {
            next += 1;
            for (_, step) in self.moves(state) {
                if distance[step.target] == NONE {
                    distance[step.target] = distance[state] + 1;
                    queue.push(step.target);
                }
            }
        }
        // Whatever the initial state reaches is reached once the initial state is.
        match queue.last() {
            Some(&farthest) if distance[self.initial] != NONE => {
                Ok((distance[farthest] as usize, farthest))
            }
            _ => Err(self.initial),
        }
    }
}

impl Machine {
    /// In a nondeterministic machine, a word of it can reach its state, but need not.
    pub fn cover(&self) -> Cover {
        let moves = |state| self.transitions_from(state).map(|t| (t.input, t.step()));
        Cover::search(self.initial(), self.states().len(), moves)
    }

    /// Two states of which the first cannot reach the second, unless the machine is strongly
    /// connected.
    pub fn disconnected(&self) -> Option<(State, State)> {
        let stranded = |arc: fn(super::Transition) -> (State, State)| {
            let mut neighbours = vec![Vec::new(); self.states().len()];
            self.transitions().map(arc).for_each(|(from, to)| neighbours[from].push(to));
            let mut reached = vec![false; neighbours.len()];
            let mut pending = vec![self.initial()];
            while let Some(state) = pending.pop() {
                if !std::mem::replace(&mut reached[state], true) {
                    pending.append(&mut neighbours[state]);
                }
            }
            reached.iter().position(|&reached| !reached).map(State::new)
        };
        let unreachable = stranded(|transition| (transition.source, transition.target));
        unreachable.map(|state| (self.initial(), state)).or_else(|| {
            stranded(|transition| (transition.target, transition.source))
                .map(|state| (state, self.initial()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;

    #[test]
    fn eccentricity_agrees_with_listing_the_words() {
        for mut rng in random::seeds(500) {
            let partial = rng.bool();
            let machine = random::machine(&mut rng, 5, 2, 2, partial);
            let access: Vec<Word> =
                (0..rng.usize(0..4)).map(|_| random::word(&mut rng, 2, 2)).collect();
            let reached = |extra| -> FxHashSet<State> {
                let tails = random::all_words(2, extra);
                let words = access
                    .iter()
                    .flat_map(|word| tails.iter().map(move |tail| [&word[..], tail].concat()));
                words.filter_map(|word| machine.after(State(0), &word)).collect()
            };
            let expected =
                (0..6).find(|&extra| reached(extra).len() == Cover::of(&machine).order.len());
            let found = machine.eccentricity(&Words::from_words(&access).unwrap());
            assert_eq!(found.ok().map(|(extra, _)| extra), expected);
        }
    }
}
