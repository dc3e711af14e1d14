//! Vaandrager and Melse's condition, word for word: on the unshared tree, with apartness decided
//! for all N² pairs of nodes.

use tspec_core::machine::Mealy;
use tspec_core::{Idx, Input, State, Word};

/// `basis` and `tests` are words over the inputs of a minimal, total specification.
pub fn holds(specification: &Mealy, tests: &[Word], k: usize, basis: &[Word]) -> bool {
    let tree = Tree::new(specification, tests);
    let Some(basis) = basis.iter().map(|word| tree.find(word)).collect::<Option<Vec<usize>>>()
    else {
        return false;
    };
    let mut rows = Vec::new();
    for node in (0..tree.size()).rev() {
        let row = tree.apart_from_all(node, |child| &rows[tree.size() - 1 - child]);
        rows.push(row);
    }
    let apart = |q: usize, r: usize| rows[tree.size() - 1 - q][r];

    let is_closed = basis.iter().all(|&q| q == 0 || basis.contains(&tree.parents[q]));
    let are_apart = basis.iter().all(|&q| basis.iter().all(|&r| q == r || apart(q, r)));
    if basis.len() != specification.state_count() || !is_closed || !are_apart {
        return false;
    }
    let successors = |nodes: &[usize]| -> Option<Vec<usize>> {
        nodes.iter().flat_map(|&q| tree.children[q].iter().copied()).collect()
    };
    let Some(mut last) = successors(&basis) else { return false };
    last.retain(|q| !basis.contains(q));
    let mut earlier = Vec::new();
    for _ in 0..k {
        let Some(next) = successors(&last) else { return false };
        earlier.append(&mut std::mem::replace(&mut last, next));
    }
    let candidates = |q: usize| basis.iter().filter(|&&r| !apart(q, r)).collect::<Vec<_>>();
    last.iter().all(|&q| {
        candidates(q).len() == 1
            && earlier.iter().all(|&r| candidates(q) == candidates(r) || apart(q, r))
    })
}

pub struct Tree<'m> {
    specification: &'m Mealy,
    states: Vec<State>,
    parents: Vec<usize>,
    children: Vec<Vec<Option<usize>>>,
}

impl<'m> Tree<'m> {
    pub fn new(specification: &'m Mealy, tests: &[Word]) -> Self {
        let childless = vec![None; specification.input_count()];
        let mut tree = Tree {
            specification,
            states: vec![specification.initial],
            parents: vec![0],
            children: vec![childless.clone()],
        };
        for test in tests {
            test.iter().fold(0, |node, &input| {
                let next = tree.size();
                let child = *tree.children[node][input].get_or_insert(next);
                if child == next {
                    tree.states.push(specification.step(tree.states[node], input).target);
                    tree.parents.push(node);
                    tree.children.push(childless.clone());
                }
                child
            });
        }
        tree
    }

    pub fn size(&self) -> usize {
        self.states.len()
    }

    fn find(&self, word: &[Input]) -> Option<usize> {
        word.iter().try_fold(0, |node, &input| self.children[node][input])
    }

    /// One row of the apartness matrix, from the rows of the node's children.
    pub fn apart_from_all<'r>(&self, q: usize, row: impl Fn(usize) -> &'r Vec<bool>) -> Vec<bool> {
        let output = |node: usize, input: usize| {
            self.specification.step(self.states[node], Input::new(input)).output
        };
        let own = self.children[q]
            .iter()
            .enumerate()
            .filter_map(|(input, child)| Some((input, output(q, input), row((*child)?))));
        let own: Vec<_> = own.collect();
        let apart = |r: usize| {
            own.iter().any(|&(input, answer, below)| {
                self.children[r][input]
                    .is_some_and(|child| answer != output(r, input) || below[child])
            })
        };
        (0..self.size()).map(apart).collect()
    }
}
