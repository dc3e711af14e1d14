//! The check of each kind of item.

use std::sync::Arc;

use tspec_core::{Alphabet, SymbolSet};

use super::checker::{Checker, Declared};
use super::vocabulary::{block_alphabets, lists_alphabets, symbols};
use super::{Constraint, Expectation, Meaning, Need, Term, TermId};
use crate::source::Code;
use crate::syntax::tree::{Body, ItemKind, Node, NodeId, Parameter};
use crate::value::{Set, Shape, Source, Type, Value, Vocabulary};

/// The types that an annotation can name, besides alphabets.
pub const TYPE_NAMES: [&str; 17] = [
    "Int",
    "Num",
    "Bool",
    "Symbol",
    "Set",
    "Seq",
    "Machine",
    "Lts",
    "Function",
    "Pair",
    "Suite",
    "Criterion",
    "Reduction",
    "Domain",
    "Hypothesis",
    "Report",
    "Tree",
];

type Over = fn(Arc<Type>) -> Type;

const OVER_BEHAVIOUR: [(&str, Over); 5] = [
    ("Pair", Type::Pair),
    ("Suite", Type::Suite),
    ("Domain", Type::Domain),
    ("Hypothesis", Type::Hypothesis),
    ("Criterion", Type::Criterion),
];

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
            ItemKind::Wire { name, rules } => self.wire(*name, rules),
            ItemKind::Machine { name, parameters: declared, signature, body } => {
                declared.iter().for_each(|parameter| self.parameter(parameter));
                parameters = self.locals.clone();
                self.automaton(Type::Machine, *name, *signature, body)
            }
            ItemKind::Lts { name, signature, body } => {
                self.automaton(Type::Lts, *name, *signature, body)
            }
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
                // On the command line, a file by itself is a model to convert.
                let is_inline = self.key.file.inline(self.outer.db).is_some();
                self.infer(*value, self.loaded_kind(*value).filter(|_| is_inline).as_ref())
            }
            ItemKind::Relation { name, outputs, distinguishes, rule } => {
                self.relation(*name, *outputs, *distinguishes, *rule)
            }
            ItemKind::Function { name, parameters: declared, signature, body } => {
                declared.iter().for_each(|parameter| self.parameter(parameter));
                parameters = self.locals.clone();
                self.function(*name, *signature, body)
            }
            ItemKind::Formula { name, variables, body } => self.formula(*name, variables, *body),
            ItemKind::Pair { name, body, relation, under } => {
                self.pair(*name, *body, *relation, under)
            }
            ItemKind::Criterion { subject, body, .. } => self.criterion(*subject, *body),
            ItemKind::Reduction { name, signature, rule } => {
                self.reduction(*name, *signature, *rule)
            }
        };
        Declared { parameters, result: self.type_of(term).clone() }
    }

    fn alphabet(&mut self, name: NodeId, members: &[NodeId]) -> TermId {
        let symbols = Alphabet::new(symbols(self.item, members));
        let role = format!("in `{}`", self.item.text(name));
        let vocabulary = Vocabulary::new(role, symbols.clone(), self.home(name));
        members
            .iter()
            .for_each(|&member| self.note(member, || Meaning::Symbol(Some(vocabulary.clone()))));
        if symbols.len() < members.len() {
            let mut seen: SymbolSet = SymbolSet::default();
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
                return self.fail(self.error(Code::Limit, name, format!("this passes {limit}")));
            }
        };
        let is_numeric = !members.is_empty()
            && set.listed_with_repeats().iter().all(|member| matches!(member, Value::Num(_)));
        self.add(
            Term::Constant(Value::Set(set)),
            name,
            Type::set(if is_numeric { Type::Num } else { Type::Symbol(Some(vocabulary)) }),
        )
    }

    /// A machine or a transition system.
    fn automaton(
        &mut self,
        kind: fn(Shape) -> Type,
        name: NodeId,
        signature: Option<[NodeId; 2]>,
        body: &Body,
    ) -> TermId {
        let (item, home) = (self.item, self.home(name));
        let terms = signature
            .map(|sides| sides.map(|side| self.expect(side, &Type::set(Type::Symbol(None)))));
        let demanded = terms
            .map(|sides| sides.map(|side| self.type_of(side).element()?.vocabulary().cloned()));
        let share = |known: Option<&Arc<Vocabulary>>| {
            known.map(|known| (known.symbols.clone(), known.home.clone()))
        };
        let (term, [mut inputs, mut outputs, states]) = match body {
            Body::Block(members) => {
                let term = match item.kind {
                    ItemKind::Lts { .. } => Term::System(terms),
                    _ => self.machine(terms, members),
                };
                let (listed, is_whole) = (block_alphabets(item, members), lists_alphabets(item));
                let known = |side: usize| {
                    is_whole[side].then(|| (listed[side].clone().into(), home.clone()))
                };
                (term, [0, 1, 2].map(known))
            }
            Body::Rule(rule) => {
                let machine = self.expect(*rule, &kind(Shape::default()));
                let Some(shape) = self.type_of(machine).shape() else { return self.poison() };
                (Term::Named { machine, signature: terms }, shape.sides().map(share))
            }
        };
        if let Some(sides) = &demanded {
            [inputs, outputs] = sides.each_ref().map(|known| share(known.as_ref()));
        }
        let shape = Shape::new(item.text(name), [inputs, outputs, states]);
        if let Body::Block(members) = body {
            let listed = [0, 1].map(|side| {
                let (known, written) =
                    (demanded.as_ref()?[side].clone()?, item.text(signature?[side]));
                matches!(&known.home, Source::Declared { name, .. } if name == written)
                    .then_some(known)
            });
            self.block(name, members, &shape, listed);
        }
        self.add(term, name, kind(shape))
    }

    fn parameter(&mut self, parameter: &Parameter) {
        let name = self.item.text(parameter.name);
        if self.locals.iter().any(|local| local.name == *name) {
            self.fail(self.error(
                Code::Duplicate,
                parameter.name,
                format!("there are two parameters `{name}`"),
            ));
        }
        let (of_type, constraint) = self.annotation(parameter.annotation);
        self.declare_local(parameter.name, of_type);
        self.body.parameters.push(constraint);
    }

    /// The behaviour in angle brackets, which is `Machine` if none is written.
    fn behaviour(&mut self, node: Option<&NodeId>) -> Type {
        let Some(&node) = node else { return Type::machine() };
        let behaviour = tspec_core::solve::with_stack(|| self.annotation(node).0);
        if !behaviour.is_behaviour() && behaviour != Type::Error {
            self.fail(self.error(
                Code::Mismatch,
                node,
                format!("expected a kind of behaviour, found {behaviour}"),
            ));
        }
        behaviour
    }

    fn annotation(&mut self, node: NodeId) -> (Type, Constraint) {
        let Node::Type { name, arguments } = &self.item[node] else {
            unreachable!("an annotation is a type")
        };
        let text = self.item.text(*name);
        self.note(*name, || Meaning::Type);
        self.expecting(*name, |_| Expectation::Type);
        let declared = self.outer.scope.find(text).filter(|key| {
            matches!(
                self.outer.syntax(*key).kind,
                ItemKind::Alphabet { .. } | ItemKind::Broken { .. }
            )
        });
        let plain = match (&**text, &arguments[..], declared) {
            (_, [], Some(key)) => {
                let alphabet = self.infer(*name, None);
                let element = self.type_of(alphabet).element().unwrap_or(Type::Error);
                return (element, Constraint::In(self.need(Need::Declaration(key, text.clone()))));
            }
            ("Set" | "Seq", [element], _) => {
                let (element, constraint) =
                    tspec_core::solve::with_stack(|| self.annotation(*element));
                let collection = self.collection(
                    node,
                    if &**text == "Set" { Type::set } else { Type::seq },
                    element,
                );
                return (
                    collection,
                    if constraint == Constraint::Nothing {
                        constraint
                    } else {
                        Constraint::Each(Box::new(constraint))
                    },
                );
            }
            ("Int", [], _) => return (Type::Num, Constraint::Whole),
            ("Num", [], _) => Type::Num,
            ("Bool", [], _) => Type::Bool,
            ("Symbol", [], _) => Type::Symbol(None),
            ("Machine", [], _) => Type::machine(),
            ("Lts", [], _) => Type::lts(),
            ("Function", [input, output], _) => {
                let [input, output] = [input, output]
                    .map(|side| tspec_core::solve::with_stack(|| self.annotation(*side).0));
                Type::function(input, output)
            }
            (_, [] | [_], None)
                if let Some(&(_, over)) =
                    OVER_BEHAVIOUR.iter().find(|entry| entry.0 == &**text) =>
            {
                over(Arc::new(self.behaviour(arguments.first())))
            }
            ("Reduction", [] | [_, _], _) => {
                Type::Reduction(Arc::new([0, 1].map(|side| self.behaviour(arguments.get(side)))))
            }
            ("Report", [], _) => Type::Report,
            ("Tree", [], _) => Type::Tree,
            _ => {
                let error = if TYPE_NAMES.contains(&&**text) || declared.is_some() {
                    self.error(
                        Code::Arguments,
                        node,
                        format!("`{text}` does not take these types in angle brackets"),
                    ).help("write `Set<T>`, `Seq<T>`, `Function<I, O>`, or `Suite<Function<I, O>>` for a suite that is not for machines")
                } else {
                    let alphabets = self.outer.scope.names();
                    self.error(
                        Code::UnknownBuiltin,
                        *name,
                        format!("there is no type or alphabet `{text}`"),
                    )
                    .suggest(text, self.outer.suspects(TYPE_NAMES.into_iter().chain(alphabets)))
                };
                self.fail(error);
                Type::Error
            }
        };
        (plain, Constraint::Nothing)
    }
}
