//! The order in which the methods are tried on a described cell: cheap ones first, each handing on
//! what it learnt.

use num_traits::ToPrimitive;

use super::Question;
use super::apartness::Observed;
use super::basis::{Bases, Basis};
use super::cells::Cell;
use super::colouring::Colouring;
use super::convergence::Convergence;
use super::evidence::{Argument, Findings};
use super::landing::{Landings, follow_up};
use super::local::{from_gaps, from_transitions};
use super::merging::{Folding, fold};
use super::occurrences::Occurrences;
use super::separation::{Gap, Layers};
use super::sketch::{Sketch, interior};
use super::tree::Folded;
use super::witness::Origin;
use crate::solve::{Budget, Halt};
use crate::theory::Word;
use crate::theory::machine::{Cover, Mealy, Step};
use crate::theory::words::Words;

pub enum Decision {
    Complete(Argument),
    /// A machine in the cell's families, though maybe not past its filters.
    Escapes(Mealy, Origin),
}

/// Why a step ends the search.
enum Stop {
    Decided(Decision),
    Halted(Halt),
}

impl<H: Into<Halt>> From<H> for Stop {
    fn from(halt: H) -> Self {
        Stop::Halted(halt.into())
    }
}

/// `Ok` means that the step decided nothing.
type Onward<T = ()> = Result<T, Stop>;

fn complete<T>(argument: Argument) -> Onward<T> {
    Err(Stop::Decided(Decision::Complete(argument)))
}

fn escapes(found: Option<Mealy>, origin: Origin) -> Onward {
    found.map_or(Ok(()), |machine| Err(Stop::Decided(Decision::Escapes(machine, origin))))
}

pub fn decide(question: &Question, cell: &Cell, findings: &mut Findings) -> Result<Decision, Halt> {
    let mut search = Search { question, cell, findings };
    match search.run() {
        Ok(decision) | Err(Stop::Decided(decision)) => Ok(decision),
        Err(Stop::Halted(halt)) => Err(halt),
    }
}

struct Search<'q> {
    question: &'q Question<'q>,
    cell: &'q Cell<'q>,
    findings: &'q mut Findings,
}

/// What is known about the machines with at most `bound` states.
struct Bounded<'q> {
    bound: usize,
    bases: Bases<'q>,
    /// The largest basis, and of those the one that verified most.
    basis: Basis,
    tree: Option<Folded>,
    best: Option<Convergence>,
}

impl<'q> Search<'q> {
    /// A bound that comes from `near` alone helps only if it is this close to the specification's size.
    const USEFUL_EXTRA_STATES: usize = 3;
    const LARGE_TREE: u64 = 2_000_000;

    fn run(&mut self) -> Onward<Decision> {
        let (question, cell) = (self.question, self.cell);
        if cell.is_empty() {
            return complete(Argument::Empty);
        }
        if cell.output_faults {
            self.output_faults()?;
        }
        let mut near_gaps = Vec::new();
        for (access, extra) in &cell.near {
            near_gaps.extend(self.separate(
                access,
                *extra,
                Argument::Separation { extra: *extra },
            )?);
        }
        let Some(bound) = self.bound() else { return self.unbounded() };
        for access in &cell.merging {
            match question
                .budget
                .attempt(self.question.allowance(8), || fold(question, &[access]))?
            {
                Some(Folding::Impossible { folded }) => {
                    return complete(Argument::Folding { folded });
                }
                Some(Folding::Escapes(machine)) if question.escapes(cell, &machine)? => {
                    escapes(Some(machine), Origin::Local)?
                }
                _ => {}
            }
        }
        let states = question.specification.state_count();
        let extra = bound.saturating_sub(states);
        let is_tight = cell.states.is_some() || extra <= Self::USEFUL_EXTRA_STATES;
        self.try_gaps(
            &near_gaps,
            if cell.states.is_some() { extra } else { usize::MAX },
            if is_tight { 4 } else { 200 },
        )?;
        let mut known = Bounded {
            bound,
            bases: Bases::new(question.observed()),
            basis: Basis::default(),
            tree: None,
            best: None,
        };
        if is_tight {
            self.try_bases(&mut known, Bases::next, question.budget.left() / 2)?;
        }

        let Some(word) = question.untested_word()? else { return complete(Argument::Exhaustive) };
        self.try_gaps(&[Gap::Untested(word)], extra, 50)?;
        self.landings()?;
        let all = || {
            question.specification.transitions().map(|(state, input, _)| (state, input)).collect()
        };
        let suspects = known.best.as_ref().map_or_else(all, |best| best.unverified.clone());
        let copies = cell.near.iter().map(|(_, distance)| *distance).fold(extra, usize::min);
        let chains = || from_transitions(question, cell, &suspects, copies.min(32));
        escapes(
            question.budget.attempt(self.question.allowance(200), chains)?.flatten(),
            Origin::Local,
        )?;
        if is_tight {
            self.try_bases(&mut known, Bases::next_shuffled, question.allowance(500))?;
        }
        self.colour(known)
    }

