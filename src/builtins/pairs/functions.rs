//! Functions, formulas and their faults, and described sets of functions.

use tspec_core::finite::{self, FaultClass};

use super::measures::set_of;
use crate::builtins::Call;
use crate::builtins::signature::{
    Builtin, Parameter, Sig::*, function, member, operator, property, required,
};
use crate::narrate::{Account, pairs, spell};
use crate::pairs::programs;
use crate::source::Code;
use crate::value::{
    self, Definition, Domain, Family, Fault, Key, Outcome, Space, Stop, Value, unpack,
};

const ONE: &[Parameter] = &[required("function", Function)];
const FORMULA: &[Parameter] = &[required("formula", Function)];

pub static TABLE: &[Builtin] = &[
    operator(
        "()",
        &[required("function", Function), required("input", Input)],
        Set(&Output),
        "The outputs that a function can give to an input.",
        |call| {
            let (function, input) = (unpack!(call.value(0)?, Function), call.value(1)?);
            if function.inputs == Space::Naturals {
                return set_of(vec![programs::answer(&function, &input, call.budget)?]);
            }
            let number = function
                .inputs
                .position(&input)?
                .ok_or_else(|| pairs::foreign(&input, &function.name, &function.inputs).at(1))?;
            set_of(function.answer(number))
        },
    ),
    member("inputs", ONE, Set(&Input), "The input alphabet.", |call| {
        alphabet(call, |function| &function.inputs)
    }),
    member("outputs", ONE, Set(&Output), "The output alphabet.", |call| {
        alphabet(call, |function| &function.outputs)
    }),
    member(
        "name",
        ONE,
        Symbol,
        "What reports call it. A kill matrix's mutants can be picked by it.",
        |call| Ok(Value::symbol(&unpack!(call.value(0)?, Function).name)),
    ),
    property("deterministic", ONE, "It has one output for each input.", |call| {
        let function = unpack!(call.value(0)?, Function);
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
    }),
    function(
        "fair",
        ONE,
        FunctionTo(&Set(&Output)),
        "The function whose one output for each input is the whole set that this one can give.",
        fair,
    ),
    function(
        "finitely_apart",
        &[required("a", Seq(&T)), required("b", Seq(&T)), required("stuck", T)],
        Bool,
        "Whether two runs differ before either gets stuck, so that an observer sees it in finite time.",
        |call| {
            let (runs, stuck) = ([call.sequence(0)?, call.sequence(1)?], Key::of(&call.value(2)?)?);
            // The end of a run can be seen, like an event.
            let [a, b] = runs.each_ref().map(|run| {
                let events = run.iter().map(|event| Key::of(event).ok()).chain([None]);
                events.take_while(|event| event.as_ref() != Some(&stuck))
            });
            call.budget.spend(4 * runs[0].len())?;
            Ok(a.zip(b).any(|(a, b)| a != b).into())
        },
    ),
    function("functions", &[], Functions, "All deterministic functions.", |_| {
        Ok(Domain::Described(Family::Functions).into())
    }),
    function(
        "uniform",
        &[required("parts", Set(&Set(&T)))],
        Functions,
        "The deterministic functions that are right or wrong on the whole of each part. The parts must be disjoint and cover the inputs.",
        uniform,
    ),
    function(
        "reference_faults",
        FORMULA,
        Set(&Function),
        "The formula with one occurrence of a variable replaced by another variable.",
        |call| faults(call, FaultClass::Reference),
    ),
    function(
        "negation_faults",
        FORMULA,
        Set(&Function),
        "The formula with one occurrence of a variable negated.",
        |call| faults(call, FaultClass::Negation),
    ),
    function(
        "clause_faults",
        FORMULA,
        Set(&Function),
        "The formula with one operand of its outermost `or` negated, or all of it if it has none.",
        |call| faults(call, FaultClass::Clause),
    ),
];

fn alphabet(call: &mut Call, side: fn(&value::Function) -> &Space) -> Outcome {
    let function = unpack!(call.value(0)?, Function);
    if *side(&function) == Space::Naturals {
        function.admit_table()?;
    }
    call.budget.spend(8 * side(&function).len())?;
    set_of(side(&function).members().collect())
}

fn fair(call: &mut Call) -> Outcome {
    let function = call.function(0)?;
    call.budget.spend(60 * function.inputs.len())?;
    let answers: Vec<Value> = (0..function.inputs.len())
        .map(|input| set_of(function.answer(input)))
        .collect::<Result<_, _>>()?;
    let outputs = Space::of(answers.clone())?;
    let number = |answer: &Value| {
        Ok(tspec_core::Output(outputs.position(answer)?.expect("it is a member") as u32))
    };
    let table =
        finite::Function::deterministic(answers.iter().map(number).collect::<Result<_, Stop>>()?);
    let (name, inputs) = (format!("fair({})", function.name).into(), function.inputs.clone());
    Ok(value::Function { name, inputs, outputs, definition: Definition::Table(table, None) }.into())
}

fn uniform(call: &mut Call) -> Outcome {
    let parts: Vec<value::Set> =
        call.set(0)?.members()?.map(|part| part.as_set().expect("a part is a set")).collect();
    let mut inputs = Vec::new();
    for part in &parts {
        inputs.extend(part.members()?);
        value::MEMBERS.admit(inputs.len())?;
    }
    call.budget.spend(16 * inputs.len())?;
    let distinct = Space::of(inputs.clone())?;
    for (position, input) in inputs.iter().enumerate() {
        if distinct.position(input)? != Some(position) {
            return Err(pairs::overlap(input).at(0).into());
        }
    }
    Ok(Domain::Described(Family::Uniform(parts.into())).into())
}

fn faults(call: &mut Call, class: FaultClass) -> Outcome {
    let function = call.function(0)?;
    let (Definition::Table(_, Some(formula)), Space::Subsets(variables)) =
        (&function.definition, &function.inputs)
    else {
        let fault = Fault::new(
            Code::Inapplicable,
            format!("`{}` is not written as a formula", function.name),
        );
        return Err(fault.at(0).help("declare it as in `formula S(x, y) = x and y;`").into());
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
