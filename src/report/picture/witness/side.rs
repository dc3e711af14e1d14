//! One of the machines in a witness's picture, and the parts of it that can be shown.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use tspec_core::wording::{counted, grouped, list};
use tspec_core::{State, Symbol};

use super::runs::{Runs, TransitionId};
use crate::narrate::Subject;
use crate::report::picture::diagram::{Diagram, Kind, Mark};
use crate::report::picture::labels::Emphasis;
use crate::report::picture::view::View;

pub struct Side<'s> {
    pub view: View<'s>,
    pub runs: Runs,
    pub faults: IndexSet<TransitionId>,
    /// How its faults are drawn.
    pub mark: Mark,
    /// States that the other side lacks.
    pub extra: BTreeSet<State>,
    pub trace_length: usize,
}

/// Some of a side's states, with the marked transitions among them.
pub struct Part {
    pub states: Vec<State>,
    /// Whether it has the other transitions among them too.
    pub has_context: bool,
}

impl<'s> Side<'s> {
    pub fn new(subject: &'s Subject, trace: &[Symbol], mark: Mark) -> Side<'s> {
        let view = View::unfolded(subject);
        let runs = match view {
            View::Declared(_) => Runs::default(),
            _ => Runs::of(view, trace, matches!(subject, Subject::Queued(_))),
        };
        let (faults, extra) = Default::default();
        Side { view, runs, faults, mark, extra, trace_length: trace.len() }
    }

    pub fn first_faulty_step(&self) -> Option<usize> {
        self.faults
            .iter()
            .filter_map(|transition| self.runs.taken.get(transition)?.steps.first().copied())
            .min()
    }

    /// The ends of these steps of the trace and of some faults, up to about `most` states.
    pub fn states_around(&self, steps: &[usize], faults: usize, most: usize) -> Vec<State> {
        let at_step = |step| {
            let takes = self.runs.taken.iter().filter(move |(_, taken)| taken.steps.contains(step));
            takes.map(|(transition, taken)| [transition.0, taken.target])
        };
        let ends =
            |&(state, position): &TransitionId| [state, self.view.steps(state)[position].target];
        let mut states = IndexSet::<State>::new();
        for both in steps.iter().flat_map(at_step).chain(self.faults.iter().take(faults).map(ends))
        {
            if states.len() < most {
                states.extend(both);
            }
        }
        // With nothing marked, the part around the start is the one to show.
        if states.is_empty() {
            let start = self.view.initial()[0];
            let next = self.view.steps(start).into_iter().map(|step| step.target);
            states.extend([start].into_iter().chain(next));
            states.truncate(most / 2);
        }
        states.into_iter().collect()
    }

    pub fn diagram(&self, part: &Part) -> Diagram {
        let mut diagram = self.view.diagram(&part.states, |state, position| {
            let transition = (state, position);
            let steps = self.runs.taken.get(&transition).into_iter().flat_map(|taken| &taken.steps);
            self.shows(part, transition).then(|| Emphasis {
                mark: self.mark_of(transition),
                steps: steps.copied().collect(),
            })
        });
        for (node, state) in diagram.nodes.iter_mut().zip(&part.states) {
            node.kind = if self.extra.contains(state) { Kind::Extra } else { Kind::State };
        }
        diagram
    }

    /// What a picture of the part does not show, in sentences.
    pub fn omissions(&self, part: &Part) -> Vec<String> {
        let inner = |&state: &State| {
            let steps = self.view.steps(state).into_iter().enumerate();
            let steps = steps.filter(|(_, step)| part.states.contains(&step.target));
            steps.map(move |(position, _)| (state, position))
        };
        let mut shown = Vec::from_iter(part.states.iter().flat_map(inner));
        shown.retain(|&transition| self.shows(part, transition));
        let faults = shown.iter().filter(|&transition| self.faults.contains(transition)).count();
        let all_steps = self.runs.steps_of(self.runs.taken.keys()).len();
        let counts = [
            (part.states.len(), self.view.states().len(), "state"),
            (shown.len(), self.view.transition_count(), "transition"),
            (self.runs.steps_of(&shown).len(), all_steps, "trace step"),
            (faults, self.faults.len(), "known difference"),
        ];
        let missing = counts.iter().filter(|(shown, all, _)| shown < all);
        let missing = Vec::from_iter(missing.map(|(shown, all, noun)| {
            format!("{} of {}", grouped(all - shown), counted(all, noun))
        }));
        let left_out =
            (!missing.is_empty()).then(|| format!("Left out: {}.", list(&missing, "and")));
        left_out.into_iter().chain(self.shortfall()).collect()
    }

    /// Why the marked trace is not the whole trace.
    fn shortfall(&self) -> Option<String> {
        let Runs { followed, is_cut_short, .. } = self.runs;
        (followed < self.trace_length).then(|| match self.view {
            View::Declared(_) => "The trace is not marked in a machine with delays.".into(),
            _ if is_cut_short => {
                format!("The trace was followed for {}.", counted(followed, "step"))
            }
            _ => format!("It cannot take step {} of the trace.", grouped(followed + 1)),
        })
    }

    fn shows(&self, part: &Part, transition: TransitionId) -> bool {
        part.has_context || self.mark_of(transition) != Mark::Plain
    }

    fn mark_of(&self, transition: TransitionId) -> Mark {
        if self.faults.contains(&transition) {
            self.mark
        } else if self.runs.taken.contains_key(&transition) {
            Mark::Trace
        } else {
            Mark::Plain
        }
    }
}
