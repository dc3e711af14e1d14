//! The check of pairs, and of the declarations that are about one.

use std::sync::Arc;

use super::checker::Checker;
use super::overloads::Operand;
use super::{Term, TermId};
use crate::builtins::Form;
use crate::source::Code;
use crate::syntax::tree::{ItemKind, Node, NodeId};
use crate::value::{Shape, Type};

impl Checker<'_, '_> {
    pub(super) fn pair(
        &mut self,
        name: NodeId,
        body: NodeId,
        relation: Option<NodeId>,
        under: &[NodeId],
    ) -> TermId {
        let mut pair = match self.item[body] {
            // It is listed only after the hypotheses have narrowed it.
            Node::Pair(sides) => self.sides(body, sides),
            _ => {
                let pair = self.infer(body, Some(&Type::Pair(Arc::new(Type::Never))));
                self.of_kind(pair, "a Pair", |found| {
                    matches!(found, Type::Pair(_)).then_some(Type::Never)
                })
                .0
            }
        };
        for &domain in under {
            pair = self.operator(
                Form::Operator,
                "under",
                name,
                [Operand::Term(pair), Operand::Node(domain)],
                None,
            );
        }
        let relation = relation.map(|relation| self.expect(relation, &Type::Relation));
        self.add(Term::Settled { pair, relation }, name, self.type_of(pair).clone())
    }

    /// `(C, E)` as an expression.
    pub(super) fn unnamed_pair(&mut self, node: NodeId, sides: [NodeId; 2]) -> TermId {
        let pair = self.sides(node, sides);
        self.add(Term::Settled { pair, relation: None }, node, self.type_of(pair).clone())
    }

    fn sides(&mut self, node: NodeId, sides: [NodeId; 2]) -> TermId {
        let [(candidates, any), (correct, right)] = sides.map(|side| self.domain(side));
        // Domains alone name no inputs, so such a pair has those in scope.
        if [candidates, correct].iter().all(|&side| !matches!(self.type_of(side), Type::Set(_))) {
            self.body.input_alphabets =
                super::vocabulary::input_alphabets(self.outer.db, self.key.file);
        }
        let Some(joined) = right.join(&any) else {
            let message =
                format!("the candidates are each a {any}, but the correct ones a {right}");
            return self.fail(self.error(Code::Mismatch, sides[1], message));
        };
        // The correct candidates know best what the inputs are called.
        let behaviour =
            if matches!(right, Type::Function(_) | Type::Never) { joined } else { right };
        // An error in it is shown at the name that the item declares, or else here.
        let place = if let ItemKind::Pair { name, .. } = self.item.kind { name } else { node };
        self.add(Term::Pair { candidates, correct }, place, Type::Pair(Arc::new(behaviour)))
    }

    /// Any domain, and the type of its candidates.
    fn domain(&mut self, node: NodeId) -> (TermId, Type) {
        let domain = self.infer(node, None);
        self.of_kind(domain, "a Domain or a set of machines or functions", Type::candidate)
    }

    /// The term and the kind of behaviour that it is over, or an error that names what was `wanted`.
    fn of_kind(
        &mut self,
        term: TermId,
        wanted: &str,
        behaviour: impl Fn(&Type) -> Option<Type>,
    ) -> (TermId, Type) {
        match (self.type_of(term), behaviour(self.type_of(term))) {
            (Type::Error, _) => (term, Type::Error),
            (_, Some(behaviour)) => (term, behaviour),
            (found, None) => {
                let error = self.error(
                    Code::Mismatch,
                    self.body.node(term),
                    format!("expected {wanted}, found {found}"),
                );
                (self.fail(error), Type::Error)
            }
        }
    }

    /// The machine or pair after `for`, and its kind of behaviour.
    fn subject(&mut self, name: NodeId) -> (TermId, Type) {
        self.subject = self.outer.scope.find(self.item.text(name));
        let subject = self.infer(name, Some(&Type::machine()));
        self.of_kind(subject, "a Machine or a Pair", |found| match found {
            Type::Machine(_) => Some(found.clone()),
            Type::Pair(behaviour) => Some(Type::clone(behaviour)),
            _ => None,
        })
    }

    pub(super) fn suite(&mut self, subject: Option<NodeId>, body: NodeId) -> TermId {
        let Some(name) = subject else {
            let suite = self.infer(body, Some(&Type::Suite(Arc::new(Type::Never))));
            if matches!(self.type_of(suite), Type::Suite(_) | Type::Error) {
                return suite;
            }
            let error = self.error(
                Code::Mismatch,
                body,
                format!("expected a Suite, found {}", self.type_of(suite)),
            );
            return self.fail(
                error.help("say which machine or pair the tests are for: `suite T for M = …`"),
            );
        };
        let (subject, behaviour) = self.subject(name);
        let tests = self.expect(body, &Type::set(behaviour.test()));
        self.add(Term::Suite { subject, tests }, body, Type::Suite(Arc::new(behaviour)))
    }

    pub(super) fn hypothesis(
        &mut self,
        subject: Option<NodeId>,
        assumes: bool,
        node: NodeId,
        weight: Option<NodeId>,
    ) -> TermId {
        let (subject, behaviour) = subject.map(|name| self.subject(name)).unzip();
        // A candidate has the subject's inputs, but its own outputs and states.
        let behaviour = behaviour.map(|behaviour| match behaviour {
            Type::Machine(shape) => {
                Type::Machine(Shape { inputs: shape.inputs, ..Shape::default() })
            }
            other => other,
        });
        let is_predicate = matches!(self.item[node], Node::Lambda { .. });
        let (rule, behaviour) = match behaviour {
            None if is_predicate => {
                let error =
                    self.error(Code::Misplaced, node, "a predicate needs to know what it is about");
                return self.fail(error.help("write `hypothesis H for M assumes |m| …`"));
            }
            None => self.domain(node),
            Some(behaviour) if is_predicate => {
                (self.lambda(node, std::slice::from_ref(&behaviour), &Type::Bool), behaviour)
            }
            Some(behaviour) => {
                (self.expect(node, &Type::Domain(Arc::new(behaviour.clone()))), behaviour)
            }
        };
        let weight = weight.map(|weight| self.expect(weight, &Type::Num));
        self.add(
            Term::Hypothesis { subject, assumes, rule, is_predicate, weight },
            node,
            Type::Hypothesis(Arc::new(behaviour)),
        )
    }

    pub(super) fn criterion(&mut self, subject: NodeId, body: NodeId) -> TermId {
        let (subject, behaviour) = self.subject(subject);
        let of_type = Type::Criterion(Arc::new(behaviour));
        let criterion = self.expect(body, &of_type);
        self.add(Term::Criterion { subject, criterion }, body, of_type)
    }

    pub(super) fn reduction(
        &mut self,
        name: NodeId,
        signature: [NodeId; 2],
        node: NodeId,
    ) -> TermId {
        let [(source, from), (target, to)] = signature.map(|side| self.subject(side));
        let rule = self.lambda(node, &[to.test()], &Type::set(from.test()));
        self.add(
            Term::Reduction { signature: [source, target], rule },
            name,
            Type::Reduction(Arc::new([from, to])),
        )
    }
}
