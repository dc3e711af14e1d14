//! The last resort: a SAT problem whose models are the passing machines of a cell. Each state is a
//! colour, and the nodes of the suite's tree get the colours of the states that they reach.

use super::Question;
use super::question::misanswered;
use super::sketch::Sketch;
use crate::machine::{Mealy, Step};
use crate::solve::Halt;
use crate::solve::sat::{Literal, Sat};
use crate::{Idx, Input, Output, State};

/// A literal for each colour that something can have, sorted by colour. Exactly one holds.
type Choice = Vec<(State, Literal)>;

fn literal(choice: &[(State, Literal)], colour: State) -> Literal {
    choice
        .binary_search_by_key(&colour, |option| option.0)
        .map_or(Literal::FALSE, |at| choice[at].1)
}

pub struct Colouring<'q> {
    pub question: &'q Question<'q>,
    pub sketch: &'q Sketch,
    pub sat: Sat<'q>,
    /// Empty for a node whose colour nothing depends on.
    pub nodes: Vec<Choice>,
    /// By colour and input.
    transitions: Vec<Choice>,
    outputs: Vec<Vec<(Output, Literal)>>,
}

impl<'q> Colouring<'q> {
    pub fn new(question: &'q Question<'q>, sketch: &'q Sketch) -> Result<Self, Halt> {
        let slots = sketch.colours * question.total.input_count();
        let mut this = Colouring {
            question,
            sketch,
            sat: Sat::new(question.budget),
            nodes: Vec::new(),
            transitions: Vec::with_capacity(slots),
            outputs: vec![Vec::new(); slots],
        };
        // A colour fixes those of all that follows it in a test.
        this.sat.expect_reach(question.tests.longest().min(sketch.nodes.len()) * sketch.colours);
        for node in &sketch.nodes {
            let choice = this.choice(&node.colours)?;
            this.nodes.push(choice);
        }
        let all: Vec<State> = State::range(sketch.colours).collect();
        for (colour, input) in
            all.iter().flat_map(|&colour| question.total.inputs().map(move |input| (colour, input)))
        {
            // The transition of an anchored colour is the colour of its anchor's child.
            let arc = sketch
                .anchors
                .get(colour.index())
                .and_then(|&anchor| sketch.nodes[anchor].arc(input));
            let choice = match arc {
                Some(arc) => this.nodes[arc.target].clone(),
                None => this.choice(&all)?,
            };
            this.transitions.push(choice);
            if let Some(output) = arc.and_then(|arc| arc.output) {
                let slot = this.slot(colour, input);
                this.outputs[slot].push((output, Literal::TRUE));
            }
        }
        (0..sketch.nodes.len()).try_for_each(|node| this.follow_arcs(node))?;
        for outputs in &this.outputs {
            this.sat.at_most_one(&outputs.iter().map(|option| option.1).collect::<Vec<_>>())?;
        }
        this.order_free_colours()?;
        this.stay_in_cell()?;
        Ok(this)
    }

    fn choice(&mut self, colours: &[State]) -> Result<Choice, Halt> {
        if colours.is_empty() {
            return Ok(Vec::new());
        }
        Ok(colours.iter().copied().zip(self.sat.choice(colours.len())?).collect())
    }

    fn slot(&self, colour: State, input: Input) -> usize {
        colour.index() * self.question.total.input_count() + input.index()
    }

    pub fn transition(&self, colour: State, input: Input) -> &[(State, Literal)] {
        &self.transitions[self.slot(colour, input)]
    }

    /// Holds if some test makes `colour` answer `input` with `output`.
    pub fn answers(&self, colour: State, input: Input, output: Output) -> Literal {
        let known = self.outputs[self.slot(colour, input)].iter().find(|option| option.0 == output);
        known.map_or(Literal::FALSE, |option| option.1)
    }

    /// A node's colour and the transitions determine the outputs after it and its children's colours.
    fn follow_arcs(&mut self, node: usize) -> Result<(), Halt> {
        for position in 0..self.nodes[node].len() {
            let (colour, here) = self.nodes[node][position];
            for arc in &self.sketch.nodes[node].arcs {
                let slot = self.slot(colour, arc.input);
                if let Some(output) = arc.output {
                    if self.answers(colour, arc.input, output) == Literal::FALSE {
                        self.outputs[slot].push((output, self.sat.variable()));
                    }
                    self.sat.clause(&[!here, self.answers(colour, arc.input, output)])?;
                }
                let (child, transition) = (&self.nodes[arc.target], &self.transitions[slot]);
                if child.is_empty() || child == transition {
                    continue;
                }
                for &(next, taken) in transition {
                    self.sat.clause(&[!here, !taken, literal(child, next)])?;
                }
                for &(next, there) in child {
                    self.sat.clause(&[!here, !there, literal(transition, next)])?;
                }
            }
        }
        Ok(())
    }

