//! Values as tspec source.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::source::{counted, escape_hazards, grouped, list};
use crate::syntax::is_name;
use crate::theory::machine::Machine;
use crate::theory::pair::{Domain, Family};
use crate::theory::words::WordSet;
use crate::theory::{Input, Symbol, SymbolSet};
use crate::value::{self, Model, Number, Obligations, Value};

/// A symbol, quoted if it must be.
pub fn symbol(spelling: &str) -> Cow<'_, str> {
    let is_number = || !spelling.contains('/') && Number::from_spelling(spelling).is_some();
    if is_name(spelling) || is_number() { spelling.into() } else { quoted(spelling).into() }
}

pub fn quoted(spelling: &str) -> String {
    escape_hazards(&serde_json::Value::from(spelling).to_string())
}

/// A word, with the middle of a long one left out.
pub fn word(symbols: &[Symbol]) -> String {
    const MOST: usize = 60;
    let spell =
        |symbols: &[Symbol]| symbols.iter().map(|each| symbol(each)).collect::<Vec<_>>().join(", ");
    match symbols.len().checked_sub(MOST).filter(|&hidden| hidden > 0) {
        None => format!("[{}]", spell(symbols)),
        Some(hidden) => format!(
            "[{}, … {} more …, {}]",
            spell(&symbols[..MOST / 2]),
            grouped(hidden),
            spell(&symbols[MOST / 2 + hidden..])
        ),
    }
}

pub fn inputs(machine: &Machine, numbers: &[Input]) -> String {
    word(&machine.inputs().spell(numbers))
}

pub fn state(machine: &Machine, number: u32) -> Cow<'_, str> {
    // A copy's primes need no quotes in a sentence.
    let name = &machine.states()[number];
    if name.split_once('\'').is_some_and(|(original, _)| symbol(original) == original) {
        Cow::Borrowed(name)
    } else {
        symbol(name)
    }
}

/// A value for a message: at most a few members, and one line.
pub fn brief(value: &Value) -> String {
    within(value, 8)
}

/// A value with at most `most` members of sets and sequences in all.
pub fn within(value: &Value, mut most: usize) -> String {
    let mut text = String::new();
    append(value, &mut most, &mut text);
    text
}

fn append(value: &Value, room: &mut usize, text: &mut String) {
    let mut members = |members: &mut dyn Iterator<Item = Value>,
                       count: &dyn Fn() -> String,
                       [open, close]: [&str; 2]| {
        text.push_str(open);
        for (position, member) in members.enumerate() {
            text.push_str(if position > 0 { ", " } else { "" });
            if *room == 0 {
                text.push_str(&format!("… {} in all", count()));
                break;
            }
            *room -= 1;
            append(&member, room, text);
        }
        text.push_str(close);
    };
    match value {
        Value::Seq(items)
            if items.len() <= 60
                && items.iter().all(|item| matches!(item, Value::Symbol(_) | Value::Num(_))) =>
        {
            let items: Vec<String> = items.iter().map(brief).collect();
            text.push_str(&format!("[{}]", items.join(", ")));
        }
        Value::Seq(items) => {
            members(&mut items.iter().cloned(), &|| grouped(items.len()), ["[", "]"])
        }
        Value::Set(_) | Value::Suite(_) => {
            match value.as_set().as_ref().map(|set| (set, set.iter())) {
                Some((set, Ok(mut all))) if !set.is_empty() => {
                    members(&mut all, &|| set.size().map(grouped).unwrap_or_default(), ["{ ", " }"])
                }
                Some((_, Err(_))) => text.push_str("{ … }"),
                _ => text.push_str("{}"),
            }
        }
        Value::Bool(truth) => text.push_str(&truth.to_string()),
        Value::Num(number) => text.push_str(&number.to_string()),
        Value::Symbol(spelling) => text.push_str(&symbol(spelling)),
        Value::Machine(Model { machine, origin }) => {
            text.push_str(&origin.name);
            if let Some(edit) = machine.edit_of(&machine.original()) {
                let (input, output) = (
                    symbol(&machine.inputs()[edit.input]),
                    symbol(&machine.outputs()[edit.output]),
                );
                text.push_str(&format!(
                    " ({}: {input} / {output} -> {})",
                    state(machine, edit.source),
                    state(machine, edit.target)
                ));
            }
        }
        Value::System(system) => text.push_str(&system.origin.name),
        Value::Function(function) => text.push_str(&function.name),
        Value::Relation(relation) => text.push_str(&relation.name),
        Value::Reduction(reduction) => text.push_str(&reduction.name),
        Value::Pair(pair) => {
            text.push_str(&match pair.whole.as_ref().filter(|_| pair.assumed.is_empty()) {
                Some(whole) => format!(
                    "{}, with {} correct and {}",
                    pair.name,
                    grouped(whole.correct.len()),
                    counted(whole.faulty.len(), "faulty candidate")
                ),
                None => pair.name.to_string(),
            })
        }
        Value::Criterion(criterion) => text.push_str(&match &criterion.obligations {
            Obligations::Hits(sets) => {
                format!("a test from each of {}", counted(sets.len(), "set"))
            }
            Obligations::Kills(candidates) => {
                format!("a test for each of {}", counted(candidates.len(), "candidate"))
            }
        }),
        Value::Domain(candidates) => text.push_str(
            &candidates
                .of_machines()
                .map_or_else(|| expression(candidates), |machines| domain(&machines)),
        ),
        Value::Hypothesis(hypothesis) => text.push_str(&hypothesis.name),
        Value::Report(report) => text.push_str(&report.text),
    }
}

