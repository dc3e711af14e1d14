//! Passages as Markdown in which the user's text stays text, or as plain text.

use gen_lsp_types::{MarkupContent, MarkupKind};

use crate::ide::Passage;

pub fn markup(passages: &[Passage], is_markdown: bool) -> MarkupContent {
    let render = |passage: &Passage| match passage {
        Passage::Manual(text) => text.to_string(),
        Passage::Code(code) if is_markdown => fenced(code, "tspec"),
        Passage::Verbatim(text) if is_markdown => fenced(text, "text"),
        Passage::Text(text) if is_markdown => {
            text.split(['\n', '\r']).map(escaped).collect::<Vec<_>>().join("\n")
        }
        Passage::Code(text) | Passage::Verbatim(text) | Passage::Text(text) => text.clone(),
    };
    let kind = if is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    MarkupContent { kind, value: passages.iter().map(render).collect::<Vec<_>>().join("\n\n") }
}

/// The fence is longer than any that the text could close it with.
fn fenced(text: &str, language: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// Some editors show the backslashes, so there are only as many as it takes.
fn escaped(line: &str) -> String {
    let (line, mut text) = (line.trim_start(), String::new());
    for (at, letter) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + letter.len_utf8()..]);
        let is_markup = match letter {
            '\\' | '`' | '*' | '<' | '&' | '|' | '~' | '$' | '@' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            // Brackets alone are text, as long as nothing makes a link of them or defines one.
            '(' | '[' => before.ends_with(']'),
            ':' => before.ends_with(']') || after.starts_with("//"),
            '#' | '>' | '-' | '+' | '=' => at == 0,
            '.' | ')' => {
                (at > 0 && before.bytes().all(|byte| byte.is_ascii_digit()))
                    || before.ends_with("www")
            }
            _ => false,
        };
        text.extend(is_markup.then_some('\\'));
        text.push(letter);
    }
    text
}