    /// The colours without an anchor are interchangeable, so let nodes use them in order.
    fn order_free_colours(&mut self) -> Result<(), Halt> {
        let free = self.sketch.anchors.len()..self.sketch.colours;
        let mut used = vec![Literal::FALSE; free.len().saturating_sub(1)];
        for choice in self
            .nodes
            .iter()
            .filter(|choice| choice.last().is_some_and(|option| free.contains(&option.0.index())))
        {
            for (colour, used) in free.clone().zip(&mut used) {
                self.sat.clause(&[!literal(choice, State::new(colour + 1)), *used])?;
                let by_now = self.sat.variable();
                self.sat.clause(&[!by_now, *used, literal(choice, State::new(colour))])?;
                *used = by_now;
            }
        }
        Ok(())
    }

    /// Each family adds its clauses. The bound on states is the number of colours.
    fn stay_in_cell(&mut self) -> Result<(), Halt> {
        let colours = State::range(self.sketch.colours);
        for interior in &self.sketch.interiors {
            let mut holders = vec![Vec::new(); colours.len()];
            interior
                .iter()
                .flat_map(|&node| &self.nodes[node])
                .for_each(|&(colour, has)| holders[colour].push(has));
            let mut reached = Vec::new();
            for mut holders in holders {
                reached.push(if holders.contains(&Literal::TRUE) {
                    Literal::TRUE
                } else {
                    self.sat.variable()
                });
                holders.extend(reached.last().map(|&reached| !reached));
                self.sat.clause(&holders)?;
            }
            for &(colour, starts) in &self.nodes[0] {
                self.sat.clause(&[!starts, reached[colour]])?;
            }
            for (slot, transition) in self.transitions.iter().enumerate() {
                let source = reached[slot / self.question.total.input_count()];
                transition.iter().try_for_each(|&(next, taken)| {
                    self.sat.clause(&[!source, !taken, reached[next]])
                })?;
            }
        }
        for words in &self.sketch.mergings {
            let mut options = Vec::new();
            for colour in colours.clone() {
                let mut earlier = Literal::FALSE;
                for has in words.iter().map(|&node| literal(&self.nodes[node], colour)) {
                    options.push(self.sat.implying(&[earlier, has])?);
                    let by_now = self.sat.variable();
                    self.sat.clause(&[!by_now, earlier, has])?;
                    earlier = by_now;
                }
            }
            self.sat.clause(&options)?;
        }
        if let Some(twin) = self.sketch.twin_of_root {
            for &(colour, starts) in &self.nodes[0] {
                self.sat.clause(&[!starts, literal(&self.nodes[twin], colour)])?;
            }
        }
        Ok(())
    }

    /// The model's machine, made wrong if its transitions allow that. Outputs that no test forces
    /// follow the specification, except for one.
    pub fn faulty_machine(&self) -> Option<Mealy> {
        let chosen = |choice: &[(State, Literal)]| {
            choice.iter().find(|option| self.sat.holds(option.1)).map(|option| option.0)
        };
        let mut machine = Mealy::new(self.sketch.colours, self.question.total.input_count());
        machine.initial = chosen(&self.nodes[0])?;
        for (colour, input) in machine
            .states()
            .flat_map(|colour| self.question.total.inputs().map(move |input| (colour, input)))
        {
            machine.set(
                colour,
                input,
                Step { output: Output::NONE, target: chosen(self.transition(colour, input))? },
            );
        }
        for (node, choice) in self.sketch.nodes.iter().zip(&self.nodes) {
            let Some(colour) = chosen(choice) else { continue };
            for (input, output) in node.arcs.iter().filter_map(|arc| Some((arc.input, arc.output?)))
            {
                machine.set(colour, input, Step { output, ..machine.step(colour, input) });
            }
        }
        // A missing output differs from every expected one, so this finds either kind of fault.
        let goal = self.question.goal();
        let trace = goal.disagreement(&machine)?;
        let (&last, before) = trace.split_last()?;
        let (colour, expected) = (
            machine.after(machine.initial, before)?,
            goal.run(goal.initial, &trace).last()?.output,
        );
        if machine.step(colour, last).output == Output::NONE {
            let step = Step { output: expected, ..machine.step(colour, last) };
            machine.set(colour, last, misanswered(step));
        }
        let total = &self.question.total;
        let mut pending = vec![(machine.initial, total.initial)];
        let mut seen = vec![false; machine.state_count()];
        while let Some((colour, state)) = pending.pop() {
            for (input, usual) in total.moves(state) {
                let step = machine.step(colour, input);
                if step.output == Output::NONE {
                    machine.set(colour, input, Step { output: usual.output, ..step });
                }
                if !std::mem::replace(&mut seen[step.target], true) {
                    pending.push((step.target, usual.target));
                }
            }
        }
        Some(machine.minimize().machine)
    }
}
