//! A transition system, for Graphviz to draw.

use std::io::{self, Write};

use tspec_core::lts::Lts;

use super::{START_MARKER, text};

pub fn write(system: &Lts, out: &mut dyn Write) -> io::Result<()> {
    let states: Vec<String> = system.states.iter().map(|name| text::encode(name)).collect();
    writeln!(out, "digraph system {{")?;
    states.iter().try_for_each(|state| writeln!(out, "  \"{state}\";"))?;
    for step in system.transitions() {
        let (source, target) = (&states[step.source], &states[step.target]);
        let (mark, name) = system.label(step.action);
        let style = if step.action.is_internal() { ", style=dashed" } else { "" };
        writeln!(
            out,
            "  \"{source}\" -> \"{target}\" [label=\"{mark}{}\"{style}];",
            text::encode(name)
        )?;
    }
    for (marker, &state) in system.initial().iter().enumerate() {
        writeln!(out, "  {START_MARKER}{marker} [label=\"\", shape=none];")?;
        writeln!(out, "  {START_MARKER}{marker} -> \"{}\";", states[state])?;
    }
    writeln!(out, "}}")
}
