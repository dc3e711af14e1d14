//! Assertions and their properties.

use super::calls::Operand;
use super::checker::Checker;
use super::{Term, TermId};
use crate::builtins::{self, Bindings, Form};
use crate::source::{Code, closest, list};
use crate::syntax::tree::{Claim, Node, NodeId, Property, Via};
use crate::value::Type;

impl Checker<'_, '_> {
    pub(super) fn claim(&mut self, node: NodeId) -> TermId {
        let Node::Claim(claim) = &self.item[node] else { unreachable!("an assertion has a claim") };
        let Claim { kind, subject, property, under, via } = &**claim;
        let is_class = self.item.nodes.iter().any(|node| matches!(node, Node::Class(_)));
        if is_class {
            return self.unsupported(node, "testability classes");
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
        let expected =
            kind.filter(|&kind| &**self.item.text(kind) == "machine").map(|_| Type::machine());
        let mut subject = self.infer(*subject, expected.as_ref());
        if !self.has_kind(subject, *kind) {
            subject = self.poison();
        }
        if let (Some(&domain), false) =
            (under.first(), matches!(self.type_of(subject), Type::Suite(_) | Type::Error))
        {
            subject = self.fail(self.error(
                Code::Misplaced,
                domain,
                format!(
                    "`under` narrows a claim about a suite, not about a {}",
                    self.type_of(subject)
                ),
            ));
        }
        for &domain in under {
            subject = self.operator(
                Form::Operator,
                "under",
                self.body.node(subject),
                [Operand::Term(subject), Operand::Node(domain)],
                None,
            );
        }
        let truth = self.property(node, subject, property);
        if property.negated { self.negate(truth, node) } else { truth }
    }

    fn has_kind(&mut self, subject: TermId, kind: Option<NodeId>) -> bool {
        let actual = self.type_of(subject);
        let Some(kind) = kind.filter(|&kind| {
            *actual != Type::Error && !actual.to_string().eq_ignore_ascii_case(self.item.text(kind))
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
        let word = |part: NodeId| {
            if let Node::Name(word) = &self.item[part] { Some(&**word) } else { None }
        };
        let is_hole = |piece: &str| piece.starts_with('{');
        let preposition = property.operand.map(|operand| operand.0);
        let holes_of = |name: &'static str| -> Option<Vec<NodeId>> {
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
                std::iter::once(Operand::Term(subject)).chain(rest),
                None,
            );
        }

        let spelling = |part: &NodeId| self.item[*part].text().map_or("(…)", |text| text);
        let written = parts.iter().map(spelling).collect::<Vec<_>>().join("-")
            + &preposition.map(|word| format!(" {word}")).unwrap_or_default();
        let owner = self.type_of(subject);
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
        let help = match closest(&written, filled.iter().map(String::as_str)) {
            Some(meant) => Some(format!("did you mean `{meant}`?")),
            None => (!names.is_empty() && *owner != Type::Error).then(|| {
                format!("a {owner} can be {}", list(&names, "or").replace(['{', '}'], ""))
            }),
        };
        self.fail(crate::source::Diagnostic { help, ..error })
    }
}
