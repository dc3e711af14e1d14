//! Aldebaran files: a header `des (initial, transitions, states)`, then `(source, label, target)`
//! on each line. `?a` is an input, `!x` an output, `i` or `tau` internal, and any other label an input.

use std::io::{self, Write};
use std::ops::Range;

use super::FormatError;
use crate::source::counted;
use crate::theory::lts::{Action, Lts, STATES, Transition};
use crate::theory::{State, SymbolSet};

#[derive(Debug, PartialEq, Eq)]
pub struct LoadedSystem {
    pub system: Lts,
    /// How the header disagrees with the rest.
    pub warnings: Vec<String>,
}

pub fn read(text: &str) -> Result<LoadedSystem, FormatError> {
    let (file, mut lines) = (File(text), lines(text));
    let (initial, [promised_transitions, promised_states]) =
        file.header(lines.next().ok_or_else(|| FormatError::new("it is empty").help(HEADER))?)?;
    let (mut inputs, mut outputs) = (SymbolSet::default(), SymbolSet::default());
    let (mut actions, mut names) = (Vec::new(), vec![initial]);
    for line in lines {
        let [source, label, target] = file.fields(line, TRANSITION)?;
        names.extend([file.state(source)?, file.state(target)?]);
        let label = file.label(label)?;
        actions.push(match (label, label.strip_prefix('!')) {
            ("i" | "tau", _) => Action::Internal,
            (_, Some(output)) => Action::Output(outputs.intern(output)),
            _ => Action::Input(inputs.intern(label.strip_prefix('?').unwrap_or(label))),
        });
    }
    let (states, numbers) = number_states(&names, promised_states);
    let transitions: Vec<Transition> = actions
        .into_iter()
        .zip(numbers[1..].chunks(2))
        .map(|(action, ends)| Transition { source: ends[0], action, target: ends[1] })
        .collect();
    let counts = [
        (promised_transitions, transitions.len(), "transition"),
        (promised_states, states.len(), "state"),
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
    let system =
        Lts::new([inputs, outputs, states].map(Into::into), vec![numbers[0]], &transitions)?;
    Ok(LoadedSystem { system, warnings })
}

/// The first line on which a state has a transition, or else the first that names it.
pub fn place_of(text: &str, state: &str) -> Option<Range<usize>> {
    let file = File(text);
    let naming = |field: usize| {
        let is_it = |name: &str| file.state(name) == Ok(state);
        lines(text)
            .find(|line| file.fields(line, TRANSITION).is_ok_and(|fields| is_it(fields[field])))
    };
    naming(0).or_else(|| naming(2)).map(|line| file.place(line))
}

/// States are written as their positions. The format has one initial state, so a choice among several
/// becomes a new state with an internal step to each.
pub fn write(system: &Lts, out: &mut dyn Write) -> io::Result<()> {
    if system.inputs.iter().chain(system.outputs.iter()).any(|name| name.contains(['\n', '\r'])) {
        return Err(io::Error::other("an Aldebaran file cannot hold a label with a line break"));
    }
    let (states, transitions) = (system.states.len(), system.transitions().len());
    match system.initial() {
        [only] => writeln!(out, "des ({only}, {transitions}, {states})")?,
        several => {
            writeln!(out, "des ({states}, {}, {})", transitions + several.len(), states + 1)?;
            several.iter().try_for_each(|state| writeln!(out, "({states}, \"tau\", {state})"))?;
        }
    }
    system.transitions().iter().try_for_each(|&Transition { source, action, target }| {
        let (mark, name) = system.label(action);
        writeln!(out, "({source}, \"{mark}{name}\", {target})")
    })
}

const HEADER: &str = "an Aldebaran file starts with `des (initial state, transitions, states)`";
const TRANSITION: &str = "each line after the header is `(source, label, target)`";

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
}

/// Numbered states that fit the header are all kept, also those on no transition.
fn number_states(names: &[&str], promised: usize) -> (SymbolSet, Vec<State>) {
    let number = |name: &&str| name.parse().ok().filter(|&number| (number as usize) < promised);
    match names.iter().map(number).collect() {
        Some(numbers) if STATES.admit(promised).is_ok() => {
            ((0..promised).map(|state| state.to_string()).collect(), numbers)
        }
        _ => {
            let mut states = SymbolSet::default();
            let numbers = names.iter().map(|name| states.intern(name)).collect();
            (states, numbers)
        }
    }
}

/// The whole text, of which all arguments are parts.
#[derive(Clone, Copy)]
struct File<'t>(&'t str);

impl<'t> File<'t> {
    fn place(self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.0.as_ptr().addr();
        start..start + part.len()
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
            "des (0, 2, 2)\n(0, \"?a\", 1)\n(1, \"?a\", 0)\n"
        );
    }

    #[test]
    fn wrong_counts_are_warnings_and_lose_nothing() {
        for (text, states, warnings) in [
            ("des (0, 1, 5)\n(0, a, 1)", 5, 0),
            ("des (1, 1, 2)\n(1, a, 2)", 2, 0),
            ("des (0, 7, 2)\n(0, a, 1)", 2, 1),
            ("des (0, 0, 1)\n(0, a, 9)", 2, 2),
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