    /// The most states that a minimal machine of the cell can have.
    fn bound(&self) -> Option<usize> {
        let Question { declared, total, .. } = self.question;
        let near = self.cell.near.iter().map(|(access, extra)| {
            // With two inputs, 64 more steps already make more words than any limit allows.
            let extra = if total.input_count() > 1 { 64.min(*extra) } else { *extra };
            interior(access, total.input_count(), extra)
                .ok()
                .and_then(|words| words.count().to_usize())
                .unwrap_or(usize::MAX)
        });
        near.chain(self.cell.states)
            .chain(self.cell.output_faults.then(|| declared.state_count()))
            .min()
    }

    fn output_faults(&self) -> Onward {
        let Question { declared, tests, budget, .. } = self.question;
        let occurrences =
            Occurrences::new(Observed { graph: *tests, specification: declared }, budget)?;
        let (mut transitions, mut all_taken) = (0, true);
        for state in Cover::of(declared).order {
            transitions += declared.moves(state).count();
            for (state, input) in occurrences.untaken(state) {
                let step = declared.step(state, input);
                all_taken = false;
                let mut machine = Mealy::clone(declared);
                machine.complete(0);
                machine.set(
                    state,
                    input,
                    Step { output: self.question.other_output(step.output), ..step },
                );
                escapes(
                    self.question.escapes(self.cell, &machine)?.then_some(machine),
                    Origin::Local,
                )?;
            }
        }
        if all_taken { complete(Argument::AllTransitions { transitions }) } else { Ok(()) }
    }

    /// Proves by separation, or returns the gaps.
    fn separate(&mut self, access: &Words, extra: usize, argument: Argument) -> Onward<Vec<Gap>> {
        let (observed, budget) = (self.question.observed(), self.question.budget);
        budget.stage("checking separation");
        let layers = Layers::new(observed, access, extra, budget)?;
        let gaps = layers.gaps(observed, budget)?;
        if gaps.seen == 0 && !layers.leaves_specification {
            return complete(argument);
        }
        self.findings.gaps = gaps.seen;
        Ok(gaps.kept)
    }

    fn try_gaps(&self, gaps: &[Gap], most_copies: usize, runs: u64) -> Onward {
        self.question.budget.stage("looking for a faulty machine");
        let search = || from_gaps(self.question, self.cell, gaps, most_copies);
        escapes(
            self.question.budget.attempt(self.question.allowance(runs), search)?.flatten(),
            Origin::Local,
        )
    }

    fn landings(&self) -> Onward {
        let Search { question, cell, .. } = self;
        let ([(access, extra)], None) = (&cell.near[..], cell.states) else { return Ok(()) };
        question.budget.stage("following up the gaps");
        let search =
            || follow_up(question, cell, &interior(access, question.total.input_count(), *extra)?);
        match question.budget.attempt(question.budget.left() / 4, search)? {
            Some(Landings::Faithful) => complete(Argument::Landings { extra: *extra }),
            Some(Landings::Escapes(machine)) => escapes(Some(machine), Origin::Local),
            _ => Ok(()),
        }
    }

    /// With no bound on states, folding is exact.
    fn unbounded(&self) -> Onward<Decision> {
        let Search { question, cell, .. } = self;
        if cell.merging.is_empty() {
            let Some(word) = question.untested_word()? else {
                return complete(Argument::Exhaustive);
            };
            self.try_gaps(&[Gap::Untested(word)], usize::MAX, 20)?;
        }
        question.budget.stage("folding");
        let sets: Vec<&Words> = cell.merging.iter().map(|access| &**access).collect();
        Ok(match fold(question, &sets)? {
            Folding::Impossible { folded } => Decision::Complete(Argument::Folding { folded }),
            Folding::Escapes(machine) => Decision::Escapes(machine, Origin::Local),
        })
    }

