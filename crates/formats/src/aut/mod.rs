//! Aldebaran files: a header `des (initial, transitions, states)`, then `(source, label, target)`
//! on each line.
//!
//! The format does not tell inputs from outputs, so tools mark them in the label: `?a` and `!x`,
//! `a?` and `x!`, or `GATE ?value` and `GATE !value`. `i` and `tau` are internal, and any other label
//! is an input.

mod legend;

use std::io::{self, Write};
use std::ops::Range;

use legend::Legend;
use tspec_core::lts::{Action, Lts, Transition};
use tspec_core::wording::counted;
use tspec_core::{Idx, State, SymbolSet};

use crate::diagnostics::{Notes, cannot_hold, quoted};
use crate::draft::unreachable_note;
use crate::initial::Successors;
use crate::text::place_in;
use crate::{FormatError, Note};

/// A transition system, and what its user should know about how it was read.
#[derive(Debug, PartialEq, Eq)]
pub struct LoadedSystem {
    pub system: Lts,
    /// How the header disagrees with the rest.
    pub warnings: Vec<String>,
    pub notes: Vec<Note>,
}

/// Reads a transition system. Its states are named by their numbers, unless the file has a legend.
pub fn read(text: &str) -> Result<LoadedSystem, FormatError> {
    let (file, mut lines) = (File(text), lines(text));
    let (initial, [promised_transitions, promised_states]) =
        file.header(lines.next().ok_or_else(|| FormatError::new("it is empty").help(HEADER))?)?;
    let (mut legend, mut legend_lines) = (Legend::default(), 0);
    let (mut actions, mut names) = (Vec::<u32>::new(), Vec::new());
    let (mut labels, mut first_uses) = (SymbolSet::default(), Vec::new());
    for line in lines {
        let [source, label, target] = file.fields(line, TRANSITION)?;
        let (ends, label) = ([file.state(source)?, file.state(target)?], file.label(label)?);
        if legend.take(label, ends[1]) {
            legend_lines += 1;
        } else {
            names.push(ends);
            actions.push(labels.intern(label));
            first_uses.extend((labels.len() > first_uses.len()).then_some(label));
        }
    }
    let listed = legend_lines + actions.len();
    // Where the legend has the initial states, the header's only stands for the choice among them.
    let has_choice = !legend.initial.is_empty();
    let added = usize::from(legend_lines > 0) + usize::from(has_choice);
    let starts = if has_choice { std::mem::take(&mut legend.initial) } else { vec![initial] };
    let steps = || names.iter().zip(&actions).filter(|(ends, _)| !has_choice || ends[0] != initial);
    let named = starts.iter().chain(steps().flat_map(|(ends, _)| ends)).copied();
    let mut numbers = number_states(named, promised_states.saturating_sub(added), &mut legend);
    let Legend { mut inputs, mut outputs, states, .. } = legend;
    let mut notes = Notes::default();
    let mut action = |label: &&str| match direction(label, file.place(label), &mut notes) {
        Direction::Internal => Action::Internal,
        Direction::Output(name) => Action::Output(outputs.intern(name)),
        Direction::Input(name) => Action::Input(inputs.intern(name)),
    };
    let meanings = Vec::from_iter(first_uses.iter().map(&mut action));
    let is_unmarked =
        |label: &&&str| !matches!(**label, "i" | "tau") && !label.contains(['?', '!']);
    if let Some(label) = first_uses.iter().find(is_unmarked).filter(|_| outputs.is_empty()) {
        let note = "no label is marked as an output, so all are inputs, and no test can observe \
                    anything; write an output as `!x` or `x!`";
        notes.at(file.place(label), note);
    }
    let starts = Vec::from_iter(numbers.drain(..starts.len()));
    let transitions: Vec<Transition> = steps()
        .zip(numbers.chunks(2))
        .map(|((_, &label), ends)| Transition {
            source: ends[0],
            action: meanings[label as usize],
            target: ends[1],
        })
        .collect();
    let counts = [
        (promised_transitions, listed, "transition"),
        (promised_states, states.len() + added, "state"),
    ];
    let warnings =
        counts.into_iter().filter(|count| count.0 != count.1).map(|(promised, found, noun)| {
            format!(
                "its header promises {}, but it has {}",
                counted(promised, noun),
                counted(found, noun)
            )
        });
    let warnings = warnings.collect();
    note_unreachable(text, &states, &starts, &transitions, &mut notes);
    let system = Lts::new((inputs.into(), outputs.into(), states.into()), starts, &transitions)?;
    Ok(LoadedSystem { system, warnings, notes: notes.finish() })
}

