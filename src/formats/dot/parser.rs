//! The DOT grammar. It yields nodes and labelled edges, and gives them no meaning.

use std::borrow::Cow;
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use logos::{Lexer, Logos};
use rustc_hash::FxBuildHasher;

use super::lexer::Token;
use super::plain::{self, PlainEdge};
use crate::formats::FormatError;
use crate::solve::Limit;
use crate::theory::NONE;
use crate::theory::machine::TRANSITIONS;

const NESTING: Limit = Limit { counts: "nested subgraphs", most: 200 };

#[derive(Default)]
pub struct Graph<'t> {
    pub nodes: IndexMap<Cow<'t, str>, Node<'t>, FxBuildHasher>,
    /// The distinct edge labels: a large model repeats a few.
    pub labels: IndexSet<Text<'t>, FxBuildHasher>,
    pub edges: Vec<Edge>,
    pub attributes: Vec<(Text<'t>, Text<'t>)>,
}

/// An identifier or string without its delimiters. Backslashes are still in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text<'t> {
    pub raw: Cow<'t, str>,
    pub html: bool,
}

#[derive(Clone, Default)]
pub struct Node<'t> {
    pub label: Option<Text<'t>>,
    pub double_circle: bool,
    /// Where the file first names it.
    pub place: Range<usize>,
}

pub struct Edge {
    pub source: u32,
    pub target: u32,
    /// A position in `labels`, or `NONE` if the label is missing or empty.
    pub label: u32,
    bytes: Range<u32>,
}

impl Edge {
    pub fn place(&self) -> Range<usize> {
        self.bytes.start as usize..self.bytes.end as usize
    }
}

pub fn parse(text: &str) -> Result<Graph<'_>, FormatError> {
    let mut parser = Parser {
        lexer: Token::lexer(text),
        token: Token::End,
        taken_to: 0,
        graph: Graph::default(),
        node_defaults: Node::default(),
        default_label: NONE,
        mentioned: Vec::new(),
        depth: 0,
    };
    parser.advance();
    parser.graph()?;
    Ok(parser.graph)
}

