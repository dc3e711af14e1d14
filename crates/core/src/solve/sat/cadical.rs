//! CaDiCaL, with each conflict charged to a budget. Literals are numbered as in DIMACS.

use crate::solve::{Budget, Halt};

pub struct Solver<'b> {
    cadical: cadical::Solver<Meter<'b>>,
    budget: &'b Budget<'b>,
}

impl<'b> Solver<'b> {
    pub fn new(budget: &'b Budget<'b>) -> Self {
        Solver { cadical: cadical::Solver::new(), budget }
    }

    pub fn add_clause(&mut self, literals: impl Iterator<Item = i32>) {
        self.cadical.add_clause(literals);
    }

    pub fn solve(
        &mut self,
        variables: i32,
        assumptions: impl Iterator<Item = i32>,
        steps_per_conflict: usize,
    ) -> Result<bool, Halt> {
        self.cadical.reserve(variables);
        let meter = Meter { budget: self.budget, steps_per_conflict, halt: None };
        self.cadical.set_callbacks(Some(meter));
        let answer = self.cadical.solve_with(assumptions);
        let halt = self.cadical.get_callbacks().and_then(|meter| meter.halt);
        answer.ok_or(halt.unwrap_or(Halt::Interrupted))
    }

    pub fn value(&self, variable: i32) -> bool {
        self.cadical.value(variable).unwrap_or(false)
    }
}

/// Charges each conflict to the budget. It is called from C++, so it must never unwind.
struct Meter<'b> {
    budget: &'b Budget<'b>,
    steps_per_conflict: usize,
    halt: Option<Halt>,
}

impl cadical::Callbacks for Meter<'_> {
    fn terminate(&mut self) -> bool {
        self.halt.is_some() || self.budget.interrupted()
    }

    fn max_length(&self) -> i32 {
        i32::MAX
    }

    fn learn(&mut self, _clause: &[i32]) {
        self.halt = self.halt.or(self.budget.spend(self.steps_per_conflict).err());
    }
}
