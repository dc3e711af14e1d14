//! A witness beside its specification, with the trace and the differences marked.
//!
//! `runs` finds the transitions that the trace takes on each `Side`, and `differences` those in which the
//! sides disagree. A large machine is cut down to the states around the first difference.

mod differences;
mod runs;
mod side;

use indexmap::IndexSet;
use side::{Part, Side};
use tspec_core::machine::Machine;
use tspec_core::{Idx, Input, State, Symbol};

use super::diagram::{Diagram, Kind, Mark};
use super::layout::Size;
use super::{Drawing, svg};
use crate::narrate::{Contrast, Exhibit, Subject};

/// Half a page.
const FRAME: Size = Size { width: 640.0, height: 900.0 };
/// A wider picture would have to shrink too much to stand beside another.
const WIDEST: f64 = 820.0;
/// A machine with more states or arrows is drawn in part.
const STATES: usize = 12;
const ARROWS: usize = 30;
/// What a part has at most of the trace, and of the differences that are off it.
const STEPS: usize = 10;
const OTHER_FAULTS: usize = 3;

pub struct Figure {
    pub panels: Vec<Panel>,
    /// For each mark that was used, its class, its sign and its meaning.
    pub legend: Vec<(&'static str, String, &'static str)>,
}

pub struct Panel {
    pub name: String,
    pub drawing: Drawing,
    /// Whether it needs a row of its own.
    pub is_wide: bool,
    /// What the picture leaves out, in sentences.
    pub omissions: Vec<String>,
}

/// Nothing if the witness is only a trace.
pub fn draw(Exhibit { machine, trace, contrast }: &Exhibit) -> Option<Figure> {
    let Some(Contrast { names, subjects, changes }) = contrast.as_deref() else {
        let subject = Subject::Machine(machine.clone()?);
        return Some(figure(
            &["The counterexample".into()],
            &[Side::new(&subject, trace, Mark::Fault)],
            false,
        ));
    };
    let marks = if machine.is_some() { [Mark::Expected, Mark::Fault] } else { [Mark::Differs; 2] };
    let mut sides = [0, 1].map(|side| Side::new(&subjects[side], trace, marks[side]));
    let share_states = differences::find(&mut sides, changes.as_ref());
    Some(figure(names, &sides, share_states))
}

/// A specification, with the transitions marked on which a program failed, and a trace to one.
pub fn draw_failures(machine: &Machine, failed: &[(State, Input)], trace: &[Symbol]) -> Figure {
    let subject = Subject::Machine(machine.clone());
    let mut side = Side::new(&subject, trace, Mark::Fault);
    for &(state, input) in failed {
        let steps = machine.transitions_from(state).enumerate();
        side.faults
            .extend(steps.filter(|(_, step)| step.input == input).map(|(at, _)| (state, at)));
    }
    figure(&["The specification".into()], &[side], false)
}

/// The whole machines if they are small, or else as much around the trace as stays readable.
fn figure(names: &[String], sides: &[Side], share_states: bool) -> Figure {
    let attempt =
        |states: &[Vec<State>], share_states: bool, has_context: bool, most_arrows: usize| {
            let parts = Vec::from_iter(
                states.iter().map(|states| Part { states: states.clone(), has_context }),
            );
            let diagrams =
                Vec::from_iter(sides.iter().zip(&parts).map(|(side, part)| side.diagram(part)));
            if diagrams.iter().any(|diagram| diagram.edges.len() > most_arrows) {
                return None;
            }
            let together = if share_states { sides.len() } else { 1 };
            let drawings =
                diagrams.chunks(together).flat_map(|diagrams| svg::draw(diagrams, FRAME));
            let panel = |(at, drawing): (usize, Drawing)| Panel {
                name: names[at].clone(),
                is_wide: drawing.size.width > WIDEST,
                drawing,
                omissions: sides[at].omissions(&parts[at]),
            };
            Some(Figure {
                panels: drawings.enumerate().map(panel).collect(),
                legend: legend(&diagrams),
            })
        };
    let fits = |figure: &Figure| figure.panels.iter().all(|panel| !panel.is_wide);
    let counts = sides.iter().map(|side| side.view.states().len());
    let all = (counts.clone().all(|count| count <= STATES))
        .then(|| Vec::from_iter(counts.map(|count| Vec::from_iter(State::range(count)))));
    let around = states_to_show(sides, share_states);
    (all.and_then(|all| attempt(&all, share_states, true, ARROWS)).filter(fits))
        .or_else(|| attempt(&around, share_states, true, ARROWS / 2).filter(fits))
        .or_else(|| attempt(&around, share_states, false, usize::MAX).filter(fits))
        // On a layout of its own, a side needs no room for the other's arrows.
        .or_else(|| attempt(&states_to_show(sides, false), false, false, usize::MAX))
        .expect("any number of arrows will do")
}

/// The ends of the steps nearest to the first difference, and to the end of the trace, where it
/// shows. Sides whose states correspond by name show the same ones.
fn states_to_show(sides: &[Side], share_states: bool) -> Vec<Vec<State>> {
    let last = sides.iter().map(|side| side.runs.followed).max().unwrap_or(0);
    let fault = sides.iter().filter_map(Side::first_faulty_step).min();
    let mut steps = Vec::from_iter(1..=last);
    steps.sort_by_key(|&step| step.abs_diff(fault.unwrap_or(last)).min(last - step));
    steps.truncate(STEPS);
    // A few of many faults would only draw the eye from the one that the trace shows.
    let has_many = sides.iter().any(|side| side.faults.len() > OTHER_FAULTS);
    let others = if has_many && fault.is_some() { 0 } else { OTHER_FAULTS };
    let states =
        Vec::from_iter(sides.iter().map(|side| side.states_around(&steps, others, STATES)));
    if !share_states {
        return states;
    }
    let names = sides
        .iter()
        .zip(&states)
        .flat_map(|(side, states)| states.iter().map(|&state| &*side.view.states()[state]));
    let names: IndexSet<&str> = names.collect();
    let find =
        |side: &Side| names.iter().filter_map(|name| side.view.states().find(name)).collect();
    sides.iter().map(find).collect()
}

fn legend(diagrams: &[Diagram]) -> Vec<(&'static str, String, &'static str)> {
    let lines = || diagrams.iter().flat_map(|diagram| &diagram.edges).flat_map(|edge| &edge.lines);
    let mut legend = Vec::new();
    if lines().any(|line| !line.badge.is_empty()) {
        legend.push((Mark::Trace.class(), "1".into(), "a step of the trace"));
    }
    for (mark, meaning) in [
        (Mark::Expected, "as specified"),
        (Mark::Fault, "faulty"),
        (Mark::Differs, "differs between the two"),
    ] {
        if lines().any(|line| line.mark == mark) {
            legend.push((mark.class(), String::from_iter(mark.sign()), meaning));
        }
    }
    if diagrams.iter().flat_map(|diagram| &diagram.nodes).any(|node| node.kind == Kind::Extra) {
        legend.push(("extra", String::new(), "a state that the other lacks"));
    }
    legend
}
