//! Assertions and their properties.

use tspec_core::classes::Problem;
use tspec_core::wording::list;

use super::checker::Checker;
use super::overloads::Operand;
use super::{Expectation, Meaning, Term, TermId};
use crate::builtins::pairs::CLASSES;
use crate::builtins::{self, Bindings, Form};
use crate::source::Code;
use crate::syntax::tree::{Claim, Node, NodeId, Property, Via};
use crate::value::{Number, Type};

impl Checker<'_, '_> {
    /// A claim in parentheses. One that has only `under` is its subject, narrowed.
    pub(super) fn inner_claim(&mut self, node: NodeId, claim: &Claim) -> TermId {
        if claim.property.is_some() || claim.via.is_some() || self.is_class_claim(claim.subject) {
            return self.claim(node);
        }
        let subject = self.infer(claim.subject, None);
        self.narrow(subject, &claim.under)
    }

    fn is_class_claim(&self, node: NodeId) -> bool {
        matches!(self.item[node], Node::Binary("in" | "not in", [_, class]) if matches!(self.item[class], Node::Class(_)))
    }

    pub(super) fn claim(&mut self, node: NodeId) -> TermId {
        let Node::Claim(claim) = &self.item[node] else { unreachable!("an assertion has a claim") };
        let Claim { kind, subject, property, under, via } = &**claim;
        if property.is_none() && self.is_class_claim(*subject) {
            return self.in_class(*subject, *kind, under, via.as_ref());
        } else if let Some(Via::Problem(evidence) | Via::Evidence(evidence)) = via {
            return self.fail(self.error(
                Code::Misplaced,
                *evidence,
                "`via` goes only with `in Class`",
            ));
        }
        let Some(property) = property else {
            if let Some(&domain) = under.first() {
                return self.fail(self.error(
                    Code::Misplaced,
                    domain,
                    "`under` goes only with a property, such as `is complete`",
                ));
            }
            let truth = self.expect(*subject, &Type::Bool);
            // In `assert machine M in D`, the kind is that of the left side.
            let first = if let Term::Builtin { arguments, .. } = self.body.term(truth) {
                arguments[0].unwrap_or(truth)
            } else {
                truth
            };
            let first = if let (Node::Binary("not in", _), Term::Builtin { arguments, .. }) =
                (&self.item[*subject], self.body.term(first))
            {
                arguments[0].unwrap_or(first)
            } else {
                first
            };
            return if self.has_kind(first, *kind) { truth } else { self.poison() };
        };
        let expected = kind.and_then(|kind| match &**self.item.text(kind) {
            "machine" => Some(Type::machine()),
            "lts" => Some(Type::lts()),
            _ => None,
        });
        let mut subject = self.infer(*subject, expected.as_ref());
        if !self.has_kind(subject, *kind) {
            subject = self.poison();
        }
        if let (Some(&domain), false) = (
            under.first(),
            matches!(
                self.type_of(subject),
                Type::Suite(_) | Type::Criterion(_) | Type::Reduction(_) | Type::Error
            ),
        ) {
            subject = self.fail(self.error(
                Code::Misplaced,
                domain,
                format!(
                    "`under` narrows a claim about a suite, a criterion or a reduction, not about a {}",
                    self.type_of(subject)
                ),
            ));
        }
        let subject = self.narrow(subject, under);
        let truth = self.property(node, subject, property);
        if property.negated { self.negate(truth, node) } else { truth }
    }

    fn narrow(&mut self, subject: TermId, under: &[NodeId]) -> TermId {
        under.iter().fold(subject, |subject, &domain| {
            self.operator(
                Form::Operator,
                "under",
                self.body.node(subject),
                [Operand::Term(subject), Operand::Node(domain)],
                None,
            )
        })
    }

    /// `node` is `P in Class …` or `P not in Class …`.
    pub(super) fn in_class(
        &mut self,
        node: NodeId,
        kind: Option<NodeId>,
        under: &[NodeId],
        via: Option<&Via>,
    ) -> TermId {
        let item = self.item;
        let Node::Binary(operator, [pair, class]) = item[node] else {
            unreachable!("it is an `in`")
        };
        let Node::Class(numeral) = item[class] else { unreachable!("it is a class") };
        self.note(numeral, || Meaning::Type);
        self.expecting(numeral, |_| Expectation::OneOf(CLASSES.to_vec()));
        let Some(number) = CLASSES.iter().position(|class| **class == **item.text(numeral)) else {
            let error = self.error(
                Code::UnknownName,
                numeral,
                format!("there is no Class {}", item.text(numeral)),
            );
            return self.fail(error.help(format!("the classes are {}", list(&CLASSES, "and"))));
        };
        let pair = self.infer(pair, Some(&Type::Pair(Type::Never.into())));
        if !self.has_kind(pair, kind) {
            return self.poison();
        }
        let pair = Operand::Term(self.narrow(pair, under));
        let class = Operand::Term(self.add(
            Term::Constant(Number::from(number + 1).into()),
            class,
            Type::Num,
        ));
        let truth = match via {
            None => self.operator(Form::Operator, "in Class", node, [pair, class], None),
            Some(&Via::Evidence(evidence)) => self.operator(
                Form::Operator,
                "via",
                node,
                [pair, class, Operand::Node(evidence)],
                None,
            ),
            Some(&Via::Problem(problem)) => {
                let (name, goals) = (item.text(problem), Problem::GOALS.iter().map(|goal| goal.0));
                self.note(problem, || Meaning::Type);
                self.expecting(problem, |_| Expectation::OneOf(goals.clone().collect()));
                let Some(goal) = goals.clone().position(|goal| goal == &**name) else {
                    let error = self.error(
                        Code::UnknownName,
                        problem,
                        format!("there is no problem `{name}`"),
                    );
                    return self.fail(error.help(format!(
                        "the problems are {}",
                        list(&Vec::from_iter(goals), "and")
                    )));
                };
                let goal = self.add(Term::Constant(Number::from(goal).into()), problem, Type::Num);
                self.operator(
                    Form::Operator,
                    "via reduction to",
                    node,
                    [pair, class, Operand::Term(goal)],
                    None,
                )
            }
        };
        if operator == "in" { truth } else { self.negate(truth, node) }
    }

