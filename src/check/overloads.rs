//! The choice among the built-ins that share a name.

use super::checker::Checker;
use super::{Term, TermId};
use crate::builtins::{self, Bindings, Builtin, Form, Sig};
use crate::source::{Code, list};
use crate::syntax::tree::NodeId;
use crate::value::Type;

/// An argument that is still to be checked, or has been.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Node(NodeId),
    Term(TermId),
}

/// An overload that the arguments so far fit.
struct Candidate {
    builtin: &'static Builtin,
    /// The parameter that each argument is for.
    positions: Vec<usize>,
    bindings: Bindings,
    /// What the type expected of the whole call settles, if the result can be of that type.
    outer: Option<Bindings>,
}

impl Candidate {
    fn sig(&self, argument: usize) -> Sig {
        self.builtin.parameters[self.positions[argument]].sig
    }
}

impl Checker<'_, '_> {
    /// Applies a built-in whose operands come in the order of its parameters.
    pub(super) fn operator(
        &mut self,
        form: Form,
        name: &str,
        node: NodeId,
        operands: impl IntoIterator<Item = Operand>,
        expected: Option<&Type>,
    ) -> TermId {
        let operands: Vec<Operand> = operands.into_iter().collect();
        let overloads = builtins::named(form, name)
            .into_iter()
            .filter(|builtin| builtin.parameters.len() == operands.len());
        self.choose(
            node,
            overloads.map(|builtin| (builtin, (0..operands.len()).collect())).collect(),
            operands,
            expected,
        )
    }

    /// Checks each argument once, dropping the overloads that it does not fit, and takes the first left.
    pub(super) fn choose(
        &mut self,
        node: NodeId,
        overloads: Vec<(&'static Builtin, Vec<usize>)>,
        operands: Vec<Operand>,
        expected: Option<&Type>,
    ) -> TermId {
        let candidate = |(builtin, positions): (&'static Builtin, Vec<usize>)| {
            let mut outer = Bindings::default();
            let outer = expected
                .is_some_and(|expected| {
                    *expected != Type::Error && outer.accept(builtin.result, expected)
                })
                .then_some(outer);
            Candidate { builtin, positions, bindings: Bindings::default(), outer }
        };
        let mut candidates: Vec<Candidate> = overloads.into_iter().map(candidate).collect();
        let (mut terms, mut has_error) = (Vec::new(), false);
        for (position, operand) in operands.into_iter().enumerate() {
            let term = match operand {
                Operand::Term(term) => term,
                Operand::Node(argument) => {
                    self.argument(argument, position, &candidates, has_error)
                }
            };
            // A method that makes a suite for a machine takes a pair as its unfolding.
            let is_for_method = |candidate: &Candidate| {
                (candidate.sig(position), candidate.builtin.result) == (Sig::Machine, Sig::Suite)
            };
            let term = if matches!(self.type_of(term), Type::Pair(_))
                && candidates.iter().all(is_for_method)
            {
                self.operator(
                    Form::Function,
                    "unfold",
                    self.body.node(term),
                    [Operand::Term(term)],
                    None,
                )
            } else {
                term
            };
            terms.push(term);
            let actual = self.type_of(term).clone();
            has_error |= actual == Type::Error;
            if has_error {
                continue;
            }
            let before: Vec<Bindings> =
                candidates.iter().map(|candidate| candidate.bindings.clone()).collect();
            let accepts = |candidate: &mut Candidate| {
                matches!(candidate.sig(position), Sig::Lambda(..))
                    || candidate.bindings.accept(candidate.sig(position), &actual)
            };
            let fits: Vec<bool> = candidates.iter_mut().map(accepts).collect();
            if fits.contains(&true) {
                let mut fits = fits.into_iter();
                candidates.retain(|_| fits.next() == Some(true));
            } else {
                has_error = true;
                self.mismatch(term, position, &candidates, &before);
            }
        }
        let Candidate { builtin, positions, bindings, .. } = candidates.swap_remove(0);
        self.note_builtin(node, builtin);
        if has_error {
            return self.poison();
        }
        if matches!(builtin.name, "<=" | ">=") && builtin.parameters[0].sig == Sig::AnyDomain {
            self.body.input_alphabets = self.outer.known().input_alphabets.clone();
        }
        let mut arguments = vec![None; builtin.parameters.len()];
        positions
            .into_iter()
            .zip(terms)
            .for_each(|(position, term)| arguments[position] = Some(term));
        let keeps_subject =
            |argument: &Option<TermId>| match argument.map(|term| self.type_of(term)) {
                Some(Type::Suite(behaviour)) => {
                    bindings.resolve(builtin.result).fits(&Type::set(behaviour.test()))
                }
                _ => false,
            };
        let tied = arguments
            .iter()
            .position(keeps_subject)
            .filter(|_| matches!(builtin.result, Sig::Tied(_)));
        let result = tied
            .and_then(|position| arguments[position])
            .map_or_else(|| bindings.resolve(builtin.result), |suite| self.type_of(suite).clone());
        self.add(Term::Builtin { builtin, arguments: arguments.into(), tied }, node, result)
    }

    fn argument(
        &mut self,
        node: NodeId,
        position: usize,
        candidates: &[Candidate],
        after_error: bool,
    ) -> TermId {
        let guide = candidates
            .iter()
            .find(|candidate| candidate.outer.is_some())
            .filter(|_| position == 0)
            .unwrap_or(&candidates[0]);
        let sig = guide.sig(position);
        if let Sig::Lambda(parameter, result) = sig {
            let parameter =
                if after_error { Type::Error } else { guide.bindings.resolve(*parameter) };
            return self.lambda(node, &[parameter], &guide.bindings.resolve(*result));
        }
        // Before any argument has narrowed the overloads, expect only what they leave no doubt of.
        let is_settled = position > 0
            || candidates.iter().all(|other| other.sig(position) == sig)
            || (guide.outer.is_some() && guide.builtin.result != Sig::Bool);
        let expected = if after_error && sig != Sig::Num && sig != Sig::Bool {
            Type::Error
        } else {
            guide.bindings.expect(sig, guide.outer.as_ref())
        };
        self.infer(node, is_settled.then_some(&expected))
    }

    fn mismatch(
        &mut self,
        term: TermId,
        position: usize,
        candidates: &[Candidate],
        before: &[Bindings],
    ) {
        let mut wanted: Vec<String> = Vec::new();
        for (candidate, bindings) in candidates.iter().zip(before) {
            let name = bindings.resolve(candidate.sig(position)).to_string();
            wanted.extend((!wanted.contains(&name) && name != "_").then_some(name));
        }
        let (actual, builtin) = (self.type_of(term), candidates[0].builtin);
        let message = if !actual.has_equality()
            && candidates.iter().any(|candidate| candidate.sig(position) == Sig::SameT)
        {
            format!("a {actual} cannot be compared")
        } else {
            format!("expected {}, found {actual}", list(&wanted, "or"))
        };
        let error = self.error(Code::Mismatch, self.body.node(term), message);
        self.fail(if candidates.len() == 1 && builtin.form != Form::Operator {
            error.help(format!("it is `{builtin}`"))
        } else {
            error
        });
    }
}
