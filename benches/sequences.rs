//! The length of checking sequences for random machines that have an adaptive distinguishing
//! sequence, and the time to make them and to prove them complete.
//!
//! `cargo bench --bench sequences -- [FOLDER]`
//!
//! It writes the machines into the folder, in FSMlib's format.

use std::collections::HashSet;
use std::error::Error;
use std::path::Path;
use std::time::Instant;

use tspec_core::completeness::escape;
use tspec_core::generation::Table;
use tspec_core::identification::Ads;
use tspec_core::loose::Observable;
use tspec_core::machine::{Mealy, Step};
use tspec_core::pair::{Domain, Family, Suite, Verdict};
use tspec_core::solve::Budget;
use tspec_core::words::WordSet;
use tspec_core::{Idx, Input, State, random};

const STATES: [usize; 4] = [30, 100, 300, 1000];
const INPUTS_AND_OUTPUTS: [(usize, u32); 4] = [(2, 2), (3, 3), (5, 5), (5, 2)];

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args().skip(1).find(|argument| argument != "--bench");
    println!("machine\tinputs\tseconds\tverdict\tseconds to prove");
    for states in STATES {
        for (inputs, outputs) in INPUTS_AND_OUTPUTS {
            let (name, table) =
                (format!("{states}x{inputs}x{outputs}"), machine(states, inputs, outputs));
            if let Some(folder) = &folder {
                std::fs::write(
                    Path::new(folder).join(format!("{name}.fsm")),
                    as_fsmlib(&table, outputs),
                )?;
            }
            println!("{name}\t{}", measure(&table));
        }
    }
    Ok(())
}

/// Hardly any large random machine has a distinguishing sequence. So here the first input leads
/// round a ring, and two states never merge on another input with the same answer.
fn machine(states: usize, inputs: usize, outputs: u32) -> Mealy {
    let mut rng = fastrand::Rng::with_seed(1);
    loop {
        let (mut table, mut taken) =
            (random::machine(&mut rng, states, inputs, outputs, false), HashSet::new());
        for (state, input, mut step) in table.clone().transitions() {
            if input == Input(0) {
                step.target = State::new((state.index() + 1) % states);
            }
            while !taken.insert((input, step)) {
                step.target = State::new(rng.usize(..states));
            }
            table.set(state, input, step);
        }
        if Ads::new(&table, &Budget::default()).is_ok_and(|ads| ads.blocking().is_none()) {
            return table;
        }
    }
}

fn as_fsmlib(table: &Mealy, outputs: u32) -> String {
    let (states, inputs) = (table.state_count(), table.input_count());
    let rows = |entry: fn(&Step) -> u32| {
        let row = |state: State| {
            let entries = table.row(state).iter().map(|step| entry(step).to_string());
            format!("{} {}\n", state.0, Vec::from_iter(entries).join(" "))
        };
        table.states().map(row).collect::<String>()
    };
    let (answers, targets) = (rows(|step| step.output.0), rows(|step| step.target.0));
    format!("2 1\n{states} {inputs} {outputs}\n{states}\n{answers}{targets}")
}

fn measure(table: &Mealy) -> String {
    let (budget, start, states) = (Budget::default(), Instant::now(), table.state_count());
    let specification = Table::of(&Observable::from(table), &budget).ok().flatten();
    let test = specification.expect("it is deterministic").checking_sequence(states, &budget);
    let test = test.expect("it has a distinguishing sequence");
    let (making, length) = (start.elapsed().as_secs_f64(), test.longest());

    let (machine, start) = (random::named(table), Instant::now());
    let suite = Suite::for_machine(&machine, &WordSet::new(machine.inputs().clone(), test));
    let suite =
        suite.expect("the test is defined").under(Domain::Described(Family::States(states)));
    let verdict = match escape(&suite, None, &Budget::default()) {
        Ok(Verdict::Proved(_)) => "proved",
        Ok(Verdict::Refuted(_)) => "refuted",
        _ => "unknown",
    };
    format!("{length}\t{making:.3}\t{verdict}\t{:.3}", start.elapsed().as_secs_f64())
}
