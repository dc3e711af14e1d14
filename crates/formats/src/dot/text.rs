//! The escapes of DOT strings, and the markup of HTML labels.

use std::borrow::Cow;

use super::START_MARK;
use super::graph::Text;
use crate::entities::{self, decode};

/// The lines of a label, with entities still encoded. A table row is a line, with `\t` between cells.
pub fn lines(text: &Text) -> Vec<String> {
    let flat = if text.html {
        without_tags(&text.raw)
    } else {
        without_backslashes(&text.raw, true).into_owned()
    };
    flat.split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(String::from)
        .collect()
}

/// The name that an identifier spells. It undoes [`encode`].
pub fn name(raw: &str) -> String {
    decode(&without_backslashes(raw, false)).into_owned()
}

/// A quoted string goes on after a backslash at the end of a line.
pub fn without_continuations(raw: &str) -> Cow<'_, str> {
    if !raw.contains('\\') {
        return raw.into();
    }
    let joined = |piece: &str| piece.replace("\\\r\n", "").replace("\\\n", "").replace("\\\r", "");
    Vec::from_iter(raw.split("\\\\").map(joined)).join("\\\\").into()
}

fn without_backslashes(raw: &str, line_breaks: bool) -> Cow<'_, str> {
    if !raw.contains('\\') {
        return raw.into();
    }
    let mut plain = String::new();
    let mut chars = raw.chars();
    while let Some(char) = chars.next() {
        match (char, if char == '\\' { chars.next() } else { None }) {
            (_, None) => plain.push(char),
            (_, Some(escaped @ ('"' | '\\'))) => plain.push(escaped),
            (_, Some('n' | 'l' | 'r')) if line_breaks => plain.push('\n'),
            (_, Some(other)) => plain.extend([char, other]),
        }
    }
    plain.into()
}

fn without_tags(html: &str) -> String {
    let mut pieces = html.split('<').map(|piece| piece.replace(['\r', '\n', '\t'], " "));
    let mut plain = pieces.next().unwrap_or_default();
    for piece in pieces {
        let (tag, text) = piece.split_once('>').unwrap_or((&piece, ""));
        let name = tag.split([' ', '/']).find(|word| !word.is_empty()).unwrap_or("");
        match (name.to_ascii_lowercase().as_str(), tag.starts_with('/')) {
            ("br", _) | ("tr", true) => plain.push('\n'),
            ("td", true) => plain.push('\t'),
            _ => {}
        }
        plain.push_str(text);
    }
    plain
}

/// Spells a name so that neither Graphviz, nor our reader, nor AALpy's, which searches each line for
/// `->` and `__start`, takes any of it for syntax. `syntax` has the characters that are so in its place.
pub fn encode(name: &str, syntax: &[char]) -> String {
    let is_syntax = |rest: &str| {
        rest.starts_with('"')
            || rest.starts_with(syntax)
            || rest.starts_with("->")
            || rest.starts_with(START_MARK)
    };
    // As an entity, Graphviz would decode a backslash first, and then see an escape.
    entities::encode(name, is_syntax).replace('\\', "\\\\")
}
