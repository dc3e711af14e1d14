//! Where each construct may break. Only the parts that need a choice are named here: the keywords
//! and names between them are copied with a space each.

use tspec_core::solve::with_stack;

use super::copier::Copier;
use super::page::{Gap, Page, Role};
use crate::syntax::ParsedItem;
use crate::syntax::tree::{
    Argument, Body, Claim, Clause, ItemKind, Node, NodeId, Parameter, Transition, Via,
};

/// `items` are those of `text`, and have no mistakes.
pub fn file<'t>(text: &'t str, items: &[ParsedItem]) -> Page<'t> {
    let mut out = Copier::new(text, items);
    for parsed in items {
        (out.gap, out.keeps_blank) = (Gap::Line, true);
        Layout { parsed, out: &mut out }.group(Layout::item);
    }
    out.finish()
}

struct Layout<'l, 't> {
    parsed: &'l ParsedItem,
    out: &'l mut Copier<'t>,
}

impl<'l> Layout<'l, '_> {
    fn item(&mut self) {
        match &self.parsed.item.kind {
            ItemKind::Import(node) | ItemKind::Show(node) | ItemKind::Assert(node) => {
                self.node(*node)
            }
            ItemKind::Alphabet { body: Body::Block(symbols), .. } => {
                self.copy_until("{");
                return self.collection(symbols);
            }
            ItemKind::Function { name, parameters, body, .. } => {
                self.parameters(*name, parameters);
                return self.body(body, 1);
            }
            ItemKind::Machine { name, parameters, body, .. } => {
                self.parameters(*name, parameters);
                return self.body(body, 0);
            }
            ItemKind::Wire { rules, .. } => return self.block(rules, 1, Self::member),
            ItemKind::Alphabet { body, .. } | ItemKind::Lts { body, .. } => {
                return self.body(body, 0);
            }
            ItemKind::Relation { rule: value, .. }
            | ItemKind::Reduction { rule: value, .. }
            | ItemKind::Suite { body: value, .. }
            | ItemKind::Criterion { body: value, .. } => self.value(*value),
            ItemKind::Formula { name, variables, body } => {
                self.node(*name);
                self.out.gap = Gap::None;
                self.collection(variables);
                self.value(*body);
            }
            ItemKind::Hypothesis { rule, weight, .. } => {
                self.value(*rule);
                self.phrases(weight.as_slice());
            }
            ItemKind::Pair { body, relation, under, .. } => {
                self.value(*body);
                self.phrases(relation.as_slice());
                self.under(under);
            }
            ItemKind::Let { name, parameters, body } => {
                self.parameters(*name, parameters);
                self.value(*body);
            }
            ItemKind::Broken { .. } => unreachable!("a text with mistakes is not formatted"),
        }
        self.out.token();
    }

    fn parameters(&mut self, name: NodeId, parameters: &[Parameter]) {
        self.node(name);
        if !parameters.is_empty() {
            self.out.gap = Gap::None;
            self.list(parameters, Gap::SoftSpace, |this, parameter| {
                this.node(parameter.annotation)
            });
        }
    }

    /// A block with more than `most_inline` entries has a line for each.
    fn body(&mut self, body: &Body, most_inline: usize) {
        match body {
            Body::Block(entries) => self.block(entries, most_inline, Self::member),
            Body::Rule(rule) => {
                self.value(*rule);
                self.out.token();
            }
        }
    }

    fn node(&mut self, node: NodeId) {
        self.copy_up_to(node);
        with_stack(|| {
            // The tree has no parentheses, but a node's span starts inside those around it.
            if self.out.position() < self.parsed.span(node).start {
                self.brackets(|this| this.node(node));
            } else {
                self.bare(node);
            }
        });
    }

    fn bare(&mut self, node: NodeId) {
        match self.syntax(node) {
            Node::Number(digits) if digits.starts_with('-') => {
                self.prefix();
                self.out.token();
            }
            Node::Name(_) | Node::Quoted(_) | Node::Number(_) | Node::Bool(_) | Node::AnyOutput => {
                self.out.token()
            }
            Node::Class(name) => self.node(*name),
            Node::Pair(sides) => {
                self.brackets(|this| this.separated(sides, Gap::SoftSpace, Self::member))
            }
            Node::Sequence(members) | Node::Set(members) | Node::Alternatives(members) => {
                self.collection(members)
            }
            Node::Comprehension { element, clauses, .. } => self.brackets(|this| {
                this.node(*element);
                for &(Clause::For { source: part, .. } | Clause::If(part)) in clauses {
                    this.out.gap = Gap::SoftSpace;
                    this.group(|this| this.node(part));
                }
            }),
            Node::If(parts) => self.group(|this| this.conditional(*parts)),
            Node::Unary(operator, operand) => {
                if *operator == "-" {
                    self.prefix();
                }
                self.node(*operand);
            }
            Node::Binary("..=", [low, high]) => self.joined(&[*low, *high]),
            Node::Binary(operator, _) => self.group(|this| this.chain(node, operator)),
            Node::Call { callee, arguments } => {
                self.node(*callee);
                self.out.gap = Gap::None;
                self.arguments(arguments);
            }
            Node::Member { of, name } => self.joined(&[*of, *name]),
            Node::Lambda { parameters, body } => self.group(|this| {
                this.prefix();
                this.enclosed(parameters);
                this.value(*body);
            }),
            Node::Type { name, arguments } => {
                self.node(*name);
                if !arguments.is_empty() {
                    self.out.joint();
                    self.enclosed(arguments);
                }
            }
            Node::Claim(claim) => self.claim(claim),
            Node::PropertyName(parts) => self.joined(parts),
            Node::EveryState(entries) => self.block(entries, 1, Self::member),
            Node::InputParameter { range, .. } => self.node(*range),
            Node::Computed { name: None, arguments } => {
                self.brackets(|this| this.node(arguments[0]))
            }
            Node::Computed { name: Some(name), arguments } => self.applied(*name, arguments),
            Node::Setting { value, .. } => self.last_value(*value),
            Node::WireRule { subject, text, .. } => {
                self.node(*subject);
                self.phrases(text.as_slice());
                self.out.token();
            }
            Node::State { name, output, entries, .. } => {
                self.node(*name);
                output.inspect(|&output| self.node(output));
                self.block(entries, 1, Self::member);
            }
            Node::Transition(transition) => self.transition(transition),
            Node::Variable { range, start, .. } => {
                self.node(*range);
                self.last_value(*start);
            }
            Node::Clock(name) | Node::Magnitude(name) => {
                self.node(*name);
                self.out.token();
            }
            Node::Trigger { magnitude, threshold, target } => {
                self.node(*magnitude);
                self.out.gap = Gap::None;
                self.brackets(|this| this.node(*threshold));
                self.phrases(&[*target]);
                self.out.token();
            }
            Node::Move { label, target } => {
                if let Some((_, label)) = label {
                    self.prefix();
                    self.node(*label);
                    self.out.gap = Gap::Spill;
                }
                self.group(|this| this.node(*target));
                self.out.token();
            }
            Node::Case { pattern, value } => {
                self.pattern(pattern);
                self.last_value(*value);
            }
            Node::Error | Node::Whole => unreachable!("no sound item refers to these"),
        }
    }

    fn claim(&mut self, Claim { subject, property, under, via, .. }: &Claim) {
        self.node(*subject);
        if let Some(property) = property {
            self.spill(|this| {
                this.node(property.name);
                this.phrases(property.operand.map(|operand| operand.1).as_slice());
            });
        }
        let evidence = via.as_ref().map(|(Via::Problem(part) | Via::Evidence(part))| *part);
        let is_first = self.out.peek() == "via";
        self.phrases(evidence.filter(|_| is_first).as_slice());
        self.under(under);
        self.phrases(evidence.filter(|_| !is_first).as_slice());
    }

    fn under(&mut self, assumptions: &[NodeId]) {
        if !assumptions.is_empty() {
            self.spill(|this| this.separated(assumptions, Gap::Spill, Self::member));
        }
    }

    /// A name with a list in parentheses.
    fn applied(&mut self, name: NodeId, parts: &[NodeId]) {
        self.node(name);
        self.out.gap = Gap::None;
        self.list(parts, Gap::SoftSpace, Self::member);
    }

    fn transition(&mut self, transition: &Transition) {
        let Transition { pattern, parameters, guard, output, target, updates } = transition;
        if parameters.is_empty() {
            self.pattern(pattern)
        } else {
            self.applied(pattern[0], parameters)
        }
        if let Some(guard) = guard {
            self.brackets(|this| this.node(*guard));
        }
        match output {
            Some(output) => self.spill(|this| {
                this.node(*output);
                this.phrases(target.as_slice());
            }),
            None => self.phrases(target.as_slice()),
        }
        if self.out.peek() == ";" {
            self.out.token();
        } else {
            self.block(updates, usize::MAX, |this, &[_, value]| this.last_value(value));
        }
    }

    fn pattern(&mut self, symbols: &[NodeId]) {
        if symbols.is_empty() {
            self.out.token()
        } else {
            self.separated(symbols, Gap::Spill, Self::member)
        }
    }

    /// Each `else` of a ladder gets a line, or none does.
    fn conditional(&mut self, mut parts: [NodeId; 3]) {
        loop {
            let [condition, then, otherwise] = parts;
            self.group(|this| {
                this.node(condition);
                this.phrases(&[then]);
            });
            self.out.gap = Gap::SoftSpace;
            self.out.token();
            match self.syntax(otherwise) {
                Node::If(next) if self.out.peek() == "if" => parts = *next,
                _ => return self.node(otherwise),
            }
        }
    }

    /// Operators that bind alike. Conditions get a line each, and other operands fill lines.
    fn chain(&mut self, whole: NodeId, operator: &str) {
        let (mut first, mut rest) = (whole, Vec::new());
        while let Node::Binary(inner, [left, right]) = self.syntax(first)
            && family(inner) == family(operator)
            && self.parsed.span(first).start == self.out.position()
        {
            first = *left;
            rest.push(*right);
        }
        self.node(first);
        for operand in rest.into_iter().rev() {
            self.out.gap =
                if matches!(operator, "and" | "or") { Gap::SoftSpace } else { Gap::Spill };
            self.group(|this| this.node(operand));
        }
    }

    /// Nodes with one token and no space between them.
    fn joined(&mut self, parts: &[NodeId]) {
        self.node(parts[0]);
        for part in &parts[1..] {
            self.out.joint();
            self.node(*part);
        }
    }

    fn arguments(&mut self, arguments: &[Argument]) {
        match arguments {
            // One pair of brackets is enough to break at.
            [Argument { name: None, value }] if self.is_collection(*value) => {
                self.prefix();
                self.enclosed(&[*value]);
            }
            _ => self.list(arguments, Gap::SoftSpace, |this, argument| this.node(argument.value)),
        }
    }

    /// What follows `=` or the like. It moves to the next line if it then needs no other break.
    fn value(&mut self, node: NodeId) {
        self.copy_up_to(node);
        if self.is_collection(node) { self.node(node) } else { self.phrases(&[node]) }
    }

    fn last_value(&mut self, node: NodeId) {
        self.value(node);
        self.out.token();
    }

    /// Nodes that may each move to the next line, with the words before them.
    fn phrases(&mut self, nodes: &[NodeId]) {
        nodes.iter().for_each(|&node| self.spill(|this| this.node(node)));
    }

    /// Single words fill lines, and larger members get a line each.
    fn collection(&mut self, members: &[NodeId]) {
        let is_word = |&member: &NodeId| match self.syntax(member) {
            Node::Unary("-", operand) => self.syntax(*operand).text().is_some(),
            other => other.text().is_some() || matches!(other, Node::Bool(_)),
        };
        let gap = if members.iter().all(is_word) { Gap::Spill } else { Gap::SoftSpace };
        self.list(members, gap, Self::member);
    }

    fn list<T>(&mut self, members: &[T], gap: Gap, each: impl Fn(&mut Self, &T)) {
        if members.is_empty() {
            return self.empty_brackets();
        }
        self.brackets(|this| {
            this.separated(members, gap, each);
            this.out.page.push(Gap::None, ",", Role::LastComma);
        });
    }

    /// Members and then a closing token, with no break beside either bracket.
    fn enclosed(&mut self, members: &[NodeId]) {
        self.separated(members, Gap::Spill, Self::member);
        self.out.gap = Gap::None;
        self.out.token();
    }

    fn separated<T>(&mut self, members: &[T], gap: Gap, each: impl Fn(&mut Self, &T)) {
        for (position, member) in members.iter().enumerate() {
            if position > 0 {
                self.out.token();
                (self.out.gap, self.out.keeps_blank) = (gap, true);
            }
            self.group(|this| each(this, member));
        }
        self.out.skip_comma();
    }

    fn block<T>(&mut self, entries: &[T], most_inline: usize, each: impl Fn(&mut Self, &T)) {
        self.copy_until("{");
        if entries.is_empty() {
            return self.empty_brackets();
        }
        let gap = if entries.len() > most_inline { Gap::Line } else { Gap::SoftSpace };
        self.brackets(|this| {
            for (position, entry) in entries.iter().enumerate() {
                (this.out.gap, this.out.keeps_blank) = (gap, position > 0);
                this.group(|this| each(this, entry));
            }
        });
    }

    fn brackets(&mut self, inside: impl FnOnce(&mut Self)) {
        let padding = if self.out.peek() == "{" { Gap::SoftSpace } else { Gap::Soft };
        self.group(|this| {
            this.out.token();
            this.out.gap = padding;
            inside(this);
            this.out.closer(padding);
        });
    }

    fn empty_brackets(&mut self) {
        self.group(|this| {
            this.out.token();
            this.out.closer(Gap::None);
        });
    }

    fn spill(&mut self, inside: impl FnOnce(&mut Self)) {
        self.out.gap = Gap::Spill;
        self.group(inside);
    }

    fn group(&mut self, inside: impl FnOnce(&mut Self)) {
        self.out.page.open();
        inside(self);
        self.out.page.close();
    }

    fn member(&mut self, node: &NodeId) {
        self.node(*node);
    }

    /// Copies a token with no space after it.
    fn prefix(&mut self) {
        self.out.token();
        self.out.gap = Gap::None;
    }

    /// Copies the words before a node, short of any parentheses around it.
    fn copy_up_to(&mut self, node: NodeId) {
        while self.out.position() < self.parsed.span(node).start && self.out.peek() != "(" {
            self.out.token();
        }
    }

    fn copy_until(&mut self, token: &str) {
        while self.out.peek() != token {
            self.out.token();
        }
    }

    fn is_collection(&self, node: NodeId) -> bool {
        matches!(
            self.syntax(node),
            Node::Set(_) | Node::Sequence(_) | Node::Comprehension { .. } | Node::Pair(_)
        )
    }

    fn syntax(&self, node: NodeId) -> &'l Node {
        &self.parsed.item[node]
    }
}

/// One operator for all that bind as tightly.
fn family(operator: &str) -> &str {
    match operator {
        "-" | "++" => "+",
        "/" | "%" => "*",
        other => other,
    }
}
