//! Random declarations.

use super::expressions::Writer;
use super::worlds::{Type, World};

impl Writer {
    pub fn declaration(&mut self, of_type: &Type, name: &str) -> String {
        let pair = self.name(&Type::Pair).unwrap_or_default();
        let subject = match self.world.has_machines() && (pair.is_empty() || self.rng.bool()) {
            true => self.expression(&Type::Behaviour, 0),
            false => pair.clone(),
        };
        match of_type {
            Type::Behaviour => self.behaviour(name),
            Type::Pair => self.pair(name),
            Type::Suite => {
                format!(
                    "suite {name} for {subject} = {};",
                    self.expression(&self.world.test().set(), 2)
                )
            }
            Type::Hypothesis => {
                let predicate = Type::Lambda(Type::Behaviour.into(), Type::Bool.into());
                let rule = if self.rng.u8(..4) == 0 { predicate } else { Type::Domain };
                let verb = self.one_of(&["assumes", "assumes", "excludes"]);
                let (rule, weight) = (self.expression(&rule, 1), self.rng.u8(1..4));
                format!("hypothesis {name} for {subject} {verb} {rule} weight {weight};")
            }
            Type::Criterion => {
                let (function, argument) = match self.rng.bool() {
                    true => ("hits", self.world.test().set().set()),
                    false => ("kills", Type::Behaviour.set()),
                };
                format!(
                    "criterion {name} for {subject} = {function}({});",
                    self.expression(&argument, 1)
                )
            }
            Type::Reduction => {
                let rule = Type::Lambda(self.world.test().into(), self.world.test().set().into());
                let (target, rule) = (self.expression(&Type::Pair, 0), self.expression(&rule, 0));
                format!("reduction {name}: {pair} -> {target} = {rule};")
            }
            _ => format!("let {name} = {};", self.expression(of_type, 2)),
        }
    }

    fn pair(&mut self, name: &str) -> String {
        let candidates = self.expression(&Type::Domain, 1);
        let one = self.expression(&Type::Behaviour, 0);
        let correct = match self.rng.u8(..8) {
            0 => self.expression(&Type::Domain, 1),
            1 | 2 => format!("{{ {one}, {} }}", self.expression(&Type::Behaviour, 0)),
            3 if self.world == World::Magnitudes => format!("within({one}, 0.5)"),
            _ => format!("{{ {one} }}"),
        };
        if self.rng.u8(..5) > 0 {
            return format!("pair {name} = ({candidates}, {correct});");
        }
        let rule = self.one_of(&[
            "confuses { { 0, 1 } }",
            "confuses { { 1, 2 } }",
            "distinguishes |x, y| abs(x - y) > 1",
        ]);
        format!(
            "relation {name}Sight on Out {rule}; pair {name} = ({candidates}, {correct}) with {name}Sight;"
        )
    }

    fn behaviour(&mut self, name: &str) -> String {
        match self.world {
            World::Functions => {
                let outputs = ["0", "0", "0", "1", "1", "1", "2", "{ 0, 1 }"];
                let cases = self
                    .world
                    .inputs()
                    .iter()
                    .map(|input| format!("{input} => {};", self.one_of(&outputs)));
                format!("function {name}: In -> Out {{ {} }}", Vec::from_iter(cases).join(" "))
            }
            World::Formulas => format!("formula {name}(p, q, r) = {};", self.formula(2)),
            World::Programs => {
                let rule = self.one_of(&["x % 2", "x % 3", "0", "if x < 2 then 1 else 0"]);
                format!(
                    "function {name}: Nat -> {} = |x| {rule};",
                    self.one_of(&["Out", "Out", "Nat"])
                )
            }
            _ => self.automaton(name),
        }
    }

    fn formula(&mut self, depth: usize) -> String {
        if depth == 0 || self.rng.u8(..4) == 0 {
            return self.one_of(&["p", "q", "r", "not p", "not q"]);
        }
        let (left, right) = (self.formula(depth - 1), self.formula(depth - 1));
        format!("({left} {} {right})", self.one_of(&["and", "or"]))
    }

    fn automaton(&mut self, name: &str) -> String {
        let (kind, members) = match self.world {
            World::Systems => ("lts", ""),
            World::Variables => ("machine", "var v: 0..=2 = 0;"),
            World::Clocks => ("machine", "clock v;"),
            World::Magnitudes => ("machine", "magnitude km;"),
            _ => ("machine", ""),
        };
        let states = self.rng.usize(1..=if members.is_empty() { 5 } else { 3 });
        // How many transitions a state has for an input: total, partial or nondeterministic.
        let counts: &[u8] =
            [&[1][..], &[1], &[1], &[1], &[0, 1, 1], &[1, 1, 2]][self.rng.usize(..6)];
        let mut text = format!("{kind} {name}: In -> Out {{ {members}");
        for state in 0..states {
            let is_initial = state == 0 || (kind == "lts" && self.rng.u8(..8) == 0);
            text += &format!(" {}state s{state} {{ ", if is_initial { "initial " } else { "" });
            for input in ["a", "b"] {
                for _ in 0..counts[self.rng.usize(..counts.len())] {
                    text += &self.transitions(input, states);
                }
            }
            if self.world == World::Magnitudes && self.rng.u8(..4) > 0 {
                let threshold = self.one_of(&["1", "2", "1.5"]);
                text += &format!("after km({threshold}) -> s{}; ", self.rng.usize(..states));
            }
            text += "}";
        }
        text + " }"
    }

    fn transitions(&mut self, input: &str, states: usize) -> String {
        let (guards, actions): (&[&str], &[&str]) = match self.world {
            World::Systems => {
                let action = self.one_of(&["?a", "?b", "?a", "?b", "?a", "!0", "!1", "tau"]);
                return format!("{action} -> s{}; ", self.rng.usize(..states));
            }
            World::Variables => {
                (&["[v < 1]", "[v >= 1]"], &[";", "{ v = 0; }", "{ v = (v + 1) % 3; }"])
            }
            World::Clocks => (&["[v < 2]", "[v >= 2]"], &[";", "{ v = 0; }"]),
            World::Magnitudes => (&[""], &[";", ";", "{ km = 0; }"]),
            _ => (&[""], &[";"]),
        };
        let guards = if self.rng.bool() { guards } else { &[""] };
        let transition = |guard| {
            let (output, target) =
                (self.one_of(&["0", "1", "0", "1", "2"]), self.rng.usize(..states));
            format!("{input} {guard} / {output} -> s{target} {} ", self.one_of(actions))
        };
        guards.iter().map(transition).collect()
    }
}
