//! The syntax tree. Each item keeps its nodes in an arena of its own and has no spans, so an item
//! that only moves stays equal.

use std::ops::Index;
use std::sync::Arc;

pub type Text = Arc<str>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub u32);

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub kind: ItemKind,
    pub nodes: Vec<Node>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    Import(NodeId),
    Alphabet {
        side: Side,
        name: NodeId,
        body: Body,
    },
    Relation {
        name: NodeId,
        outputs: NodeId,
        distinguishes: bool,
        rule: NodeId,
    },
    Function {
        name: NodeId,
        parameters: Vec<Parameter>,
        signature: [NodeId; 2],
        body: Body,
    },
    Formula {
        name: NodeId,
        variables: Vec<NodeId>,
        body: NodeId,
    },
    Machine {
        name: NodeId,
        parameters: Vec<Parameter>,
        signature: Option<[NodeId; 2]>,
        body: Body,
    },
    Lts {
        name: NodeId,
        signature: Option<[NodeId; 2]>,
        body: Body,
    },
    Hypothesis {
        name: NodeId,
        subject: Option<NodeId>,
        assumes: bool,
        rule: NodeId,
        weight: Option<NodeId>,
    },
    Pair {
        name: NodeId,
        body: NodeId,
        relation: Option<NodeId>,
        under: Vec<NodeId>,
    },
    Suite {
        name: NodeId,
        subject: Option<NodeId>,
        body: NodeId,
    },
    Criterion {
        name: NodeId,
        subject: NodeId,
        body: NodeId,
    },
    Reduction {
        name: NodeId,
        signature: [NodeId; 2],
        rule: NodeId,
    },
    Wire {
        name: NodeId,
        rules: Vec<NodeId>,
    },
    Let {
        name: NodeId,
        parameters: Vec<Parameter>,
        body: NodeId,
    },
    Assert(NodeId),
    Show(NodeId),
    /// An item with a syntax error. Its nodes are the words in it, so that neither its name nor
    /// the symbols that it declares are reported as unknown elsewhere.
    Broken {
        keyword: Option<Text>,
        name: Option<NodeId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Inputs,
    Outputs,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Body {
    Block(Vec<NodeId>),
    Rule(NodeId),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub name: NodeId,
    pub annotation: NodeId,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Name(Text),
    /// A string, with its escapes replaced.
    Quoted(Text),
    Number(Text),
    Bool(bool),
    Class(NodeId),
    Sequence(Box<[NodeId]>),
    Set(Box<[NodeId]>),
    /// The candidates, and the correct ones.
    Pair([NodeId; 2]),
    Comprehension {
        is_sequence: bool,
        element: NodeId,
        clauses: Box<[Clause]>,
    },
    If([NodeId; 3]),
    Unary(&'static str, NodeId),
    Binary(&'static str, [NodeId; 2]),
    Call {
        callee: NodeId,
        arguments: Box<[Argument]>,
    },
    Member {
        of: NodeId,
        name: NodeId,
    },
    Lambda {
        parameters: Box<[NodeId]>,
        body: NodeId,
    },
    Type {
        name: NodeId,
        arguments: Box<[NodeId]>,
    },

    Claim(Box<Claim>),
    /// The parts between the hyphens.
    PropertyName(Box<[NodeId]>),

    Variable {
        name: NodeId,
        range: NodeId,
        start: NodeId,
    },
    Clock(NodeId),
    Magnitude(NodeId),
    /// Its span is the heading alone.
    State {
        initial: bool,
        name: NodeId,
        /// In a Moore machine.
        output: Option<NodeId>,
        entries: Box<[NodeId]>,
    },
    /// `state _ { … }`. Its span is the heading too.
    EveryState(Box<[NodeId]>),
    Transition(Box<Transition>),
    InputParameter {
        name: NodeId,
        range: NodeId,
    },
    /// The output `(v)`, or `VALUE(v)`.
    Computed {
        name: Option<NodeId>,
        arguments: Box<[NodeId]>,
    },
    /// The output `{ 220, 502 }`.
    Alternatives(Box<[NodeId]>),
    /// The output `_`.
    AnyOutput,
    Trigger {
        magnitude: NodeId,
        threshold: NodeId,
        target: NodeId,
    },
    /// A step of a transition system; without a label it is internal.
    Move {
        label: Option<(Side, NodeId)>,
        target: NodeId,
    },
    /// An empty pattern is `_`.
    Case {
        pattern: Box<[NodeId]>,
        value: NodeId,
    },

    /// A wire's `silence = 0.5;`.
    Setting {
        name: NodeId,
        value: NodeId,
    },
    /// A wire's `send HELO => "HELO x";` or the like.
    WireRule {
        verb: NodeId,
        subject: NodeId,
        text: Option<NodeId>,
    },

    /// What recovery skipped.
    Error,
    /// The last node, which spans the item.
    Whole,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    For { name: NodeId, source: NodeId },
    If(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Argument {
    pub name: Option<NodeId>,
    pub value: NodeId,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    pub kind: Option<NodeId>,
    pub subject: NodeId,
    pub property: Option<Property>,
    pub under: Vec<NodeId>,
    pub via: Option<Via>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Property {
    pub negated: bool,
    pub name: NodeId,
    /// A preposition and what follows it.
    pub operand: Option<(&'static str, NodeId)>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Via {
    Problem(NodeId),
    Evidence(NodeId),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Transition {
    /// Empty for `_`.
    pub pattern: Vec<NodeId>,
    /// If there are any, the pattern is one name.
    pub parameters: Vec<NodeId>,
    pub guard: Option<NodeId>,
    /// Missing in a Moore machine.
    pub output: Option<NodeId>,
    /// Missing if the machine stays.
    pub target: Option<NodeId>,
    /// Each variable and its new value.
    pub updates: Vec<[NodeId; 2]>,
}

impl Item {
    /// The node that names a declaration.
    pub fn name(&self) -> Option<NodeId> {
        use ItemKind::*;
        match self.kind {
            Import(_) | Assert(_) | Show(_) => None,
            Broken { name, .. } => name,
            Alphabet { name, .. }
            | Relation { name, .. }
            | Function { name, .. }
            | Formula { name, .. } => Some(name),
            Machine { name, .. }
            | Lts { name, .. }
            | Hypothesis { name, .. }
            | Pair { name, .. } => Some(name),
            Suite { name, .. }
            | Criterion { name, .. }
            | Reduction { name, .. }
            | Wire { name, .. }
            | Let { name, .. } => Some(name),
        }
    }

    pub fn is_statement(&self) -> bool {
        match &self.kind {
            ItemKind::Broken { keyword, .. } => {
                matches!(keyword.as_deref(), Some("assert" | "show"))
            }
            kind => matches!(kind, ItemKind::Assert(_) | ItemKind::Show(_)),
        }
    }

    /// Whether it has a name, string or number of this spelling.
    pub fn mentions(&self, spelling: &str) -> bool {
        self.nodes.iter().any(|node| node.text().is_some_and(|text| **text == *spelling))
    }

    /// The outputs that are listed in the place of one.
    pub fn alternatives<'i>(&'i self, output: &'i Option<NodeId>) -> &'i [NodeId] {
        match output.map(|output| &self[output]) {
            Some(Node::Alternatives(outputs)) => outputs,
            _ => output.as_slice(),
        }
    }

    pub fn whole(&self) -> NodeId {
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// The spelling of a name, string or number.
    ///
    /// # Panics
    /// On any other node: the grammar says which nodes are words.
    pub fn text(&self, node: NodeId) -> &Text {
        self[node].text().expect("the node is a word")
    }
}

impl Node {
    pub(super) fn claim(
        kind: Option<NodeId>,
        subject: NodeId,
        property: Option<Property>,
        grounds: Option<(Vec<NodeId>, Option<Via>)>,
    ) -> Node {
        let (under, via) = grounds.unwrap_or_default();
        Node::Claim(Box::new(Claim { kind, subject, property, under, via }))
    }

    /// The transitions and triggers of a state, or of `state _`.
    pub fn entries(&self) -> &[NodeId] {
        match self {
            Node::State { entries, .. } | Node::EveryState(entries) => entries,
            _ => &[],
        }
    }

    pub fn text(&self) -> Option<&Text> {
        match self {
            Node::Name(text) | Node::Quoted(text) | Node::Number(text) => Some(text),
            _ => None,
        }
    }
}

impl Index<NodeId> for Item {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.0 as usize]
    }
}
