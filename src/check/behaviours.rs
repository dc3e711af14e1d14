//! The check of functions, formulas and relations.

use std::sync::Arc;

use tspec_core::Alphabet;
use tspec_core::finite::{self, Formula, VARIABLES};
use tspec_core::solve::with_stack;

use super::checker::Checker;
use super::vocabulary::symbols;
use super::{Answer, Meaning, Term, TermId};
use crate::source::Code;
use crate::syntax::tree::{Body, ItemKind, Node, NodeId};
use crate::value::{Type, Value, Vocabulary};

impl Checker<'_, '_> {
    /// An alphabet of any kind of values, and the type of its members.
    fn space(&mut self, name: NodeId) -> (TermId, Type) {
        let set = self.expect(name, &Type::set(Type::Error));
        (set, self.type_of(set).element().unwrap_or(Type::Error))
    }

    pub(super) fn function(&mut self, name: NodeId, signature: [NodeId; 2], body: &Body) -> TermId {
        let [(inputs, input), (outputs, output)] = signature.map(|side| {
            let name = self.item.text(side);
            if &**name == "Nat" && self.outer.scope.find(name).is_none() {
                self.note(side, || Meaning::Type);
                return (None, Type::Num);
            }
            let (set, member) = self.space(side);
            (Some(set), member)
        });
        let mut cases = Vec::new();
        match *body {
            Body::Rule(rule) => {
                let is_lambda = matches!(self.item[rule], Node::Lambda { .. });
                let Some(body) = (if is_lambda {
                    self.bind(rule, std::slice::from_ref(&input))
                } else {
                    Some(rule)
                }) else {
                    return self.poison();
                };
                let mut answer = self.answer(body, &output);
                answer.takes_input = is_lambda;
                self.locals.truncate(self.locals.len() - usize::from(is_lambda));
                cases.push((Box::default(), answer));
            }
            Body::Block(ref entries) => {
                for &entry in entries {
                    let Node::Case { pattern, value } = &self.item[entry] else {
                        return self.poison();
                    };
                    let pattern =
                        pattern.iter().map(|&symbol| self.pattern(symbol, &input)).collect();
                    cases.push((pattern, self.answer(*value, &output)));
                }
            }
        }
        let term = match (inputs, outputs) {
            (Some(inputs), Some(outputs)) => {
                Term::Function { signature: [inputs, outputs], cases: cases.into() }
            }
            (Some(_), None) => {
                return self
                    .unsupported(signature[1], "functions from finitely many inputs to `Nat`");
            }
            (None, _) if let Some(case) = cases.iter().find(|case| case.1.is_set) => {
                return self.unsupported(
                    self.body.node(case.1.term),
                    "nondeterministic functions on `Nat`",
                );
            }
            (None, _) => Term::Program { outputs, cases: cases.into() },
        };
        self.add(term, name, Type::function(input, output))
    }

    /// A name in a pattern is a symbol, whatever else it names.
    fn pattern(&mut self, node: NodeId, input: &Type) -> TermId {
        self.note_symbol(node, input.vocabulary());
        match &self.item[node] {
            Node::Name(name) if !matches!(input, Type::Symbol(Some(known)) if !known.symbols.contains(name)) => {
                self.add(Term::Constant(Value::symbol(name)), node, Type::Symbol(None))
            }
            Node::Name(_) => self.symbol(node, Some(input)),
            _ => self.infer(node, Some(input)),
        }
    }

    /// One output, or a set of them.
    fn answer(&mut self, node: NodeId, output: &Type) -> Answer {
        let several = Type::set(output.clone());
        let is_set = output.element().is_none() && self.looks_like_set(node, output);
        let term = self.infer(node, Some(if is_set { &several } else { output }));
        // Which outputs the alphabet has is left to evaluation, so a number may meet a symbol.
        let fits = |actual: &Type, wanted: &Type| actual.join(wanted).is_some();
        let actual = self.type_of(term).clone();
        let is_set = !fits(&actual, output);
        if is_set && !fits(&actual, &several) {
            self.fail(self.error(
                Code::Mismatch,
                node,
                format!("expected {output} or {several}, found {actual}"),
            ));
        }
        Answer { term, is_set, takes_input: false }
    }

