//! Carries the source's tokens over to the page one by one, each after the comments before it. So
//! no comment needs a place in the tree, and none can be lost.

use std::ops::Range;

use super::page::{Gap, Page, Role};
use crate::syntax::{ParsedItem, TokenClass, classify};

pub struct Copier<'t> {
    text: &'t str,
    /// The tokens and comments still to come. The first is a token.
    tokens: std::vec::IntoIter<(Range<usize>, TokenClass)>,
    pub page: Page<'t>,
    /// What the layout wants before the next token.
    pub gap: Gap,
    /// Whether a blank line before the next token stays.
    pub keeps_blank: bool,
    /// The comments since the last token, each with the number of line ends before it.
    comments: Vec<(usize, &'t str)>,
    /// The number of line ends since the last token or comment.
    line_ends: usize,
}

impl<'t> Copier<'t> {
    pub fn new(text: &'t str, items: &[ParsedItem]) -> Self {
        let mut copier = Copier {
            text,
            tokens: classify(text, items).into_iter(),
            page: Page::default(),
            gap: Gap::Line,
            keeps_blank: false,
            comments: Vec::new(),
            line_ends: 0,
        };
        copier.read_gap(0);
        copier
    }

    /// Where the next token starts.
    pub fn position(&self) -> usize {
        self.tokens.as_slice().first().map_or(self.text.len(), |token| token.0.start)
    }

    pub fn peek(&self) -> &'t str {
        self.tokens.as_slice().first().map_or("", |token| &self.text[token.0.clone()])
    }

    pub fn token(&mut self) {
        self.copy(Role::Token);
    }

    /// Copies a token with no space on either side.
    pub fn joint(&mut self) {
        self.gap = Gap::None;
        self.token();
        self.gap = Gap::None;
    }

    pub fn closer(&mut self, gap: Gap) {
        self.gap = gap;
        self.copy(Role::Closer);
    }

    /// Drops the comma that may end a list.
    pub fn skip_comma(&mut self) {
        if self.peek() == "," {
            self.advance();
        }
    }

    pub fn finish(mut self) -> Page<'t> {
        self.remarks(self.comments.len());
        self.page
    }

    fn copy(&mut self, role: Role) {
        let token = self.peek();
        let is_tight = matches!(token, "," | ";" | ":");
        let mut gap = if is_tight { Gap::None } else { self.gap };

        // Comments on the token's line stay with it, unless it may get a line of its own.
        let line_start = self.comments.iter().rposition(|&(line_ends, _)| line_ends > 0);
        let remarks = match line_start {
            _ if self.line_ends > 0 => self.comments.len(),
            _ if role == Role::Closer && gap != Gap::None => self.comments.len(),
            _ => line_start.unwrap_or(0),
        };
        let line_ends = self.comments.get(remarks).map_or(self.line_ends, |comment| comment.0);
        if line_ends > 1 && role != Role::Closer && (self.keeps_blank || remarks > 0) {
            gap = Gap::BlankLine;
        } else if remarks > 0 && (line_start.is_some() || line_ends > 0) {
            gap = Gap::Line;
        }
        self.remarks(remarks);

        let hugs = is_tight || matches!(token, ")" | "]" | "}" | ">") && self.gap == Gap::None;
        for (_, comment) in std::mem::take(&mut self.comments) {
            let needs_space = gap == Gap::None && !self.is_at_start();
            self.page.push(if needs_space { Gap::Space } else { gap }, comment, Role::Inline);
            gap = if hugs { Gap::None } else { Gap::Space };
        }
        self.page.push(gap, token, role);
        (self.gap, self.keeps_blank, self.line_ends) = (Gap::Space, false, 0);
        self.advance();
    }

    /// Copies the first comments, each on the line before or on its own as it was.
    fn remarks(&mut self, count: usize) {
        let mut is_at_start = self.is_at_start();
        for (line_ends, comment) in self.comments.drain(..count) {
            let gap = match line_ends {
                0 => Gap::Space,
                2.. if !is_at_start => Gap::BlankLine,
                _ => Gap::Line,
            };
            self.page.push(gap, comment, Role::Remark);
            is_at_start = false;
        }
    }

    fn is_at_start(&self) -> bool {
        matches!(self.page.last(), None | Some("(" | "[" | "{"))
    }

    fn advance(&mut self) {
        let (token, _) = self.tokens.next().expect("the tree has no more tokens than the text");
        self.read_gap(token.end);
    }

    fn read_gap(&mut self, mut from: usize) {
        let line_ends = |space: &str| {
            let count = |end| space.bytes().filter(|&byte| byte == end).count();
            if space.contains('\n') { count(b'\n') } else { count(b'\r') }
        };
        // After a comma that was dropped, some line ends have been seen already.
        while let Some((comment, TokenClass::Comment)) = self.tokens.as_slice().first().cloned() {
            self.tokens.next();
            let before = line_ends(&self.text[from..comment.start]).max(self.line_ends);
            (from, self.line_ends) = (comment.end, 0);
            self.comments.push((before, &self.text[comment]));
        }
        self.line_ends = line_ends(&self.text[from..self.position()]).max(self.line_ends);
    }
}
