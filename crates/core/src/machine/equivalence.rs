//! Comparing behaviours, with a shortest trace where they differ.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::declared::UNDEFINED;
use super::{Machine, Mealy, Step, Trace, Transition};
use crate::graph::UnionFind;
use crate::solve::{Budget, Halt, Limit};
use crate::{Idx, Input, Output, State, Symbol, SymbolSet, Word};

const SUBSETS: Limit =
    Limit { counts: "states in the subsets that determinising a machine visits", most: 20_000_000 };

impl Mealy {
    /// A shortest word that this machine defines and `other` answers differently or not at all.
    pub fn disagreement(&self, other: &Mealy) -> Option<Word> {
        let mut search = Trace::new((self.initial, other.initial));
        // Most states meet one partner only, which spares the hashing.
        let (mut partner, mut seen) =
            (vec![State::NONE; other.state_count()], FxHashSet::default());
        partner[other.initial] = self.initial;
        for index in 0.. {
            let (own, theirs) = search.get(index)?;
            for (input, expected) in self.moves(own) {
                let actual = other.step(theirs, input);
                if actual.output != expected.output {
                    return Some(search.word_then(index, input));
                }
                let pair = (expected.target, actual.target);
                let first = &mut partner[actual.target];
                if *first == State::NONE {
                    *first = expected.target;
                    search.push(index, input, pair);
                } else if *first != expected.target && seen.insert(pair) {
                    search.push(index, input, pair);
                }
            }
        }
        None
    }
}

/// A shortest exchange after which two machines can answer one more input differently.
/// Without inputs, it is about their initial outputs, which only Moore machines have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    pub inputs: Vec<Symbol>,
    /// The answers of both machines to all inputs but the last.
    pub shared: Vec<Symbol>,
    /// Every answer that each machine can give to the last input.
    pub last: [Vec<Symbol>; 2],
}

impl Machine {
    /// The first difference between the exchanges that two machines can take part in.
    ///
    /// Hopcroft and Karp, "A Linear Algorithm for Testing Equivalence of Finite Automata" (1971):
    /// pairs of states that follow from earlier ones by transitivity need no visit.
    pub fn divergence(&self, other: &Machine) -> Result<Option<Divergence>, Limit> {
        let product = Product::of(self, other)?;
        let offset = product.left.states().len();
        let mut merged = UnionFind::new(offset + product.right.states().len());
        let is_new =
            |a, b: State| ControlFlow::Continue(merged.union(a, State::new(offset + b.index())));
        Ok(product.search(is_new, ControlFlow::Break).break_value())
    }

    /// For each pair of states that one exchange reaches, and each input that they answer
    /// differently, a shortest way there. An input that a machine lacks is undefined in it.
    pub fn differences(&self, other: &Machine, budget: &Budget) -> Result<Vec<Divergence>, Halt> {
        let product = Product::of(self, other)?;
        let mut seen = FxHashSet::from_iter([(product.left.initial(), product.right.initial())]);
        let spend =
            |steps| budget.spend(steps).map_or_else(ControlFlow::Break, ControlFlow::Continue);
        let mut found = Vec::new();
        let halted = product.search(
            |a, b| spend(20).map_continue(|()| seen.insert((a, b))),
            |divergence| {
                spend(20 * divergence.inputs.len()).map_continue(|()| found.push(divergence))
            },
        );
        halted.break_value().map_or(Ok(found), Err)
    }

