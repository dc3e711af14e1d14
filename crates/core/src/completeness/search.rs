//! The order in which the methods are tried on a described cell: cheap ones first, each handing on
//! what it learnt.

use super::Question;
use super::apartness::Observed;
use super::basis::{Bases, Basis};
use super::cases::{Outcome, analyse};
use super::cells::{Cell, interior};
use super::colouring::Colouring;
use super::convergence::Convergence;
use super::evidence::{Argument, Findings};
use super::landing::follow_up;
use super::local::{from_gaps, from_transitions};
use super::members::{is_prefix_closed, rooted_part};
use super::merging::{Folding, fold};
use super::occurrences::coverage;
use super::question::misanswered;
use super::separation::{Gap, Layers};
use super::sketch::{COLOURS, Sketch};
use super::tree::{Folded, Tree};
use super::witness::Origin;
use crate::machine::Mealy;
use crate::solve::{Budget, Halt};
use crate::words::Words;
use crate::{Input, Output, State};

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

fn conclude(outcome: Outcome, argument: Argument) -> Onward {
    match outcome {
        Outcome::Impossible => complete(argument),
        Outcome::Escapes(machine) => escapes(Some(machine), Origin::Local),
        Outcome::Open => Ok(()),
    }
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
    const STEPS_FOR_EARLY_BASES: u64 = 50_000_000;
    const LARGE_TREE: usize = 2_000_000;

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
        let Some(bound) = cell.most_states(&question.declared) else { return self.unbounded() };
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
        let steps = question.allowance(50).min(Self::STEPS_FOR_EARLY_BASES);
        if is_tight && !self.try_bases(&mut known, Bases::next, steps)? {
            // A basis is slow to come by in a weak suite, and then a witness seldom is. The
            // farthest transitions tend to have the fewest tests after them.
            let farthest_first: Vec<_> = self.suspects(&known).into_iter().rev().collect();
            self.try_chains_at(&farthest_first, bound, 20)?;
            self.try_bases(&mut known, Bases::next, question.budget.left() / 2)?;
        }

        let Some(word) = question.untested_word()? else { return complete(Argument::Exhaustive) };
        self.try_gaps(&[Gap::Untested(word)], extra, 50)?;
        self.close_gaps(&mut known, is_tight)?;
        self.colour(known)
    }

    /// The searches that come between the first bases and SAT.
    fn close_gaps(&mut self, known: &mut Bounded<'q>, is_tight: bool) -> Onward {
        let question = self.question;
        if !self.has_no_spare_state(known) {
            self.landings()?;
            self.try_chains(known, 200)?;
            if is_tight {
                self.try_bases(known, Bases::next_shuffled, question.allowance(500))?;
            }
        } else if question.is_for_a_reader {
            // A chain is the plainest witness, and convergence the plainest proof.
            self.try_chains(known, 200)?;
            self.cases(known, question.allowance(200))?;
            self.try_bases(known, Bases::next_shuffled, question.allowance(500))?;
        }
        if self.has_no_spare_state(known) {
            self.cases(known, question.budget.left() / 2)?;
            if !question.is_for_a_reader {
                self.try_chains(known, 200)?;
            }
            self.landings()?;
        }
        Ok(())
    }

    /// Whether convergence has run on a basis that fills every machine of the cell.
    fn has_no_spare_state(&self, known: &Bounded) -> bool {
        known.best.is_some()
            && known.bound == known.basis.size
            && self.question.specification.is_total()
    }

    fn output_faults(&self) -> Onward {
        let Question { declared, tests, budget, .. } = self.question;
        let (transitions, untaken) =
            coverage(Observed { graph: *tests, specification: declared }, budget)?;
        let mut machine = Mealy::clone(declared);
        machine.complete(Output(0));
        for &(state, input) in &untaken {
            let usual = machine.step(state, input);
            machine.set(state, input, misanswered(usual));
            if self.question.escapes(self.cell, &machine)? {
                return escapes(Some(machine), Origin::Local);
            }
            machine.set(state, input, usual);
        }
        if untaken.is_empty() { complete(Argument::AllTransitions { transitions }) } else { Ok(()) }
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
        self.try_locally(runs, || from_gaps(self.question, self.cell, gaps, most_copies))
    }

    /// The transitions that are not verified, nearest first.
    fn suspects(&self, known: &Bounded) -> Vec<(State, Input)> {
        let all = self.question.specification.transitions().map(|(state, input, _)| (state, input));
        known.best.as_ref().map_or_else(|| all.collect(), |best| best.unverified.clone())
    }

    fn try_chains(&self, known: &Bounded, runs: u64) -> Onward {
        self.try_chains_at(&self.suspects(known), known.bound, runs)
    }

    fn try_chains_at(&self, suspects: &[(State, Input)], bound: usize, runs: u64) -> Onward {
        let states = self.question.specification.state_count();
        let copies = self.cell.most_copies(states).min(bound.saturating_sub(states));
        self.try_locally(runs, || from_transitions(self.question, self.cell, suspects, copies))
    }

    fn try_locally(
        &self,
        runs: u64,
        search: impl FnOnce() -> Result<Option<Mealy>, Halt>,
    ) -> Onward {
        let budget = self.question.budget;
        budget.stage("looking for a faulty machine");
        escapes(budget.attempt(self.question.allowance(runs), search)?.flatten(), Origin::Local)
    }

    fn landings(&self) -> Onward {
        let Search { question, cell, .. } = self;
        let ([(access, extra)], None) = (&cell.near[..], cell.states) else { return Ok(()) };
        question.budget.stage("following up the gaps");
        let search =
            || follow_up(question, cell, &interior(access, question.total.input_count(), *extra)?);
        let outcome = question.budget.attempt(question.budget.left() / 4, search)?;
        conclude(outcome.unwrap_or(Outcome::Open), Argument::Landings { extra: *extra })
    }

    fn cases(&self, known: &mut Bounded, steps: u64) -> Onward {
        let Bounded { tree: Some(folded), basis, .. } = known else { return Ok(()) };
        self.question.budget.stage("following up the gaps");
        let outcome = analyse(self.question, self.cell, folded, basis, steps)?;
        conclude(outcome, Argument::Cases { states: basis.size })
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

    /// Tries the bases that `next` yields, for at most `steps`. Tells whether those were enough.
    fn try_bases(
        &mut self,
        known: &mut Bounded<'q>,
        next: fn(&mut Bases<'q>, &Budget) -> Result<Option<Basis>, Halt>,
        steps: u64,
    ) -> Onward<bool> {
        let budget = self.question.budget;
        let (floor, states) = (budget.left() - steps, self.question.specification.state_count());
        loop {
            budget.stage("looking for a basis");
            let found = budget
                .attempt(budget.left().saturating_sub(floor), || next(&mut known.bases, budget))?;
            match found {
                Some(Some(basis)) if basis.size == states || known.basis.size < states => {
                    self.try_basis(known, basis)?;
                    // Case analysis is exact on any such basis, where another might prove more plainly.
                    if self.has_no_spare_state(known) && !self.question.is_for_a_reader {
                        return Ok(true);
                    }
                }
                _ => return Ok(found.is_some()),
            }
        }
    }

    /// Proves by counting, by separation or by convergence.
    fn try_basis(&mut self, known: &mut Bounded, basis: Basis) -> Onward {
        let Question { specification, tests, budget, .. } = self.question;
        let (size, states) = (basis.size, specification.state_count());
        if size > known.basis.size {
            self.findings.basis = Some((size, states));
            known.basis = basis.clone();
        }
        if size > known.bound {
            return complete(Argument::TooManyApart { words: size });
        } else if size < states {
            return Ok(());
        }
        let extra = known.bound - states;
        if is_prefix_closed(&basis.words) {
            let gaps =
                self.separate(&basis.words, extra, Argument::SeparationOnBasis { states, extra })?;
            // Convergence tells real gaps from apparent ones, but on a large tree it takes a while.
            if let nodes @ Self::LARGE_TREE.. = Tree::size_of(tests) {
                let runs = 4 * (nodes as u64 / self.question.run_cost());
                self.try_gaps(&gaps, extra, runs.clamp(2, 50))?;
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
        // Any machine of `near` can be unfolded, without leaving it, so that the words of the
        // interior whose prefixes are all in it reach different states.
        let anchors = if only_near && merged.is_none() {
            COLOURS.admit(bound)?;
            let (access, extra) = &cell.near[0];
            rooted_part(&interior(access, question.total.input_count(), *extra)?)?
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
}
