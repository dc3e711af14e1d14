//! The DOT grammar, as Graphviz's page "DOT Language" gives it.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::graph::{Attributes, Edge, Graph, Node, Text};
use super::lexer::Token;
use super::plain;
use super::text::without_continuations;
use super::tokens::Tokens;
use crate::formats::draft::TRANSITIONS;
use crate::formats::{FormatError, Pieces};
use crate::solve::Limit;
use crate::theory::NONE;

const NESTING: Limit = Limit { counts: "nested subgraphs", most: 200 };
const ROOT: usize = 0;

pub fn parse(source: Pieces) -> Result<Graph, FormatError> {
    let mut parser = Parser {
        tokens: Tokens::new(source),
        graph: Graph::default(),
        subgraphs: vec![Subgraph::default()],
        named: FxHashMap::default(),
        open: Vec::new(),
    };
    let outcome = parser.graph();
    parser.tokens.fault.map_or(outcome, Err).map(|()| parser.graph)
}

struct Parser<'s> {
    tokens: Tokens<'s>,
    graph: Graph,
    subgraphs: Vec<Subgraph>,
    /// A subgraph with a name can be opened again within its parent.
    named: FxHashMap<(usize, String), usize>,
    /// The subgraphs around the current statement, outermost first.
    open: Vec<usize>,
}

#[derive(Default)]
struct Subgraph {
    node_defaults: Attributes,
    edge_defaults: Attributes,
    nodes: IndexSet<u32, FxBuildHasher>,
}

/// What stands on one side of an arrow.
enum Ends {
    Nodes(Vec<u32>),
    Subgraph(usize),
}

