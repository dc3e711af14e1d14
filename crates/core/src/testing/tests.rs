//! The tree and apartness against their definitions.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;
use crate::machine::Mealy;
use crate::solve::Budget;
use crate::words::{NodeId, Words};
use crate::{Idx, Input, Output, State, Word, random};

fn observe(tree: &mut TestingTree<(), Output>, machine: &Mealy, word: &[Input]) {
    word.iter().zip(machine.run(machine.initial, word)).fold(ROOT, |node, (&input, step)| {
        tree.child(node, input).unwrap_or_else(|| {
            let target = tree.add(());
            tree.link(node, Arc { input, output: step.output, target });
            target
        })
    });
}

fn observed(rng: &mut Rng, machine: &Mealy, tests: usize) -> (TestingTree<(), Output>, Vec<Word>) {
    let words = Vec::from_iter((0..tests).map(|_| random::word(rng, machine.input_count(), 6)));
    let mut tree = TestingTree::default();
    tree.add(());
    words.iter().for_each(|word| observe(&mut tree, machine, word));
    (tree, words)
}

/// Only for a graph without cycles.
fn are_apart<O: Observations>(observations: O, a: O::Node, b: O::Node) -> bool {
    observations.shown(a) != observations.shown(b)
        || observations.arcs(a).any(|(input, output, child)| {
            observations.arc(b, input).is_some_and(|(other, twin)| {
                other != output || are_apart(observations, child, twin)
            })
        })
}

#[test]
fn arcs_agree_with_a_map_while_they_come_and_go() {
    for mut rng in random::seeds(40) {
        let (mut tree, inputs) = (TestingTree::<(), ()>::default(), rng.u32(1..40));
        let mut nodes = Vec::from_iter((0..4).map(|_| (tree.add(()), BTreeMap::new())));
        for _ in 0..300 {
            let (node, arcs) = &mut nodes[rng.usize(..4)];
            let arc = Arc { input: Input(rng.u32(..inputs)), output: (), target: rng.u32(..4) };
            if arcs.remove(&arc.input).is_some() {
                tree.unlink(*node, arc.input);
            } else {
                tree.link(*node, arc);
                arcs.insert(arc.input, arc);
            }
            for (node, arcs) in &nodes {
                assert!(tree.arcs(*node).iter().eq(arcs.values()));
                assert_eq!(tree.arc(*node, arc.input), arcs.get(&arc.input).copied());
            }
        }
    }
}

#[test]
fn merges_are_the_least_congruence_and_can_be_undone() {
    let (budget, mut clashes, mut merges) = (Budget::default(), 0, 0);
    for mut rng in random::seeds(200) {
        let machine = random::machine(&mut rng, 3, 3, 2, false);
        let (mut tree, _) = observed(&mut rng, &machine, 6);
        let (plain, nodes) = (tree.clone(), NodeId::range(tree.node_count()));
        let arcs = nodes.clone().flat_map(|node| plain.arcs(node).iter().map(move |a| (node, *a)));
        let arcs = Vec::from_iter(arcs);
        let (start, mut leaders) = (tree.checkpoint(), Vec::from_iter(nodes.clone()));
        for _ in 0..4 {
            let pair = [(); 2].map(|()| NodeId::new(rng.usize(..tree.node_count())));
            let (mut joined, mut next) = (leaders.clone(), Some(pair));
            let mut agrees = true;
            while let Some([a, b]) = next.take().map(|pair| pair.map(|node| joined[node.index()])) {
                joined.iter_mut().filter(|x| **x == a.max(b)).for_each(|x| *x = a.min(b));
                for ((a, x), (b, y)) in arcs.iter().flat_map(|x| arcs.iter().map(move |y| (x, y))) {
                    if joined[a.index()] == joined[b.index()] && x.input == y.input {
                        agrees &= x.output == y.output;
                        if joined[x.target.index()] != joined[y.target.index()] {
                            next = Some([x.target, y.target]);
                        }
                    }
                }
            }
            let before = tree.checkpoint();
            assert_eq!(tree.merge(pair[0], pair[1], &budget), Ok(agrees));
            if agrees {
                (leaders, merges) = (joined, merges + 1);
            } else {
                tree.undo(before);
                clashes += 1;
            }
            assert!(nodes.clone().map(|node| tree.leader(node)).eq(leaders.iter().copied()));
            for (node, arc) in &arcs {
                assert_eq!(tree.child(*node, arc.input), Some(leaders[arc.target.index()]));
            }
        }
        tree.undo(start);
        assert!(nodes.into_iter().all(|node| tree.arcs(node) == plain.arcs(node)));
    }
    assert!(clashes > 50 && merges > 50, "{clashes} {merges}");
}