    /// The states and inputs of the transitions for which `old`, by names, has others or none.
    pub fn changed_from(&self, old: &Machine) -> Vec<(State, Input)> {
        fn spelt<'m>(machine: &'m Machine, row: &[Transition]) -> Vec<(&'m Symbol, &'m Symbol)> {
            let spell =
                |t: &Transition| (&machine.outputs()[t.output], &machine.states()[t.target]);
            let mut steps: Vec<_> = row.iter().map(spell).collect();
            steps.sort();
            steps
        }
        let inputs = self.inputs().numbers_in(old.inputs());
        let mut changed = Vec::new();
        for (state, same) in State::enumerate(self.states().numbers_in(old.states())) {
            let before =
                Vec::from_iter(same.some().into_iter().flat_map(|same| old.written_from(same)));
            for now in Vec::from_iter(self.written_from(state)).chunk_by(|a, b| a.input == b.input)
            {
                let input = now[0].input;
                if spelt(self, now) != spelt(old, on_input(&before, inputs[input])) {
                    changed.push((state, input));
                }
            }
        }
        changed
    }

    /// An equivalent machine in which a state, an input and an output determine the next state.
    /// Where only some runs can go on, the others answer "(undefined)" and end: a specification
    /// demands nothing there, and so differs from one whose runs all go on.
    pub fn observable(&self) -> Result<Machine, Limit> {
        if self.table().is_ok() {
            return Ok(self.clone());
        }
        let mut subsets = IndexSet::<Vec<State>, FxBuildHasher>::from_iter([vec![self.initial()]]);
        let (mut transitions, mut visited, mut source) = (Vec::new(), 0, 0);
        let mut outputs = SymbolSet::clone(self.outputs());
        while let Some(subset) = subsets.get_index(source) {
            let (mut moves, mut defined) = (Vec::new(), Vec::new());
            for &state in subset {
                let row = Vec::from_iter(self.transitions_from(state));
                defined.extend(row.chunk_by(|a, b| a.input == b.input).map(|same| same[0].input));
                moves.extend(row.iter().map(|t| (t.input, t.output, Some(t.target))));
            }
            defined.sort_unstable();
            for same in defined.chunk_by(|a, b| a == b).filter(|same| same.len() < subset.len()) {
                moves.push((same[0], outputs.intern(UNDEFINED), None));
            }
            visited += moves.len();
            SUBSETS.admit(visited)?;
            moves.sort_unstable();
            moves.dedup();
            for alike in moves.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                let target = State::new(
                    subsets.insert_full(alike.iter().filter_map(|entry| entry.2).collect()).0,
                );
                transitions.push(Transition::new(
                    State::new(source),
                    alike[0].0,
                    Step { output: alike[0].1, target },
                ));
            }
            source += 1;
        }
        let states: SymbolSet<State> =
            (0..subsets.len()).map(|number| number.to_string()).collect();
        let shows = |all: &[Output], subset: &[State]| {
            subset.first().map(|&state| all[state]).or(outputs.find(UNDEFINED))
        };
        let shown = self
            .state_outputs()
            .and_then(|all| subsets.iter().map(|subset| shows(all, subset)).collect());
        Ok(Machine::new(
            self.inputs().clone(),
            outputs.into(),
            states.into(),
            State(0),
            transitions,
        )?
        .showing(shown))
    }
}

/// Those of one state's transitions that are for `input`.
fn on_input(row: &[Transition], input: Input) -> &[Transition] {
    &row[row.partition_point(|t| t.input < input)..row.partition_point(|t| t.input <= input)]
}

/// Two observable machines over the same alphabets, run side by side.
struct Product {
    left: Machine,
    right: Machine,
}

impl Product {
    fn of(left: &Machine, right: &Machine) -> Result<Product, Limit> {
        let (left, right) = (&left.observable()?, &right.observable()?);
        let (mut inputs, mut outputs) =
            (SymbolSet::clone(left.inputs()), SymbolSet::clone(left.outputs()));
        inputs.extend(right.inputs().iter());
        outputs.extend(right.outputs().iter());
        let (inputs, outputs) = (inputs.into(), outputs.into());
        let prepare = |machine: &Machine| machine.over(&inputs, &outputs);
        Ok(Product { left: prepare(left)?, right: prepare(right)? })
    }

