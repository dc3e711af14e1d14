//! The escapes of DOT strings, and the markup of HTML labels.

use std::borrow::Cow;
use std::fmt::Write;

use html_escape::NAMED_ENTITIES;
use tspec_core::wording::is_hazard;

use super::graph::Text;

/// The lines of a label, with entities still encoded. A table row is a line, with `\t` between cells.
pub fn lines(text: &Text) -> Vec<String> {
    let flat = if text.html {
        without_tags(&text.raw)
    } else {
        without_backslashes(&text.raw, true).into_owned()
    };
    flat.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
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

/// Replaces character entities, which Graphviz reads in every label.
pub fn decode(text: &str) -> Cow<'_, str> {
    if !text.contains('&') {
        return text.into();
    }
    let mut pieces = text.split('&');
    let mut plain = String::from(pieces.next().unwrap_or(""));
    for piece in pieces {
        let (meant, rest) = piece
            .split_once(';')
            .and_then(|(name, rest)| Some((entity(name)?, rest)))
            .unwrap_or(("&".into(), piece));
        plain.extend([&*meant, rest]);
    }
    plain.into()
}

fn entity(name: &str) -> Option<String> {
    let hex = ["#x", "#X", "U+"].into_iter().find_map(|mark| name.strip_prefix(mark));
    let (digits, radix) = match (hex, name.strip_prefix('#')) {
        (Some(digits), _) => (digits, 16),
        (None, Some(digits)) => (digits, 10),
        (None, None) => {
            let found = NAMED_ENTITIES.binary_search_by_key(&name.as_bytes(), |entity| entity.0);
            return Some(NAMED_ENTITIES[found.ok()?].1.into());
        }
    };
    char::from_u32(u32::from_str_radix(digits, radix).ok()?).map(String::from)
}

/// Spells a name so that neither Graphviz nor our reader takes any of it for syntax.
pub fn encode(name: &str) -> String {
    let mut encoded = String::new();
    for (at, char) in name.char_indices() {
        let at_edge = at == 0 || at + char.len_utf8() == name.len();
        let special = matches!(char, '"' | '/' | '&' | '\n' | '\t')
            || (at_edge && char.is_whitespace())
            || (at == 0 && name.starts_with(super::START_MARKER))
            || (char == ':' && super::is_probability(&name[at + 1..]));
        if char == '\\' {
            // Graphviz would decode an entity first, and then see an escape.
            encoded.push_str("\\\\");
        } else if is_hazard(char) {
            // Graphviz would put the character itself into a drawing, and so break an SVG file.
            let _ = write!(encoded, "&U+{:X};", u32::from(char));
        } else if special {
            let _ = write!(encoded, "&#{};", u32::from(char));
        } else {
            encoded.push(char);
        }
    }
    encoded
}