    fn looks_like_set(&mut self, mut node: NodeId, output: &Type) -> bool {
        while let Node::If([_, branch, _]) = self.item[node] {
            node = branch;
        }
        match &self.item[node] {
            Node::Set(_)
            | Node::Comprehension { is_sequence: false, .. }
            | Node::Binary("|" | "&" | "..=", _) => true,
            Node::Binary("-", [left, _]) => with_stack(|| self.looks_like_set(*left, output)),
            Node::Name(name) if !matches!(output, Type::Symbol(Some(known)) if known.symbols.contains(name)) =>
            {
                let key = self.outer.scope.find(name);
                let may_be_set = key.filter(|key| {
                    matches!(
                        self.outer.syntax(*key).kind,
                        ItemKind::Alphabet { .. } | ItemKind::Let { .. }
                    )
                });
                may_be_set
                    .and_then(|key| self.outer.declared(key))
                    .is_some_and(|declared| matches!(declared.result, Type::Set(_)))
            }
            _ => false,
        }
    }

    pub(super) fn relation(
        &mut self,
        name: NodeId,
        outputs: NodeId,
        distinguishes: bool,
        node: NodeId,
    ) -> TermId {
        let (outputs, output) = self.space(outputs);
        let is_predicate = matches!(self.item[node], Node::Lambda { .. });
        let rule = if is_predicate {
            self.lambda(node, &[output.clone(), output], &Type::Bool)
        } else {
            self.expect(node, &Type::set(Type::set(output)))
        };
        self.add(
            Term::Relation { outputs, distinguishes, rule, is_predicate },
            name,
            Type::Relation,
        )
    }

    pub(super) fn formula(&mut self, name: NodeId, names: &[NodeId], body: NodeId) -> TermId {
        let variables = Alphabet::new(symbols(self.item, names));
        if let Some(position) = (0..names.len())
            .find(|&at| variables.find(self.item.text(names[at])) != Some(at as u32))
        {
            let message = format!("there are two variables `{}`", self.item.text(names[position]));
            return self.fail(self.error(Code::Duplicate, names[position], message));
        } else if VARIABLES.admit(variables.len()).is_err() {
            let message = format!("this passes {VARIABLES}");
            return self.fail(self.error(Code::Limit, name, message));
        }
        let role = format!("a variable of `{}`", self.item.text(name));
        let vocabulary = Vocabulary::new(role, variables.clone(), self.home(name));
        names
            .iter()
            .for_each(|&name| self.note(name, || Meaning::Symbol(Some(vocabulary.clone()))));
        let mut formula = Formula { variables: variables.len(), terms: Vec::new() };
        if self.logical(body, &vocabulary, &mut formula.terms).is_none() {
            return self.poison();
        }
        let input = Type::set(Type::Symbol(Some(vocabulary)));
        self.add(Term::Formula(variables, formula), name, Type::function(input, Type::Bool))
    }

    /// Adds the terms of a part of a formula, and gives the position of the last.
    fn logical(
        &mut self,
        node: NodeId,
        variables: &Arc<Vocabulary>,
        terms: &mut Vec<finite::Term>,
    ) -> Option<u32> {
        use finite::Term::*;
        let item = self.item;
        if matches!(item[node], Node::Name(_)) {
            self.note_symbol(node, Some(variables));
        }
        let mut part = |node: NodeId| with_stack(|| self.logical(node, variables, terms));
        let term = match &item[node] {
            &Node::Bool(truth) => Constant(truth),
            Node::Name(name) if let Some(variable) = variables.symbols.find(name) => {
                Variable(variable)
            }
            &Node::Unary("not", operand) => Not(part(operand)?),
            &Node::Binary("and", [a, b]) => And(part(a)?, part(b)?),
            &Node::Binary("or", [a, b]) => Or(part(a)?, part(b)?),
            &Node::Binary("==", [a, b]) => Same(part(a)?, part(b)?),
            &Node::Binary("!=", [a, b]) => Differ(part(a)?, part(b)?),
            &Node::If([a, b, c]) => If(part(a)?, part(b)?, part(c)?),
            other => {
                self.fail(match other {
                    Node::Name(_) => self.foreign_symbol(node, &variables.role, &variables.symbols),
                    _ => self
                        .error(Code::Misplaced, node, "a formula cannot have this")
                        .help("it is made of its variables, `true`, `false`, `not`, `and`, `or`, `==`, `!=` and `if`"),
                });
                return None;
            }
        };
        terms.push(term);
        Some(terms.len() as u32 - 1)
    }
}
