//! Chooses the inputs that tell a frontier node's candidates apart.
//!
//! L# builds an adaptive distinguishing sequence from the observation tree. This builds only the
//! branch that is likely to be taken: the trace of one *favourite* candidate that rules out most of
//! the others for its length. If the system answers otherwise, it goes on with another favourite.

use std::collections::VecDeque;

use super::Stop;
use super::teacher::Teacher;
use super::tree::ObservationTree;
use crate::machine::Trace;
use crate::words::NodeId;
use crate::{Input, Output, State, Word};

/// A word is judged on so many rivals at most.
const SAMPLE: usize = 32;
/// The search ends after following so many rivals over an input, if it has found a word.
const STEPS: usize = 4_000;

/// A candidate, and where the inputs so far have led from its basis node.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub state: State,
    pub node: NodeId,
}

/// Gives inputs after `node` for as long as they can tell cursors apart, and gives the node reached.
/// The cursors that are left have answered all of them alike. `depth` is that of the node in question.
pub fn run<L: Ord>(
    teacher: &mut Teacher,
    mut node: NodeId,
    cursors: &mut Vec<Cursor>,
    depth: usize,
    likelihood: impl Fn(State) -> L,
) -> Result<NodeId, Stop> {
    // Ruling out the rest takes a reset and the way back here, and seldom only once.
    let overhead = 2 * (depth + 1);
    while let Some(likeliest) =
        (0..cursors.len()).rev().max_by_key(|&at| likelihood(cursors[at].state))
    {
        let favourite = cursors[likeliest].state;
        let Some(word) = best_word(&teacher.tree, cursors, likeliest, overhead) else { break };
        for input in word {
            let arc = teacher.step(node, input)?;
            node = arc.target;
            keep_agreeing(&teacher.tree, cursors, (input, arc.output));
            if cursors.iter().all(|cursor| cursor.state != favourite) {
                break;
            }
        }
    }
    Ok(node)
}

/// Moves the cursors on that were seen to give this answer, and drops the others.
pub fn keep_agreeing(
    tree: &ObservationTree,
    cursors: &mut Vec<Cursor>,
    (input, output): (Input, Output),
) {
    cursors.retain_mut(|cursor| {
        let arc = tree.arc(cursor.node, input).filter(|arc| arc.output == output);
        arc.map(|arc| cursor.node = arc.target).is_some()
    });
}

/// A word that is observed after the favourite and some other cursors, and answered differently.
/// It is the one that rules out most for its length plus `overhead`.
fn best_word(
    tree: &ObservationTree,
    cursors: &[Cursor],
    favourite: usize,
    overhead: usize,
) -> Option<Word> {
    let others = cursors.iter().enumerate().filter(|&(at, _)| at != favourite);
    let stride = cursors.len().div_ceil(SAMPLE + 1);
    // The rivals that still agree with the favourite, in one run for each entry of the search.
    let mut rivals = Vec::from_iter(others.step_by(stride).map(|(_, cursor)| cursor.node));
    let worth = |ruled_out: usize, length: usize| ruled_out as f64 / (overhead + length) as f64;
    let mut search = Trace::new(cursors[favourite].node);
    let mut pending = VecDeque::from([(0, 0..rivals.len(), 0, 0)]);
    let (mut best, mut best_worth, mut steps) = (None, 0.0, 0);
    while let Some((entry, agreeing, ruled_out, length)) = pending.pop_front() {
        if worth(ruled_out + agreeing.len(), length + 1) <= best_worth {
            continue;
        } else if steps > STEPS && best.is_some() {
            break;
        }
        for own in tree.nodes.arcs(search.get(entry)?) {
            let (start, mut ruled_out) = (rivals.len(), ruled_out);
            for at in agreeing.clone() {
                match tree.arc(rivals[at], own.input) {
                    Some(arc) if arc.output == own.output => rivals.push(arc.target),
                    Some(_) => ruled_out += 1,
                    None => {}
                }
            }
            steps += agreeing.len();
            let longer = search.push(entry, own.input, own.target);
            if worth(ruled_out, length + 1) > best_worth {
                (best, best_worth) = (Some(longer), worth(ruled_out, length + 1));
            }
            if rivals.len() > start {
                pending.push_back((longer, start..rivals.len(), ruled_out, length + 1));
            }
        }
    }
    best.map(|entry| search.word(entry))
}
