//! The check of the expressions in a machine's block, and of delays and parameters in tests.
//!
//! The locals of an expression there are a template's parameters, then the variables, clocks and
//! magnitudes in the order of their declarations, then the parameters of the transition's input.
//! The range and start of a variable and the threshold of a trigger have only the first kind.

use tspec_core::wording::list;

use super::checker::Checker;
use super::overloads::Operand;
use super::{Expectation, Local, Meaning, Term, TermId};
use crate::builtins::Form;
use crate::source::Code;
use crate::syntax::tree::{Argument, Node, NodeId, Transition};
use crate::value::{Type, Value};

struct BlockChecker<'b, 'c, 'db> {
    checker: &'b mut Checker<'c, 'db>,
    /// The variables, clocks and magnitudes, each with its declaration.
    declared: Vec<(Local, &'c Node)>,
    /// The type of the signature's outputs.
    output: Option<Type>,
    terms: Vec<(NodeId, TermId)>,
}

impl<'c> BlockChecker<'_, 'c, '_> {
    fn find(&self, name: NodeId) -> Option<(Local, &'c Node)> {
        self.declared.iter().find(|each| each.0.name == *self.checker.item.text(name)).cloned()
    }

    fn expect(&mut self, node: NodeId, wanted: &Type) {
        let term = self.checker.expect(node, wanted);
        self.terms.push((node, term));
    }

    /// Checks the range of a variable or a parameter, and gives the type of its values.
    fn range(&mut self, range: NodeId, holder: &str) -> Type {
        let is_bool = matches!(&self.checker.item[range], Node::Name(name) if &**name == "Bool");
        let set = if is_bool && self.checker.outer.scope.find("Bool").is_none() {
            self.checker.note(range, || Meaning::Type);
            let truths = [false, true]
                .map(|truth| self.checker.add(Term::Constant(truth.into()), range, Type::Bool));
            self.checker.add(Term::Set(truths.into()), range, Type::set(Type::Bool))
        } else {
            self.checker.expect(range, &Type::set(Type::Error))
        };
        self.terms.push((range, set));
        let element = self.checker.type_of(set).element().unwrap_or(Type::Error);
        self.checker.scalar(range, holder, element)
    }

    /// A local that must not hide another of the machine.
    fn local(&mut self, name: NodeId, of_type: Type) -> Local {
        let text = self.checker.item.text(name);
        let mut others = self.checker.locals.iter().chain(self.declared.iter().map(|each| &each.0));
        if let Some(first) = others.find(|other| other.name == *text).map(|first| first.binder) {
            let error =
                self.checker.error(Code::Duplicate, name, format!("`{text}` is declared twice"));
            self.checker
                .fail(error.label("again here").also(self.checker.place(first), "first here"));
        }
        self.checker.local(name, of_type)
    }

    fn declare(&mut self, member: &'c Node) {
        let (name, of_type) = match *member {
            Node::Variable { name, range, start } => {
                let element = self.range(range, "a variable");
                self.expect(start, if element == Type::Never { &Type::Error } else { &element });
                (name, element)
            }
            Node::Clock(name) | Node::Magnitude(name) => (name, Type::Num),
            _ => return,
        };
        if matches!(member, Node::Magnitude(_)) && &**self.checker.item.text(name) == "wait" {
            let message = "`wait` advances clocks, so no magnitude has that name";
            self.checker.fail(self.checker.error(Code::Duplicate, name, message));
        }
        let local = self.local(name, of_type);
        self.declared.push((local, member));
    }

    fn variables(&self) -> Vec<Local> {
        self.declared.iter().map(|each| each.0.clone()).collect()
    }

    fn trigger(&mut self, magnitude: NodeId, threshold: NodeId) {
        let variables = self.variables();
        self.checker.note(magnitude, || Meaning::Magnitude);
        self.checker.expecting(magnitude, |_| Expectation::Variable(variables));
        if !matches!(self.find(magnitude), Some((_, Node::Magnitude(_)))) {
            let name = self.checker.item.text(magnitude);
            let message = format!("`{name}` is not a magnitude of this machine");
            let error = self.checker.error(Code::UnknownName, magnitude, message);
            self.checker.fail(error.help(format!("declare it with `magnitude {name};`")));
        }
        self.expect(threshold, &Type::Num);
    }

    fn transition(&mut self, transition: &Transition) {
        let (item, outer) = (self.checker.item, self.checker.locals.len());
        for &parameter in &transition.parameters {
            let Node::InputParameter { name, range } = item[parameter] else { continue };
            let element = self.range(range, "a parameter");
            let local = self.local(name, element);
            self.checker.locals.push(local);
        }
        transition.guard.inspect(|&guard| self.expect(guard, &Type::Bool));
        item.alternatives(&transition.output).iter().for_each(|&output| self.output(output));
        for (position, &[name, value]) in transition.updates.iter().enumerate() {
            let is_repeat =
                transition.updates[..position].iter().any(|other| item[other[0]] == item[name]);
            self.assignment(name, value, is_repeat);
        }
        self.checker.locals.truncate(outer);
    }

