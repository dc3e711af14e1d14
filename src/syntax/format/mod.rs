//! The formatter. `layout` walks the tree and says where lines may break, `copier` carries the
//! tokens and comments over from the source, and `page` chooses the breaks.

mod copier;
mod layout;
mod page;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::{ParsedItem, TokenClass, classify, parse_file};
use crate::source::Diagnostic;

/// `text` in the one layout, with the line ends of its first line.
pub fn format(text: &str) -> Result<String, Unformatted> {
    let items = parse_file(text);
    let mistakes: Vec<_> = items.iter().flat_map(|item| item.mistakes.iter().cloned()).collect();
    if !mistakes.is_empty() {
        return Err(Unformatted::Mistakes(mistakes));
    }
    let is_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let formatted = layout::file(text, &items).print(if is_crlf { "\r\n" } else { "\n" });
    if formatted == text || says_the_same(text, &items, &formatted) {
        Ok(formatted)
    } else {
        Err(Unformatted::Unfaithful)
    }
}

/// Why a text was left alone.
#[derive(Debug, PartialEq, Eq)]
pub enum Unformatted {
    /// Its syntax errors.
    Mistakes(Vec<Diagnostic<Range<usize>>>),
    /// The result would have had another tree or other comments, which is a bug in the formatter.
    Unfaithful,
}

fn says_the_same(text: &str, items: &[ParsedItem], formatted: &str) -> bool {
    let new_items = parse_file(formatted);
    items.iter().map(|old| &old.item).eq(new_items.iter().map(|new| &new.item))
        && comment_lines(text, items).eq(comment_lines(formatted, &new_items))
}

fn comment_lines<'t>(text: &'t str, items: &[ParsedItem]) -> impl Iterator<Item = &'t str> {
    let comments = classify(text, items).into_iter().filter(|token| token.1 == TokenClass::Comment);
    comments.flat_map(|(bytes, _)| page::lines(&text[bytes]))
}
