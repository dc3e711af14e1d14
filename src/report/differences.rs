//! The differences between two machines, as text and as JSON. The page is in `html`.

use std::io::{self, Write};

use serde_json::json;
use tspec_core::machine::Divergence;
use tspec_core::wording::{counted, list};

use super::excerpt::sanitize;
use crate::narrate::spell;
use crate::value::Model;

pub struct Differences {
    pub models: [Model; 2],
    /// The shortest come first.
    pub found: Vec<Divergence>,
}

impl Differences {
    pub fn names(&self) -> [&str; 2] {
        self.models.each_ref().map(|model| &*model.origin.name)
    }

    pub fn summary(&self) -> String {
        let [old, new] = self.names();
        match self.found.len() {
            0 => format!("{old} and {new} answer every word alike"),
            count => format!("{} between {old} and {new}", counted(count, "difference")),
        }
    }

    /// The word, and each machine's answers to its last input.
    pub fn row(Divergence { inputs, last, .. }: &Divergence) -> [String; 3] {
        let [old, new] = last.each_ref().map(|answers| match &answers[..] {
            [] => "(undefined)".into(),
            answers => {
                list(&Vec::from_iter(answers.iter().map(|answer| spell::symbol(answer))), "or")
            }
        });
        [if inputs.is_empty() { "(at the start)".into() } else { spell::word(inputs) }, old, new]
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", sanitize(&self.summary()))?;
        if self.found.is_empty() {
            return Ok(());
        }
        let [old, new] = self.names();
        let heading = ["shortest word", old, new].map(String::from);
        let rows = std::iter::once(heading).chain(self.found.iter().map(Differences::row));
        writeln!(out, "{}", sanitize(&spell::align(&Vec::from_iter(rows.map(Vec::from)))))
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let entries = self.found.iter().map(|Divergence { inputs, shared, last: [old, new] }| {
            json!({ "trace": inputs, "shared": shared, "old": old, "new": new })
        });
        writeln!(out, "{}", json!({ "version": 1, "differences": Vec::from_iter(entries) }))
    }
}
