//! Rewriting the delays in a set of words, on its graph.

use num_traits::{ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use crate::extended::Action;
use crate::ratio::{self, Ratio};
use crate::solve::{Budget, Halt, Limit, with_stack};
use crate::words::{Builder, Edge, NodeId, Operation, WordSet, Words};
use crate::{Idx, Input, Symbol, SymbolSet, Word};

const TICKS: Limit = Limit { counts: "ticks of the grid in one delay", most: 100_000 };

pub fn actions(tests: &WordSet, inputs: &SymbolSet<Input>) -> Vec<Option<Action>> {
    tests.alphabet.iter().map(|symbol| Action::read(symbol, inputs)).collect()
}

/// The longest words after each symbol is replaced by a word. A test is cut at one that has none.
pub fn substituted(
    tests: &WordSet,
    mut replacement: impl FnMut(&Symbol) -> Result<Option<Vec<Symbol>>, Halt>,
    inputs: &SymbolSet<Input>,
    budget: &Budget,
) -> Result<WordSet, Halt> {
    let mut alphabet = inputs.clone();
    let mut number = |word: Vec<Symbol>| word.iter().map(|each| alphabet.intern(each)).collect();
    let words = tests.alphabet.iter().map(|symbol| Ok(replacement(symbol)?.map(&mut number)));
    let words: Vec<Option<Word>> = words.collect::<Result<_, Halt>>()?;
    let (mut builder, mut copies) = (Builder::default(), vec![Words::EMPTY]);
    for node in 1..tests.words.node_count() as NodeId {
        let mut all = Words::LEAF;
        for edge in tests.words.edges(node) {
            let Some(word) = &words[edge.input] else { continue };
            let work = builder.work();
            let own = builder.prepend(word, copies[edge.target as usize])?;
            all = builder.combine(Operation::Overlay, all, own)?;
            budget.spend(10 * (1 + word.len() + builder.work() - work))?;
        }
        copies.push(all);
    }
    Ok(WordSet::new(alphabet.into(), builder.finish(copies[tests.words.root() as usize])))
}

/// The tests with each delay spelt as a run of ticks, and cut where they leave that grid.
pub fn in_ticks(
    tests: &WordSet,
    inputs: &SymbolSet<Input>,
    ticks: &[Action],
    budget: &Budget,
) -> Result<WordSet, Halt> {
    let replacement = |symbol: &Symbol| {
        let action = Action::read(symbol, inputs);
        let Some((name, amount)) = action.as_ref().and_then(Action::delay) else {
            return Ok(Some(vec![symbol.clone()]));
        };
        let tick =
            ticks.iter().find_map(|tick| Some((tick, tick.delay().filter(|d| d.0 == name)?.1)));
        let Some((tick, size)) = tick else { return Ok(Some(Vec::new())) };
        let count = amount / size;
        let whole = count.is_integer().then(|| count.to_usize().unwrap_or(usize::MAX));
        whole
            .map(|count| Ok(TICKS.admit(count).map(|()| vec![tick.spell(inputs); count])?))
            .transpose()
    };
    substituted(tests, replacement, inputs, budget)
}

/// The longest words after each run of one delay is made one longer delay, and the delays at the
/// end of a test, which show nothing, are dropped. The tests have one tick for each magnitude.
pub fn merged(
    tests: &WordSet,
    inputs: &SymbolSet<Input>,
    budget: &Budget,
) -> Result<WordSet, Halt> {
    let (words, actions) = (&*tests.words, actions(tests, inputs));
    let delay = |input: Input| actions[input].as_ref().filter(|a| a.delay().is_some());
    let mut alphabet = inputs.clone();
    let mut numbers = FxHashMap::<(Input, usize), Input>::default();
    let mut builder = Builder::default();
    // For each node, its new edges with the symbol that each one repeats.
    let mut rewritten: Vec<Vec<(Input, Edge)>> = vec![Vec::new()];
    let mut rests = FxHashMap::<(NodeId, Input), NodeId>::default();
    let mut rest = |builder: &mut Builder, edges: &[(Input, Edge)], node, but: Input| {
        if let Some(&known) = rests.get(&(node, but)) {
            return Ok(known);
        }
        budget.spend(10 + 2 * edges.len())?;
        let mut kept: Vec<Edge> = edges.iter().filter(|e| e.0 != but).map(|e| e.1).collect();
        kept.sort_unstable_by_key(|edge| edge.input);
        let made = builder.node(kept.is_empty(), kept)?;
        rests.insert((node, but), made);
        Ok::<_, Halt>(made)
    };
    for node in 1..words.node_count() as NodeId {
        let mut own = Vec::new();
        for &Edge { input, mut target } in words.edges(node) {
            let but = if delay(input).is_some() { input } else { Input::NONE };
            for count in 1usize.. {
                budget.spend(6)?;
                let after = rest(&mut builder, &rewritten[target as usize], target, but)?;
                if after != Words::LEAF || but != input {
                    let number = *numbers.entry((input, count)).or_insert_with(|| {
                        alphabet.intern(
                            &delay(input).map_or(tests.alphabet[input].clone(), |delay| {
                                delay.times(&ratio::whole(count)).spell(inputs)
                            }),
                        )
                    });
                    own.push((input, Edge { input: number, target: after }));
                }
                let Some(next) = words.child(target, but) else { break };
                target = next;
            }
        }
        rewritten.push(own);
    }
    let root = words.root();
    let root = rest(&mut builder, &rewritten[root as usize], root, Input::NONE)?;
    let root = if root == Words::LEAF { Words::EMPTY } else { root };
    Ok(WordSet::new(alphabet.into(), builder.finish(root)))
}

/// The longest starts of the tests that have at most `most` times the symbol `tick`.
pub fn cut(tests: &WordSet, tick: &str, most: usize, budget: &Budget) -> Result<WordSet, Halt> {
    struct Cutter<'c> {
        words: &'c Words,
        tick: Option<Input>,
        builder: Builder,
        known: FxHashMap<(NodeId, usize), NodeId>,
        budget: &'c Budget<'c>,
    }
    impl Cutter<'_> {
        fn cut(&mut self, node: NodeId, most: usize) -> Result<NodeId, Halt> {
            if let Some(&known) = self.known.get(&(node, most)) {
                return Ok(known);
            }
            let mut edges = Vec::new();
            for &Edge { input, target } in self.words.edges(node) {
                self.budget.spend(10)?;
                if let Some(left) = most.checked_sub(usize::from(Some(input) == self.tick)) {
                    edges.push(Edge { input, target: with_stack(|| self.cut(target, left))? });
                }
            }
            let made = self.builder.node(edges.is_empty(), edges)?;
            self.known.insert((node, most), made);
            Ok(made)
        }
    }
    let (words, tick) = (&*tests.words, tests.alphabet.find(tick));
    let (builder, known) = Default::default();
    let mut cutter = Cutter { words, tick, builder, known, budget };
    let root = cutter.cut(words.root(), most)?;
    Ok(WordSet::new(tests.alphabet.clone(), cutter.builder.finish(root)))
}

/// The most that any one test adds up to, where `weight` gives each action's share.
pub fn reach(
    tests: &WordSet,
    inputs: &SymbolSet<Input>,
    weight: impl Fn(&Action) -> Option<Ratio>,
) -> Ratio {
    let weigh = |action: &Option<Action>| action.as_ref().and_then(&weight);
    let weights: Vec<Option<Ratio>> = actions(tests, inputs).iter().map(weigh).collect();
    let mut most: Vec<Ratio> = Vec::new();
    for node in 0..tests.words.node_count() as NodeId {
        let through = |edge: &Edge| match &weights[edge.input] {
            Some(weight) => weight + &most[edge.target as usize],
            None => most[edge.target as usize].clone(),
        };
        most.push(tests.words.edges(node).iter().map(through).max().unwrap_or_else(Ratio::zero));
    }
    most.swap_remove(tests.words.root() as usize)
}

/// The amount by which an action advances `name`.
pub fn amount_of(name: &str) -> impl Fn(&Action) -> Option<Ratio> {
    move |action| action.delay().filter(|delay| delay.0 == name).map(|delay| delay.1.clone())
}
