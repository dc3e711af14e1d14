//! From text to syntax trees, and back.
//!
//! `lexer` makes tokens, and the LALR(1) parser generated from `grammar/tspec.lalrpop` builds one
//! [`tree::Item`] for each declaration or statement, through `arena`. Broken text is ordinary input: the
//! parser recovers at the next transition or item, and `mistakes` puts each error into words.
//!
//! Spans are kept beside a tree and not in it, so an item that only moves compares equal to its old self.
//! `format` is the formatter; `classes` and `unfinished` serve highlighting and completion.

mod arena;
mod classes;
mod format;
mod lexer;
mod mistakes;
pub mod tree;
pub mod unfinished;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, reason = "generated")]
    grammar,
    "/tspec.rs"
);

use std::ops::Range;
use std::sync::Arc;

use arena::Arena;
pub use classes::{TokenClass, classify};
pub use format::{Unformatted, format};
pub use lexer::is_name;
use tree::{Item, NodeId};

use crate::source::Diagnostic;

#[derive(Debug, PartialEq, Eq)]
pub struct ParsedItem {
    pub item: Arc<Item>,
    spans: Vec<Range<u32>>,
    /// One for each mistake. If there is any, the item is `Broken`.
    pub mistakes: Vec<Diagnostic<Range<usize>>>,
}

impl ParsedItem {
    pub fn whole(&self) -> Range<usize> {
        self.span(self.item.whole())
    }

    pub fn span(&self, node: NodeId) -> Range<usize> {
        let span = &self.spans[node.0 as usize];
        span.start as usize..span.end as usize
    }
}

pub fn parse_file(text: &str) -> Vec<ParsedItem> {
    let mut arena = Arena::new(text);
    let outcome = grammar::FileParser::new().parse(&mut arena, lexer::tokens(text));
    arena.into_items(outcome.err())
}

/// Parses an expression, as one `show` item.
pub fn parse_expression(text: &str) -> Vec<ParsedItem> {
    let mut arena = Arena::new(text);
    let outcome = grammar::ExpressionParser::new().parse(&mut arena, lexer::tokens(text));
    arena.into_items(outcome.err())
}
