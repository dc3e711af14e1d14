//! Finitely many words to choose from, in place of all.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Machines;
use super::product::{Joint, Product};
use crate::finite::{Bits, Branches, Goal, Score, Table, adaptive, bits};
use crate::machine::Trace;
use crate::solve::{Budget, Halt, Limit, Optimum};
use crate::words::Words;
use crate::{Idx, Input, State, Word};

const JOINT_STATES: Limit =
    Limit { counts: "states in the joint runs of listed machines", most: 30_000_000 };

/// For each set of couples that some word distinguishes, a shortest such word.
pub struct Pool {
    pub words: Vec<Word>,
    /// If the search was cut short: why, and the length up to which it saw every word.
    pub cut: Option<(Halt, usize)>,
}

impl Machines {
    /// Words also differ in which of the `marked` words they begin with.
    pub fn pool(&self, marked: &[Word], budget: &Budget) -> Result<Pool, Halt> {
        let products = self.couples().map(|couple| self.product(couple));
        self.pool_of(products, marked, budget)
    }

    /// The words of the pool, if they stand for all.
    pub fn whole_pool(&self, marked: &[Word], budget: &Budget) -> Result<Words, Halt> {
        let pool = self.pool(marked, budget)?;
        pool.cut.map_or_else(|| Ok(Words::from_words(&pool.words)?), |(halt, _)| Err(halt))
    }