struct Parser<'t> {
    lexer: Lexer<'t, Token>,
    token: Token,
    /// The end of the last token taken.
    taken_to: usize,
    graph: Graph<'t>,
    node_defaults: Node<'t>,
    default_label: u32,
    /// The nodes named in the open statements and subgraphs, which may become ends of edges.
    mentioned: Vec<u32>,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn graph(&mut self) -> Result<(), FormatError> {
        self.keyword("strict");
        if self.at_keyword("graph") {
            return Err(self.undirected());
        }
        if !self.keyword("digraph") {
            return Err(self.expected("`digraph`"));
        }
        self.body()?;
        self.take(Token::Semicolon);
        if self.token == Token::End {
            Ok(())
        } else {
            Err(self.expected("the end of the file after its one graph"))
        }
    }

    /// An optional name, and statements in braces.
    fn body(&mut self) -> Result<(), FormatError> {
        if self.token != Token::OpenBrace {
            self.text("`{`")?;
        }
        self.require(Token::OpenBrace, "`{`")?;
        self.depth += 1;
        NESTING.admit(self.depth)?;
        let outer = (self.node_defaults.clone(), self.default_label);
        while !self.take(Token::CloseBrace) {
            if !self.take(Token::Semicolon) {
                self.statement()?;
            }
            if self.depth == 1 {
                self.mentioned.clear();
                self.plain_edges();
            }
        }
        (self.node_defaults, self.default_label) = outer;
        self.depth -= 1;
        Ok(())
    }

    /// Takes the run of plain edges between known nodes that starts at the current token.
    fn plain_edges(&mut self) {
        let (text, start) = (self.lexer.source(), self.lexer.span().start);
        let Graph { nodes, labels, edges, .. } = &mut self.graph;
        let (mut at, mut last) = (start, ("", NONE));
        while let Some(PlainEdge { source, target, label, end, next }) = plain::edge(text, at) {
            // A state's edges come together, and many of them are loops.
            let number = |name, (last_name, last)| match last != NONE && same(name, last_name) {
                true => Some(last),
                false => nodes.get_index_of(name).map(|node| node as u32),
            };
            let Some(node) = number(source, last) else { break };
            last = (source, node);
            let Some(target) = number(target, last) else { break };
            let label = Text { raw: label.into(), html: false };
            let Some(label) = labels.get_index_of(&label) else { break };
            let bytes = at as u32..end as u32;
            edges.push(Edge { source: node, target, label: label as u32, bytes });
            at = next;
        }
        if at > start {
            self.lexer.bump(at - self.lexer.span().end);
            self.advance();
        }
    }

    fn statement(&mut self) -> Result<(), FormatError> {
        if self.keyword("node") {
            return self.attributes(|parser, name, value| parser.node_defaults.set(name, value));
        } else if self.keyword("edge") {
            self.default_label = self.edge_label()?;
            return Ok(());
        } else if self.keyword("graph") {
            return self
                .attributes(|parser, name, value| parser.graph.attributes.push((name, value)));
        }
        let (start, first_edge) = (self.lexer.span().start, self.graph.edges.len());
        let Some(mut sources) = self.ends()? else { return Ok(()) };
        if self.token != Token::Arrow {
            if self.token == Token::Line {
                return Err(self.undirected());
            }
            return self.attributes(|parser, name, value| {
                for &node in &parser.mentioned[sources.clone()] {
                    parser.graph.nodes[node as usize].set(name.clone(), value.clone());
                }
            });
        }
        while self.take(Token::Arrow) {
            let targets = self.ends()?.ok_or_else(|| self.expected("a node"))?;
            TRANSITIONS.admit(self.graph.edges.len() + sources.len() * targets.len())?;
            for &source in &self.mentioned[sources] {
                for &target in &self.mentioned[targets.clone()] {
                    self.graph.edges.push(Edge { source, target, label: NONE, bytes: 0..0 });
                }
            }
            sources = targets;
        }
        let label = self.edge_label()?;
        // Edges inside a subgraph of this statement have their label and place already.
        for edge in self.graph.edges[first_edge..].iter_mut().filter(|edge| edge.bytes.is_empty()) {
            (edge.label, edge.bytes) = (label, start as u32..self.taken_to as u32);
        }
        Ok(())
    }

    /// A subgraph or a list of nodes, as a range of `mentioned`; nothing if it was `name = value`.
    #[inline]
    fn ends(&mut self) -> Result<Option<Range<usize>>, FormatError> {
        let first = self.mentioned.len();
        if self.token == Token::OpenBrace || self.keyword("subgraph") {
            self.body()?;
            return Ok(Some(first..self.mentioned.len()));
        }
        loop {
            let place = self.lexer.span();
            let name = self.text("a node, an edge or `}`")?;
            if self.take(Token::Equals) {
                let value = self.text("a value")?;
                self.graph.attributes.push((name, value));
                return Ok(None);
            }
            while self.take(Token::Colon) {
                self.text("a port")?;
            }
            let node = self.node(name.raw, place);
            self.mentioned.push(node);
            if !self.take(Token::Comma) {
                return Ok(Some(first..self.mentioned.len()));
            }
        }
    }

    /// A node's number. Models list a state's edges together, and most are self-loops, so the
    /// statement's source is mostly the last one's and is looked at before any hashing.
    #[inline]
    fn node(&mut self, name: Cow<'t, str>, place: Range<usize>) -> u32 {
        if let Some(Edge { source, .. }) = self.graph.edges.last()
            && self.graph.nodes.get_index(*source as usize).is_some_and(|(last, _)| *last == name)
        {
            return *source;
        }
        let entry = self.graph.nodes.entry(name);
        let node = entry.index() as u32;
        entry.or_insert_with(|| Node { place, ..self.node_defaults.clone() });
        node
    }

    fn edge_label(&mut self) -> Result<u32, FormatError> {
        let mut label = self.default_label;
        self.attributes(|parser, name, value| {
            if name.raw == "label" {
                let blank = value.raw.bytes().all(|byte| byte.is_ascii_whitespace());
                label = if blank { NONE } else { parser.graph.labels.insert_full(value).0 as u32 };
            }
        })?;
        Ok(label)
    }

    #[inline]
    fn attributes(
        &mut self,
        mut each: impl FnMut(&mut Self, Text<'t>, Text<'t>),
    ) -> Result<(), FormatError> {
        while self.take(Token::OpenBracket) {
            while !self.take(Token::CloseBracket) {
                let name = self.text("an attribute or `]`")?;
                self.require(Token::Equals, "`=`")?;
                let value = self.text("a value")?;
                each(self, name, value);
                let _ = self.take(Token::Comma) || self.take(Token::Semicolon);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn text(&mut self, wanted: &str) -> Result<Text<'t>, FormatError> {
        let (token, slice) = (self.token, self.lexer.slice());
        let mut raw = Cow::Borrowed(match token {
            Token::Name => slice,
            Token::Quoted | Token::Html => &slice[1..slice.len() - 1],
            _ => return Err(self.expected(wanted)),
        });
        self.advance();
        while token == Token::Quoted && self.take(Token::Plus) {
            let more = self.lexer.slice();
            self.require(Token::Quoted, "a string after `+`")?;
            raw.to_mut().push_str(&more[1..more.len() - 1]);
        }
        Ok(Text { raw, html: token == Token::Html })
    }

    #[inline]
    fn at_keyword(&self, keyword: &str) -> bool {
        self.token == Token::Name && self.lexer.slice().eq_ignore_ascii_case(keyword)
    }

    #[inline]
    fn keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.take(Token::Name)
    }

    #[inline]
    fn take(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn require(&mut self, token: Token, wanted: &str) -> Result<(), FormatError> {
        if self.take(token) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    fn advance(&mut self) {
        self.taken_to = self.lexer.span().end;
        self.token = self.lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Invalid));
    }

    #[cold]
    fn expected(&self, wanted: &str) -> FormatError {
        match (self.token, self.lexer.slice()) {
            (Token::End, _) => FormatError::at(
                self.taken_to..self.taken_to,
                format!("expected {wanted}, but the file ends"),
            ),
            (Token::Invalid, "\"" | "<") => {
                FormatError::at(self.lexer.span(), "this string is never closed")
            }
            _ => FormatError::at(self.lexer.span(), format!("expected {wanted}")),
        }
    }

    fn undirected(&self) -> FormatError {
        FormatError::at(self.lexer.span(), "an undirected graph is not a machine")
            .help("use `digraph` and `->`")
    }
}

/// Names are too short to be worth a call to `memcmp`.
#[inline]
fn same(one: &str, other: &str) -> bool {
    one.len() == other.len() && one.bytes().zip(other.bytes()).all(|(one, other)| one == other)
}

impl<'t> Node<'t> {
    fn set(&mut self, name: Text<'t>, value: Text<'t>) {
        match &*name.raw {
            "label" => self.label = Some(value),
            "shape" => self.double_circle = value.raw == "doublecircle",
            _ => {}
        }
    }
}
