//! Calls, operators and members: arguments are matched to parameters, and an overload is chosen.

use std::sync::Arc;

use super::checker::Checker;
use super::vocabulary::load_arguments;
use super::{
    File, ItemKey, Need, Place, Term, TermId, loaded_machine, loaded_matrix, loaded_system,
    unreadable,
};
use crate::builtins::{self, Bindings, Builtin, Form, Sig};
use crate::formats::aut::LoadedSystem;
use crate::source::{Code, Diagnostic, counted, list};
use crate::syntax::tree::{Argument, ItemKind, Node, NodeId};
use crate::value::{Function, Shape, Type, Vocabulary};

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
    pub(super) fn call(
        &mut self,
        node: NodeId,
        callee: NodeId,
        arguments: &[Argument],
        expected: Option<&Type>,
    ) -> TermId {
        let Node::Name(name) = &self.item[callee] else {
            return self.apply(node, callee, arguments);
        };
        let (scope, overloads) = (self.outer.scope, builtins::named(Form::Function, name));
        let is_free = overloads.is_empty() && !scope.names.contains_key(name);
        if self.locals.iter().any(|local| local.0 == *name) {
            return self.apply(node, callee, arguments);
        } else if (is_free || matches!(expected, Some(Type::Symbol(_))))
            && self.outer.known().magnitudes.contains(name)
        {
            return self.raise(node, callee, arguments);
        } else if let Some(&key) =
            scope.names.get(name).filter(|&&key| overloads.is_empty() || self.may_be_called(key))
        {
            match self.resolve(callee, key) {
                None => return self.poison(),
                Some(helper) if !helper.parameters.is_empty() => {
                    let need = self.need(Need::Declaration(key, name.clone()));
                    return self.helper(node, need, &helper.parameters, helper.result, arguments);
                }
                // Only a function is called, so `let cost = cost(T);` keeps the built-in within reach.
                Some(value)
                    if matches!(value.result, Type::Function(_))
                        || (overloads.is_empty() && &**name != "load") =>
                {
                    return self.apply(node, callee, arguments);
                }
                Some(_) => {}
            }
        }
        if &**name == "load" {
            return self.load(node, arguments, expected);
        } else if overloads.is_empty() && scope.has_holes {
            return self.poison();
        } else if overloads.is_empty() {
            let known = builtins::all(Form::Function)
                .map(|builtin| builtin.name)
                .chain(["load"])
                .chain(scope.names.keys().map(|name| &**name));
            return self.fail(
                self.error(Code::UnknownBuiltin, callee, format!("there is no function `{name}`"))
                    .suggest(name, known),
            );
        }
        let arrange = |builtin: &Builtin| {
            self.arrange(
                node,
                name,
                builtin.parameters.iter().map(|each| (each.name, each.is_optional)),
                arguments,
            )
        };
        let (mut fitting, mut first_error) = (Vec::new(), None);
        for builtin in overloads {
            match arrange(builtin) {
                Ok(positions) => fitting.push((builtin, positions)),
                Err(error) => {
                    first_error = first_error.or(Some(if error.help.is_none() {
                        error.help(format!("it is `{builtin}`"))
                    } else {
                        error
                    }))
                }
            }
        }
        match first_error.filter(|_| fitting.is_empty()) {
            Some(error) => self.fail(error),
            None => self.choose(
                node,
                fitting,
                arguments.iter().map(|argument| Operand::Node(argument.value)).collect(),
                expected,
            ),
        }
    }

    /// Whether a declaration can take the place of a built-in in a call, as far as its syntax tells.
    fn may_be_called(&mut self, key: ItemKey) -> bool {
        match &key.syntax(self.outer.db).kind {
            ItemKind::Let { parameters, .. } => {
                !parameters.is_empty() || self.outer.declared(key).is_some()
            }
            kind => matches!(
                kind,
                ItemKind::Function { .. } | ItemKind::Formula { .. } | ItemKind::Broken { .. }
            ),
        }
    }

    /// Asks a function for its answer.
    fn apply(&mut self, node: NodeId, callee: NodeId, arguments: &[Argument]) -> TermId {
        let called = self.infer(callee, None);
        let error = match (self.type_of(called), arguments) {
            (Type::Error, _) => return called,
            (Type::Function(_), [Argument { name: None, value }]) => {
                return self.operator(
                    Form::Operator,
                    "()",
                    node,
                    [Operand::Term(called), Operand::Node(*value)],
                    None,
                );
            }
            (Type::Function(_), _) => {
                self.error(Code::Arguments, node, "a function takes one input")
            }
            (other, _) => self.error(Code::Mismatch, callee, format!("a {other} cannot be called")),
        };
        self.fail(error)
    }

    /// The parameter that each argument is for. Each parameter comes with whether it is optional.
    fn arrange<'p>(
        &self,
        node: NodeId,
        callee: &str,
        parameters: impl Iterator<Item = (&'p str, bool)>,
        arguments: &[Argument],
    ) -> Result<Vec<usize>, Diagnostic<Place>> {
        let parameters: Vec<(&str, bool)> = parameters.collect();
        let mut positions = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            let error = |message: String| {
                self.error(Code::Arguments, argument.name.unwrap_or(argument.value), message)
            };
            let position = match argument.name.map(|name| &**self.item.text(name)) {
                None if position < parameters.len() => position,
                None => {
                    return Err(error(format!(
                        "`{callee}` takes at most {}",
                        counted(parameters.len(), "argument")
                    )));
                }
                Some(name) => parameters
                    .iter()
                    .position(|parameter| parameter.0 == name)
                    .ok_or_else(|| {
                        error(format!("`{callee}` has no parameter `{name}`"))
                            .suggest(name, parameters.iter().map(|parameter| parameter.0))
                    })?,
            };
            if positions.contains(&position) {
                return Err(error(format!("`{}` is given twice", parameters[position].0)));
            }
            positions.push(position);
        }
        match (0..parameters.len())
            .find(|position| !parameters[*position].1 && !positions.contains(position))
        {
            Some(missing) => Err(self.error(
                Code::Arguments,
                node,
                format!("`{callee}` needs the argument `{}`", parameters[missing].0),
            )),
            None => Ok(positions),
        }
    }

    fn helper(
        &mut self,
        node: NodeId,
        need: usize,
        parameters: &[(Arc<str>, Type)],
        result: Type,
        arguments: &[Argument],
    ) -> TermId {
        let Need::Declaration(key, name) = &self.body.needs[need] else {
            unreachable!("a helper is a declaration")
        };
        let positions = match self.arrange(
            node,
            name,
            parameters.iter().map(|parameter| (&*parameter.0, false)),
            arguments,
        ) {
            Ok(positions) => positions,
            Err(error) => return self.fail(error.also(Place::Name(*key), "declared here")),
        };
        let mut terms: Vec<(usize, TermId)> = positions
            .into_iter()
            .zip(arguments)
            .map(|(position, argument)| {
                (position, self.expect(argument.value, &parameters[position].1))
            })
            .collect();
        terms.sort_by_key(|entry| entry.0);
        self.add(
            Term::Helper { need, arguments: terms.into_iter().map(|entry| entry.1).collect() },
            node,
            result,
        )
    }

    pub(super) fn member(&mut self, node: NodeId, of: NodeId, name_node: NodeId) -> TermId {
        let name = self.item.text(name_node);
        if !builtins::named(Form::Member, name).is_empty() {
            return self.operator(Form::Member, name, node, [Operand::Node(of)], None);
        }
        let owner = self.infer(of, None);
        let owner = self.type_of(owner);
        if *owner == Type::Error {
            return self.poison();
        }
        let members: Vec<&str> = builtins::all(Form::Member)
            .filter(|member| Bindings::default().accept(member.parameters[0].sig, owner))
            .map(|member| member.name)
            .collect();
        let error = self.error(
            Code::UnknownBuiltin,
            name_node,
            format!("a {owner} has no member `{name}`"),
        );
        let error = if members.is_empty() {
            error
        } else {
            error.help(format!("it has {}", list(&members, "and")))
        };
        self.fail(error.suggest(name, members))
    }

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
    fn choose(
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
        if has_error {
            return self.poison();
        }
        let Candidate { builtin, positions, bindings, .. } = candidates.swap_remove(0);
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

    /// If `node` is a `load`, the behaviour that its file seems to hold.
    pub(super) fn loaded_kind(&self, node: NodeId) -> Option<Type> {
        let Node::Call { callee, arguments } = &self.item[node] else { return None };
        let is_aut = load_arguments(self.item, arguments).is_some_and(|(path, _)| {
            self.key.file.relative(self.outer.db, self.item.text(path)).holds_system(self.outer.db)
        });
        (self.item[*callee] == Node::Name("load".into())).then(if is_aut {
            Type::lts
        } else {
            Type::machine
        })
    }

    fn remark(&mut self, code: Code, node: NodeId, file: File, notes: &[String]) {
        for note in notes {
            self.diagnostics.push(self.error(
                code,
                node,
                format!("{}: {note}", self.outer.db.display(file)),
            ));
        }
    }

    fn load(&mut self, node: NodeId, arguments: &[Argument], expected: Option<&Type>) -> TermId {
        if let Err(error) = self.arrange(
            node,
            "load",
            [("path", false), ("dont_care", true)].into_iter(),
            arguments,
        ) {
            return self.fail(error);
        }
        let Some((path, dont_care)) = load_arguments(self.item, arguments) else {
            let error =
                self.error(Code::Misplaced, node, "the arguments of `load` must be written out");
            return self.fail(error.help("write `load(\"model.dot\")`, or `load(\"circuit.kiss2\", dont_care: 0)` with 0 or 1"));
        };
        let (db, words) = (self.outer.db, Type::set(Type::machine().test()));
        let file = self.key.file.relative(db, self.item.text(path));
        let (need, of_type) = match expected {
            Some(Type::Machine(_)) => match loaded_machine(db, file, dont_care) {
                Err(error) => return self.fail(unreadable(db, file, error, self.place(node))),
                Ok((machine, notes)) => {
                    self.remark(Code::Reading, node, file, notes);
                    let alphabets = [machine.inputs(), machine.outputs(), machine.states()]
                        .map(|symbols| Some(symbols.clone()));
                    (
                        Need::Machine { file, dont_care },
                        Type::Machine(Shape::new(&db.display(file).into(), alphabets)),
                    )
                }
            },
            Some(Type::Lts(_)) => match loaded_system(db, file) {
                Err(error) => return self.fail(unreadable(db, file, error, self.place(node))),
                Ok(LoadedSystem { system, warnings }) => {
                    self.remark(Code::Miscounted, node, file, warnings);
                    let alphabets = [&system.inputs, &system.outputs, &system.states]
                        .map(|symbols| Some(symbols.clone()));
                    (Need::System(file), Type::Lts(Shape::new(&db.display(file).into(), alphabets)))
                }
            },
            Some(Type::Pair(_)) => match loaded_matrix(db, file) {
                Err((file, error)) => {
                    return self.fail(unreadable(db, *file, error, self.place(node)));
                }
                Ok(matrix) => {
                    self.remark(Code::Reading, node, file, &matrix.notes);
                    let known = |role: &str, symbols| {
                        Type::Symbol(Some(Arc::new(Vocabulary {
                            role: format!("{role} {}", db.display(file)),
                            symbols,
                        })))
                    };
                    let verdicts = Arc::new(Function::VERDICTS.into_iter().collect());
                    let program = Type::function(
                        known("a test of", matrix.tests.clone()),
                        known("a verdict in", verdicts),
                    );
                    (Need::Matrix(file), Type::Pair(Arc::new(program)))
                }
            },
            Some(expected) if expected.innermost().0 == &Type::Error => return self.poison(),
            Some(expected @ Type::Set(_)) if words.fits(expected) => {
                (Need::Words { file, subject: self.subject, at: node }, words)
            }
            Some(expected @ Type::Set(test))
                if self.subject.is_some() && test.fits(&Type::Symbol(None)) =>
            {
                (Need::Words { file, subject: self.subject, at: node }, expected.clone())
            }
            _ => {
                let error = self.error(Code::Misplaced, node, "it is not clear what to load here");
                return self.fail(
                    error.help("write `machine M = load(…);`, `lts L = load(…);`, `pair P = load(…);` or `suite T for M = load(…);`"),
                );
            }
        };
        let need = self.need(need);
        self.add(Term::Need(need), node, of_type)
    }
}
