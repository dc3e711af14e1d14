//! An adaptive suite, as text and as a tree.

use tspec_core::finite::Strategy;

use super::pairs::{answer, lines};
use super::spell;
use crate::value::{Space, Tree, Value};

pub struct Plan<'p> {
    pub strategy: &'p Strategy,
    pub tests: &'p Space,
    /// How many candidates are correct. They are numbered first.
    pub correct: usize,
    pub candidate: &'p dyn Fn(usize) -> Value,
    /// Whether each test has one right answer, so that the suite is a list.
    pub is_chain: bool,
}

impl Plan<'_> {
    pub fn text(&self) -> String {
        let heading = format!("an adaptive suite of depth {}", self.strategy.depth);
        if self.is_chain {
            let line = |number| {
                let (test, expected) = self.link(number);
                format!("give {test}, and expect {expected}")
            };
            return lines(
                &format!("{heading}, which a correct candidate passes in turn"),
                self.chain().map(line),
            );
        }
        let mut pending = vec![(0, 0, String::new())];
        let line = || {
            let (at, depth, condition) = pending.pop()?;
            let (action, branches) = self.step(at);
            let verb = if branches.is_empty() { "" } else { "give " };
            let below = |(answer, next)| (next, depth + 1, format!("on {answer}: "));
            pending.extend(branches.into_iter().rev().map(below));
            Some(format!("{}{condition}{verb}{action}", "  ".repeat(depth)))
        };
        lines(&heading, std::iter::from_fn(line))
    }

    pub fn tree(&self) -> Tree {
        if !self.is_chain {
            return Tree::grow(0, |at| self.step(at));
        }
        let chain = Vec::from_iter(self.chain());
        // A node is the number of tests passed, or nothing after a wrong answer.
        Tree::grow(Some(0), |passed| match passed {
            None => ("faulty".into(), Vec::new()),
            Some(passed) if passed == chain.len() => ("correct".into(), Vec::new()),
            Some(passed) => {
                let (test, expected) = self.link(chain[passed]);
                (test, vec![(expected, Some(passed + 1)), ("anything else".into(), None)])
            }
        })
    }

    fn chain(&self) -> impl Iterator<Item = usize> {
        self.strategy.steps.iter().filter_map(|step| step.next.as_ref()).map(|next| next.0)
    }

    /// A test of a chain, and its right answer.
    fn link(&self, number: usize) -> (String, String) {
        let test = self.tests.member(number);
        (spell::brief(&test), answer(&(self.candidate)(0), &test))
    }

    /// A test and the step after each answer, or else the conclusion.
    fn step(&self, at: usize) -> (String, Vec<(String, usize)>) {
        let step = &self.strategy.steps[at];
        let Some((test, after)) = &step.next else {
            let conclusion = match (step.candidates.minimum(), step.candidates.maximum()) {
                (_, Some(last)) if last < self.correct => "correct",
                (Some(first), _) if first >= self.correct => "faulty",
                _ => "correct if the answers so far are those of a correct candidate",
            };
            return (conclusion.into(), Vec::new());
        };
        let test = self.tests.member(*test);
        let branch = |&next: &usize| {
            let members = self.strategy.steps[next].candidates.ones().take(64);
            let answers = members.map(|member| answer(&(self.candidate)(member), &test));
            // A candidate with several answers is in several branches, so the shortest says most.
            (answers.min_by_key(String::len).unwrap_or_default(), next)
        };
        let mut branches = Vec::from_iter(after.iter().rev().map(branch));
        branches.sort_by(|a, b| a.0.cmp(&b.0));
        (spell::brief(&test), branches)
    }
}
