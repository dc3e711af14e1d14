//! The tokens, with the few that depend on their neighbours: soft keywords and those that start items.

use std::ops::Range;

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"\s+")]
pub enum Token<'text> {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Name(&'text str),
    /// With its quotes and escapes.
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#)]
    Quoted(&'text str),
    #[regex(r"[0-9]+(\.[0-9]+)?")]
    Number(&'text str),

    /// An item's keyword that names a kind of value, after `assert` or `via`.
    Kind(&'text str),
    /// An item's keyword as the name of an argument.
    Label(&'text str),
    /// The word `wire` where it starts an item. Elsewhere it is a name.
    Wire,
    /// An item's keyword where no item can start.
    Reserved,
    /// An empty token before two names where an item should start, as after a misspelt keyword.
    Restart,
    /// Text that is no token. It is passed on, because the parser recovers only from tokens.
    Invalid,
    /// The parser never sees one: [`tokens`] drops them.
    #[regex(r"//[^\r\n]*", allow_greedy = true)]
    #[token("/*", block_comment)]
    Comment,

    #[token("import")]
    Import,
    #[token("inputs")]
    Inputs,
    #[token("outputs")]
    Outputs,
    #[token("relation")]
    Relation,
    #[token("function")]
    Function,
    #[token("formula")]
    Formula,
    #[token("machine")]
    Machine,
    #[token("lts")]
    Lts,
    #[token("hypothesis")]
    Hypothesis,
    #[token("pair")]
    Pair,
    #[token("suite")]
    Suite,
    #[token("criterion")]
    Criterion,
    #[token("reduction")]
    Reduction,
    #[token("let")]
    Let,
    #[token("assert")]
    Assert,
    #[token("show")]
    Show,
    #[token("for")]
    For,
    #[token("with")]
    With,
    #[token("is")]
    Is,
    #[token("not")]
    Not,
    #[token("under")]
    Under,
    #[token("via")]
    Via,
    #[token("if")]
    If,
    #[token("then")]
    Then,
    #[token("else")]
    Else,
    #[token("or")]
    Or,
    #[token("and")]
    And,
    #[token("in")]
    In,
    #[token("true")]
    True,
    #[token("false")]
    False,
    #[token("Class")]
    Class,

    #[token("on")]
    On(&'text str),
    #[token("to")]
    To(&'text str),
    #[token("than")]
    Than(&'text str),
    #[token("as")]
    As(&'text str),
    #[token("distinguishes")]
    Distinguishes(&'text str),
    #[token("confuses")]
    Confuses(&'text str),
    #[token("assumes")]
    Assumes(&'text str),
    #[token("excludes")]
    Excludes(&'text str),
    #[token("weight")]
    Weight(&'text str),
    #[token("initial")]
    Initial(&'text str),
    #[token("state")]
    State(&'text str),
    #[token("var")]
    Var(&'text str),
    #[token("clock")]
    Clock(&'text str),
    #[token("magnitude")]
    Magnitude(&'text str),
    #[token("after")]
    After(&'text str),
    #[token("tau")]
    Tau(&'text str),

    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token("=")]
    Equals,
    #[token("->")]
    Arrow,
    #[token("=>")]
    FatArrow,
    #[token("_", priority = 3)]
    Underscore,
    #[token("?")]
    Question,
    #[token("!")]
    Bang,
    #[token("==")]
    Same,
    #[token("!=")]
    Different,
    #[token("<")]
    Less,
    #[token("<=")]
    AtMost,
    #[token(">")]
    Greater,
    #[token(">=")]
    AtLeast,
    #[token("..=")]
    Through,
    #[token("|")]
    Bar,
    #[token("&")]
    Ampersand,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("++")]
    Concat,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("%")]
    Percent,
}

/// A comment that is never closed is an invalid token to the end of the file.
fn block_comment<'text>(lexer: &mut logos::Lexer<'text, Token<'text>>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.is_some()
}

impl Token<'_> {
    pub fn starts_item(self) -> bool {
        use Token::*;
        matches!(
            self,
            Import
                | Inputs
                | Outputs
                | Relation
                | Function
                | Formula
                | Machine
                | Lts
                | Hypothesis
                | Pair
                | Suite
                | Criterion
                | Reduction
                | Wire
                | Let
                | Assert
                | Show
        )
    }

    pub fn is_name(self) -> bool {
        use Token::*;
        matches!(
            self,
            Name(_)
                | On(_)
                | To(_)
                | Than(_)
                | As(_)
                | Distinguishes(_)
                | Confuses(_)
                | Assumes(_)
                | Excludes(_)
                | Weight(_)
                | Initial(_)
                | State(_)
                | Var(_)
                | Clock(_)
                | Magnitude(_)
                | After(_)
                | Tau(_)
        )
    }
}

/// The tokens with their byte ranges. An item's keyword is passed on as such only where an item
/// may start, so that recovery never resumes in the middle of one.
pub fn tokens(text: &str) -> impl Iterator<Item = (usize, Token<'_>, usize)> {
    use Token::*;
    let mut raw = Token::lexer(text)
        .spanned()
        .filter(|(token, _)| *token != Ok(Comment))
        .map(|(token, span)| (span.start, token.unwrap_or(Invalid), span.end))
        .peekable();
    let (mut previous, mut depth, mut held) = (Semicolon, 0usize, None);
    std::iter::from_fn(move || {
        let (start, mut token, end) = held.take().or_else(|| raw.next())?;
        if matches!((previous, token), (Semicolon | CloseBrace, Name("wire")))
            && raw.peek().is_some_and(|next| next.1.is_name())
        {
            token = Wire;
        }
        let is_between_items =
            start > 0 && depth == 0 && matches!(previous, Semicolon | CloseBrace);
        if is_between_items && matches!((token, raw.peek()), (Name(_), Some((_, Name(_), _)))) {
            (previous, held) = (Restart, Some((start, token, end)));
            return Some((start, Restart, start));
        }
        if token.starts_item() {
            let is_statement = matches!(token, Assert | Show);
            token = match (previous, token, raw.peek().map(|next| next.1)) {
                (Dot, ..) => Name(&text[start..end]),
                (OpenParen | Comma, _, Some(Colon)) => Label(&text[start..end]),
                (
                    Assert,
                    Suite | Pair | Machine | Lts | Function | Criterion | Hypothesis | Reduction,
                    _,
                )
                | (Via, Reduction, _) => Kind(&text[start..end]),
                (
                    ..,
                    Some(Slash | Comma | CloseBracket | CloseBrace | CloseParen | FatArrow | Arrow),
                ) => Reserved,
                (Semicolon | CloseBrace, ..) => token,
                (.., Some(Semicolon | Equals | Colon | Is)) => Reserved,
                (.., Some(OpenBrace | OpenParen)) if !is_statement => Reserved,
                _ => token,
            };
        }
        depth = match token {
            OpenBrace => depth + 1,
            CloseBrace => depth.saturating_sub(1),
            _ if token.starts_item() => 0,
            _ => depth,
        };
        previous = token;
        Some((start, token, end))
    })
}

/// The comments in the `gap` between two tokens.
pub fn comments(text: &str, gap: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let comments = Token::lexer(&text[gap.clone()]).spanned();
    comments.map(move |(_, span)| gap.start + span.start..gap.start + span.end)
}

/// Whether `text` can be written without quotes as a name.
pub fn is_name(text: &str) -> bool {
    let mut lexer = Token::lexer(text);
    lexer.next().is_some_and(|token| token.is_ok_and(Token::is_name)) && lexer.slice() == text
}