fn note_unreachable(
    text: &str,
    names: &SymbolSet<State>,
    starts: &[State],
    transitions: &[Transition],
    notes: &mut Notes,
) {
    let from_the_first = starts.iter().map(|&start| (starts[0], start));
    let arcs = transitions.iter().map(|step| (step.source, step.target)).chain(from_the_first);
    let unreachable = Successors::new(names.len(), arcs).unreachable(starts[0]);
    if let Some(&first) = unreachable.first() {
        let note =
            unreachable_note(&names[starts[0]], unreachable.iter().map(|&state| &*names[state]));
        notes.at(place_of(text, &names[first]).unwrap_or(0..0), note);
    }
}

enum Direction<'t> {
    Input(&'t str),
    Output(&'t str),
    Internal,
}

fn direction<'t>(label: &'t str, place: Range<usize>, notes: &mut Notes) -> Direction<'t> {
    if matches!(label, "i" | "tau") {
        Direction::Internal
    } else if let Some(name) = label.strip_prefix('?') {
        Direction::Input(name)
    } else if let Some(name) =
        label.strip_prefix('!').or(label.strip_suffix('!').map(str::trim_end))
    {
        Direction::Output(name)
    } else if let Some(name) = label.strip_suffix('?') {
        Direction::Input(name.trim_end())
    } else if label.contains('!') && !label.contains('?') {
        // CADP writes every value so, whichever way it goes.
        notes.group("offer", place, || {
            format!(
                "{} is taken for an output, for its `!`; start an input with `?`",
                quoted(label)
            )
        });
        Direction::Output(label)
    } else {
        Direction::Input(label)
    }
}

/// The first line on which a state has a transition, or else the first that names it.
pub fn place_of(text: &str, state: &str) -> Option<Range<usize>> {
    let file = File(text);
    let rows = || lines(text).filter_map(|line| Some((line, file.fields(line, TRANSITION).ok()?)));
    let in_legend = rows().find(|(_, fields)| legend::names(unquoted(fields[1]), state));
    let state = in_legend.map_or(state, |(_, fields)| fields[2]);
    let naming = |field: usize| rows().find(|(_, fields)| file.state(fields[field]) == Ok(state));
    naming(0).or_else(|| naming(2)).map(|(line, _)| file.place(line))
}

/// States are written as their positions. The format has one initial state, so a choice among several
/// becomes a new state with an internal step to each.
pub fn write(system: &Lts, out: &mut dyn Write) -> io::Result<()> {
    let breaks_its_line = |name: &str| {
        name.contains(['\n', '\r', '\0']) || (name.contains('"') && ends_a_transition(name))
    };
    if let Some(name) =
        system.inputs.iter().chain(system.outputs.iter()).find(|name| breaks_its_line(name))
    {
        return Err(cannot_hold(name, "tspec"));
    }
    let (choice, legend) = (system.states.len(), legend::entries(system));
    let (initial, choices) = match system.initial() {
        &[only] => (only.index(), &[][..]),
        several => (choice, several),
    };
    let last = choice + usize::from(!choices.is_empty());
    let transitions = system.transitions().len() + choices.len() + legend.len();
    writeln!(out, "des ({initial}, {transitions}, {})", last + usize::from(!legend.is_empty()))?;
    choices.iter().try_for_each(|State(state)| writeln!(out, "({choice}, \"tau\", {state})"))?;
    for &Transition { source: State(source), action, target: State(target) } in system.transitions()
    {
        let (mark, name) = system.label(action);
        writeln!(out, "({source}, \"{mark}{name}\", {target})")?;
    }
    legend::write(&legend, last, out)
}

