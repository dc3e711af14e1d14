//! From a pair to the finite theory's view of it.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::membership::{self, admitted, chosen, has_family};
use crate::builtins::call::unpack;
use crate::builtins::machines::share_inputs;
use crate::narrate::{machines, spell, systems};
use crate::solve::Budget;
use crate::source::Code;
use crate::theory::finite::{
    self, BitMatrix, Bits, Couple, Fingerprints, Machines, Score, Table, Uniform,
};
use crate::theory::machine::Machine;
use crate::theory::words::{WordSet, Words};
use crate::theory::{Output, SymbolSet, Word};
use crate::value::{
    Definition, Domain, Engine, Fault, Function, Listing, Model, Pair, Set, Space, Stop, Unknown,
    Value,
};

/// How much of a family of functions a question needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// None: only listed candidates will do.
    Listed,
    /// Those that stand for the rest in deciding what a suite catches.
    StandIns,
    /// Every member.
    All,
}

/// Lists a declared pair's candidates once, if they are listed, for all questions about it.
pub fn settle(mut pair: Pair, budget: &Budget) -> Result<Pair, Stop> {
    let Some(listing) = list(&pair, Detail::Listed, budget)? else {
        if pair.is_timed() {
            super::described::Described::of(&pair, budget)?;
        }
        // Parts that do not fit the inputs are a mistake in the declaration.
        if let Some(Value::Function(specification)) = pair.specification() {
            membership::partitions(&pair.narrowed(), specification)?;
        }
        return Ok(pair);
    };
    pair.candidates = if has_family(&pair.candidates) {
        pair.narrowed()
    } else {
        Domain::Listed(listing.faulty[..].into())
    };
    pair.correct = Domain::Listed(listing.correct[..].into());
    Ok(Pair { assumed: Vec::new(), whole: Some(listing), ..pair })
}

/// Like [`list`], for a question that has no answer otherwise.
pub fn listed(pair: &Pair, detail: Detail, budget: &Budget) -> Result<Arc<Listing>, Stop> {
    let (reason, help) = match pair.example {
        Value::System(_) => return Err(systems::no_suites().into()),
        Value::Function(_) => {
            ("too many to list", "list the candidates that matter, as in `under { … }`")
        }
        _ => ("described, not listed", "list them, as in `pair P = (mutants(M), { M });`"),
    };
    let reason = format!("the candidates of {} are {reason}", pair.name);
    list(pair, detail, budget)?
        .ok_or_else(|| Unknown { reason, help: Some(help.into()), ..Unknown::default() }.into())
}

/// The candidates that the pair's hypotheses leave, if there are few enough.
pub fn list(pair: &Pair, detail: Detail, budget: &Budget) -> Result<Option<Arc<Listing>>, Stop> {
    // The finite theory has no delays, and no endless inputs.
    if pair.is_timed() || pair.function().is_some_and(|function| function.admit_table().is_err()) {
        return Ok(None);
    }
    let specification = pair.specification();
    let (mut correct, mut faulty) = match &pair.whole {
        _ if matches!(pair.example, Value::System(_)) => return Ok(None),
        Some(whole) if pair.assumed.is_empty() => return Ok(Some(whole.clone())),
        Some(whole) => (whole.correct.clone(), whole.faulty.clone()),
        None => {
            let (narrowed, spelling_out) =
                (pair.narrowed(), pair.function().filter(|_| detail != Detail::Listed));
            if detail == Detail::StandIns
                && let Some(uniform) = uniform(pair, &narrowed, budget)?
            {
                return Ok(Some(Arc::new(uniform)));
            }
            let members = |domain| membership::members(domain, specification, spelling_out, budget);
            let Some(correct) = members(&pair.correct)? else { return Ok(None) };
            let Some(candidates) = members(&narrowed)? else { return Ok(None) };
            distinct(pair, correct, candidates, budget)?
        }
    };
    let mut excludes_specification =
        pair.whole.as_ref().is_some_and(|whole| whole.excludes_specification);
    for hypothesis in &pair.assumed {
        if pair.whole.is_some() {
            faulty = chosen(&faulty, &admitted(hypothesis, &faulty, specification, budget)?, true);
        }
        let verdicts = admitted(hypothesis, &correct, specification, budget)?;
        if !specification_stays(pair) {
            correct = chosen(&correct, &verdicts, true);
        } else if !matches!(hypothesis, Domain::Listed(_)) {
            excludes_specification |= verdicts.contains(&false);
        }
    }
    Ok(Some(Arc::new(Listing {
        excludes_specification,
        ..assemble(pair, correct, faulty, budget)?
    })))
}

