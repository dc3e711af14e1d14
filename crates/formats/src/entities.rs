//! Character entities, such as `&lt;` and `&#47;`. Drawings use them for characters that would
//! otherwise be syntax, so a label is split first and decoded last.

use std::borrow::Cow;
use std::fmt::Write;

use html_escape::NAMED_ENTITIES;
use tspec_core::wording::is_hazard;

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

/// Writes as entities an `&` that could start one, line ends, white space at either end, and each character for which
/// `is_syntax` holds, given the text from that character on.
pub fn encode(name: &str, is_syntax: impl Fn(&str) -> bool) -> String {
    let mut encoded = String::new();
    for (at, char) in name.char_indices() {
        let at_edge = at == 0 || at + char.len_utf8() == name.len();
        if is_hazard(char) {
            // A renderer would decode a real entity, and put a control character into its SVG.
            let _ = write!(encoded, "&U+{:X};", u32::from(char));
        } else if matches!(char, '\n' | '\t')
            || (char == '&' && !is_before_a_word(&name[at + 1..]))
            || (at_edge && char.is_whitespace())
            || is_syntax(&name[at..])
        {
            let _ = write!(encoded, "&#{};", u32::from(char));
        } else {
            encoded.push(char);
        }
    }
    encoded
}

/// Tools that decode no entities should still read `ServerHello & Certificate`.
fn is_before_a_word(rest: &str) -> bool {
    rest.strip_prefix(' ').is_some_and(|word| !word.is_empty())
}