    /// Tries the bases that `next` yields, for at most `steps`.
    fn try_bases(
        &mut self,
        known: &mut Bounded<'q>,
        next: fn(&mut Bases<'q>, &Budget) -> Result<Option<Basis>, Halt>,
        steps: u64,
    ) -> Onward {
        let budget = self.question.budget;
        let (floor, states) = (budget.left() - steps, self.question.specification.state_count());
        loop {
            budget.stage("looking for a basis");
            let found = budget
                .attempt(budget.left().saturating_sub(floor), || next(&mut known.bases, budget))?;
            match found.flatten() {
                Some(basis) if basis.words.len() == states || known.basis.words.len() < states => {
                    self.try_basis(known, basis)?
                }
                _ => return Ok(()),
            }
        }
    }

    /// Proves by counting, by separation or by convergence.
    fn try_basis(&mut self, known: &mut Bounded, basis: Basis) -> Onward {
        let Question { specification, tests, budget, .. } = self.question;
        let (size, states) = (basis.words.len(), specification.state_count());
        if size > known.basis.words.len() {
            self.findings.basis = Some((size, states));
            known.basis = basis.clone();
        }
        if size > known.bound {
            return complete(Argument::TooManyApart { words: size });
        } else if size < states {
            return Ok(());
        }
        let extra = known.bound - states;
        if basis.is_prefix_closed() {
            let gaps = self.separate(
                &Words::from_words(&basis.words)?,
                extra,
                Argument::SeparationOnBasis { states, extra },
            )?;
            // Convergence tells real gaps from apparent ones, but on a large tree it takes a while.
            if tests.tree_sizes()[tests.root() as usize] > Self::LARGE_TREE {
                self.try_gaps(&gaps, extra, 2)?;
            }
        }
        budget.stage("proving convergence");
        if known.tree.is_none() {
            known.tree = budget.attempt(u64::MAX, || Folded::new(tests, specification, budget))?;
        }
        let Some(folded) = &mut known.tree else { return Ok(()) };
        let (outcome, transitions) = (
            Convergence::on(&basis, folded, specification, extra, budget)?,
            specification.transitions().count(),
        );
        if outcome.is_complete() {
            return complete(Argument::Convergence { states, extra, transitions });
        } else if known
            .best
            .as_ref()
            .is_none_or(|best| outcome.unverified.len() <= best.unverified.len())
        {
            self.findings.verified = Some((transitions - outcome.unverified.len(), transitions));
            (known.basis, known.best) = (basis, Some(outcome));
        }
        Ok(())
    }

    fn colour(&self, known: Bounded) -> Onward<Decision> {
        let bound = known.bound;
        let Search { question, cell, .. } = self;
        question.budget.stage("solving with SAT");
        let only_near = cell.near.len() == 1
            && cell.states.is_none()
            && cell.merging.is_empty()
            && !cell.output_faults;
        // For a partial specification, converging words agree only on what it defines.
        let merged = known.tree.filter(|_| question.specification.is_total());
        let anchors = if only_near && merged.is_none() {
            self.unfolded_interior(bound)?
        } else {
            known.basis.words
        };
        let folded = match merged {
            Some(folded) => folded,
            None => Folded::new(question.tests, &question.specification, question.budget)?,
        };
        let sketch = Sketch::new(question, cell, &folded, &anchors, bound)?;
        Ok(match Colouring::new(question, &sketch)?.solve()? {
            Some(machine) => Decision::Escapes(machine, Origin::Sat),
            None => Decision::Complete(Argument::Sat { colours: bound, nodes: sketch.nodes.len() }),
        })
    }

    /// The words of the interior whose prefixes are all in it. Any machine of `near` can be
    /// unfolded, without leaving it, so that these reach different states.
    fn unfolded_interior(&self, size: usize) -> Result<Vec<Word>, Halt> {
        super::sketch::COLOURS.admit(size)?;
        let (access, extra) = &self.cell.near[0];
        let words = interior(access, self.question.total.input_count(), *extra)?;
        Ok(words
            .iter()
            .filter(|word| (0..word.len()).all(|end| words.contains(&word[..end])))
            .collect())
    }
}
