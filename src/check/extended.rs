//! The check of variables, clocks, magnitudes, guards and triggers, and of delays in tests.

use tspec_core::wording::list;

use super::checker::Checker;
use super::overloads::Operand;
use super::{Expectation, Local, Meaning, Term, TermId};
use crate::builtins::Form;
use crate::source::Code;
use crate::syntax::tree::{Argument, Node, NodeId};
use crate::value::{Type, Value};

/// Whether a node makes its machine more than a Mealy machine.
pub(super) fn extends(node: &Node) -> bool {
    match node {
        Node::Transition(transition) => {
            transition.guard.is_some() || !transition.updates.is_empty()
        }
        Node::Variable { .. } | Node::Clock(_) | Node::Magnitude(_) | Node::Trigger { .. } => true,
        _ => false,
    }
}

impl Checker<'_, '_> {
    /// The variables, clocks and magnitudes are the locals, in the order of their declarations.
    pub(super) fn extended(&mut self, signature: Option<[TermId; 2]>, members: &[NodeId]) -> Term {
        let item = self.item;
        let (mut terms, mut declared) = (Vec::new(), Vec::<(Local, &Node)>::new());
        for &member in members {
            let (name, of_type) = match item[member] {
                Node::Variable { name, range, start } => {
                    let set = self.expect(range, &Type::set(Type::Error));
                    let mut element = self.type_of(set).element().unwrap_or(Type::Error);
                    if !matches!(
                        element,
                        Type::Bool | Type::Num | Type::Symbol(_) | Type::Error | Type::Never
                    ) {
                        let message = format!(
                            "a variable holds a number, a symbol or a Bool, not a {element}"
                        );
                        self.fail(self.error(Code::Mismatch, range, message));
                        element = Type::Error;
                    }
                    let wanted = if element == Type::Never { &Type::Error } else { &element };
                    terms.extend([(range, set), (start, self.expect(start, wanted))]);
                    (name, element)
                }
                Node::Clock(name) | Node::Magnitude(name) => (name, Type::Num),
                _ => continue,
            };
            let text = item.text(name);
            if let Some(first) = declared.iter().find(|other| other.0.name == *text) {
                let error =
                    self.error(Code::Duplicate, name, format!("`{text}` is declared twice"));
                self.fail(error.label("again here").also(self.place(first.0.binder), "first here"));
            } else if &**text == "wait" && matches!(item[member], Node::Magnitude(_)) {
                self.fail(self.error(
                    Code::Duplicate,
                    name,
                    "`wait` advances clocks, so no magnitude has that name",
                ));
            }
            declared.push((self.local(name, of_type), &item[member]));
        }
        let find = |name: NodeId| declared.iter().find(|each| each.0.name == *item.text(name));
        let locals = || declared.iter().map(|each| each.0.clone());
        let entries = members.iter().filter_map(|&member| {
            if let Node::State { entries, .. } = &item[member] { Some(entries) } else { None }
        });
        for &entry in entries.flatten() {
            self.locals.clear();
            if let Node::Trigger { magnitude, threshold, .. } = item[entry] {
                self.note(magnitude, || Meaning::Magnitude);
                self.expecting(magnitude, |_| Expectation::Variable(locals().collect()));
                if !matches!(find(magnitude), Some((_, Node::Magnitude(_)))) {
                    let name = item.text(magnitude);
                    let error = self.error(
                        Code::UnknownName,
                        magnitude,
                        format!("`{name}` is not a magnitude of this machine"),
                    );
                    self.fail(error.help(format!("declare it with `magnitude {name};`")));
                }
                terms.push((threshold, self.expect(threshold, &Type::Num)));
            }
            let Node::Transition(transition) = &item[entry] else { continue };
            self.locals.extend(locals());
            terms.extend(transition.guard.map(|guard| (guard, self.expect(guard, &Type::Bool))));
            for (position, &[name, value]) in transition.updates.iter().enumerate() {
                let text = item.text(name);
                let key = self.key;
                find(name)
                    .inspect(|found| self.note(name, || Meaning::Binder(key, found.0.clone())));
                self.expecting(name, |locals| Expectation::Variable(locals.to_vec()));
                let error = match find(name) {
                    _ if transition.updates[..position]
                        .iter()
                        .any(|other| item.text(other[0]) == text) =>
                    {
                        self.error(Code::Duplicate, name, format!("`{text}` is assigned twice"))
                            .help("a transition's assignments all happen at once")
                    }
                    Some((Local { of_type, .. }, Node::Variable { .. })) => {
                        terms.push((value, self.expect(value, of_type)));
                        continue;
                    }
                    Some(_) if item[value] == Node::Number("0".into()) => continue,
                    Some(_) => {
                        self.error(Code::Misplaced, value, format!("`{text}` can only be set to 0"))
                    }
                    None => {
                        let known: Vec<&str> = declared.iter().map(|each| &*each.0.name).collect();
                        let error = self.error(
                            Code::UnknownName,
                            name,
                            format!(
                                "`{text}` is not a variable, clock or magnitude of this machine"
                            ),
                        );
                        if known.is_empty() {
                            error
                        } else {
                            error
                                .help(format!("it has {}", list(&known, "and")))
                                .suggest(text, known)
                        }
                    }
                };
                self.fail(error);
            }
        }
        self.locals.clear();
        // A magnitude is a local here, but tests name it too.
        for meaning in self.annotations.iter_mut().flat_map(|all| &mut all.meanings).flatten() {
            if let Meaning::Binder(key, local) = meaning
                && *key == self.key
                && matches!(find(local.binder), Some((own, Node::Magnitude(_))) if own == local)
            {
                *meaning = Meaning::Magnitude;
            }
        }
        terms.sort_unstable_by_key(|entry| entry.0.0);
        Term::Extended { signature, terms: terms.into() }
    }

    /// `km(0.5)`, where a machine in scope has that magnitude.
    pub(super) fn raise(&mut self, node: NodeId, callee: NodeId, arguments: &[Argument]) -> TermId {
        let name = self.item.text(callee);
        self.note(callee, || Meaning::Magnitude);
        let [Argument { name: None, value }] = arguments else {
            return self.fail(self.error(
                Code::Arguments,
                node,
                format!("`{name}` takes one amount, as in `{name}(0.5)`"),
            ));
        };
        let magnitude = self.add(Term::Constant(Value::symbol(name)), callee, Type::Symbol(None));
        self.operator(
            Form::Operator,
            "raise",
            node,
            [Operand::Term(magnitude), Operand::Node(*value)],
            None,
        )
    }
}
