//! A domain as a union of *cells*, each an intersection of families.

use std::sync::Arc;

use crate::machine::{Machine, Mealy};
use crate::pair::{Domain, Family, Undecided, is_near, is_output_variant, merging_words};
use crate::solve::{Budget, Limit};
use crate::words::Words;

const CELLS: Limit = Limit { counts: "intersections when a domain is multiplied out", most: 4_096 };

/// No search makes a longer chain of copied states.
pub const MOST_COPIES: usize = 32;

#[derive(Clone, Default)]
pub struct Cell<'d> {
    /// If present, the cell holds only machines of this list.
    pub listed: Option<&'d [Machine]>,
    pub states: Option<usize>,
    pub near: Vec<(Arc<Words>, usize)>,
    pub merging: Vec<Arc<Words>>,
    pub output_faults: bool,
    /// Domains that a member must be in, or not be in, and that no search can steer by.
    pub filters: Vec<(&'d Domain, bool)>,
}

impl<'d> Cell<'d> {
    pub fn split(domain: &'d Domain, specification: &Machine) -> Result<Vec<Cell<'d>>, Undecided> {
        let everything = Cell::default();
        let mut cells = Vec::new();
        everything.narrow(domain, specification, &mut cells)?;
        Ok(cells)
    }

    /// Adds the cells of the intersection of this one with `domain`.
    fn narrow(
        mut self,
        domain: &'d Domain,
        specification: &Machine,
        cells: &mut Vec<Cell<'d>>,
    ) -> Result<(), Undecided> {
        match domain {
            Domain::Union(parts) => {
                return parts
                    .iter()
                    .try_for_each(|part| self.clone().narrow(part, specification, cells));
            }
            Domain::Intersection(parts) => {
                let mut first = Vec::new();
                self.narrow(&parts[0], specification, &mut first)?;
                return first
                    .into_iter()
                    .try_for_each(|cell| cell.narrow(&parts[1], specification, cells));
            }
            Domain::Without(parts) => {
                self.filters.push((&parts[1], false));
                return self.narrow(&parts[0], specification, cells);
            }
            Domain::Listed(machines) if self.listed.is_none() => self.listed = Some(machines),
            Domain::Listed(_) | Domain::Conforming(..) | Domain::Satisfying(_) => {
                self.filters.push((domain, true))
            }
            Domain::Described(
                Family::LateFaults(..)
                | Family::Clocks { .. }
                | Family::Magnitudes { .. }
                | Family::Timeouts(_)
                | Family::Intervals { .. },
            ) => self.filters.push((domain, true)),
            Domain::Everything | Domain::Described(Family::All | Family::Nondeterministic) => {}
            Domain::Described(Family::Variables(size)) => {
                self.states = Some(self.states.unwrap_or(usize::MAX).min(size.most_states()))
            }
            Domain::Described(Family::States(most)) => {
                self.states = Some(self.states.map_or(*most, |old| old.min(*most)))
            }
            Domain::Described(Family::Near(access, extra)) => {
                self.near.push((access.over(specification.inputs())?, *extra))
            }
            Domain::Described(Family::Merging(access)) => {
                self.merging.push(access.over(specification.inputs())?)
            }
            Domain::Described(Family::OutputFaults) => self.output_faults = true,
        }
        cells.push(self);
        Ok(CELLS.admit(cells.len())?)
    }

    /// Whether no machine at all meets the families.
    pub fn is_empty(&self) -> bool {
        self.states == Some(0)
            || self.near.iter().any(|(access, _)| access.is_empty())
            || self.merging.iter().any(|access| access.iter().nth(1).is_none())
    }

    /// The most states that a minimal machine of the cell can have.
    pub fn most_states(&self, declared: &Mealy) -> Option<usize> {
        let near = self.near.iter().map(|(access, extra)| {
            // With two inputs, 64 more steps already make more words than any limit allows.
            let extra = if declared.input_count() > 1 { 64.min(*extra) } else { *extra };
            interior(access, declared.input_count(), extra)
                .ok()
                .and_then(|words| words.count().try_into().ok())
                .unwrap_or(usize::MAX)
        });
        near.chain(self.states).chain(self.output_faults.then(|| declared.state_count())).min()
    }

    /// The longest chain of copied states that is worth trying, for a specification of this size.
    pub fn most_copies(&self, states: usize) -> usize {
        let distances = self.near.iter().map(|(_, distance)| *distance);
        let spare = self.states.map(|most| most.saturating_sub(states));
        distances.chain(spare).chain(self.output_faults.then_some(0)).fold(MOST_COPIES, usize::min)
    }

    /// The steps that `families_admit` takes.
    pub fn cost_of_admitting(&self, machine: &Mealy) -> usize {
        let minimizes = self.states.is_some_and(|most| machine.state_count() > most)
            || !self.merging.is_empty();
        let passes =
            self.near.len() + 4 * usize::from(self.output_faults) + 8 * usize::from(minimizes);
        1 + passes * machine.state_count() * (4 + machine.input_count())
    }

    /// Whether a total machine is in every family. `declared` is the specification as written.
    pub fn families_admit(&self, machine: &Mealy, declared: &Mealy) -> bool {
        let few_enough = self.states.is_none_or(|most| machine.state_count() <= most);
        self.near.iter().all(|(access, extra)| is_near(machine, access, *extra))
            && (!self.output_faults || is_output_variant(machine, declared))
            && ((few_enough && self.merging.is_empty()) || {
                let minimal = machine.minimize().machine;
                self.states.is_none_or(|most| minimal.state_count() <= most)
                    && self.merging.iter().all(|access| merging_words(&minimal, access).is_some())
            })
    }

    pub fn filters_admit(
        &self,
        machine: &Machine,
        specification: &Machine,
        budget: &Budget,
    ) -> Result<bool, Undecided> {
        for &(domain, wanted) in &self.filters {
            if domain.contains(machine, Some(specification), budget)? != Some(wanted) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A·I^≤k.
pub fn interior(access: &Words, inputs: usize, extra: usize) -> Result<Words, Limit> {
    access.concat(&Words::all(inputs, 0, extra)?)
}
