//! The check of each kind of item.

use std::sync::Arc;

use super::checker::{Checker, Declared};
use super::vocabulary::{block_alphabets, symbols};
use super::{Guard, Need, Term, TermId};
use crate::source::Code;
use crate::syntax::tree::{Body, ItemKind, Node, NodeId, Parameter};
use crate::theory::{Alphabet, SymbolSet};
use crate::value::{Set, Shape, Type, Value, Vocabulary};

impl Checker<'_, '_> {
    pub(super) fn item(&mut self) -> Declared {
        let mut parameters = Vec::new();
        let term = match &self.item.kind {
            ItemKind::Import(_) => return Type::Error.into(),
            ItemKind::Broken { .. } => self.poison(),
            ItemKind::Alphabet { name, body: Body::Block(members), .. } => {
                self.alphabet(*name, members)
            }
            ItemKind::Alphabet { body: Body::Rule(rule), .. } => {
                self.expect(*rule, &Type::set(Type::Error))
            }
            ItemKind::Machine { name, signature, body } => self.machine(*name, *signature, body),
            ItemKind::Suite { subject, body, .. } => self.suite(*subject, *body),
            ItemKind::Hypothesis { subject, assumes, rule, weight, .. } => {
                self.hypothesis(*subject, *assumes, *rule, *weight)
            }
            ItemKind::Let { parameters: declared, body, .. } => {
                declared.iter().for_each(|parameter| self.parameter(parameter));
                parameters = self.locals.clone();
                self.infer(*body, None)
            }
            ItemKind::Assert(claim) => self.claim(*claim),
            ItemKind::Show(value) => {
                // On the command line, a file by itself is a machine to convert.
                let is_bare_load =
                    self.key.file.inline(self.outer.db).is_some() && self.is_load(*value);
                self.infer(*value, is_bare_load.then(Type::machine).as_ref())
            }
            ItemKind::Relation { name, .. } => self.unsupported(*name, "relations"),
            ItemKind::Function { name, .. } => self.unsupported(*name, "functions"),
            ItemKind::Formula { name, .. } => self.unsupported(*name, "formulas"),
            ItemKind::Lts { name, .. } => self.unsupported(*name, "transition systems"),
            ItemKind::Pair { name, .. } => self.unsupported(*name, "pairs"),
            ItemKind::Criterion { name, .. } => self.unsupported(*name, "criteria"),
            ItemKind::Reduction { name, .. } => self.unsupported(*name, "reductions"),
        };
        Declared { parameters, result: self.type_of(term).clone() }
    }

    fn alphabet(&mut self, name: NodeId, members: &[NodeId]) -> TermId {
        let symbols = symbols(self.item, members);
        if symbols.len() < members.len() {
            let mut seen = SymbolSet::default();
            let is_repeat = |member: &&NodeId| {
                (seen.len(), seen.intern(self.item.text(**member))).0 == seen.len()
            };
            let again = *members.iter().find(is_repeat).expect("a symbol repeats");
            return self.fail(self.error(
                Code::Duplicate,
                again,
                format!("`{}` is listed twice", self.item.text(again)),
            ));
        }
        let set = match Set::of_symbols(&symbols) {
            Ok(set) => set,
            Err(limit) => {
                return self.fail(self.error(
                    Code::Limit,
                    name,
                    format!("this passes the limit of {} {}", limit.most, limit.counts),
                ));
            }
        };
        let is_numeric = !members.is_empty()
            && set.listed_with_repeats().iter().all(|member| matches!(member, Value::Num(_)));
        let vocabulary =
            Vocabulary { role: format!("in `{}`", self.item.text(name)), symbols: symbols.into() };
        self.add(
            Term::Constant(Value::Set(set)),
            name,
            Type::set(if is_numeric {
                Type::Num
            } else {
                Type::Symbol(Some(Arc::new(vocabulary)))
            }),
        )
    }

    fn machine(&mut self, name: NodeId, signature: Option<[NodeId; 2]>, body: &Body) -> TermId {
        let signature = signature
            .map(|sides| sides.map(|side| self.expect(side, &Type::set(Type::Symbol(None)))));
        let (term, [mut inputs, mut outputs, states]) = match body {
            Body::Block(members) => {
                let extended = |node: &Node| match node {
                    Node::Transition(transition) => {
                        transition.guard.is_some() || !transition.updates.is_empty()
                    }
                    other => matches!(
                        other,
                        Node::Variable { .. }
                            | Node::Clock(_)
                            | Node::Magnitude(_)
                            | Node::Trigger { .. }
                    ),
                };
                if let Some(position) = self.item.nodes.iter().position(extended) {
                    return self.unsupported(
                        NodeId(position as u32),
                        "machines with variables, guards, clocks or magnitudes",
                    );
                }
                (
                    Term::Machine(signature),
                    block_alphabets(self.item, members).map(|symbols| Some(Alphabet::new(symbols))),
                )
            }
            Body::Rule(rule) => {
                let machine = self.expect(*rule, &Type::machine());
                let Type::Machine(Shape { inputs, outputs, states }) = self.type_of(machine) else {
                    return self.poison();
                };
                (
                    Term::Named { machine, signature },
                    [inputs, outputs, states]
                        .map(|known| known.as_ref().map(|known| known.symbols.clone())),
                )
            }
        };
        if let Some(sides) = signature {
            [inputs, outputs] = sides.map(|side| match self.type_of(side).element() {
                Some(Type::Symbol(Some(known))) => Some(known.symbols.clone()),
                _ => None,
            });
        }
        self.add(
            term,
            name,
            Type::Machine(Shape::new(self.item.text(name), [inputs, outputs, states])),
        )
    }