/// A domain of any behaviours, about as it was written.
fn expression(candidates: &value::Domain) -> String {
    let both = |parts: &[value::Domain; 2], sign: &str| {
        format!("({} {sign} {})", expression(&parts[0]), expression(&parts[1]))
    };
    match candidates {
        Domain::Listed(members) => format!("a list of {}", grouped(members.len())),
        Domain::Satisfying(_) => "those that satisfy the predicate".into(),
        Domain::Described(value::Family::Everything) => "all candidates".into(),
        Domain::Described(value::Family::Machines(family)) => {
            domain(&Domain::Described(family.clone()))
        }
        Domain::Described(value::Family::AcceptanceTrees) => "acceptance trees".into(),
        Domain::Described(value::Family::Formalism(formalism)) => {
            super::classes::formalism(formalism)
        }
        Domain::Described(value::Family::Within(model, tolerance)) => {
            format!(
                "machines within {} of {}",
                crate::theory::ratio::spell(tolerance),
                model.origin.name
            )
        }
        Domain::Described(value::Family::Agreeing(most)) => {
            format!("functions that are right on at most {}", counted(most, "input"))
        }
        Domain::Described(value::Family::Functions) => "deterministic functions".into(),
        Domain::Described(value::Family::Uniform(parts)) => {
            format!("functions that are uniform on {}", counted(parts.len(), "part"))
        }
        Domain::Union(parts) => both(parts, "|"),
        Domain::Intersection(parts) => both(parts, "&"),
        Domain::Without(parts) => both(parts, "-"),
    }
}

/// A domain as a noun phrase: "machines with at most 3 states".
pub fn domain(domain: &Domain<Machine>) -> String {
    condition(domain)
        .map_or("deterministic, total machines".into(), |condition| format!("machines {condition}"))
}

/// Whether its condition has an "or" at the top.
fn is_union(domain: &Domain<Machine>) -> bool {
    match domain {
        Domain::Intersection(parts) => (0..2).any(|side| {
            is_union(&parts[side]) && parts[1 - side] == Domain::Described(Family::All)
        }),
        other => matches!(other, Domain::Union(_)),
    }
}

