//! Traces a conflict between the hypothesis and the tree back to a wrong transition, by the binary
//! search of Rivest and Schapire, "Inference of Finite Automata Using Homing Sequences" (1993), as L#
//! adapts it.
//!
//! A conflict is a word that `suffix` tells from the basis node of its state in the hypothesis. Cut the
//! word in two. Either the first half is such a word too, or the second half is one after the basis
//! node of the first. Both are nearer to the frontier, and there the conflict rules out a candidate.

use super::Stop;
use super::basis::Basis;
use super::teacher::Teacher;
use crate::testing::ROOT;
use crate::words::NodeId;
use crate::{State, Word};

/// Gives a word through a frontier node that is now apart from its candidate, and the suffix that shows it.
pub fn localize(
    basis: &Basis,
    teacher: &mut Teacher,
    conflict: NodeId,
) -> Result<(Word, Word), Stop> {
    let mut word = teacher.tree.word(conflict);
    let mut suffix = word.split_off(word.len() - 1);
    loop {
        let frontier = basis.exit(&word).0 + 1;
        debug_assert!(frontier <= word.len(), "the hypothesis has the outputs of the basis");
        if word.len() == frontier {
            return Ok((word, suffix));
        }
        let (first, second) = word.split_at(frontier.midpoint(word.len()));
        let state = basis.hypothesis.after(State(0), first).expect("the hypothesis is total");
        let mut own = teacher.tree.follow(ROOT, first).expect("a conflict is observed");
        let (rest, mut other) = ([second, &suffix].concat(), basis.nodes[state]);
        let mut difference = None;
        for (at, &input) in rest.iter().enumerate() {
            let arcs = (teacher.step(own, input)?, teacher.step(other, input)?);
            if arcs.0.output != arcs.1.output {
                difference = Some(at);
                break;
            }
            (own, other) = (arcs.0.target, arcs.1.target);
        }
        (word, suffix) = match difference {
            Some(at) => (first.to_vec(), rest[..=at].to_vec()),
            None => ([&teacher.tree.word(basis.nodes[state]), second].concat(), suffix),
        };
    }
}