    fn pool_of<'m>(
        &'m self,
        products: impl Iterator<Item = Product<'m>>,
        marked: &[Word],
        budget: &Budget,
    ) -> Result<Pool, Halt> {
        let mut products: Vec<Product> = products.take(JOINT_STATES.most as usize).collect();
        JOINT_STATES.admit(products.len() + 1)?;
        let mut start: Vec<Joint> = products.iter().map(Product::start).collect();
        // A marked word is followed like a couple that it alone distinguishes.
        let follow = |word: &Word, matched: usize| {
            if matched == word.len() {
                Joint::APART
            } else {
                Joint::of(State(0), State::new(matched))
            }
        };
        start.extend(marked.iter().map(|word| follow(word, 0)));
        let width = start.len();
        let is_seen_at_once = start[..products.len()].contains(&Joint::APART);
        let mut runs = IndexSet::<Vec<Joint>, FxBuildHasher>::from_iter([start]);
        let (mut search, mut effects) = (Trace::new(0), FxHashSet::default());
        let (mut words, mut length, mut halt) =
            (Vec::from_iter(is_seen_at_once.then(Word::new)), 0, Halt::Exhausted);
        let mut explore = || {
            let mut index = 0;
            while let Some(reached) = search.get(index) {
                length = reached;
                for input in Input::range(self.inputs) {
                    budget.spend(30 + width)?;
                    let (couples, marks) = runs[index].split_at(products.len());
                    let mut next = Vec::with_capacity(width);
                    for (product, &joint) in products.iter_mut().zip(couples) {
                        next.push(product.step(joint, input, budget)?);
                    }
                    next.extend(marked.iter().zip(marks).map(|(word, &joint)| {
                        match joint.states().1.index() {
                            _ if joint.is_final() => joint,
                            matched if word[matched] == input => follow(word, matched + 1),
                            _ => Joint::LOST,
                        }
                    }));
                    if !runs.contains(&next) {
                        let effect =
                            bits::set_of(width, (0..width).filter(|&at| next[at] == Joint::APART));
                        if !effect.is_clear() && effects.insert(effect) {
                            words.push(search.word_then(index, input));
                        }
                        runs.insert(next);
                        search.push(index, input, length + 1);
                        JOINT_STATES.admit(runs.len() * (width + 8))?;
                    }
                }
                index += 1;
            }
            Ok(())
        };
        let finished =
            budget.attempt(budget.left() / 4, || explore().inspect_err(|&cause| halt = cause))?;
        Ok(Pool { words, cut: finished.is_none().then_some((halt, length)) })
    }

    /// Words that distinguish all that can be of the couples that a suite missed. Each grows for
    /// as long as that is cheaper than a reset.
    pub fn completion(&self, score: &Score, budget: &Budget) -> Result<Vec<Word>, Halt> {
        const TRIED_BEFORE_RESET: usize = 16;
        let mut open: Vec<(Product, Joint)> = Vec::new();
        for couple in score.undistinguished() {
            JOINT_STATES.admit(open.len())?;
            open.push((self.product(couple), self.product(couple).start()));
        }
        let is_seen_at_once = open.iter().any(|entry| entry.1 == Joint::APART);
        let mut words = vec![Word::new()];
        while let Some((product, _)) = open.last_mut() {
            let Some(fresh) = product.shortest_from(product.start(), usize::MAX, budget)? else {
                open.pop();
                continue;
            };
            let mut onward = open
                .iter_mut()
                .rev()
                .take(TRIED_BEFORE_RESET)
                .map(|(product, joint)| product.shortest_from(*joint, fresh.len() + 1, budget));
            let suffix = onward.find_map(Result::transpose).transpose()?.unwrap_or_else(|| {
                words.push(Word::new());
                open.iter_mut().for_each(|(product, joint)| *joint = product.start());
                fresh
            });
            for (product, joint) in &mut open {
                budget.spend(1 + suffix.len() / 2)?;
                *joint = suffix
                    .iter()
                    .try_fold(*joint, |joint, &input| product.step(joint, input, budget))?;
            }
            open.retain(|(_, joint)| *joint != Joint::APART);
            words.last_mut().expect("there is a first").extend(suffix);
        }
        // The empty word is a test only where nothing else is needed.
        let is_needed = words == [Word::new()] && is_seen_at_once;
        words.retain(|word| is_needed || !word.is_empty());
        Ok(words)
    }

    /// The pool's words and their table. If it was cut short, it is filled up to a complete suite.
    pub fn tabulate(
        &self,
        pool: &Pool,
        also: &Words,
        budget: &Budget,
    ) -> Result<(Words, Table), Halt> {
        let mut filling = Vec::new();
        if pool.cut.is_some() {
            filling = self.completion(&self.score(also, budget)?, budget)?;
        }
        let words =
            Words::from_words(pool.words.iter().cloned().chain(filling).chain(also.iter()))?;
        let table = self.table(&words, budget)?;
        Ok((words, table))
    }

    /// The suite of the fewest resets and inputs that has the `kept` words, takes the others `from`
    /// those given, if any are, and misses at most `slack` couples.
    pub fn cheapest_suite(
        &self,
        from: Option<&Words>,
        kept: &Words,
        slack: usize,
        budget: &Budget,
    ) -> Result<Optimum<Words>, Halt> {
        super::PREFIXES.admit(kept.tree_sizes()[kept.root() as usize] as usize)?;
        let ends: Vec<Word> = kept.maximal()?.iter().collect();
        let (words, mut table, cut) = match from {
            Some(from) => {
                let words = from.combine(crate::words::Operation::Union, kept)?;
                let table = self.table(&words, budget)?;
                (words, table, None)
            }
            None => {
                let pool = self.pool(&ends, budget)?;
                let (words, table) = self.tabulate(&pool, kept, budget)?;
                (words, table, pool.cut)
            }
        };
        let words: Vec<Word> = words.iter().collect();
        // A kept word costs nothing once a longer one runs it, so it is a need, not a choice.
        let mut required = Bits::with_capacity(table.couple_count() + ends.len());
        for end in &ends {
            let first = words.partition_point(|word| word < end);
            let row = table.rows.add_row()?;
            table.rows.insert_range(
                row,
                first..first + words[first..].partition_point(|word| word.starts_with(end)),
            );
            required.insert(row);
        }
        let costs: Vec<u64> = words.iter().map(|word| word.len() as u64 + 1).collect();
        let goal =
            Goal { costs: &costs, allowed: &table.all_tests(), kept: &table.suite([]), slack };
        let suite_of = |chosen: &Bits| {
            Words::from_words(chosen.ones().map(|test| words[test].clone()).chain(kept.iter()))
        };
        let cost_of = |chosen: &Bits| chosen.ones().map(|test| costs[test]).sum();
        let (best, mut lower, mut halt) = match table.minimum_meeting(&goal, &required, budget)? {
            Optimum::Exact(best) => (best.clone(), cost_of(&best), None),
            Optimum::Open { best: Some(best), lower, halt, .. } => (best, lower, Some(halt)),
            _ => return Ok(Optimum::Impossible),
        };
        if let Some((cause, length)) = cut {
            // A suite with a word that the pool has no match for costs at least that word.
            lower = lower.min(length as u64 + 2);
            halt = halt.or(Some(cause));
        }
        let best = suite_of(&best)?;
        let (resets, inputs) = best.effort();
        let upper = u64::try_from(resets + inputs).expect("the words are listed");
        Ok(match halt {
            Some(halt) if lower < upper => {
                Optimum::Open { best: Some(best), lower, upper: Some(upper), halt }
            }
            _ => Optimum::Exact(best),
        })
    }

    /// Whether there is one correct machine, and it has one answer to each word that it defines.
    pub fn has_one_answer(&self) -> bool {
        matches!(&self.correct[..], [only] if only.is_deterministic())
    }

    /// A word for each way in which words sort the machines, their table, and the branches. Nothing
    /// if some machine lacks an answer to a word or has several.
    pub fn branches(&self, budget: &Budget) -> Result<Option<(Words, Table, Branches)>, Halt> {
        let all: Vec<_> = self.correct.iter().chain(&self.faulty).collect();
        if !all.iter().all(|machine| machine.is_definite()) {
            return Ok(None);
        }
        // No use comes of a pool that is cut short, so one with no room for a few runs is not begun.
        JOINT_STATES.admit(all.len().saturating_pow(2).saturating_mul(4))?;
        let product = |a: usize, b: usize| Product::new(all[a], all[b], &self.relation);
        let pool = self.pool_of(
            (0..all.len()).flat_map(|a| (0..a).map(move |b| product(a, b))),
            &[],
            budget,
        )?;
        if let Some((halt, _)) = pool.cut {
            return Err(halt);
        }
        let (words, table) = self.tabulate(&pool, &Words::default(), budget)?;
        let mut branches = Branches::new(all.len());
        for word in words.iter() {
            budget.spend(all.len() * all.len() * word.len() / 2)?;
            let are_confused = |a, b| {
                let mut product = product(a, b);
                word.iter()
                    .try_fold(product.start(), |joint, &input| product.step(joint, input, budget))
                    != Ok(Joint::APART)
            };
            branches.add_test(
                adaptive::linked(all.len(), are_confused).into_iter().map(std::iter::once),
            )?;
        }
        Ok(Some((words, table, branches)))
    }
}
