//! Machines and transition systems as DOT.

use std::io::{self, Write};

use indexmap::set::Iter;
use tspec_core::Symbol;
use tspec_core::lts::Lts;
use tspec_core::machine::Machine;

use super::text::encode;
use super::{ALPHABET_ATTRIBUTES, EXPORT_NAME, START_MARK};
use crate::diagnostics::cannot_hold;
use crate::implies_alphabets;

/// Writes a machine so that tspec, Graphviz and AALpy read it. AALpy is the strictest: it needs one
/// statement a line, bare identifiers, a label on each node, and no spaces around the slash.
pub fn write(machine: &Machine, out: &mut dyn Write) -> io::Result<()> {
    if machine.inputs().contains("")
        || (machine.state_outputs().is_some() && machine.outputs().contains(""))
    {
        return Err(cannot_hold("", "json"));
    }
    let encoded = |symbols: Iter<Symbol>, syntax: &[char]| {
        Vec::from_iter(symbols.map(|name| encode(name, syntax)))
    };
    let inputs = encoded(machine.inputs().iter(), &['/', '{']);
    let shown = machine.state_outputs();
    // A Moore machine's outputs stand in records, which have more syntax.
    let in_record: &[char] = if shown.is_some() { &['|', '{', '}', '<', '>', '/'] } else { &[] };
    let outputs = encoded(machine.outputs().iter(), in_record);
    let states = encoded(machine.states().iter(), &['/', '|', '{', '}', '<', '>']);
    let are_bare = states.iter().all(|name| is_identifier(name));
    let numbered = || Vec::from_iter((0..states.len()).map(|state| format!("s{state}")));
    let ids = if are_bare { states.clone() } else { numbered() };

    writeln!(out, "digraph {EXPORT_NAME} {{")?;
    let lacks_symbols = !implies_alphabets(machine);
    let lists = [
        (machine.inputs().iter(), lacks_symbols),
        (machine.outputs().iter(), lacks_symbols),
        (machine.states().iter(), !are_bare),
    ];
    for (attribute, (symbols, is_needed)) in ALPHABET_ATTRIBUTES.into_iter().zip(lists) {
        if is_needed {
            let list = String::from_iter(symbols.map(|name| encode(name, &['/']) + "/"));
            // AALpy takes any line with this word for a node.
            writeln!(out, "  {attribute}=\"{}\";", list.replace("label", "&#108;abel"))?;
        }
    }
    for (state, (id, name)) in ids.iter().zip(&states).enumerate() {
        match shown.map(|shown| &outputs[shown[state]]) {
            Some(output) => writeln!(out, "  {id} [label=\"{name}|{output}\", shape=record];")?,
            None => writeln!(out, "  {id} [label=\"{name}\"];")?,
        }
    }
    for step in machine.transitions() {
        let (source, target, input) = (&ids[step.source], &ids[step.target], &inputs[step.input]);
        let (slash, output) =
            if shown.is_some() { ("", "") } else { ("/", &*outputs[step.output]) };
        writeln!(out, "  {source} -> {target} [label=\"{input}{slash}{output}\"];")?;
    }
    writeln!(out, "  {START_MARK}0 [label=\"\", shape=none];")?;
    writeln!(out, "  {START_MARK}0 -> {};\n}}", ids[machine.initial()])
}

fn is_identifier(name: &str) -> bool {
    const KEYWORDS: [&str; 6] = ["node", "edge", "graph", "digraph", "subgraph", "strict"];
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name));
    is_word || (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Writes a transition system for Graphviz to draw. It is not read back.
pub fn write_system(system: &Lts, out: &mut dyn Write) -> io::Result<()> {
    let states = Vec::from_iter(system.states.iter().map(|name| encode(name, &[])));
    writeln!(out, "digraph system {{")?;
    states.iter().try_for_each(|state| writeln!(out, "  \"{state}\";"))?;
    for step in system.transitions() {
        let (source, target) = (&states[step.source], &states[step.target]);
        let (mark, name) = system.label(step.action);
        let style = if step.action.is_internal() { ", style=dashed" } else { "" };
        let name = encode(name, &[]);
        writeln!(out, "  \"{source}\" -> \"{target}\" [label=\"{mark}{name}\"{style}];")?;
    }
    for (mark, &state) in system.initial().iter().enumerate() {
        writeln!(out, "  {START_MARK}{mark} [label=\"\", shape=none];")?;
        writeln!(out, "  {START_MARK}{mark} -> \"{}\";", states[state])?;
    }
    writeln!(out, "}}")
}