    fn output(&mut self, output: NodeId) {
        let checker = &mut *self.checker;
        match &checker.item[output] {
            Node::Name(name)
                if let Some(local) = checker.locals.iter().find(|local| local.name == *name) =>
            {
                let message = format!("`{name}` could be the symbol or the value of that name");
                let error = checker
                    .error(Code::Ambiguous, output, message)
                    .also(checker.place(local.binder), "declared here");
                checker.fail(error.help(format!(
                    "write `({name})` for the value, or `\"{name}\"` for the symbol"
                )));
            }
            Node::Computed { name, arguments } => {
                name.inspect(|&name| checker.note_symbol(name, None));
                let expected = self.output.as_ref().filter(|_| name.is_none());
                for &argument in arguments {
                    let known = checker.diagnostics.len();
                    let term = checker.infer(argument, expected);
                    for error in &mut checker.diagnostics[known..] {
                        if matches!(error.code, Code::UnknownName | Code::UnknownSymbol) {
                            error.help.get_or_insert(
                                "in a computed output, a new symbol goes in quotes".into(),
                            );
                        }
                    }
                    checker.scalar(argument, "an output", checker.type_of(term).clone());
                    self.terms.push((argument, term));
                }
            }
            _ => {}
        }
    }

    fn assignment(&mut self, name: NodeId, value: NodeId, is_repeat: bool) {
        let (item, key, found) = (self.checker.item, self.checker.key, self.find(name));
        let (text, variables) = (item.text(name), self.variables());
        found
            .as_ref()
            .inspect(|found| self.checker.note(name, || Meaning::Binder(key, found.0.clone())));
        self.checker.expecting(name, |_| Expectation::Variable(variables.clone()));
        let error = match found {
            _ if is_repeat => (self.checker)
                .error(Code::Duplicate, name, format!("`{text}` is assigned twice"))
                .help("a transition's assignments all happen at once"),
            Some((variable, Node::Variable { .. })) => {
                return self.expect(value, &variable.of_type);
            }
            Some(_) if item[value] == Node::Number("0".into()) => return,
            Some(_) => {
                self.checker.error(Code::Misplaced, value, format!("`{text}` can only be set to 0"))
            }
            None => {
                let message =
                    format!("`{text}` is not a variable, clock or magnitude of this machine");
                let error = self.checker.error(Code::UnknownName, name, message);
                let known: Vec<&str> = variables.iter().map(|each| &*each.name).collect();
                match known.is_empty() {
                    true => error,
                    false => {
                        error.help(format!("it has {}", list(&known, "and"))).suggest(text, known)
                    }
                }
            }
        };
        self.checker.fail(error);
    }
}

impl Checker<'_, '_> {
    pub(super) fn machine(&mut self, signature: Option<[TermId; 2]>, members: &[NodeId]) -> Term {
        let (item, template) = (self.item, self.locals.len());
        let output = signature.and_then(|[_, outputs]| self.type_of(outputs).element());
        let mut block =
            BlockChecker { checker: self, declared: Vec::new(), output, terms: Vec::new() };
        members.iter().for_each(|&member| block.declare(&item[member]));
        let entries = || members.iter().flat_map(|&member| item[member].entries());
        for &entry in entries() {
            if let Node::Trigger { magnitude, threshold, .. } = item[entry] {
                block.trigger(magnitude, threshold);
            }
        }
        block.checker.locals.extend(block.variables());
        for &node in members.iter().chain(entries()) {
            match &item[node] {
                Node::State { output: Some(output), .. } => block.output(*output),
                Node::Transition(transition) => block.transition(transition),
                _ => {}
            }
        }
        let BlockChecker { declared, mut terms, .. } = block;
        self.locals.truncate(template);
        // A magnitude is a local here, but tests name it too.
        for meaning in self.annotations.iter_mut().flat_map(|all| &mut all.meanings).flatten() {
            if let Meaning::Binder(key, local) = meaning
                && *key == self.key
                && declared
                    .iter()
                    .any(|(own, node)| own == local && matches!(node, Node::Magnitude(_)))
            {
                *meaning = Meaning::Magnitude;
            }
        }
        terms.sort_unstable_by_key(|entry| entry.0.0);
        Term::Machine { signature, terms: terms.into() }
    }

    /// The type of `node`, which must be one that a machine computes with.
    fn scalar(&mut self, node: NodeId, holder: &str, of_type: Type) -> Type {
        let mut inner = &of_type;
        while let Type::Set(element) = inner {
            inner = element;
        }
        if matches!(inner, Type::Bool | Type::Num | Type::Symbol(_) | Type::Error | Type::Never) {
            return of_type;
        }
        let message =
            format!("{holder} holds a number, a symbol, a Bool or a set of those, not a {of_type}");
        self.fail(self.error(Code::Mismatch, node, message));
        Type::Error
    }

    /// `SET(1)`, where a machine in scope has such inputs or outputs.
    pub(super) fn compound(
        &mut self,
        node: NodeId,
        stem: NodeId,
        arguments: &[Argument],
    ) -> TermId {
        self.note(stem, || Meaning::Symbol(None));
        let name = self.item.text(stem).clone();
        if arguments.is_empty() || arguments.iter().any(|argument| argument.name.is_some()) {
            let message = format!("`{name}` takes its values in order, as in `{name}(1)`");
            return self.fail(self.error(Code::Arguments, node, message));
        }
        let mut check = |argument: &Argument| {
            let term = self.infer(argument.value, None);
            self.scalar(argument.value, "a symbol", self.type_of(term).clone());
            term
        };
        let arguments = arguments.iter().map(&mut check).collect();
        self.add(Term::Compound { name, arguments }, node, Type::Symbol(None))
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