/// Whether the only correct candidate is one that no hypothesis removes.
pub fn specification_stays(pair: &Pair) -> bool {
    pair.specification().is_some()
        && pair
            .function()
            .is_none_or(|function| function.matrix().is_some() || has_family(&pair.candidates))
}

/// The correct candidates and the others, each behaviour once.
pub fn distinct(
    pair: &Pair,
    correct: Vec<Value>,
    candidates: Vec<Value>,
    budget: &Budget,
) -> Result<(Vec<Value>, Vec<Value>), Stop> {
    budget.stage("finding equal candidates");
    let correct: Vec<Value> = Set::new(correct)?.members()?.collect();
    let mut faulty = Vec::new();
    let groups = lookalikes(&correct, &candidates, budget)?;
    for (position, group) in
        groups.unwrap_or_else(|| vec![(0..candidates.len()).collect()]).into_iter().enumerate()
    {
        let known = if position == 0 { &correct[..] } else { &[] };
        let members: Vec<Value> =
            known.iter().cloned().chain(group.iter().map(|&one| candidates[one].clone())).collect();
        if position > 0 && members.len() == 1 {
            faulty.extend(members);
        } else {
            budget.spend(members.iter().map(membership::weight).sum())?;
            faulty.extend(Set::new(members)?.members()?.skip(known.len()));
        }
    }
    // A machine is correct when it agrees with a partial specification wherever that is defined.
    if let [Value::Machine(model)] = &correct[..]
        && model.machine.table().is_ok_and(|table| !table.is_total())
    {
        let plain = machines_of(
            &Pair { relation: None, ..pair.clone() },
            model,
            &correct,
            &faulty,
            budget,
        )?;
        let differs = (0..faulty.len())
            .map(|faulty| Ok(plain.separator(Couple { correct: 0, faulty }, budget)?.is_some()));
        faulty = chosen(&faulty, &differs.collect::<Result<Vec<_>, Stop>>()?, true);
    }
    Ok((correct, faulty))
}

/// If the candidates are many mutants of the one correct machine, sorts them into groups so that
/// equivalent ones are together. The first group has those that may be correct.
fn lookalikes(
    correct: &[Value],
    candidates: &[Value],
    budget: &Budget,
) -> Result<Option<Vec<Vec<usize>>>, Stop> {
    let [Value::Machine(Model { machine: original, .. })] = correct else { return Ok(None) };
    let edit = |candidate: &Value| match &unpack!(candidate, Machine).machine {
        machine if machine == original => Some(None),
        machine => machine.edit_of(original).map(Some),
    };
    let Some(edits) = candidates.iter().map(edit).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let is_worthwhile = original.states().len().saturating_pow(3)
        <= edits.len().saturating_mul(membership::weight(&correct[0]));
    let Some(table) = original.table().ok().filter(|_| is_worthwhile) else { return Ok(None) };
    let Some(fingerprints) = Fingerprints::new(&table, budget)? else { return Ok(None) };
    let mut groups =
        IndexMap::<_, Vec<usize>, FxBuildHasher>::from_iter([(fingerprints.of(None), Vec::new())]);
    for (position, edit) in edits.into_iter().enumerate() {
        budget.spend(100)?;
        groups.entry(fingerprints.of(edit)).or_default().push(position);
    }
    Ok((!groups.contains_key(&None)).then(|| groups.into_values().collect()))
}

