//! The choice among the built-ins that share a name.

use tspec_core::wording::list;

use super::checker::Checker;
use super::vocabulary::input_alphabets;
use super::{Term, TermId};
use crate::builtins::{self, Bindings, Builtin, Form, Sig};
use crate::source::Code;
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
    /// The parameter that each argument is for. Empty if they come in order.
    positions: Vec<usize>,
    bindings: Bindings,
    /// What the type expected of the whole call settles, if the result can be of that type.
    outer: Option<Bindings>,
}

impl Candidate {
    fn position(&self, argument: usize) -> usize {
        self.positions.get(argument).copied().unwrap_or(argument)
    }

    fn sig(&self, argument: usize) -> Sig {
        self.builtin.parameters[self.position(argument)].sig
    }

    fn accept(&mut self, argument: usize, actual: &Type) -> bool {
        matches!(self.sig(argument), Sig::Lambda(..))
            || self.bindings.accept(self.sig(argument), actual)
    }
}

impl Checker<'_, '_> {
    /// Applies a built-in whose operands come in the order of its parameters.
    pub(super) fn operator(
        &mut self,
        form: Form,
        name: &str,
        node: NodeId,
        operands: impl IntoIterator<Item = Operand, IntoIter: ExactSizeIterator>,
        expected: Option<&Type>,
    ) -> TermId {
        let operands = operands.into_iter();
        let count = operands.len();
        let overloads =
            builtins::named(form, name).iter().filter(|builtin| builtin.parameters.len() == count);
        self.choose(node, overloads.map(|&builtin| (builtin, Vec::new())), operands, expected)
    }

    /// Checks each argument once, dropping the overloads that it does not fit, and takes the first left.
    pub(super) fn choose(
        &mut self,
        node: NodeId,
        overloads: impl IntoIterator<Item = (&'static Builtin, Vec<usize>)>,
        operands: impl Iterator<Item = Operand>,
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
        for (position, operand) in operands.enumerate() {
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
            let actual = self.type_of(term);
            has_error |= *actual == Type::Error;
            if has_error {
                continue;
            }
            let mut kept = 0;
            for next in 0..candidates.len() {
                if candidates[next].accept(position, actual) {
                    candidates.swap(kept, next);
                    kept += 1;
                }
            }
            if kept > 0 {
                candidates.truncate(kept);
            } else {
                has_error = true;
                self.mismatch(&terms, &mut candidates);
            }
        }
        let chosen = &candidates[0];
        let Candidate { builtin, ref bindings, .. } = *chosen;
        self.note_builtin(node, builtin);
        if has_error {
            return self.poison();
        }
        if matches!(builtin.name, "<=" | ">=") && builtin.parameters[0].sig == Sig::AnyDomain {
            self.body.input_alphabets = input_alphabets(self.outer.db, self.key.file);
        }
        let mut arguments = vec![None; builtin.parameters.len()];
        for (argument, term) in terms.into_iter().enumerate() {
            arguments[chosen.position(argument)] = Some(term);
        }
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
        // What `load` reads depends on the type expected, so among overloads its file decides.
        let has_models = matches!(sig, Sig::Machine | Sig::Lts);
        let expected =
            if is_settled { Some(expected) } else { self.loaded_kind(node).filter(|_| has_models) };
        self.infer(node, expected.as_ref())
    }

    /// The last of the arguments fits no candidate.
    fn mismatch(&mut self, arguments: &[TermId], candidates: &mut [Candidate]) {
        let position = arguments.len() - 1;
        let (term, mut wanted) = (arguments[position], Vec::new());
        for candidate in &mut *candidates {
            // Say what the arguments before it asked for, whatever it has bound itself.
            candidate.bindings = Bindings::default();
            for (earlier, &term) in arguments[..position].iter().enumerate() {
                candidate.accept(earlier, self.type_of(term));
            }
            let name = candidate.bindings.resolve(candidate.sig(position)).to_string();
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
