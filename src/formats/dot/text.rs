//! The escapes of DOT strings, and the markup of HTML labels.

use std::borrow::Cow;
use std::fmt::Write;

use super::parser::Text;

/// The lines of a label, with entities still encoded. A table row is a line, with `\t` between cells.
pub fn lines(text: &Text) -> Vec<String> {
    let flat = if text.html {
        without_tags(&text.raw)
    } else {
        without_backslashes(&text.raw, true).into_owned()
    };
    flat.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
}

/// The name that a node's identifier spells.
pub fn node_name(raw: &str) -> String {
    decode(&without_backslashes(raw, false)).into_owned()
}

fn without_backslashes(raw: &str, line_breaks: bool) -> Cow<'_, str> {
    if !raw.contains('\\') {
        return raw.into();
    }
    let mut plain = String::new();
    let mut chars = raw.chars().peekable();
    while let Some(char) = chars.next() {
        match (char, if char == '\\' { chars.next() } else { None }) {
            (_, None) => plain.push(char),
            (_, Some(escaped @ ('"' | '\\'))) => plain.push(escaped),
            (_, Some('n' | 'l' | 'r')) if line_breaks => plain.push('\n'),
            (_, Some('\n')) => {}
            (_, Some('\r')) => drop(chars.next_if_eq(&'\n')),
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
        let (char, rest) = piece
            .split_once(';')
            .and_then(|(name, rest)| Some((entity(name)?, rest)))
            .unwrap_or(('&', piece));
        plain.push(char);
        plain.push_str(rest);
    }
    plain.into()
}

fn entity(name: &str) -> Option<char> {
    match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "nbsp" => Some('\u{A0}'),
        _ => {
            let number = name.strip_prefix('#')?;
            let (digits, radix) =
                number.strip_prefix(['x', 'X']).map_or((number, 10), |hex| (hex, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)
        }
    }
}

/// Spells a name so that neither Graphviz nor our reader takes any of it for syntax.
pub fn encode(name: &str) -> String {
    let mut encoded = String::new();
    for (at, char) in name.char_indices() {
        let at_edge = at == 0 || at + char.len_utf8() == name.len();
        let special = matches!(char, '"' | '\\' | '/' | '&')
            || char.is_control()
            || (at_edge && char.is_whitespace())
            || (at == 0 && name.starts_with(super::START_MARKER))
            || (char == ':' && super::is_probability(&name[at + 1..]));
        if special {
            let _ = write!(encoded, "&#{};", u32::from(char));
        } else {
            encoded.push(char);
        }
    }
    encoded
}
