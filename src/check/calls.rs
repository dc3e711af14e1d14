//! Calls and members: the callee is found, and arguments are matched to its parameters.

use tspec_core::wording::{counted, list};

use super::checker::Checker;
use super::overloads::Operand;
use super::{Expectation, ItemKey, Local, Meaning, Need, Place, Term, TermId};
use crate::builtins::{self, Bindings, Builtin, Form};
use crate::source::{Code, Diagnostic};
use crate::syntax::tree::{Argument, ItemKind, Node, NodeId};
use crate::value::Type;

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
        self.expecting(callee, |locals| Expectation::Value(expected.cloned(), locals.to_vec()));
        let (scope, overloads) = (self.outer.scope, builtins::named(Form::Function, name));
        let is_free = overloads.is_empty() && scope.find(name).is_none();
        if self.locals.iter().any(|local| local.name == *name) {
            return self.apply(node, callee, arguments);
        } else if (is_free || matches!(expected, Some(Type::Symbol(_))))
            && self.outer.known().has_magnitude(name)
        {
            return self.raise(node, callee, arguments);
        } else if is_free && self.outer.known().has_stem(name) {
            return self.compound(node, callee, arguments);
        } else if let Some(key) =
            scope.find(name).filter(|&key| overloads.is_empty() || self.may_be_called(key))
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
            self.note(callee, || Meaning::Load);
            return self.load(node, arguments, expected);
        } else if overloads.is_empty() && scope.has_holes {
            return self.poison();
        } else if overloads.is_empty() {
            let known = builtins::all(Form::Function)
                .map(|builtin| builtin.name)
                .chain(["load"])
                .chain(scope.names());
            let error =
                self.error(Code::UnknownBuiltin, callee, format!("there is no function `{name}`"));
            return self.fail(error.suggest(name, self.outer.suspects(known)));
        }
        self.note_builtin(node, overloads[0]);
        let arrange = |builtin: &Builtin, is_lenient: bool| {
            self.arrange(
                node,
                name,
                builtin.parameters.iter().map(|each| (each.name, each.is_optional || is_lenient)),
                arguments,
            )
        };
        let (mut fitting, mut first_error) = (Vec::new(), None);
        for &builtin in overloads {
            match arrange(builtin, false) {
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
        // The arguments of a call that is still being typed have meanings too.
        if fitting.is_empty() && self.annotations.is_some() {
            let lenient = |builtin| Some((builtin, arrange(builtin, true).ok()?));
            fitting.extend(overloads.iter().copied().filter_map(lenient));
        }
        match first_error.filter(|_| fitting.is_empty()) {
            Some(error) => self.fail(error),
            None => self.choose(
                node,
                fitting,
                arguments.iter().map(|argument| Operand::Node(argument.value)),
                expected,
            ),
        }
    }

    /// Whether a declaration can take the place of a built-in in a call, as far as its syntax tells.
    fn may_be_called(&mut self, key: ItemKey) -> bool {
        match &self.outer.syntax(key).kind {
            ItemKind::Let { parameters, .. } => {
                !parameters.is_empty() || self.outer.declared(key).is_some()
            }
            ItemKind::Machine { parameters, .. } => !parameters.is_empty(),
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
    pub(super) fn arrange<'p>(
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
        parameters: &[Local],
        result: Type,
        arguments: &[Argument],
    ) -> TermId {
        let Need::Declaration(key, name) = &self.body.needs[need] else {
            unreachable!("a helper is a declaration")
        };
        let (key, is_lenient) = (*key, self.annotations.is_some());
        let positions = match self.arrange(
            node,
            name,
            parameters.iter().map(|parameter| (&*parameter.name, is_lenient)),
            arguments,
        ) {
            Ok(positions) => positions,
            Err(error) => return self.fail(error.also(Place::Name(key), "declared here")),
        };
        let mut terms: Vec<(usize, TermId)> = positions
            .into_iter()
            .zip(arguments)
            .map(|(position, argument)| {
                let parameter = &parameters[position];
                argument
                    .name
                    .inspect(|&name| self.note(name, || Meaning::Binder(key, parameter.clone())));
                (position, self.expect(argument.value, &parameter.of_type))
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
        let owner = &self.type_of(owner).clone();
        self.expecting(name_node, |_| Expectation::Member(owner.clone()));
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
        let error = match (owner, self.item[of].text()) {
            (Type::Symbol(_), Some(prefix)) => {
                error.help(format!("a symbol with a dot goes in quotes: \"{prefix}.{name}\""))
            }
            _ if members.is_empty() => error,
            _ => error.help(format!("it has {}", list(&members, "and"))),
        };
        self.fail(error.suggest(name, members))
    }
}
