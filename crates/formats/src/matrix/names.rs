//! A suite for a pair of functions or a kill matrix: one test's name a line.

use std::io::Read;

use tspec_core::SymbolSet;
use tspec_core::wording::{clip, closest};

use crate::{FormatError, cells, spelling};

/// Reads names that `known` must have. A JSON file holds an array of them.
pub fn read_names(
    source: impl Read,
    extension: &str,
    known: &SymbolSet,
) -> Result<SymbolSet, FormatError> {
    let text = super::whole(source)?;
    let entries: Vec<&str> = if extension == "json" {
        let entries: Vec<&serde_json::value::RawValue> = crate::json::parse(&text, &text)?;
        entries.into_iter().map(|entry| entry.get()).collect()
    } else {
        let is_blank = |line: &&str| {
            line.trim_matches([' ', '\t', ',', ';']).is_empty() && !known.contains(line)
        };
        let heads = usize::from(cells::declared_delimiter(text.as_bytes()).is_some());
        lines(&text, extension == "csv").skip(heads).filter(|line| !is_blank(line)).collect()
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
        let readings = match extension {
            "json" => [&*unquoted; 4],
            _ => [cells::restore(entry), cells::restore(&unquoted), entry.trim(), &unquoted],
        };
        match readings.into_iter().find_map(|name| spelling::find(known, name)) {
            Some(test) => _ = names.intern(&known[test]),
            None if is_heading || entry.starts_with('#') => {}
            None => {
                let meant = closest(&unquoted, known.iter().map(|name| &**name));
                let help = meant.map_or(
                    "a pair's suite has one name a line; start a title with `#`".into(),
                    |meant| format!("did you mean `{meant}`?"),
                );
                return Err(FormatError::at(
                    crate::text::place_in(&text, entry),
                    format!("the pair has no test `{}`", clip(&unquoted, 60)),
                )
                .help(help));
            }
        }
    }
    Ok(names)
}

/// In CSV, a line that starts with a quote goes on until that is closed.
fn lines(text: &str, is_csv: bool) -> impl Iterator<Item = &str> {
    let (mut is_first, mut has_quotes, mut is_open) = (true, false, false);
    text.split(move |char| {
        has_quotes = if is_first { is_csv && char == '"' } else { has_quotes };
        is_open ^= has_quotes && char == '"';
        is_first = !is_open && matches!(char, '\n' | '\r');
        is_first
    })
}