fn check_apartness<O: Observations>(observations: O, nodes: &[O::Node]) -> usize {
    let (budget, mut apart) = (Budget::default(), 0);
    let (mut pairwise, mut index) = (Apartness::default(), ApartnessIndex::new(nodes.to_vec()));
    for &node in nodes {
        let mut candidates = index.all();
        index.remove_apart(observations, node, &mut candidates, &budget).unwrap();
        for (position, &other) in nodes.iter().enumerate() {
            let expected = are_apart(observations, node, other);
            assert_eq!(pairwise.holds(observations, node, other, &budget), Ok(expected));
            assert_eq!(candidates.contains(position), !expected);
            apart += usize::from(expected);
        }
    }
    apart
}

#[test]
fn apartness_is_the_same_on_observed_and_on_expected_outputs() {
    let mut apart = 0;
    for mut rng in random::seeds(40) {
        let mut machine = random::machine(&mut rng, 6, 2, 2, false);
        // Each transition shows its target, so that it can be read as a Moore machine too.
        let shown = Vec::from_iter(machine.states().map(|_| Output(rng.u32(..2))));
        for (state, input, mut step) in machine.clone().transitions() {
            step.output = shown[step.target];
            machine.set(state, input, step);
        }
        let (tree, words) = observed(&mut rng, &machine, 30);
        let count = check_apartness(&tree, &Vec::from_iter(tree.leaders()));
        let tests = Words::from_words(&words).unwrap();
        let unfolded = TestingTree::unfold(&tests, &machine, &Budget::default()).unwrap();
        let classes = Vec::from_iter(unfolded.leaders().map(|node| unfolded.class(node)));
        assert_eq!(check_apartness(Expected::new(&unfolded, &machine), &classes), count);
        let shared = Expected::new(&tests, &machine);
        let prefixes = tests.prefixes().unwrap();
        let classes = prefixes.iter().map(|word| shared.follow(shared.root(), &word).unwrap());
        let classes = Vec::from_iter(classes);
        assert_eq!(check_apartness(shared, &classes), count);
        let moore = Expected { state_outputs: Some(&shown), ..shared };
        assert!(check_apartness(moore, &classes) >= count);
        apart += count;
    }
    assert!(apart > 1_000);
}

#[test]
fn the_index_stays_sound_while_the_tree_grows_and_merges() {
    let (budget, mut by_index, mut by_pair) = (Budget::default(), 0, 0);
    for mut rng in random::seeds(60) {
        let machine = random::machine(&mut rng, 8, 2, 2, false);
        let mut tree = TestingTree::default();
        let roots = Vec::from_iter(machine.states().map(|state: State| tree.add(state)));
        let mut index = ApartnessIndex::new(roots.iter().map(|&root| tree.class(root)));
        for _ in 0..60 {
            let [start, node] = [(); 2].map(|()| NodeId::new(rng.usize(..tree.node_count())));
            let word = random::word(&mut rng, 2, 3);
            let end = word.iter().fold(start, |node, &input| tree.insert(node, input, &machine));
            if rng.u8(..5) == 0 {
                tree.merge(end, roots[tree[end]], &budget).unwrap();
            }
            let (tests, class) = (Expected::new(&tree, &machine), tree.class(node));
            let mut candidates = index.all();
            index.remove_some_apart(tests, class, &mut candidates, &budget).unwrap();
            for (position, &root) in roots.iter().enumerate() {
                let expected = Apartness::default().holds(tests, class, tree.class(root), &budget);
                assert!(expected.is_ok());
                if candidates.contains(position) {
                    assert_eq!(index.is_apart_now(tests, class, position, &budget), expected);
                    by_pair += usize::from(expected == Ok(true));
                } else {
                    assert_eq!(expected, Ok(true));
                    by_index += 1;
                }
            }
        }
    }
    assert!(by_index > by_pair && by_pair > 0, "{by_index} {by_pair}");
}
