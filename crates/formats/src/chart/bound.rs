//! A lower bound on the states of a flattened chart, so that a huge one is refused without a search.
//!
//! An input is *private* to a compound state if only its children handle it. A private input on a plain
//! transition between two leaves changes nothing else. So what each active region reaches by such
//! transitions combines freely with what the others reach, and the counts multiply.

use rustc_hash::FxHashSet;
use tspec_core::Idx;

use super::inputs::Inputs;
use super::interpreter::Configuration;
use super::{Chart, Kind, NodeId};

/// At least so many configurations can be reached from this one.
pub fn least_states(chart: &Chart, inputs: &Inputs, from: &Configuration) -> usize {
    let is_plain_leaf = |id: NodeId| {
        let node = &chart.nodes[id];
        node.kind == Kind::State
            && node.children.is_empty()
            && node.entry.is_empty()
            && node.exit.is_empty()
    };
    let is_movable = |&&leaf: &&NodeId| {
        is_plain_leaf(leaf) && chart.nodes[chart.nodes[leaf].parent].kind == Kind::State
    };
    let leaves = Vec::from_iter(from.active.iter().filter(is_movable).copied());
    if leaves.len() < 2 || from.is_done || !inputs.eventless.items().is_empty() {
        return 1;
    }
    let (mut owners, mut is_shared) =
        (vec![None; inputs.names.len()], vec![false; inputs.names.len()]);
    for (id, node) in chart.nodes.iter().enumerate() {
        // The root is its own parent, but not its own child.
        let owner = if node.parent == id { NodeId::MAX } else { node.parent };
        for input in inputs.handled_by(id) {
            is_shared[input] |= *owners[input].get_or_insert(owner) != owner;
        }
    }
    let count = |leaf: NodeId| {
        let (mut reached, mut pending) = (FxHashSet::from_iter([leaf]), vec![leaf]);
        while let Some(source) = pending.pop() {
            for input in inputs.handled_by(source).filter(|&input| !is_shared[input]) {
                let transition = &chart.transitions[inputs.of(source, input.index())[0].transition];
                if let (&[target], None, []) =
                    (&transition.targets[..], &transition.guard, &transition.actions[..])
                    && chart.nodes[target].parent == chart.nodes[leaf].parent
                    && is_plain_leaf(target)
                    && reached.insert(target)
                {
                    pending.push(target);
                }
            }
        }
        reached.len()
    };
    leaves.into_iter().map(count).fold(1, usize::saturating_mul)
}