    /// The machine after `for`.
    fn subject(&mut self, name: NodeId) -> TermId {
        self.subject = self.outer.scope.names.get(self.item.text(name)).copied();
        self.expect(name, &Type::machine())
    }

    fn suite(&mut self, subject: Option<NodeId>, body: NodeId) -> TermId {
        let Some(name) = subject else {
            let suite = self.infer(body, Some(&Type::Suite(Arc::new(Type::machine()))));
            if matches!(self.type_of(suite), Type::Suite(_) | Type::Error) {
                return suite;
            }
            let error = self.error(
                Code::Mismatch,
                body,
                format!("expected a Suite, found {}", self.type_of(suite)),
            );
            return self
                .fail(error.help("say which machine the tests are for: `suite T for M = …`"));
        };
        let subject = self.subject(name);
        let behaviour = self.type_of(subject).clone();
        let tests = self.expect(body, &Type::set(behaviour.test()));
        self.add(Term::Suite { subject, tests }, body, Type::Suite(Arc::new(behaviour)))
    }

    fn hypothesis(
        &mut self,
        subject: Option<NodeId>,
        assumes: bool,
        node: NodeId,
        weight: Option<NodeId>,
    ) -> TermId {
        let behaviour =
            subject.map(|name| self.subject(name)).map(|subject| self.type_of(subject).clone());
        let is_predicate = matches!(self.item[node], Node::Lambda { .. });
        let rule = match behaviour {
            None if is_predicate => {
                let error =
                    self.error(Code::Misplaced, node, "a predicate needs to know what it is about");
                self.fail(error.help("write `hypothesis H for M assumes |m| …`"))
            }
            // A candidate has the subject's inputs, but its own outputs and states.
            Some(Type::Machine(shape)) if is_predicate => self.lambda(
                node,
                Type::Machine(Shape { inputs: shape.inputs, ..Shape::default() }),
                &Type::Bool,
            ),
            Some(_) if is_predicate => self.lambda(node, Type::Error, &Type::Bool),
            _ => self.expect(node, &Type::Domain(Arc::new(Type::machine()))),
        };
        let weight = weight.map(|weight| self.expect(weight, &Type::Num));
        self.add(
            Term::Hypothesis { assumes, rule, is_predicate, weight },
            node,
            Type::Hypothesis(Arc::new(Type::machine())),
        )
    }

    fn parameter(&mut self, parameter: &Parameter) {
        let name = self.item.text(parameter.name);
        if self.locals.iter().any(|local| local.0 == *name) {
            self.fail(self.error(
                Code::Duplicate,
                parameter.name,
                format!("there are two parameters `{name}`"),
            ));
        }
        let (of_type, guard) = self.annotation(parameter.annotation);
        self.locals.push((name.clone(), of_type));
        self.body.parameters.push(guard);
    }

    fn annotation(&mut self, node: NodeId) -> (Type, Guard) {
        const NAMES: [&str; 12] = [
            "Int",
            "Num",
            "Bool",
            "Symbol",
            "Set",
            "Seq",
            "Machine",
            "Suite",
            "Domain",
            "Hypothesis",
            "Report",
            "Tree",
        ];
        let Node::Type { name, arguments } = &self.item[node] else {
            unreachable!("an annotation is a type")
        };
        let (text, machine) = (self.item.text(*name), Arc::new(Type::machine()));
        let declared = self.outer.scope.names.get(text).copied().filter(|key| {
            matches!(
                key.syntax(self.outer.db).kind,
                ItemKind::Alphabet { .. } | ItemKind::Broken { .. }
            )
        });
        let plain = match (&**text, &arguments[..], declared) {
            (_, [], Some(key)) => {
                let alphabet = self.infer(*name, None);
                let element = self.type_of(alphabet).element().unwrap_or(Type::Error);
                return (element, Guard::In(self.need(Need::Declaration(key, text.clone()))));
            }
            ("Set" | "Seq", [element], _) => {
                let (element, guard) = crate::solve::with_stack(|| self.annotation(*element));
                let collection = self.collection(
                    node,
                    if &**text == "Set" { Type::set } else { Type::seq },
                    element,
                );
                return (
                    collection,
                    if guard == Guard::Nothing { guard } else { Guard::Each(Box::new(guard)) },
                );
            }
            ("Int", [], _) => return (Type::Num, Guard::Whole),
            ("Num", [], _) => Type::Num,
            ("Bool", [], _) => Type::Bool,
            ("Symbol", [], _) => Type::Symbol(None),
            ("Machine", [], _) => Type::machine(),
            ("Suite", [], _) => Type::Suite(machine),
            ("Domain", [], _) => Type::Domain(machine),
            ("Hypothesis", [], _) => Type::Hypothesis(machine),
            ("Report", [], _) => Type::Report,
            ("Tree", [], _) => Type::Tree,
            _ => {
                let error = if NAMES.contains(&&**text) || declared.is_some() {
                    self.error(
                        Code::Arguments,
                        node,
                        "`Set` and `Seq` take one type in angle brackets, and other types none",
                    )
                } else {
                    let alphabets = self.outer.scope.names.keys().map(|name| &**name);
                    self.error(
                        Code::UnknownBuiltin,
                        *name,
                        format!("there is no type or alphabet `{text}`"),
                    )
                    .suggest(text, NAMES.into_iter().chain(alphabets))
                };
                self.fail(error);
                Type::Error
            }
        };
        (plain, Guard::Nothing)
    }
}
