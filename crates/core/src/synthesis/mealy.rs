//! The template of a Mealy machine, and the families as conditions on its graph.
//!
//! A family judges a machine's minimal form. So each member has a form that meets these conditions,
//! but a model that meets them is known to be a member only if it is minimal.

use super::template::{Choice, Template};
use crate::machine::{Cover, Machine};
use crate::pair::{Conjunction, Family};
use crate::solve::sat::Literal;
use crate::solve::{Budget, Halt, Limit};
use crate::words::WordSet;
use crate::{Alphabet, Error, Idx, Input, Output, State};

const TARGETS: Limit =
    Limit { counts: "possible transitions of a machine that SAT looks for", most: 200_000 };
/// A condition on more words than this is left to the membership test.
const MOST_PREFIXES: u64 = 2_000;

/// The machines with exactly so many reachable states that the conjunction's families allow.
pub fn template<'b>(
    conjunction: &Conjunction,
    states: usize,
    (inputs, outputs): (&Alphabet<Input>, &[Output]),
    specification: Option<&Machine>,
    budget: &'b Budget<'b>,
) -> Result<Template<'b>, Error> {
    TARGETS.admit(states.saturating_mul(states).saturating_mul(inputs.len()))?;
    let mut template = Template::new(inputs.len(), budget);
    for _ in 0..states * inputs.len() {
        let output = template.choice(outputs.iter().copied())?;
        let target = template.choice(State::range(states))?;
        template.push(output, target);
    }
    let mut graph = Graph { template, states, inputs };
    graph.number_breadth_first()?;
    let inside = conjunction.families_inside().map(|family| (family, true));
    for (family, wanted) in
        inside.chain(conjunction.families_outside().map(|family| (family, false)))
    {
        if let Some(holds) = graph.is_in(family, specification)? {
            graph.template.sat.clause(&[if wanted { holds } else { !holds }])?;
        }
    }
    Ok(graph.template)
}

struct Graph<'b, 'i> {
    template: Template<'b>,
    states: usize,
    inputs: &'i Alphabet<Input>,
}

impl Graph<'_, '_> {
    /// Each state is first entered after the one before it, and from an earlier one. That leaves one
    /// model for each graph: Ulyantsev, Zakirzyanov and Shalyto, "BFS-Based Symmetry Breaking
    /// Predicates for DFA Identification" (2015).
    fn number_breadth_first(&mut self) -> Result<(), Halt> {
        let mut entered = vec![Literal::FALSE; self.states];
        entered[0] = Literal::TRUE;
        for state in State::range(self.states) {
            self.template.sat.clause(&[entered[state]])?;
            for input in self.inputs.numbers() {
                for (goes, target) in
                    self.template.targets(state, input).clone().into_iter().skip(1).rev()
                {
                    self.template.sat.clause(&[!goes, entered[target.index() - 1]])?;
                    entered[target] = self.template.any([entered[target], goes])?;
                }
            }
        }
        Ok(())
    }

    /// A literal for being in the family, if that depends on the graph beyond its size.
    fn is_in(
        &mut self,
        family: &Family,
        right: Option<&Machine>,
    ) -> Result<Option<Literal>, Error> {
        use Family::*;
        Ok(match family {
            Near(access, extra) => {
                self.reached(access)?.map(|ends| self.is_near(&ends, *extra)).transpose()?
            }
            Merging(access) => self.reached(access)?.map(|ends| self.merges(&ends)).transpose()?,
            OutputFaults => right.map(|right| self.is_image_of(right)).transpose()?,
            All | States(_) | Variables(_) | FaultsIn(_) | LateFaults(..) | Nondeterministic => {
                None
            }
            Clocks { .. } | Magnitudes { .. } | Timeouts(_) | Intervals { .. } => None,
        })
    }

    /// The states that an input leads to from those of `from`, each with its condition.
    fn after(&mut self, from: &Choice<State>, input: Input) -> Result<Choice<State>, Halt> {
        let mut ways = Vec::new();
        for &(here, state) in from {
            for (goes, target) in self.template.targets(state, input).clone() {
                ways.push((self.template.all([here, goes])?, target));
            }
        }
        self.template.merged(ways)
    }

    /// The state that each word reaches.
    fn reached(&mut self, access: &WordSet) -> Result<Option<Vec<Choice<State>>>, Error> {
        let words = access.over(self.inputs)?;
        if words.tree_sizes()[words.root() as usize] > MOST_PREFIXES {
            return Ok(None);
        }
        let (mut ends, mut pending) =
            (Vec::new(), vec![(words.root(), vec![(Literal::TRUE, State(0))])]);
        while let Some((node, state)) = pending.pop() {
            for edge in words.edges(node) {
                pending.push((edge.target, self.after(&state, edge.input)?));
            }
            ends.extend(words.is_member(node).then_some(state));
        }
        Ok(Some(ends))
    }

    fn is_near(&mut self, ends: &[Choice<State>], extra: usize) -> Result<Literal, Halt> {
        let mut within = self.template.merged(ends.concat())?;
        for _ in 0..extra.min(self.states) {
            let mut wider = within.clone();
            for input in self.inputs.numbers() {
                wider.extend(self.after(&within, input)?);
            }
            within = self.template.merged(wider)?;
        }
        let missing = (within.len() < self.states).then_some(Literal::FALSE);
        self.template.all(within.iter().map(|state| state.0).chain(missing))
    }

    fn merges(&mut self, ends: &[Choice<State>]) -> Result<Literal, Halt> {
        let (mut taken, mut repeats) = (vec![Literal::FALSE; self.states], Vec::new());
        for &(here, state) in ends.iter().flatten() {
            repeats.push(self.template.all([here, taken[state]])?);
            taken[state] = self.template.any([here, taken[state]])?;
        }
        self.template.any(repeats)
    }

    /// Whether words that reach one state of the specification reach one state here.
    fn is_image_of(&mut self, specification: &Machine) -> Result<Literal, Error> {
        let mut table = crate::machine::Mealy::clone(&*specification.table()?);
        table.complete(Output(0));
        let mut images = vec![None; table.state_count()];
        images[table.initial] = Some(vec![(Literal::TRUE, State(0))]);
        let mut agreements = Vec::new();
        for state in Cover::of(&table).order {
            let from = images[state].clone().expect("a parent comes first");
            for (input, step) in table.moves(state) {
                let next = self.after(&from, input)?;
                let image: &Choice<State> = images[step.target].get_or_insert_with(|| next.clone());
                for (here, target) in next {
                    let same = image.iter().filter(|other| other.1 == target).map(|other| other.0);
                    agreements.push(self.template.any(same.chain([!here]))?);
                }
            }
        }
        Ok(self.template.all(agreements)?)
    }
}