const HEADER: &str = "an Aldebaran file starts with `des (initial state, transitions, states)`";
const TRANSITION: &str = "each line after the header is `(source, label, target)`";

fn lines(text: &str) -> impl Iterator<Item = &str> {
    crate::text::lines(text).filter(|line| !line.is_empty())
}

/// If the states are numbers below the header's count, all numbers up to that count are states, even
/// those on no transition. A count far beyond the transitions is not believed, to bound the memory.
fn number_states<'t>(
    names: impl Iterator<Item = &'t str> + Clone,
    promised: usize,
    legend: &mut Legend<'t>,
) -> Vec<State> {
    const MOST_UNUSED: usize = 100_000;
    let number =
        |name: &str| name.parse().ok().map(State).filter(|&number| number.index() < promised);
    match names.clone().map(number).collect::<Option<Vec<State>>>() {
        Some(numbers) if legend.states.is_empty() && promised <= numbers.len() + MOST_UNUSED => {
            legend.states = (0..promised).map(|state| state.to_string()).collect();
            numbers
        }
        _ => names.map(|name| legend.name(name, name)).collect(),
    }
}

/// The whole text, of which all arguments are parts.
#[derive(Clone, Copy)]
struct File<'t>(&'t str);

impl<'t> File<'t> {
    fn place(self, part: &str) -> Range<usize> {
        place_in(self.0, part)
    }

    fn fault(self, part: &str, message: &str) -> FormatError {
        FormatError::at(self.place(part), message)
    }

    fn header(self, line: &'t str) -> Result<(&'t str, [usize; 2]), FormatError> {
        let Some((_, rest)) =
            line.split_at_checked(3).filter(|cut| cut.0.eq_ignore_ascii_case("des"))
        else {
            return Err(self.fault(line, "expected the header here").help(HEADER));
        };
        let [initial, transitions, states] = self.fields(rest.trim(), HEADER)?;
        let count = |field: &str| {
            field.parse().map_err(|_| self.fault(field, "expected a count").help(HEADER))
        };
        Ok((self.state(initial)?, [count(transitions)?, count(states)?]))
    }

    /// Only the middle one may hold commas.
    fn fields(self, line: &'t str, help: &str) -> Result<[&'t str; 3], FormatError> {
        let split = || {
            let (first, rest) = line.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
            rest.rsplit_once(',').map(|(middle, last)| [first, middle, last].map(str::trim))
        };
        split().ok_or_else(|| {
            self.fault(line, "expected three fields in brackets, with commas between them")
                .help(help)
        })
    }

