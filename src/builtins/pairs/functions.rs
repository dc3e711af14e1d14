//! Functions, formulas and their faults, and described sets of functions.

use std::sync::Arc;

use tspec_core::finite::{self, FaultClass};
use tspec_core::{Idx, Output};

use super::measures::set_of;
use crate::builtins::Call;
use crate::builtins::arguments::At;
use crate::builtins::entry::builtins;
use crate::narrate::{Account, pairs, spell};
use crate::pairs::programs;
use crate::source::Code;
use crate::value::{self, Definition, Domain, EvalError, Family, Key, Outcome, Space, Stop, Value};

builtins!(
    /// The outputs that a function can give to an input.
    /// Example: `odd(3) == { 1 }`
    #[operator("()", written = "{function}({input})")]
    fn apply(call: &mut Call, function: Function, input: At<Input>) -> Set<Output> {
        if function.inputs == Space::Naturals {
            return set_of(vec![programs::answer(&function, &input, call.budget)?]);
        }
        let number = function.inputs.position(&input)?.ok_or_else(|| {
            pairs::foreign(&input, &function.name, &function.inputs).at(input.position)
        })?;
        set_of(function.answer(number))
    }

    /// The input alphabet.
    /// Example: `odd.inputs == 0..=3`
    #[member]
    fn inputs(call: &mut Call, function: Function) -> Set<Input> {
        alphabet(call, &function, &function.inputs)
    }

    /// The output alphabet.
    /// Example: `odd.outputs == 0..=1`
    #[member]
    fn outputs(call: &mut Call, function: Function) -> Set<Output> {
        alphabet(call, &function, &function.outputs)
    }

    /// What reports call it. A kill matrix's mutants can be picked by it.
    /// Example: `odd.name == "odd"`
    #[member]
    fn name(call: &mut Call, function: Function) -> Symbol {
        Ok(Value::symbol(&function.name))
    }

    /// It has one output for each input.
    /// Example: `odd is deterministic`
    #[property]
    fn deterministic(call: &mut Call, function: Function) -> Bool {
        let vague = function.table().answers().position(|answer| answer.len() > 1);
        call.verdict(vague.is_none(), || {
            Account::evaluated(vague.map_or("it has one output for each input".into(), |input| {
                let input = function.inputs.member(input);
                format!(
                    "it answers {} with {}",
                    spell::brief(&input),
                    pairs::answer(&Value::Function(function.clone()), &input)
                )
            }))
        })
    }

    /// The function whose one output for each input is the whole set that this one can give.
    /// Example: `fair(odd) is deterministic`
    fn fair(call: &mut Call, function: FiniteFunction) -> FunctionTo<Set<Output>> {
        call.budget.spend(60 * function.inputs.len())?;
        let answers: Vec<Value> = (0..function.inputs.len())
            .map(|input| set_of(function.answer(input)))
            .collect::<Result<_, _>>()?;
        let outputs = Space::of(answers.clone())?;
        let number =
            |answer: &Value| Ok(Output::new(outputs.position(answer)?.expect("it is a member")));
        let table = finite::Function::deterministic(
            answers.iter().map(number).collect::<Result<_, Stop>>()?,
        );
        let (name, inputs) = (format!("fair({})", function.name).into(), function.inputs.clone());
        Ok(value::Function { name, inputs, outputs, definition: Definition::Table(table, None) }
            .into())
    }

    /// Whether two runs differ before either gets stuck, so that an observer sees it in finite
    /// time.
    /// Example: `not finitely_apart([1, 0, 2], [1, 0, 3], stuck: 0)`
    fn finitely_apart(call: &mut Call, a: Seq<T>, b: Seq<T>, stuck: T) -> Bool {
        let (runs, stuck) = ([a, b], Key::of(&stuck)?);
        // The end of a run can be seen, like an event.
        let [a, b] = runs.each_ref().map(|run| {
            let events = run.iter().map(|event| Key::of(event).ok()).chain([None]);
            events.take_while(|event| event.as_ref() != Some(&stuck))
        });
        call.budget.spend(4 * runs[0].len())?;
        Ok(a.zip(b).any(|(a, b)| a != b).into())
    }

    /// All deterministic functions.
    /// Example: `odd in functions()`
    fn functions(call: &mut Call) -> Functions {
        Ok(Domain::Described(Family::Functions).into())
    }

    /// The deterministic functions that are right or wrong on the whole of each part. The parts
    /// must be disjoint and cover the inputs.
    /// Example: `uniform({ 0..=3 }) <= uniform({ 0..=1, 2..=3 })`
    fn uniform(call: &mut Call, parts: At<Set<Set<T>>>) -> Functions {
        let position = parts.position;
        let parts: Vec<value::Set> =
            parts.members()?.map(|part| part.as_set().expect("a part is a set")).collect();
        let mut inputs = Vec::new();
        for part in &parts {
            inputs.extend(part.members()?);
            value::MEMBERS.admit(inputs.len())?;
        }
        call.budget.spend(16 * inputs.len())?;
        let distinct = Space::of(inputs.clone())?;
        for (index, input) in inputs.iter().enumerate() {
            if distinct.position(input)? != Some(index) {
                return Err(pairs::overlap(input).at(position).into());
            }
        }
        Ok(Domain::Described(Family::Uniform(parts.into())).into())
    }

    /// The formula with one occurrence of a variable replaced by another variable.
    /// Example: `size(reference_faults(Alarm)) == 2`
    fn reference_faults(call: &mut Call, formula: At<FiniteFunction>) -> Set<Function> {
        faults(call, &formula, FaultClass::Reference)
    }

    /// The formula with one occurrence of a variable negated.
    /// Example: `size(negation_faults(Alarm)) == 2`
    fn negation_faults(call: &mut Call, formula: At<FiniteFunction>) -> Set<Function> {
        faults(call, &formula, FaultClass::Negation)
    }

    /// The formula with one operand of its outermost `or` negated, or all of it if it has none.
    /// Example: `size(clause_faults(Alarm)) == 1`
    fn clause_faults(call: &mut Call, formula: At<FiniteFunction>) -> Set<Function> {
        faults(call, &formula, FaultClass::Clause)
    }
);

fn alphabet(call: &Call, function: &value::Function, side: &Space) -> Outcome {
    if *side == Space::Naturals {
        function.admit_table()?;
    }
    call.budget.spend(8 * side.len())?;
    set_of(side.members().collect())
}

fn faults(call: &Call, function: &At<Arc<value::Function>>, class: FaultClass) -> Outcome {
    let (Definition::Table(_, Some(formula)), Space::Subsets(variables)) =
        (&function.definition, &function.inputs)
    else {
        let error = EvalError::new(
            Code::Inapplicable,
            format!("`{}` is not written as a formula", function.name),
        );
        return Err(error
            .at(function.position)
            .help("declare it as in `formula S(x, y) = x and y;`")
            .into());
    };
    let named = |(mutant, table)| {
        value::Function::of_formula(
            pairs::formula(&mutant, variables).into(),
            function.inputs.clone(),
            mutant,
            table,
        )
    };
    set_of(formula.faults(class, call.budget)?.into_iter().map(named).collect::<Result<_, _>>()?)
}