/// These candidates, with the pair's inputs and relation.
pub fn assemble(
    pair: &Pair,
    correct: Vec<Value>,
    faulty: Vec<Value>,
    budget: &Budget,
) -> Result<Listing, Stop> {
    for candidate in correct.iter().chain(&faulty).chain([&pair.example]) {
        match candidate {
            Value::Function(function) => function.admit_table()?,
            Value::Machine(model) if model.machine.is_timed() => {
                return Err(crate::narrate::extended::needs_grid(&model.origin.name).into());
            }
            _ => {}
        }
    }
    let engine = match &pair.example {
        Value::Machine(model) => {
            Engine::Machines(machines_of(pair, model, &correct, &faulty, budget)?)
        }
        Value::System(_) => return Err(systems::no_suites().into()),
        _ => Engine::Table(match of_matrix(pair, &correct, &faulty) {
            Some(table) => table,
            None => {
                let (tables, relation) = numbered(pair, correct.iter().chain(&faulty), budget)?;
                let tables: Vec<&finite::Function> = tables.iter().map(|table| &**table).collect();
                let (good, bad) = tables.split_at(correct.len());
                Arc::new(Table::of_functions(inputs(pair).len(), good, bad, &relation, budget)?)
            }
        }),
    };
    Ok(Listing { correct, faulty, engine, excludes_specification: false })
}

/// The inputs of a pair of functions.
pub fn inputs(pair: &Pair) -> &Space {
    &pair.function().expect("only functions have a table of all tests").inputs
}

fn of_matrix(pair: &Pair, correct: &[Value], faulty: &[Value]) -> Option<Arc<Table>> {
    let matrix = pair.function()?.matrix().filter(|_| pair.relation.is_none())?;
    let row = |candidate: &Value| match candidate {
        Value::Function(function) => match &function.definition {
            Definition::Program(own, row) if Arc::ptr_eq(own, matrix) => Some(*row),
            _ => None,
        },
        _ => None,
    };
    let rows: Vec<usize> = faulty.iter().map(|mutant| row(mutant)?).collect::<Option<_>>()?;
    let is_whole = rows.iter().copied().eq(0..matrix.table.faulty_count());
    correct.iter().map(row).eq([Some(None)]).then(|| {
        if is_whole { matrix.table.clone() } else { Arc::new(matrix.table.restricted(&[0], &rows)) }
    })
}

type Numbered<'v> = (Vec<Cow<'v, finite::Function>>, Arc<finite::Relation>);

/// The tables of functions and the pair's relation, in one numbering.
pub fn numbered<'v>(
    pair: &Pair,
    candidates: impl Iterator<Item = &'v Value>,
    budget: &Budget,
) -> Result<Numbered<'v>, Stop> {
    let example = pair.function().expect("the pair is of functions");
    let (mut outputs, mut tables) = (example.outputs.clone(), Vec::new());
    for candidate in candidates {
        budget.spend(4 + example.inputs.len())?;
        finite::ANSWERS.admit((tables.len() + 1) * example.inputs.len())?;
        tables.push(renumbered(unpack!(candidate, Function), example, &mut outputs)?);
    }
    Ok((tables, relation_over(pair, &outputs, budget)?))
}

/// A function's table over the inputs of `example`, and over `outputs`, which grow if they must.
pub fn renumbered<'f>(
    function: &'f Function,
    example: &Function,
    outputs: &mut Space,
) -> Result<Cow<'f, finite::Function>, Stop> {
    if function.inputs == example.inputs && function.outputs == *outputs {
        return Ok(function.table());
    }
    let positions = |from: &Space, to: &Space| {
        from.members().map(|member| to.position(&member)).collect::<Result<Vec<_>, _>>()
    };
    for (one, other) in [(function, example), (example, function)] {
        if let Some(input) = positions(&one.inputs, &other.inputs)?.iter().position(Option::is_none)
        {
            let names = [&example.name, &function.name].map(|name| format!("`{name}`"));
            return Err(machines::unshared(
                &spell::brief(&one.inputs.member(input)),
                [&names[0], &names[1]],
            )
            .into());
        }
    }
    if positions(&function.outputs, outputs)?.contains(&None) {
        *outputs = Space::of(outputs.members().chain(function.outputs.members()).collect())?;
    }
    let (table, numbers) = (function.table(), positions(&function.outputs, outputs)?);
    let answer = |input: usize| {
        table
            .answer(input)
            .iter()
            .filter_map(|&output| Some(numbers[output as usize]? as Output))
            .collect()
    };
    Ok(Cow::Owned(finite::Function::new(
        positions(&example.inputs, &function.inputs)?.into_iter().flatten().map(answer),
    )))
}

