//! Proofs that two words reach one state in every passing machine with at most n + k states,
//! after Simão, Petrenko and Yevtushenko.
//!
//! Let u and v reach one specification state, and suppose that a passing machine tells them apart,
//! by a shortest word w. The pairs (u·w′, v·w′) for the prefixes w′ of w have shortest separating
//! words of different lengths, so each pair adds a state to those that stand for its
//! specification state. If k + 1 of the pairs are apart from the basis and from each other
//! wherever their specification states differ, that makes n + k + 1 states. So u and v converge
//! when every tested continuation meets k + 1 such pairs before it ends.

use super::apartness::{Class, Observed};
use super::basis::Basis;
use super::sieve::Sieve;
use super::tree::{Folded, Tree};
use super::walker::Walker;
use crate::machine::Mealy;
use crate::solve::{Budget, Halt, with_stack};
use crate::words::NodeId;
use crate::{Idx, Input, NONE, State};

/// How many pairs on one continuation may be passed over because they do not count.
const SKIPS: usize = 1;

/// The outcome for one basis.
pub struct Convergence {
    /// The transitions that are not known to lead where they should.
    pub unverified: Vec<(State, Input)>,
    /// Whether the empty word is known to reach the basis.
    starts_right: bool,
}

impl Convergence {
    pub fn is_complete(&self) -> bool {
        self.starts_right && self.unverified.is_empty()
    }

    /// Merges what converges with a basis that has a word for each state, until nothing more does.
    /// The merges hold whichever basis proved them.
    pub fn on(
        basis: &Basis,
        folded: &mut Folded,
        specification: &Mealy,
        extra: usize,
        budget: &Budget,
    ) -> Result<Convergence, Halt> {
        let nodes = basis.nodes(folded);
        Prover::new(folded, specification, nodes, extra, budget)?.settle()
    }
}

struct Prover<'a> {
    folded: &'a mut Folded,
    specification: &'a Mealy,
    /// The basis node of each state.
    basis: Vec<NodeId>,
    extra: usize,
    sieve: Sieve,
    /// For each node, a state whose basis node it was last found not to be apart from.
    rivals: Vec<State>,
    /// The nodes of the pairs that count on the current continuation, unless they are in the basis.
    counted: Vec<Class>,
    walker: Walker<(Class, Class)>,
    merges: usize,
    budget: &'a Budget<'a>,
}

impl<'a> Prover<'a> {
    const UNSIFTED: State = State::NONE;
    const IDENTIFIED: State = State(NONE - 1);

    fn new(
        folded: &'a mut Folded,
        specification: &'a Mealy,
        basis: Vec<NodeId>,
        extra: usize,
        budget: &'a Budget<'a>,
    ) -> Result<Self, Halt> {
        budget.spend(basis.len() + folded.tree.size() / 32)?;
        let sieve = Sieve::new(basis.iter().map(|&node| folded.class(node)));
        let rivals = vec![Self::UNSIFTED; folded.tree.size()];
        Ok(Prover {
            folded,
            specification,
            basis,
            extra,
            sieve,
            rivals,
            counted: Vec::new(),
            walker: Walker::default(),
            merges: 0,
            budget,
        })
    }

    /// Joins the transitions in rounds. Other nodes are tried once those are stuck.
    fn settle(mut self) -> Result<Convergence, Halt> {
        let mut unverified: Vec<(State, Input)> =
            self.specification.transitions().map(|(state, input, _)| (state, input)).collect();
        loop {
            let merges = self.merges;
            self.sieve.forget();
            for (state, input) in std::mem::take(&mut unverified) {
                let successor = self.folded.tree.child(self.basis[state], input);
                if !successor.map_or(Ok(false), |node| self.join(node))? {
                    unverified.push((state, input));
                }
            }
            let starts_right = self.join(Tree::ROOT)?;
            let is_complete = starts_right && unverified.is_empty();
            if !is_complete && self.merges == merges {
                self.join_others()?;
            }
            if is_complete || self.merges == merges {
                return Ok(Convergence { unverified, starts_right });
            }
        }
    }

    /// Merges a node with the basis node of its state if they converge. Tells whether they are one.
    fn join(&mut self, node: NodeId) -> Result<bool, Halt> {
        let class = self.folded.class(node);
        let home = self.folded.class(self.basis[class.state]);
        self.counted.clear();
        let converges = self.converges(class, home, self.extra + 1, SKIPS)?;
        if converges && class.node != home.node {
            self.merges += 1;
            self.folded.tree.merge(class.node, home.node, self.budget)?;
        }
        Ok(converges)
    }

    /// Tries every other node, since its tests then count for the basis too.
    fn join_others(&mut self) -> Result<(), Halt> {
        for node in 0..self.folded.tree.size() as NodeId {
            if self.folded.tree.leader(node) == node {
                self.join(node)?;
            }
        }
        Ok(())
    }

    fn converges(&mut self, u: Class, v: Class, needed: usize, skips: usize) -> Result<bool, Halt> {
        self.budget.spend(4)?;
        if u.node == v.node {
            return Ok(true);
        }
        let before = self.counted.len();
        let counts = self.admit(u)? && self.admit(v)?;
        if !counts {
            self.counted.truncate(before);
        }
        let (needed, skips) = match (counts, skips) {
            (true, _) => (needed - 1, skips),
            (false, 0) => return Ok(false),
            (false, _) => (needed, skips - 1),
        };
        let mut holds = true;
        for (input, _) in self.specification.moves(u.state).filter(|_| needed > 0) {
            let [next_u, next_v] = [u, v].map(|class| {
                self.folded.tree.child(class.node, input).map(|node| self.folded.class(node))
            });
            holds = match next_u.zip(next_v) {
                Some((u, v)) => with_stack(|| self.converges(u, v, needed, skips))?,
                None => false,
            };
            if !holds {
                break;
            }
        }
        self.counted.truncate(before);
        Ok(holds)
    }

    /// Adds a node to those counted, if it is apart from all that it must be.
    fn admit(&mut self, class: Class) -> Result<bool, Halt> {
        if self.in_basis(class) {
            return Ok(true);
        } else if !self.is_identified(class)? {
            return Ok(false);
        }
        let observed = Observed { graph: &self.folded.tree, specification: self.specification };
        for &other in self.counted.iter().filter(|other| other.state != class.state) {
            if !self.walker.apart(observed, class, other, self.budget)? {
                return Ok(false);
            }
        }
        self.counted.push(class);
        Ok(true)
    }

    fn in_basis(&self, class: Class) -> bool {
        self.folded.tree.leader(self.basis[class.state]) == class.node
    }

    /// Whether a node is apart from the basis node of every other state.
    fn is_identified(&mut self, class: Class) -> Result<bool, Halt> {
        let observed = Observed { graph: &self.folded.tree, specification: self.specification };
        let mut apart_from = |state: State| {
            self.walker.apart(observed, class, self.folded.class(self.basis[state]), self.budget)
        };
        let rival = &mut self.rivals[class.node as usize];
        match *rival {
            Self::IDENTIFIED => return Ok(true),
            Self::UNSIFTED => {}
            last if !apart_from(last)? => return Ok(false),
            _ => {}
        }
        let mut candidates = self.sieve.everyone();
        candidates.remove(class.state.index());
        self.sieve.sift_roughly(observed, class, &mut candidates, self.budget)?;
        for state in candidates.ones().map(State::new) {
            if !apart_from(state)? {
                *rival = state;
                return Ok(false);
            }
        }
        *rival = Self::IDENTIFIED;
        Ok(true)
    }
}