fn condition(domain: &Domain<Machine>) -> Option<String> {
    let nested = |part: &Domain<Machine>| {
        condition(part).map(|text| if is_union(part) { format!("({text})") } else { text })
    };
    let words = |access: &WordSet| counted(access.words.count(), "access word");
    Some(match domain {
        Domain::Listed(machines) => format!("from a list of {}", grouped(machines.len())),
        Domain::Satisfying(_) => "that satisfy the predicate".into(),
        Domain::Described(Family::All) => return None,
        Domain::Described(Family::States(most)) => {
            format!("with at most {}", counted(most, "state"))
        }
        Domain::Described(Family::Near(access, 0)) => {
            format!("whose states are all reached by {}", words(access))
        }
        Domain::Described(Family::Near(access, extra)) => {
            format!("whose states are all within {} of {}", counted(extra, "input"), words(access))
        }
        Domain::Described(Family::Merging(access)) => {
            format!("that merge two of {}", words(access))
        }
        Domain::Described(Family::OutputFaults) => "with output faults only".into(),
        Domain::Union(parts) => format!("{}, or {}", condition(&parts[0])?, condition(&parts[1])?),
        Domain::Intersection(parts) => match [0, 1].map(|side| condition(&parts[side])) {
            [None, only] | [only, None] => return only,
            _ => list(&parts.iter().filter_map(nested).collect::<Vec<_>>(), "and"),
        },
        Domain::Without(parts) => {
            let excluded = nested(&parts[1]).map_or("all".into(), |text| format!("those {text}"));
            nested(&parts[0]).map_or(format!("other than {excluded}"), |kept| {
                format!("{kept}, other than {excluded}")
            })
        }
    })
}

/// A declaration that `import` reads back. With `alphabets`, it declares those too.
pub fn write_machine(
    machine: &Machine,
    name: &str,
    alphabets: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let spell = |symbols: &SymbolSet| -> Vec<String> {
        symbols.iter().map(|each| symbol(each).into_owned()).collect()
    };
    let [inputs, outputs, states] =
        [machine.inputs(), machine.outputs(), machine.states()].map(|symbols| spell(symbols));
    if alphabets {
        write_alphabets(name, [machine.inputs(), machine.outputs()], out)?;
        writeln!(out, "machine {name}: {name}Inputs -> {name}Outputs {{")?;
    } else {
        writeln!(out, "machine {name} {{")?;
    }
    for (number, state) in (0..).zip(&states) {
        writeln!(
            out,
            "    {}state {state} {{",
            if number == machine.initial() { "initial " } else { "" }
        )?;
        for t in machine.transitions_from(number) {
            writeln!(
                out,
                "        {} / {} -> {};",
                inputs[t.input as usize], outputs[t.output as usize], states[t.target as usize]
            )?;
        }
        writeln!(out, "    }}")?;
    }
    writeln!(out, "}}")
}

/// Declares `{name}Inputs` and `{name}Outputs`.
pub fn write_alphabets(name: &str, sides: [&SymbolSet; 2], out: &mut dyn Write) -> io::Result<()> {
    let [inputs, outputs] =
        sides.map(|side| side.iter().map(|each| symbol(each)).collect::<Vec<_>>().join(", "));
    writeln!(out, "inputs {name}Inputs {{ {inputs} }}\noutputs {name}Outputs {{ {outputs} }}\n")
}

/// Rows that start with their heading, side by side if they fit and else as columns.
pub fn table(rows: &[(&str, Vec<String>)]) -> String {
    const WIDTH: usize = 80;
    const STEPS: usize = 16;
    let hidden = rows.iter().map(|row| row.1.len().saturating_sub(STEPS)).max().unwrap_or(0);
    let cells = |(heading, cells): &(&str, Vec<String>)| {
        let start = std::iter::once(heading.to_string()).chain((hidden > 0).then(|| "…".into()));
        start.chain(cells.iter().skip(hidden).cloned()).collect()
    };
    let across: Vec<Vec<String>> = rows.iter().map(cells).collect();
    let aligned = align(&across);
    if aligned.lines().all(|line| line.chars().count() <= WIDTH) {
        return aligned;
    }
    let down = (0..across[0].len())
        .map(|step| across.iter().map(|row| row.get(step).cloned().unwrap_or_default()).collect());
    align(&down.collect::<Vec<_>>())
}

/// Indented lines with their cells in columns.
pub fn align(lines: &[Vec<String>]) -> String {
    let width = |column: usize| {
        lines
            .iter()
            .filter_map(|line| line.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> =
        (0..lines.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let pad = |(cell, width): (&String, &usize)| {
        format!("{cell}{}", " ".repeat(width + 2 - cell.chars().count()))
    };
    let line = |cells: &Vec<String>| {
        format!("    {}", cells.iter().zip(&widths).map(pad).collect::<String>().trim_end())
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}