fn relation_over(
    pair: &Pair,
    outputs: &Space,
    budget: &Budget,
) -> Result<Arc<finite::Relation>, Stop> {
    let Some(relation) = &pair.relation else { return Ok(Arc::default()) };
    if relation.outputs == *outputs {
        return Ok(relation.table.clone());
    }
    let number = |output: Value| {
        let message = || {
            format!(
                "the relation `{}` says nothing of the output {}",
                relation.name,
                spell::brief(&output)
            )
        };
        Ok(relation
            .outputs
            .position(&output)?
            .ok_or_else(|| Fault::new(Code::Alphabets, message()))? as Output)
    };
    let numbers: Vec<Output> = outputs.members().map(number).collect::<Result<_, Stop>>()?;
    budget.spend(numbers.len() * numbers.len() / 4)?;
    let mut apart = BitMatrix::new(numbers.len(), numbers.len())?;
    (0..numbers.len())
        .for_each(|a| apart.fill(a, |b| relation.table.tells(numbers[a], numbers[b])));
    Ok(Arc::new(finite::Relation::new(apart).expect("part of a relation is one")))
}

fn uniform(pair: &Pair, candidates: &Domain, budget: &Budget) -> Result<Option<Listing>, Stop> {
    let Some(correct @ Value::Function(function)) = pair.specification() else { return Ok(None) };
    budget.spend(40 * function.inputs.len())?;
    let table = function.table();
    let Some(partitions) =
        membership::partitions(candidates, function)?.filter(|_| table.is_deterministic())
    else {
        return Ok(None);
    };
    let relation = relation_over(pair, &function.outputs, budget)?;
    let engine = Engine::Uniform(Uniform::new(
        table.into_owned(),
        function.outputs.len(),
        partitions,
        &relation,
    ));
    Ok(Some(Listing {
        correct: vec![correct.clone()],
        faulty: Vec::new(),
        engine,
        excludes_specification: false,
    }))
}

fn machines_of(
    pair: &Pair,
    example: &Model,
    correct: &[Value],
    faulty: &[Value],
    budget: &Budget,
) -> Result<Machines, Stop> {
    let (mut outputs, mut last) = (SymbolSet::default(), None);
    let mut machine = |candidate: &Value| {
        let model: &Model = unpack!(candidate, Machine);
        share_inputs([example, model])?;
        if last.replace(model.machine.outputs().clone()) != last {
            model.machine.outputs().iter().for_each(|output| _ = outputs.intern(output));
        }
        Ok(model.machine.clone())
    };
    let mut machines = |candidates: &[Value]| {
        candidates.iter().map(&mut machine).collect::<Result<Vec<Machine>, Stop>>()
    };
    let (correct, faulty) = (machines(correct)?, machines(faulty)?);
    let relation = relation_over(pair, &Space::new(&Set::of_symbols(&outputs)?)?, budget)?;
    Ok(Machines::new(example.machine.inputs(), &outputs, &correct, &faulty, relation, budget)?)
}

/// A table with the tests that its columns stand for.
pub struct Columns {
    pub tests: Space,
    pub table: Arc<Table>,
}

impl Columns {
    pub fn of_words(pair: &Pair, words: &Words, table: Table) -> Result<Columns, Stop> {
        Ok(Columns { tests: Space::new(&word_set(pair, words.clone()))?, table: Arc::new(table) })
    }

    /// The numbers of tests that are all among the columns.
    pub fn numbers(&self, tests: &Set) -> Result<Bits, Stop> {
        numbers(&self.tests, tests)
    }

    pub fn set(&self, tests: &Bits) -> Result<Set, Stop> {
        self.tests.subset(tests.ones())
    }
}

pub fn numbers(space: &Space, tests: &Set) -> Result<Bits, Stop> {
    let mut numbers = Bits::with_capacity(space.len());
    for test in tests.members()? {
        numbers.extend(space.position(&test)?);
    }
    Ok(numbers)
}

