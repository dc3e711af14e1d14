//! Parse errors put into words.

use std::convert::Infallible;
use std::ops::Range;

use lalrpop_util::ParseError;
use tspec_core::wording::list;

use super::lexer::{Token, is_name, tokens};
use crate::source::{Code, Diagnostic};

pub type Mistake<'text> = ParseError<usize, Token<'text>, Infallible>;

/// The keywords that start an item.
const ITEMS: [&str; 17] = [
    "import",
    "inputs",
    "outputs",
    "relation",
    "function",
    "formula",
    "machine",
    "lts",
    "hypothesis",
    "pair",
    "suite",
    "criterion",
    "reduction",
    "wire",
    "let",
    "assert",
    "show",
];

/// What may always go on an expression, and so says nothing about what is missing.
const CONTINUATIONS: [&str; 21] = [
    "or", "and", "not", "in", "==", "!=", "<", "<=", ">", ">=", "..=", "|", "&", "+", "-", "++",
    "*", "/", "%", "(", ".",
];

pub fn position(error: &Mistake, source: &str) -> usize {
    match error {
        ParseError::UnrecognizedToken { token, .. } | ParseError::ExtraToken { token } => token.0,
        _ => source.len(),
    }
}

/// `item_start` is a position between tokens, before the mistake.
pub fn describe(error: Mistake, source: &str, item_start: usize) -> Diagnostic<Range<usize>> {
    let at = position(&error, source);
    let (found, expected) = match error {
        ParseError::UnrecognizedToken { token, expected } => (Some(token), expected),
        ParseError::UnrecognizedEof { expected, .. } => (None, expected),
        ParseError::ExtraToken { token } => (Some(token), Vec::new()),
        ParseError::InvalidToken { .. } => (None, Vec::new()),
    };
    let expected: Vec<&str> = expected.iter().map(|token| token.trim_matches('"')).collect();
    let wanted = wanted(&expected);
    let previous = tokens(&source[item_start..at])
        .last()
        .map(|(start, _, end)| item_start + start..item_start + end);
    let Some((start, token, end)) = found else {
        let message = format!("expected {wanted}, but the text ends");
        return Diagnostic::new(Code::Syntax, message, previous.unwrap_or(at..at))
            .label("after this");
    };
    let text = &source[start..end];
    if token == Token::Invalid {
        return invalid(text, start);
    }
    let between_items = expected.contains(&"assert");
    let is_keyword = text.chars().all(char::is_alphabetic) && !is_name(text);
    if let Some(previous) =
        previous.filter(|previous| !between_items && source[previous.end..start].contains('\n'))
        && (expected.contains(&";") || token.starts_item())
    {
        // The mistake is what the line before lacks.
        let wanted = if expected.contains(&";") {
            "`;`"
        } else if expected.contains(&"}") {
            "`}`"
        } else {
            &wanted
        };
        let message = format!("expected {wanted} before `{text}`");
        return Diagnostic::new(Code::Syntax, message, previous)
            .label(format!("expected {wanted} after this"));
    }
    if is_keyword && expected.contains(&"NAME") && !token.starts_item() {
        let help = if expected.contains(&"STRING") {
            format!("as a symbol, write it in quotes: \"{text}\"")
        } else {
            "choose another name".into()
        };
        return Diagnostic::new(Code::Keyword, format!("`{text}` is a keyword"), start..end)
            .label(format!("expected {wanted}"))
            .help(help);
    }
    let mut mistake =
        Diagnostic::new(Code::Syntax, format!("expected {wanted}, found `{text}`"), start..end)
            .label(format!("expected {wanted}"));
    let keywords = expected.iter().copied().filter(|word| word.chars().all(char::is_lowercase));
    if token.is_name() {
        mistake = mistake.suggest(text, keywords);
    } else if token == Token::Equals && expected.contains(&"==") {
        mistake = mistake.help("to compare, write `==`");
    } else if token == Token::Is && expected.contains(&"==") {
        mistake = mistake.help("inside an expression, a claim goes in parentheses");
    }
    mistake
}

fn invalid(text: &str, start: usize) -> Diagnostic<Range<usize>> {
    let first = text.chars().next().unwrap_or_default();
    let error = |message: String, length: usize| {
        Diagnostic::new(Code::InvalidText, message, start..start + length)
    };
    match first {
        '"' => error("this string is not closed on its line".into(), text.len()),
        '/' => error("this comment is never closed".into(), 2),
        '\'' | '“' | '”' | '‘' | '’' => {
            error(format!("`{first}` does not start a string"), first.len_utf8())
                .help("use straight double quotes")
        }
        '#' => error("`#` does not start a comment".into(), 1).help("use `//`"),
        _ => error(
            format!("`{}` is not part of the language", first.escape_debug()),
            first.len_utf8(),
        )
        .help("a symbol can hold any text if it is in double quotes"),
    }
}

fn wanted(expected: &[&str]) -> String {
    let has = |token: &str| expected.contains(&token);
    let mut phrases = Vec::new();
    let mut covered: Vec<&str> = Vec::new();
    if has("assert") {
        phrases.push("a declaration, `assert` or `show`".to_string());
        covered.extend(ITEMS.into_iter().chain(["RESTART"]));
    } else if has("true") {
        phrases.push("an expression".into());
        covered.extend([
            "true", "false", "Class", "if", "not", "-", "(", "[", "{", "|", "STRING", "NUMBER",
            "KIND", "LABEL",
        ]);
    } else if has("NAME") && has("STRING") {
        let phrase = match (has("_"), has("("), has("}")) {
            (_, true, _) => "an output",
            (true, _, true) => "a transition or case",
            _ => "a symbol",
        };
        phrases.push(phrase.into());
        covered.extend(["(", "{"].into_iter().filter(|_| has("(")));
        covered.extend(["STRING", "NUMBER", "-", "_"]);
    } else if has("NAME") {
        phrases.push(if has("NUMBER") { "a property" } else { "a name" }.into());
        covered.extend(["NUMBER", "(", "not"]);
    } else if has("*") {
        covered.extend(CONTINUATIONS);
    } else if has("/") && has("->") {
        // Nearly all of a transition is optional, so only its main parts are named.
        return "`/` and an output, or `->` and a target".into();
    }
    for &token in expected
        .iter()
        .filter(|token| !(covered.contains(token) || (has("NAME") && is_name(token))))
    {
        phrases.push(match token {
            "STRING" => "a string".into(),
            "NUMBER" => "a number".into(),
            "KIND" => "`reduction`".into(),
            _ => format!("`{token}`"),
        });
    }
    if phrases.is_empty() { "the end".into() } else { list(&phrases, "or") }
}