    fn has_kind(&mut self, subject: TermId, kind: Option<NodeId>) -> bool {
        let actual = self.type_of(subject);
        let Some(kind) = kind.filter(|&kind| {
            let name = actual.to_string().to_lowercase();
            *actual != Type::Error && name.split('<').next() != Some(self.item.text(kind))
        }) else {
            return true;
        };
        let error = self.error(
            Code::WrongKind,
            self.body.node(subject),
            format!("this is a {actual}, not a {}", self.item.text(kind)),
        );
        self.fail(error.also(self.place(kind), "as this says it should be"));
        false
    }

    fn property(&mut self, node: NodeId, subject: TermId, property: &Property) -> TermId {
        let Node::PropertyName(parts) = &self.item[property.name] else {
            unreachable!("a property has a name")
        };
        let item = self.item;
        let word = |part: NodeId| {
            if let Node::Name(word) = &item[part] { Some(&**word) } else { None }
        };
        let is_hole = |piece: &str| piece.starts_with('{');
        let preposition = property.operand.map(|operand| operand.0);
        let holes_of = |name: &'static str| -> Option<Vec<NodeId>> {
            if !is_hole(name) && !word(parts[0]).is_some_and(|first| name.starts_with(first)) {
                return None;
            }
            let (pattern, wanted) = name
                .split_once(' ')
                .map_or((name, None), |(pattern, wanted)| (pattern, Some(wanted)));
            let pieces = || pattern.split('-').zip(parts.iter().copied());
            let fits = wanted == preposition
                && pattern.split('-').count() == parts.len()
                && pieces().all(|(piece, part)| is_hole(piece) || word(part) == Some(piece));
            fits.then(|| pieces().filter(|entry| is_hole(entry.0)).map(|entry| entry.1).collect())
        };
        if let Some((name, holes)) = builtins::all(Form::Property)
            .find_map(|builtin| Some((builtin.name, holes_of(builtin.name)?)))
        {
            let rest = holes
                .into_iter()
                .chain(property.operand.map(|operand| operand.1))
                .map(Operand::Node);
            return self.operator(
                Form::Property,
                name,
                node,
                Vec::from_iter(std::iter::once(Operand::Term(subject)).chain(rest)),
                None,
            );
        }

        let spelling = |part: &NodeId| item[*part].text().map_or("(…)", |text| text);
        let written = parts.iter().map(spelling).collect::<Vec<_>>().join("-")
            + &preposition.map(|word| format!(" {word}")).unwrap_or_default();
        let owner = &self.type_of(subject).clone();
        parts
            .iter()
            .for_each(|&part| self.expecting(part, |_| Expectation::Property(owner.clone())));
        let own = builtins::all(Form::Property)
            .filter(|builtin| Bindings::default().accept(builtin.parameters[0].sig, owner));
        let mut names: Vec<&str> = own.map(|builtin| builtin.name).collect();
        names.dedup();
        // Fill each property's holes with what was written there, so that only its words are compared.
        let fill = |name: &&'static str| -> String {
            let pieces = name.split('-').enumerate().map(|(position, piece)| {
                parts
                    .get(position)
                    .filter(|_| is_hole(piece) && parts.len() == name.split('-').count())
                    .map_or(piece, spelling)
            });
            pieces.collect::<Vec<_>>().join("-")
        };
        let filled: Vec<String> = names.iter().map(fill).collect();
        let error = self.error(
            Code::UnknownBuiltin,
            property.name,
            format!("there is no property `{written}`"),
        );
        let mut error = error.suggest(&written, filled.iter().map(String::as_str));
        if error.help.is_none() && !names.is_empty() && *owner != Type::Error {
            error = error
                .help(format!("a {owner} can be {}", list(&names, "or").replace(['{', '}'], "")));
        }
        self.fail(error)
    }
}
