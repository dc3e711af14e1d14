//! The DOT grammar, as Graphviz's page "DOT Language" gives it.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tspec_core::NONE;
use tspec_core::solve::Limit;

use super::graph::{Attributes, Edge, Graph, Node, Text};
use super::lexer::Token;
use super::plain;
use super::tokens::Tokens;
use crate::draft::TRANSITIONS;
use crate::{FormatError, Pieces};

const NESTING: Limit = Limit { counts: "nested subgraphs", most: 200 };
const ROOT: usize = 0;

pub fn parse(source: Pieces) -> Result<Graph, FormatError> {
    let mut parser = Parser {
        tokens: Tokens::new(source),
        graph: Graph::default(),
        subgraphs: vec![Subgraph::default()],
        named: FxHashMap::default(),
        open: Vec::new(),
        name: Text::default(),
        value: Text::default(),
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
    /// The last name and value read. Most are known already, and need no memory of their own.
    name: Text,
    value: Text,
}

#[derive(Default)]
struct Subgraph {
    node_defaults: Attributes,
    edge_defaults: Attributes,
    nodes: IndexSet<u32, FxBuildHasher>,
}

/// What stands on one side of an arrow.
enum Ends {
    /// The first of a list, which mostly has no others.
    Nodes(u32, Vec<u32>),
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
        is_named
            .then(|| self.tokens.read("`{`", &mut self.name).map(|()| self.name.raw.clone()))
            .transpose()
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
            return self.assignments(|graph, name, value| {
                graph.attributes.push((name.into(), value.raw.clone()))
            });
        }
        let start = self.tokens.place().start;
        let Some(first) = self.ends(within)? else { return Ok(()) };
        let mut chain = Vec::with_capacity(2);
        chain.push(first);
        while self.tokens.take(Token::Arrow) {
            chain.push(self.ends(within)?.ok_or_else(|| self.tokens.expected("a node"))?);
        }
        if self.tokens.current == Token::Line {
            return Err(self.undirected());
        }
        let attributes = self.attributes()?;
        if let [Ends::Nodes(first, others)] = &chain[..] {
            for &node in [first].into_iter().chain(others) {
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
            Ends::Nodes(_, others) => 1 + others.len(),
            Ends::Subgraph(subgraph) => self.subgraphs[*subgraph].nodes.len(),
        };
        let node = |ends: &Ends, position: usize| match ends {
            Ends::Nodes(first, others) => position.checked_sub(1).map_or(*first, |at| others[at]),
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
        let Some(first) = self.node()? else { return Ok(None) };
        let mut others = Vec::new();
        while self.tokens.take(Token::Comma) {
            others.push(self.node()?.ok_or_else(|| self.tokens.expected("a node"))?);
        }
        Ok(Some(Ends::Nodes(first, others)))
    }

    fn node(&mut self) -> Result<Option<u32>, FormatError> {
        let place = self.tokens.place();
        self.tokens.read("a node, an edge or `}`", &mut self.name)?;
        if self.tokens.take(Token::Equals) {
            self.tokens.read("a value", &mut self.value)?;
            self.graph.attributes.push((self.name.raw.clone(), self.value.raw.clone()));
            return Ok(None);
        }
        while self.tokens.take(Token::Colon) {
            self.tokens.read("a port", &mut self.value)?;
        }
        let node = self.graph.nodes.get_index_of(&self.name.raw).unwrap_or_else(|| {
            let attributes = self.inherited(|outer| outer.node_defaults);
            self.graph.nodes.insert_full(self.name.raw.clone(), Node { attributes, place }).0
        }) as u32;
        for &subgraph in &self.open[1..] {
            self.subgraphs[subgraph].nodes.insert(node);
        }
        Ok(Some(node))
    }

    fn inherited(&self, defaults: fn(&Subgraph) -> Attributes) -> Attributes {
        let nearest_first = self.open.iter().rev().map(|&outer| defaults(&self.subgraphs[outer]));
        nearest_first.fold(Attributes::default(), Attributes::or)
    }

    fn attributes(&mut self) -> Result<Attributes, FormatError> {
        let mut set = Attributes::default();
        self.assignments(|graph, name, value| match name {
            "label" if value.raw.trim_ascii().is_empty() => set.label = Some(NONE),
            "label" => set.label = Some(graph.label(value)),
            "shape" => set.double_circle = Some(value.raw == "doublecircle"),
            _ => {}
        })?;
        Ok(set)
    }

    fn assignments(
        &mut self,
        mut each: impl FnMut(&mut Graph, &str, &Text),
    ) -> Result<(), FormatError> {
        while self.tokens.take(Token::OpenBracket) {
            while !self.tokens.take(Token::CloseBracket) {
                self.tokens.read("an attribute or `]`", &mut self.name)?;
                self.tokens.require(Token::Equals, "`=`")?;
                self.tokens.read("a value", &mut self.value)?;
                each(&mut self.graph, &self.name.raw, &self.value);
                let _ = self.tokens.take(Token::Comma) || self.tokens.take(Token::Semicolon);
            }
        }
        Ok(())
    }

    fn undirected(&self) -> FormatError {
        FormatError::at(self.tokens.place(), "an undirected graph is not a machine")
            .help("use `digraph` and `->`")
    }
}