    fn state(self, field: &'t str) -> Result<&'t str, FormatError> {
        let name = unquoted(field);
        let is_odd = |char: char| char.is_whitespace() || matches!(char, '"' | '(' | ')');
        match name.contains(is_odd) || name.is_empty() {
            false => Ok(name),
            true if name.contains('/') => Err(self
                .fault(field, "this is a distribution over states")
                .help("probabilistic systems are not supported")),
            true => Err(self.fault(field, "expected the number or name of one state")),
        }
    }

    fn label(self, field: &'t str) -> Result<&'t str, FormatError> {
        match unquoted(field) {
            "" => Err(self.fault(field, "this label is empty").help("an internal step is `tau`")),
            label if label == field && field.starts_with('"') => {
                Err(self.fault(field, "this label has no closing quote"))
            }
            label if (label == field || label.contains('"')) && ends_a_transition(label) => {
                Err(self.fault(field, "this line has several transitions").help(TRANSITION))
            }
            label => Ok(label),
        }
    }
}

/// Whether a comma and a bracket that was never opened come before another bracket, as in `a, 1) (1, b`.
fn ends_a_transition(label: &str) -> bool {
    label
        .split_once(')')
        .is_some_and(|(head, rest)| head.contains(',') && !head.contains('(') && rest.contains('('))
}

/// The format has no escapes: a label runs to the last quote on its line.
fn unquoted(field: &str) -> &str {
    field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(text: &str) -> String {
        let mut bytes = Vec::new();
        write(&read(text).unwrap().system, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn labels_are_inputs_outputs_or_internal() {
        let text = " DES(0,\t5, 4) \r\n\r\n(0,?a,1)\r\n( 1 , \"!say(x, \"y\")\" , 2 )\r(2,i,0)\n(2,\"tau\",1)\n(2,?tau,2)";
        let clean = "des (0, 5, 4)\n(0, \"?a\", 1)\n(1, \"!say(x, \"y\")\", 2)\n(2, \"tau\", 0)\n(2, \"tau\", 1)\n(2, \"?tau\", 2)\n";
        assert_eq!([written(text), written(clean)], [clean, clean]);
        assert_eq!(
            written("des (s, 2, 2)\n(s, a, t)\n(t, ?a, s)"),
            "des (0, 4, 3)\n(0, \"?a\", 1)\n(1, \"?a\", 0)\n\
             (2, \"tspec_state(s)\", 0)\n(2, \"tspec_state(t)\", 1)\n"
        );
    }

    #[test]
    fn outputs_are_known_in_each_convention() {
        for (input, output, names, notes) in [
            ("?coin", "!tea", ["coin", "tea"], 0),
            ("coin?", "tea!", ["coin", "tea"], 0),
            ("?coin!", "!tea?", ["coin!", "tea?"], 0),
            ("COIN", "DRINK !TEA", ["COIN", "DRINK !TEA"], 1),
            ("pay?1", "drink!tea", ["pay?1", "drink!tea"], 1),
        ] {
            let text = format!("des (0, 2, 2)\n(0, \"{input}\", 1)\n(1, \"{output}\", 0)");
            let LoadedSystem { system, notes: found, .. } = read(&text).unwrap();
            let read =
                Vec::from_iter(system.inputs.iter().chain(system.outputs.iter()).map(|n| &**n));
            assert_eq!((&read[..], system.outputs.len(), found.len()), (&names[..], 1, notes));
        }
        assert!(read("des (0, 1, 1)\n(0, tea, 0)").unwrap().notes[0].message.contains("no label"));
        let stranded = read("des (0, 1, 2)\n(1, !tea, 0)").unwrap();
        assert!(stranded.notes[0].message.contains("`1` cannot be reached from `0`"));
    }

    #[test]
    fn wrong_counts_are_warnings_and_lose_nothing() {
        for (text, states, warnings) in [
            ("des (0, 1, 5)\n(0, a, 1)", 5, 0),
            ("des (1, 1, 2)\n(1, a, 2)", 2, 0),
            ("des (0, 7, 2)\n(0, a, 1)", 2, 1),
            ("des (0, 0, 1)\n(0, a, 9)", 2, 2),
            ("des (0, 1, 9999999)\n(0, a, 1)", 2, 1),
            ("des (0, 1, 99999999999)\n(0, a, 1)", 2, 1),
        ] {
            let loaded = read(text).unwrap();
            assert_eq!(
                (loaded.system.states.len(), loaded.warnings.len()),
                (states, warnings),
                "{text}"
            );
            assert_eq!(loaded.system.transitions().len(), 1);
        }
    }

    #[test]
    fn faults_are_shown_at_their_place() {
        for (text, part) in [
            ("Größe\ndes (0, 0, 1)", "Größe"),
            ("des (0, many, 1)", "many"),
            ("des (0 1/2 1, 0, 2)", "0 1/2 1"),
            ("des (0, 1, 2)\n(0, a, 0 1/2 1)", "0 1/2 1"),
            ("des (0, 1, 2)\n(0; a; 1)", "(0; a; 1)"),
            ("des (0, 1, 2)\n(0, \"a, 1)", "\"a"),
            ("des (0, 1, 2)\n(0, \"\", 1)", "\"\""),
            ("des (0, 2, 2)\n(0, a, 1) (1, b, 0)", "a, 1) (1, b"),
            ("des (0, 2, 2)\n(0,\"a\",1)(1,\"b\",0)", "\"a\",1)(1,\"b\""),
        ] {
            assert_eq!(&text[read(text).unwrap_err().place.unwrap()], part);
        }
    }
}
