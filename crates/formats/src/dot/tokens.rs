//! The tokens of a file that is seen through a moving window: a large model is mostly text, and
//! making room for all of it would take as long as reading it.

use std::ops::Range;

use logos::Logos;

use super::graph::Text;
use super::lexer::Token;
use super::text::without_continuations;
use crate::{FormatError, Pieces};

pub struct Tokens<'s> {
    pub current: Token,
    /// Where in the file the last token taken ends.
    pub taken_to: usize,
    /// Why the text ended early, if it did.
    pub fault: Option<FormatError>,
    source: Option<Pieces<'s>>,
    window: String,
    /// Where the window starts in the file, and where the current token is in the window.
    offset: usize,
    span: Range<usize>,
}

impl<'s> Tokens<'s> {
    /// What follows a token can still change it: `1` and `1.5`.
    const LOOKAHEAD: usize = 2;

    pub fn new(source: Pieces<'s>) -> Self {
        let mut tokens = Tokens {
            current: Token::End,
            taken_to: 0,
            fault: None,
            source: Some(source),
            window: String::new(),
            offset: 0,
            span: 0..0,
        };
        tokens.advance();
        tokens
    }

    fn text(&self) -> &str {
        &self.window[self.span.clone()]
    }

    pub fn place(&self) -> Range<usize> {
        self.offset + self.span.start..self.offset + self.span.end
    }

    /// Some of the text from the current token on.
    pub fn ahead(&self) -> &str {
        &self.window[self.span.start..]
    }

    /// Goes on after so many bytes of [`Tokens::ahead`].
    pub fn skip(&mut self, bytes: usize) {
        self.span.end = self.span.start + bytes;
        self.advance();
    }

    pub fn advance(&mut self) {
        self.taken_to = self.place().end;
        loop {
            let from = self.span.end;
            let mut lexer = Token::lexer(&self.window[from..]);
            let token = lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Invalid));
            let is_settled = token != Token::Invalid && lexer.remainder().len() >= Self::LOOKAHEAD;
            if is_settled || self.source.is_none() {
                self.current = token;
                self.span = from + lexer.span().start..from + lexer.span().end;
                return;
            }
            self.move_window();
        }
    }

    /// Drops what was taken and doubles the rest, so that a long token is not scanned often.
    #[cold]
    fn move_window(&mut self) {
        self.window.drain(..self.span.end);
        (self.offset, self.span) = (self.offset + self.span.end, 0..0);
        let kept = self.window.len();
        while let Some(source) = self.source.as_mut().filter(|_| self.window.len() <= 2 * kept) {
            match source.append_to(&mut self.window) {
                Ok(true) => {}
                ended => (self.source, self.fault) = (None, ended.err()),
            }
        }
    }

    /// Takes an identifier or a string.
    pub fn read(&mut self, wanted: &str, into: &mut Text) -> Result<(), FormatError> {
        into.raw.clear();
        into.html = self.current == Token::Html;
        loop {
            let (token, text) = (self.current, self.text());
            let inner = || &text[1..text.len() - 1];
            match token {
                Token::Name => into.raw.push_str(text),
                Token::Html => into.raw.push_str(inner()),
                Token::Quoted => into.raw.push_str(&without_continuations(inner())),
                _ => return Err(self.expected(wanted)),
            }
            self.advance();
            if token != Token::Quoted || !self.take(Token::Plus) {
                return Ok(());
            } else if self.current != Token::Quoted {
                return Err(self.expected("a string after `+`"));
            }
        }
    }

    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.current == Token::Name && self.text().eq_ignore_ascii_case(keyword)
    }

    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.take(Token::Name)
    }

    #[inline]
    pub fn take(&mut self, token: Token) -> bool {
        let found = self.current == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn require(&mut self, token: Token, wanted: &str) -> Result<(), FormatError> {
        if self.take(token) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    #[cold]
    pub fn expected(&self, wanted: &str) -> FormatError {
        let (start, end) = (self.place().start, self.taken_to);
        match self.current {
            Token::End => {
                FormatError::at(end..end, format!("expected {wanted}, but the file ends"))
            }
            Token::Invalid if self.text().starts_with(['"', '<']) => {
                FormatError::at(self.place(), "this string is never closed")
            }
            Token::Invalid if self.ahead().starts_with("/*") => {
                FormatError::at(start..start + 2, "this comment is never closed")
            }
            _ => FormatError::at(self.place(), format!("expected {wanted}")),
        }
    }
}