impl Parser<'_> {
    fn graph(&mut self) -> Result<(), FormatError> {
        let is_strict = self.tokens.keyword("strict");
        if self.tokens.at_keyword("graph") {
            return Err(self.undirected());
        }
        if !self.tokens.keyword("digraph") {
            return Err(self.tokens.expected("`digraph`").help(
                "a machine is read as DOT unless its file ends in .csv, .tsv, .json, .kiss2 or .fsm",
            ));
        }
        self.name()?;
        self.body(ROOT)?;
        self.tokens.take(Token::Semicolon);
        if self.tokens.current != Token::End {
            return Err(self.tokens.expected("the end of the file after its one graph"));
        }
        if is_strict { self.graph.merge_parallel_edges() } else { Ok(()) }
    }

    /// The name of a graph or subgraph, if it has one.
    fn name(&mut self) -> Result<Option<String>, FormatError> {
        let is_named = self.tokens.current != Token::OpenBrace;
        is_named.then(|| Ok(self.text("`{`")?.raw)).transpose()
    }

    fn body(&mut self, subgraph: usize) -> Result<(), FormatError> {
        self.tokens.require(Token::OpenBrace, "`{`")?;
        self.open.push(subgraph);
        NESTING.admit(self.open.len())?;
        while !self.tokens.take(Token::CloseBrace) {
            if !self.tokens.take(Token::Semicolon) {
                self.statement(subgraph)?;
            }
            if subgraph == ROOT {
                let (text, start) = (self.tokens.ahead(), self.tokens.place().start);
                if let taken @ 1.. = plain::take_edges(text, start, &mut self.graph) {
                    self.tokens.skip(taken);
                }
            }
        }
        self.open.pop();
        Ok(())
    }

    fn statement(&mut self, within: usize) -> Result<(), FormatError> {
        if self.tokens.keyword("node") {
            let defaults = self.attributes()?.or(self.subgraphs[within].node_defaults);
            self.subgraphs[within].node_defaults = defaults;
            return Ok(());
        } else if self.tokens.keyword("edge") {
            let defaults = self.attributes()?.or(self.subgraphs[within].edge_defaults);
            self.subgraphs[within].edge_defaults = defaults;
            return Ok(());
        } else if self.tokens.keyword("graph") {
            return self.assignments(|graph, name, value| graph.attributes.push((name, value.raw)));
        }
        let start = self.tokens.place().start;
        let Some(first) = self.ends(within)? else { return Ok(()) };
        let mut chain = vec![first];
        while self.tokens.take(Token::Arrow) {
            chain.push(self.ends(within)?.ok_or_else(|| self.tokens.expected("a node"))?);
        }
        if self.tokens.current == Token::Line {
            return Err(self.undirected());
        }
        let attributes = self.attributes()?;
        if let [Ends::Nodes(nodes)] = &chain[..] {
            for &node in nodes {
                let own = &mut self.graph.nodes[node as usize].attributes;
                *own = attributes.or(*own);
            }
            return Ok(());
        }
        self.connect(&chain, attributes, start)
    }

    /// Adds an edge from each node of a link to each of the next.
    fn connect(
        &mut self,
        chain: &[Ends],
        own: Attributes,
        start: usize,
    ) -> Result<(), FormatError> {
        let label = own.or(self.inherited(|outer| outer.edge_defaults)).label.unwrap_or(NONE);
        let bytes = start as u32..self.tokens.taken_to as u32;
        let count = |ends: &Ends| match ends {
            Ends::Nodes(nodes) => nodes.len(),
            Ends::Subgraph(subgraph) => self.subgraphs[*subgraph].nodes.len(),
        };
        let node = |ends: &Ends, position: usize| match ends {
            Ends::Nodes(nodes) => nodes[position],
            Ends::Subgraph(subgraph) => self.subgraphs[*subgraph].nodes[position],
        };
        for [from, to] in chain.array_windows() {
            let (targets, edges) = (count(to), count(from) * count(to));
            TRANSITIONS.admit(self.graph.edges.len() + edges)?;
            self.graph.edges.extend((0..edges).map(|edge| Edge {
                source: node(from, edge / targets),
                target: node(to, edge % targets),
                label,
                bytes: bytes.clone(),
            }));
        }
        Ok(())
    }

    /// Nothing if the statement was `name = value`.
    fn ends(&mut self, within: usize) -> Result<Option<Ends>, FormatError> {
        if self.tokens.current == Token::OpenBrace || self.tokens.keyword("subgraph") {
            let new = self.subgraphs.len();
            let name = self.name()?;
            let subgraph =
                name.map_or(new, |name| *self.named.entry((within, name)).or_insert(new));
            self.subgraphs.extend((subgraph == new).then(Subgraph::default));
            return self.body(subgraph).map(|()| Some(Ends::Subgraph(subgraph)));
        }
        let mut nodes = Vec::new();
        loop {
            let place = self.tokens.place();
            let name = self.text("a node, an edge or `}`")?.raw;
            if self.tokens.take(Token::Equals) {
                let value = self.text("a value")?.raw;
                self.graph.attributes.push((name, value));
                return Ok(None);
            }
            while self.tokens.take(Token::Colon) {
                self.text("a port")?;
            }
            let attributes = self.inherited(|outer| outer.node_defaults);
            let entry = self.graph.nodes.entry(name);
            let node = entry.index() as u32;
            entry.or_insert(Node { attributes, place });
            for &subgraph in &self.open[1..] {
                self.subgraphs[subgraph].nodes.insert(node);
            }
            nodes.push(node);
            if !self.tokens.take(Token::Comma) {
                return Ok(Some(Ends::Nodes(nodes)));
            }
        }
    }

    fn inherited(&self, defaults: fn(&Subgraph) -> Attributes) -> Attributes {
        let nearest_first = self.open.iter().rev().map(|&outer| defaults(&self.subgraphs[outer]));
        nearest_first.fold(Attributes::default(), Attributes::or)
    }

    fn attributes(&mut self) -> Result<Attributes, FormatError> {
        let mut set = Attributes::default();
        self.assignments(|graph, name, value| match &*name {
            "label" if value.raw.trim_ascii().is_empty() => set.label = Some(NONE),
            "label" => set.label = Some(graph.labels.insert_full(value).0 as u32),
            "shape" => set.double_circle = Some(value.raw == "doublecircle"),
            _ => {}
        })?;
        Ok(set)
    }

    fn assignments(
        &mut self,
        mut each: impl FnMut(&mut Graph, String, Text),
    ) -> Result<(), FormatError> {
        while self.tokens.take(Token::OpenBracket) {
            while !self.tokens.take(Token::CloseBracket) {
                let name = self.text("an attribute or `]`")?.raw;
                self.tokens.require(Token::Equals, "`=`")?;
                let value = self.text("a value")?;
                each(&mut self.graph, name, value);
                let _ = self.tokens.take(Token::Comma) || self.tokens.take(Token::Semicolon);
            }
        }
        Ok(())
    }

    fn text(&mut self, wanted: &str) -> Result<Text, FormatError> {
        fn inner(delimited: &str) -> &str {
            &delimited[1..delimited.len() - 1]
        }
        let (token, text) = (self.tokens.current, self.tokens.text());
        let mut raw = match token {
            Token::Name => text.into(),
            Token::Html => inner(text).into(),
            Token::Quoted => without_continuations(inner(text)),
            _ => return Err(self.tokens.expected(wanted)),
        };
        self.tokens.advance();
        while token == Token::Quoted && self.tokens.take(Token::Plus) {
            if self.tokens.current != Token::Quoted {
                return Err(self.tokens.expected("a string after `+`"));
            }
            raw.push_str(&without_continuations(inner(self.tokens.text())));
            self.tokens.advance();
        }
        Ok(Text { raw, html: token == Token::Html })
    }

    fn undirected(&self) -> FormatError {
        FormatError::at(self.tokens.place(), "an undirected graph is not a machine")
            .help("use `digraph` and `->`")
    }
}
