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
use crate::solve::Halt;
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

/// What is known about the machines with at most so many states.
#[derive(Default)]
struct Bounded {
    basis: Basis,
    /// The tree as convergence left it, and the best that a basis achieved.
    converged: Option<(Folded, Convergence)>,
}

impl Search<'_> {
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
        let mut known = if is_tight { self.bounded(bound)? } else { Bounded::default() };

        let Some(word) = question.untested_word()? else { return complete(Argument::Exhaustive) };
        self.try_gaps(&[Gap::Untested(word)], extra, 50)?;
        self.landings()?;
        let all = || {
            question.specification.transitions().map(|(state, input, _)| (state, input)).collect()
        };
        let suspects =
            known.converged.as_ref().map_or_else(all, |(_, best)| best.unverified.clone());
        let copies = cell.near.iter().map(|(_, distance)| *distance).fold(extra, usize::min);
        let chains = || from_transitions(question, cell, &suspects, copies.min(32));
        escapes(
            question.budget.attempt(self.question.allowance(200), chains)?.flatten(),
            Origin::Local,
        )?;
        if let Some((folded, best)) = &mut known.converged {
            question.budget.stage("looking for a basis");
            let improve = || best.improve(folded, &question.specification, extra, question.budget);
            question.budget.attempt(question.allowance(1_000), improve)?;
            self.note(best, extra)?;
        }
        self.colour(bound, known)
    }

    /// Records how far convergence got, and proves by it if it got all the way.
    fn note(&mut self, outcome: &Convergence, extra: usize) -> Onward {
        let specification = &self.question.specification;
        let (states, transitions) =
            (specification.state_count(), specification.transitions().count());
        self.findings.verified = Some((transitions - outcome.unverified.len(), transitions));
        if outcome.is_complete() {
            complete(Argument::Convergence { states, extra, transitions })
        } else {
            Ok(())
        }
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

    /// Looks for a basis, and proves on it by separation or by convergence.
    fn bounded(&mut self, bound: usize) -> Onward<Bounded> {
        let Question { specification, tests, budget, .. } = self.question;
        let states = specification.state_count();
        let mut known = Bounded::default();
        let mut bases = Bases::new(self.question.observed());
        let (mut tree, mut best) = (None, None);
        loop {
            budget.stage("looking for a basis");
            let Some(basis) = budget.attempt(budget.left() / 4, || bases.next(budget))?.flatten()
            else {
                break;
            };
            let size = basis.words.len();
            if size > known.basis.words.len() {
                self.findings.basis = Some((size, states));
                known.basis = basis.clone();
            }
            if size > bound {
                return complete(Argument::TooManyApart { words: size });
            } else if size < states {
                if known.basis.words.len() == states {
                    break;
                }
                continue;
            }
            let extra = bound - states;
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
            if tree.is_none() {
                tree = budget.attempt(u64::MAX, || Folded::new(tests, specification, budget))?;
            }
            let Some(folded) = &mut tree else { continue };
            let outcome = Convergence::on(&basis, folded, specification, extra, budget)?;
            if best
                .as_ref()
                .is_none_or(|best: &Convergence| outcome.unverified.len() <= best.unverified.len())
            {
                self.note(&outcome, extra)?;
                (known.basis, best) = (basis, Some(outcome));
            }
        }
        known.converged = tree.zip(best);
        Ok(known)
    }

    fn colour(&self, bound: usize, known: Bounded) -> Onward<Decision> {
        let Search { question, cell, .. } = self;
        question.budget.stage("solving with SAT");
        let only_near = cell.near.len() == 1
            && cell.states.is_none()
            && cell.merging.is_empty()
            && !cell.output_faults;
        // For a partial specification, converging words agree only on what it defines.
        let merged =
            known.converged.filter(|_| question.specification.is_total()).map(|(folded, _)| folded);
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
