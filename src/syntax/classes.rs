//! Tokens and comments by their class, for highlighting.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::ParsedItem;
use super::lexer::{Token, comments, tokens};
use super::tree::{ItemKind, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    Comment,
    Keyword,
    Name,
    String,
    Number,
    Operator,
    Punctuation,
    Invalid,
}

/// The bytes and class of each token and comment, in order. `items` are those of `text`: they
/// tell where a word such as `state` is a name.
pub fn classify(text: &str, items: &[ParsedItem]) -> Vec<(Range<usize>, TokenClass)> {
    let mut names = FixedBitSet::with_capacity(text.len());
    for ParsedItem { item, spans, .. } in items {
        let is_broken = matches!(item.kind, ItemKind::Broken { .. });
        for (_, span) in
            item.nodes.iter().zip(spans).filter(|(node, _)| matches!(node, Node::Name(_)))
        {
            // A broken item has no tree, but a word just before another is likely a keyword.
            let starts_word = |next: char| next.is_alphanumeric() || next == '"';
            if !(is_broken && text[span.end as usize..].trim_start().starts_with(starts_word)) {
                names.insert(span.start as usize);
            }
        }
    }
    let (mut classes, mut done_to) = (Vec::new(), 0);
    let remarks = |gap| comments(text, gap).map(|comment| (comment, TokenClass::Comment));
    for (start, token, end) in tokens(text).filter(|token| token.1 != Token::Restart) {
        use Token::*;
        let class = match token {
            Invalid => TokenClass::Invalid,
            Name(_) | Label(_) => TokenClass::Name,
            Quoted(_) => TokenClass::String,
            Number(_) => TokenClass::Number,
            OpenBrace | CloseBrace | OpenParen | CloseParen | OpenBracket | CloseBracket
            | Comma | Semicolon | Colon | Dot => TokenClass::Punctuation,
            _ if token.is_name() && names[start] => TokenClass::Name,
            _ if text.as_bytes()[start].is_ascii_alphabetic() || token == Underscore => {
                TokenClass::Keyword
            }
            _ => TokenClass::Operator,
        };
        classes.extend(remarks(done_to..start));
        classes.push((start..end, class));
        done_to = end;
    }
    classes.extend(remarks(done_to..text.len()));
    classes
}