/// The words of a suite for a pair of machines.
pub fn words(tests: &Set) -> Arc<Words> {
    tests.as_words().expect("a machine's tests are words").words
}

pub fn word_set(pair: &Pair, words: Words) -> Set {
    let model = unpack!(&pair.example, Machine);
    Set::Words(WordSet::new(model.machine.inputs().clone(), words))
}

pub fn word_value(pair: &Pair, word: &Word) -> Value {
    Value::word(&unpack!(&pair.example, Machine).machine.inputs().spell(word))
}

impl Listing {
    /// `tests` must be those of a suite for the pair.
    pub fn score(&self, pair: &Pair, tests: &Set, budget: &Budget) -> Result<Score, Stop> {
        budget.stage("running the listed candidates");
        Ok(match &self.engine {
            Engine::Table(table) => table.score(&numbers(inputs(pair), tests)?, budget)?,
            Engine::Uniform(uniform) => uniform.score(&numbers(inputs(pair), tests)?),
            Engine::Machines(machines) => machines.score(&words(tests), budget)?,
        })
    }

    /// A table that has at least the tests `among`. Without those, it has a test for each effect
    /// that any test has.
    pub fn columns(
        &self,
        pair: &Pair,
        among: Option<&Set>,
        budget: &Budget,
    ) -> Result<Columns, Stop> {
        let table = match (&self.engine, among) {
            (Engine::Table(table), _) => table.clone(),
            (Engine::Uniform(uniform), _) => Arc::new(uniform.table()?),
            (Engine::Machines(machines), _) => {
                let words = among.map_or_else(
                    || Ok::<_, Stop>(Arc::new(machines.pool(&[], budget)?.whole()?)),
                    |among| Ok(words(among)),
                )?;
                return Columns::of_words(pair, &words, machines.table(&words, budget)?);
            }
        };
        Ok(Columns { tests: inputs(pair).clone(), table })
    }

    pub fn faulty(&self, number: usize) -> Value {
        let (Engine::Uniform(uniform), [Value::Function(right)]) =
            (&self.engine, &self.correct[..])
        else {
            return self.faulty[number].clone();
        };
        let wrong = right.inputs.subset(uniform.faults(number).map(|fault| fault.0));
        let wrong =
            wrong.map_or_else(|_| "one part".into(), |wrong| spell::within(&Value::Set(wrong), 4));
        right.with_table(
            format!("{} with wrong answers to {wrong}", right.name),
            uniform.stand_in(number),
        )
    }

    pub fn couple(&self, couple: Couple) -> [Value; 2] {
        [self.correct[couple.correct].clone(), self.faulty(couple.faulty)]
    }

    /// Some tests that distinguish a couple: all for functions, and a shortest for machines.
    pub fn separators(
        &self,
        pair: &Pair,
        couple: Couple,
        budget: &Budget,
    ) -> Result<Vec<Value>, Stop> {
        let numbers: Vec<usize> = match &self.engine {
            Engine::Table(table) => table.distinguishing(couple).ones().collect(),
            Engine::Uniform(uniform) => {
                uniform.faults(couple.faulty).filter(|fault| fault.1).map(|fault| fault.0).collect()
            }
            Engine::Machines(machines) => {
                return Ok(machines
                    .separator(couple, budget)?
                    .iter()
                    .map(|word| word_value(pair, word))
                    .collect());
            }
        };
        Ok(numbers.into_iter().map(|number| inputs(pair).member(number)).collect())
    }

    /// A couple that no test at all distinguishes.
    pub fn inseparable(&self, pair: &Pair, budget: &Budget) -> Result<Option<Couple>, Stop> {
        let everything = |count: usize| Bits::from_iter(0..count);
        Ok(match &self.engine {
            Engine::Table(table) => {
                table.score(&table.all_tests(), budget)?.undistinguished().next()
            }
            Engine::Uniform(uniform) => {
                uniform.score(&everything(inputs(pair).len())).undistinguished().next()
            }
            Engine::Machines(machines) => {
                machines.inseparable(&machines.score(&Words::default(), budget)?, budget)?
            }
        })
    }
}