    /// Goes breadth first through the pairs of states that `is_new` admits, along the answers that
    /// both can give, and reports each input for which they have different ones.
    fn search<B>(
        &self,
        mut is_new: impl FnMut(State, State) -> ControlFlow<B, bool>,
        mut report: impl FnMut(Divergence) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Product { left, right } = self;
        let names = left.outputs();
        if left.initial_output() != right.initial_output() {
            let last = [left, right].map(|side| names.spell(side.initial_output().as_slice()));
            return report(Divergence { inputs: Vec::new(), shared: Vec::new(), last });
        }
        let mut search = Trace::new((left.initial(), right.initial(), Output::NONE));
        for index in 0.. {
            let Some((own, theirs, _)) = search.get(index) else { break };
            let rows =
                [left.transitions_from(own), right.transitions_from(theirs)].map(Vec::from_iter);
            let mut inputs: Vec<Input> = rows.iter().flatten().map(|t| t.input).collect();
            inputs.sort();
            inputs.dedup();
            for input in inputs {
                let [own, theirs] = rows.each_ref().map(|row| on_input(row, input));
                if !own.iter().map(|t| t.output).eq(theirs.iter().map(|t| t.output)) {
                    let shared = search.path(index).map(|node| names[node.2].clone()).collect();
                    let last = [own, theirs]
                        .map(|side| side.iter().map(|t| names[t.output].clone()).collect());
                    let inputs = left.inputs().spell(&search.word_then(index, input));
                    report(Divergence { inputs, shared, last })?;
                }
                for a in own {
                    if let Ok(same) = theirs.binary_search_by_key(&a.output, |t| t.output)
                        && is_new(a.target, theirs[same].target)?
                    {
                        search.push(index, input, (a.target, theirs[same].target, a.output));
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::random;

    /// Every output word that the machine can give to `word`.
    fn answers(machine: &Machine, word: &[Input]) -> BTreeSet<Vec<Output>> {
        let mut runs = BTreeSet::from([(Vec::new(), machine.initial())]);
        for &input in word {
            let extend = |(answer, state): &(Vec<Output>, State)| -> Vec<_> {
                let taken = machine.transitions_from(*state).filter(|t| t.input == input);
                taken.map(|t| ([&answer[..], &[t.output]].concat(), t.target)).collect()
            };
            runs = runs.iter().flat_map(extend).collect();
        }
        runs.into_iter().map(|(answer, _)| answer).collect()
    }

    #[test]
    fn the_differences_are_a_shortest_word_for_each_pair_of_states_and_input() {
        let words = random::all_words(2, 9);
        for mut rng in random::seeds(200) {
            let [a, b] = [(); 2].map(|()| random::machine(&mut rng, 3, 2, 2, true));
            let place = |word: &[Input]| {
                let (&input, before) = word.split_last()?;
                let (own, theirs) = (a.after(a.initial, before)?, b.after(b.initial, before)?);
                let outputs = |side: &Mealy| {
                    Vec::from_iter(side.run(side.initial, before).map(|step| step.output))
                };
                let differs = a.step(own, input).output != b.step(theirs, input).output;
                (differs && outputs(&a) == outputs(&b)).then_some((own, theirs, input))
            };
            let mut seen = BTreeSet::new();
            let first = words.iter().filter_map(|word| Some((place(word)?, word.len())));
            let wanted: BTreeSet<_> = first.filter(|entry| seen.insert(entry.0)).collect();
            let (left, right) = (random::named(&a), random::named(&b));
            let found = left.differences(&right, &Budget::default()).unwrap();
            let entry = |found: &Divergence| {
                let word: Word =
                    found.inputs.iter().map(|name| left.inputs().find(name).unwrap()).collect();
                (place(&word).unwrap(), word.len())
            };
            assert_eq!(found.len(), wanted.len());
            assert_eq!(BTreeSet::from_iter(found.iter().map(entry)), wanted);
        }
    }

    #[test]
    fn the_divergence_is_a_shortest_word_with_other_answers() {
        let words = random::all_words(2, 6);
        let mut equivalent = 0;
        for mut rng in random::seeds(400) {
            let base = random::named(&random::machine(&mut rng, 3, 2, 2, false));
            let [left, right] = [(); 2].map(|()| {
                let mut transitions: Vec<Transition> = base.transitions().collect();
                let position = rng.usize(..transitions.len());
                let changed = Transition { target: State(rng.u32(..3)), ..transitions[position] };
                transitions.push(changed);
                if rng.bool() {
                    transitions.remove(position);
                }
                base.with_transitions(base.states().clone(), State(0), transitions).unwrap()
            });
            let shortest = words.iter().find(|word| answers(&left, word) != answers(&right, word));
            let found = left.divergence(&right).unwrap().map(|found| found.inputs.len());
            assert_eq!(found.filter(|&length| length <= 6), shortest.map(Vec::len));
            equivalent += usize::from(found.is_none());
            if let (Ok(left), Ok(right)) = (left.table(), right.table()) {
                assert_eq!(left.disagreement(&right).map(|word| word.len()), found);
            }
        }
        assert!(
            (40..360).contains(&(equivalent / random::factor())),
            "{equivalent} equivalent pairs"
        );
    }
}
