//! A suite for a pair of functions or a kill matrix: one test's name a line.

use std::io::Read;

use crate::formats::{FormatError, cells};
use crate::source::closest;
use crate::theory::SymbolSet;

/// Reads names that `known` must have. A JSON file holds an array of them.
pub fn read_names(
    source: impl Read,
    extension: &str,
    known: &SymbolSet,
) -> Result<SymbolSet, FormatError> {
    let text = super::whole(source)?;
    let entries: Vec<&str> = if extension == "json" {
        let entries: Vec<&serde_json::value::RawValue> =
            serde_json::from_str(&text).map_err(|error| super::json_error(&text, &error))?;
        entries.into_iter().map(|entry| entry.get()).collect()
    } else {
        text.split(['\n', '\r'])
            .filter(|line| !line.trim_matches([' ', '\t', ',', ';']).is_empty())
            .collect()
    };
    let mut names = SymbolSet::default();
    for (position, entry) in entries.into_iter().enumerate() {
        let bare = entry.trim().trim_end_matches([',', ';']);
        let unquoted = match bare.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inner) if extension == "json" => {
                serde_json::from_str(bare).unwrap_or(inner.to_owned())
            }
            Some(inner) => inner.replace("\"\"", "\""),
            None => bare.to_owned(),
        };
        let is_heading = position == 0
            && ["test", "tests", "testname", "name"].contains(&&*unquoted.to_lowercase());
        match [entry, entry.trim(), &unquoted, cells::restore(&unquoted)]
            .into_iter()
            .find(|name| known.contains(name))
        {
            Some(name) => _ = names.intern(name),
            None if is_heading => {}
            None => {
                let start = entry.as_ptr().addr() - text.as_ptr().addr();
                let meant = closest(&unquoted, known.iter().map(|name| &**name));
                let help = meant.map_or("a pair's suite has one name a line".into(), |meant| {
                    format!("did you mean `{meant}`?")
                });
                return Err(FormatError::at(
                    start..start + entry.len(),
                    "the pair has no such test",
                )
                .help(help));
            }
        }
    }
    Ok(names)
}
