//! What looseness costs: for each model and two loose versions of it, the suite for one extra state,
//! and the time to make it and to prove it complete.
//!
//! `cargo bench --bench loose -- MODEL.dot…`
//!
//! One version gives a tenth of the transitions a second answer, and the other makes the sinks terminal.

use std::error::Error;
use std::time::Instant;

use tspec_core::completeness::escape;
use tspec_core::generation::{Promise, Request, suite_for};
use tspec_core::loose::Observable;
use tspec_core::machine::{Machine, Transition};
use tspec_core::pair::{Domain, Family, Suite, Verdict};
use tspec_core::solve::Budget;
use tspec_core::words::{WordSet, Words};
use tspec_core::{Idx, Output};
use tspec_formats::dot;

fn main() -> Result<(), Box<dyn Error>> {
    println!("model\tversion\tstates not counted\ttests\tcost\tseconds\tverdict\tseconds to prove");
    for path in std::env::args().skip(1).filter(|argument| argument != "--bench") {
        let machine =
            dot::read(&std::fs::read_to_string(&path)?).map_err(|fault| fault.message)?.machine;
        let versions = [
            ("original", machine.transitions().collect()),
            ("second answers", with_second_answers(&machine)),
            ("terminal sinks", without_sinks(&machine)),
        ];
        for (version, transitions) in versions {
            let (inputs, outputs, states) = (machine.inputs(), machine.outputs(), machine.states());
            let loose = Machine::new(
                inputs.clone(),
                outputs.clone(),
                states.clone(),
                machine.initial(),
                transitions,
            );
            let loose = loose.expect("it is no larger than the original");
            if version == "original" || loose != machine {
                println!("{path}\t{version}\t{}", measure(&loose));
            }
        }
    }
    Ok(())
}

fn with_second_answers(machine: &Machine) -> Vec<Transition> {
    let (mut rng, outputs) = (fastrand::Rng::with_seed(1), machine.outputs().len());
    let mut chosen = Vec::from_iter(machine.transitions());
    rng.shuffle(&mut chosen);
    chosen.truncate(chosen.len() / 10);
    for transition in &mut chosen {
        transition.output =
            Output::new((transition.output.index() + rng.usize(1..outputs)) % outputs);
    }
    machine.transitions().chain(chosen).collect()
}

fn without_sinks(machine: &Machine) -> Vec<Transition> {
    let can_leave = |state| machine.transitions_from(state).any(|next| next.target != state);
    machine.transitions().filter(|transition| can_leave(transition.source)).collect()
}

fn measure(machine: &Machine) -> String {
    let (budget, start) = (Budget::default(), Instant::now());
    let specification = Observable::of(machine, &budget).expect("it is small");
    let bound = specification.state_count() + 1;
    let request =
        Request { promise: Promise::States(bound), keep: &Words::default(), reset_cost: 1 };
    let Ok(made) = suite_for(&specification, &request, &budget) else { return "no suite".into() };
    let making = start.elapsed().as_secs_f64();
    let (tests, cost) = (made.tests.effort().0, made.tests.cost(1));

    let start = Instant::now();
    let suite = Suite::for_machine(machine, &WordSet::new(machine.inputs().clone(), made.tests));
    let suite =
        suite.expect("the tests are defined").under(Domain::Described(Family::States(bound)));
    let verdict = match escape(&suite, None, &Budget::default()) {
        Ok(Verdict::Proved(_)) => "proved",
        Ok(Verdict::Refuted(_)) => "refuted",
        _ => "unknown",
    };
    let proving = start.elapsed().as_secs_f64();
    format!("{}\t{tests}\t{cost}\t{making:.3}\t{verdict}\t{proving:.3}", made.looseness.len())
}
