//! Random expressions of a given type, from the table of built-ins.

use fastrand::Rng;

use super::worlds::{Type, World, settle};
use crate::builtins::{Builtin, Form, GROUPS};

/// A built-in with its types settled.
#[derive(Clone)]
pub struct Instance {
    pub builtin: &'static Builtin,
    pub result: Type,
    parameters: Vec<Type>,
}

pub struct Writer {
    pub rng: Rng,
    pub world: World,
    pub instances: Vec<Instance>,
    /// The declarations and binders in scope.
    pub names: Vec<(String, Type)>,
}

impl Writer {
    pub fn new(rng: Rng, world: World) -> Writer {
        let variables = [Type::Num, Type::Input, world.test(), Type::Behaviour];
        let instances = |builtin: &'static Builtin| {
            let instance = |t: &Type| {
                let parameters = builtin.parameters.iter().map(|each| settle(each.sig, t, world));
                let (result, parameters) =
                    (settle(builtin.result, t, world)?, parameters.collect::<Option<_>>()?);
                Some(Instance { builtin, result, parameters })
            };
            let mut instances = Vec::from_iter(variables.iter().filter_map(instance));
            instances.dedup_by_key(|each| (each.result.clone(), each.parameters.clone()));
            instances
        };
        let instances = GROUPS.iter().flat_map(|group| group.1).flat_map(instances).collect();
        Writer { rng, world, instances, names: Vec::new() }
    }

    pub fn expression(&mut self, wanted: &Type, depth: usize) -> String {
        let gives = |instance: &&Instance| {
            let is_suite = instance.result == Type::Suite && *wanted == self.world.test().set();
            // At the bottom, only calls that start no new branch.
            let may_nest = depth > 0 || !instance.parameters.contains(wanted);
            (instance.result == *wanted || is_suite) && may_nest && !instance.is_claim()
        };
        let calls = Vec::from_iter(self.instances.iter().filter(gives));
        let call = self.rng.choice(calls).cloned();
        let has_no_leaf = matches!(wanted, Type::Report | Type::Tree | Type::Domain);
        let named = self.name(wanted);
        match (call, named) {
            (Some(call), _) if depth > 0 && self.rng.u8(..5) < 2 => self.call(&call, depth - 1),
            (_, Some(name)) if self.rng.u8(..4) > 0 => name,
            (Some(call), _) if has_no_leaf && self.rng.u8(..4) > 0 => {
                self.call(&call, depth.saturating_sub(1))
            }
            (_, named) => self.literal(wanted, depth).or(named).unwrap_or("{}".into()),
        }
    }

    pub fn name(&mut self, wanted: &Type) -> Option<String> {
        let fits = |(_, of_type): &&(String, Type)| {
            of_type == wanted
                || (*of_type == Type::Hypothesis && *wanted == Type::Domain)
                || (*of_type == Type::Suite && *wanted == self.world.test().set())
        };
        let names = Vec::from_iter(self.names.iter().filter(fits));
        self.rng.choice(names).map(|(name, _)| name.clone())
    }

    fn literal(&mut self, wanted: &Type, depth: usize) -> Option<String> {
        Some(match wanted {
            Type::Bool => self.rng.bool().to_string(),
            Type::Num if self.rng.u8(..24) == 0 => {
                self.one_of(&["0.5", "(-1)", "40", "1000", "1000000000", "99999999999999999999"])
            }
            Type::Num => self.one_of(&["0", "1", "1", "2", "2", "3", "4"]),
            Type::Input => self.one_of(self.world.inputs()),
            Type::Output => self.one_of(&["0", "1"]),
            Type::State => self.one_of(&["s0", "s1"]),
            Type::Seq(item) => format!("[{}]", self.some(item, depth)),
            Type::Set(member) => format!("{{{}}}", self.some(member, depth)),
            Type::Domain => format!("{{{}}}", self.some(&Type::Behaviour, depth)),
            Type::Lambda(parameter, result) => {
                let name = format!("x{}", self.names.len());
                self.names.push((name.clone(), (**parameter).clone()));
                let body = self.expression(result, depth + 1);
                self.names.pop();
                format!("|{name}| {body}")
            }
            _ => return None,
        })
    }

    pub fn one_of(&mut self, texts: &[&str]) -> String {
        texts[self.rng.usize(..texts.len())].into()
    }

    fn some(&mut self, item: &Type, depth: usize) -> String {
        let count = self.rng.choice([0, 1, 1, 2, 2, 3, 3, 4]).unwrap_or_default();
        Vec::from_iter((0..count).map(|_| self.expression(item, depth.saturating_sub(1))))
            .join(", ")
    }

    pub fn call(&mut self, instance: &Instance, depth: usize) -> String {
        let Instance { builtin: Builtin { form, name, parameters, .. }, parameters: types, .. } =
            instance;
        let arguments = Vec::from_iter(types.iter().map(|each| self.expression(each, depth)));
        let class = self.one_of(&["I", "I", "II", "III", "IV", "V"]);
        match (form, *name, &arguments[..]) {
            (Form::Function, ..) => {
                let given = parameters.iter().zip(&arguments);
                let given = given.filter(|(each, _)| !each.is_optional || self.rng.u8(..3) == 0);
                let given = given.map(|(each, argument)| match each.is_optional {
                    true => format!("{}: {argument}", each.name),
                    false => argument.clone(),
                });
                format!("{name}({})", Vec::from_iter(given).join(", "))
            }
            (Form::Member, _, [of]) => format!("{of}.{name}"),
            (Form::Property, _, [subject, rest @ ..]) => {
                let mut rest = rest.iter();
                let mut fill = |part: &str| match part.starts_with('{') {
                    true => format!("({})", rest.next().expect("each hole has a parameter")),
                    false => part.into(),
                };
                let property = Vec::from_iter(name.split('-').map(&mut fill)).join("-");
                format!("{subject} is {property} {}", rest.next().map_or("", |operand| operand))
            }
            (_, "()", [function, input]) => format!("{function}({input})"),
            (_, "raise", [_, amount]) => format!("km({amount})"),
            (_, "under", [subject, domain]) => match types[0] {
                Type::Suite => format!("{subject} is complete under {domain}"),
                Type::Pair => format!("{subject} in Class {class} under {domain}"),
                Type::Reduction => format!("{subject} is sound under {domain}"),
                _ => format!(
                    "{subject} is as-strong as {} under {domain}",
                    self.expression(&types[0], 0)
                ),
            },
            (_, "in Class", [pair, _]) => format!("{pair} in Class {class}"),
            (_, "via", [pair, _, evidence]) => format!("{pair} in Class {class} via {evidence}"),
            (_, "via reduction to", [pair, ..]) => {
                let problem = self.one_of(&["TF", "TEFSM", "TTEFSM", "TFA", "TTM"]);
                format!("{pair} in Class I {name} {problem}")
            }
            (_, _, [operand]) => format!("({name} {operand})"),
            (_, _, [left, right]) => format!("({left} {name} {right})"),
            (_, _, [condition, yes, no]) => format!("(if {condition} then {yes} else {no})"),
            _ => panic!("how is `{name}` written?"),
        }
    }
}

impl Instance {
    /// Whether it can only stand right after `assert`.
    pub fn is_claim(&self) -> bool {
        let Builtin { form, name, .. } = self.builtin;
        *form == Form::Property
            || ["under", "via", "in Class"].iter().any(|word| name.starts_with(word))
    }
}
