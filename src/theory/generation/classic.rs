//! The methods that follow a state cover with all short words and then identify the state reached.

use rustc_hash::FxHashMap;

use super::{Identifiers, Obstacle};
use crate::solve::{Budget, Limit, with_stack};
use crate::theory::State;
use crate::theory::machine::{Cover, Mealy};
use crate::theory::words::{Builder, EDGES, Edge, NodeId, Operation, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Vasilevskii and Chow: the whole characterising set after every word.
    W,
    /// Fujiwara et al.: after the longest words, only the part that identifies the state.
    Wp,
    /// Harmonised identifiers: any two states' identifiers share a word that separates them.
    Hsi,
}

/// A suite that is `extra`-A-complete for the breadth-first cover A of a minimal machine.
pub fn generate(
    machine: &Mealy,
    method: Method,
    extra: usize,
    budget: &Budget,
) -> Result<Words, Obstacle> {
    EDGES.admit(extra.saturating_mul(machine.state_count() * machine.input_count()))?;
    let mut builder = Builder::default();
    let Identifiers { of_state: own, all } = Identifiers::new(machine, &mut builder, budget)?;
    let mut whole = vec![all; machine.state_count()];
    if method != Method::Hsi && !machine.is_total() {
        let mut known = FxHashMap::default();
        for state in machine.states() {
            whole[state as usize] = defined_part(machine, &mut builder, &mut known, all, state)?;
        }
    }
    let (inner, last) = match method {
        Method::W => (&whole, &whole),
        Method::Wp => (&whole, &own),
        Method::Hsi => (&own, &own),
    };
    traverse(machine, &mut builder, extra, inner, last, budget)
}

/// The cover followed by up to `extra` inputs and then `inner` of the state reached, or by one
/// input more and then `last`. Each `last` must be among the prefixes of the state's `inner`.
fn traverse(
    machine: &Mealy,
    builder: &mut Builder,
    extra: usize,
    inner: &[NodeId],
    last: &[NodeId],
    budget: &Budget,
) -> Result<Words, Obstacle> {
    let mut branch = |state: State, below: &dyn Fn(Edge) -> NodeId| -> Result<NodeId, Obstacle> {
        budget.spend(machine.input_count())?;
        let moves = machine.moves(state).map(|(input, step)| Edge { input, target: step.target });
        let onward = builder.node(false, moves.map(|edge| Edge { target: below(edge), ..edge }))?;
        Ok(builder.combine(Operation::Overlay, inner[state as usize], onward)?)
    };
    let mut tails = last.to_vec();
    for _ in 0..extra {
        let longer =
            machine.states().map(|state| branch(state, &|edge| tails[edge.target as usize]));
        tails = longer.collect::<Result<_, _>>()?;
    }
    let cover = Cover::of(machine);
    let mut covered = vec![Words::EMPTY; machine.state_count()];
    for &state in cover.order.iter().rev() {
        let in_cover = |edge: Edge| cover.parent(edge.target) == Some((state, edge.input));
        let below =
            |edge: Edge| if in_cover(edge) { &covered } else { &tails }[edge.target as usize];
        covered[state as usize] = branch(state, &below)?;
    }
    Ok(builder.finish(covered[machine.initial as usize]))
}

/// The words at `node`, each cut to the part that `state` defines.
fn defined_part(
    machine: &Mealy,
    builder: &mut Builder,
    known: &mut FxHashMap<(NodeId, State), NodeId>,
    node: NodeId,
    state: State,
) -> Result<NodeId, Limit> {
    if let Some(&part) = known.get(&(node, state)) {
        return Ok(part);
    }
    let mut edges = builder.graph().edges(node).to_vec();
    edges.retain(|edge| machine.step(state, edge.input).is_defined());
    for edge in &mut edges {
        let next = machine.step(state, edge.input).target;
        edge.target = with_stack(|| defined_part(machine, builder, known, edge.target, next))?;
    }
    let part = builder.node(edges.is_empty(), edges)?;
    known.insert((node, state), part);
    Ok(part)
}
