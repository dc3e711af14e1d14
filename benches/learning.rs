//! The cost of learning a model in process, and the time that it takes.
//!
//! `cargo bench --bench learning -- [--unbounded] [--seeds N] [MODEL…]`
//!
//! It learns with a bound of one state more than the model has. Without models it uses seeded random
//! machines. `learning.py` does the same with AALpy.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use tspec::{Faults, LearnOptions, Machine, learn};
use tspec_core::random;
use tspec_sul::Simulation;

#[derive(Parser)]
struct Options {
    /// Uses the default goal instead, which knows no bound.
    #[arg(long)]
    unbounded: bool,
    #[arg(long, default_value_t = 5)]
    seeds: u64,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
    models: Vec<PathBuf>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    println!("model\tstates\texact runs\tmean cost\tmean seconds");
    for path in &options.models {
        measure(
            &path.file_stem().unwrap_or_default().to_string_lossy(),
            &Machine::load(path)?,
            &options,
        )?;
    }
    if options.models.is_empty() {
        for (states, inputs, outputs) in [(30, 5, 2), (100, 5, 5), (1000, 10, 2)] {
            let table =
                random::machine(&mut fastrand::Rng::with_seed(1), states, inputs, outputs, false);
            let machine = random::named(&table.minimize().machine).into();
            measure(&format!("random {states}×{inputs}×{outputs}"), &machine, &options)?;
        }
    }
    Ok(())
}

fn measure(name: &str, machine: &Machine, options: &Options) -> Result<(), Box<dyn Error>> {
    let states = machine
        .as_ref()
        .minimal()
        .map_err(|_| "the model is nondeterministic")?
        .machine
        .state_count();
    let faults = if options.unbounded { Faults::Extra(1) } else { Faults::States(states + 1) };
    let (started, mut exact, mut cost) = (Instant::now(), 0, 0);
    for seed in 0..options.seeds {
        let mut system = Simulation::new(machine.as_ref(), 0);
        let learnt = learn(
            &mut system,
            machine.inputs(),
            &LearnOptions { faults, seed, ..LearnOptions::default() },
        )?;
        exact +=
            u64::from(matches!(learnt.machine.as_ref().divergence(machine.as_ref()), Ok(None)));
        cost += learnt.resets + learnt.inputs;
    }
    let seconds = started.elapsed().as_secs_f64() / options.seeds as f64;
    println!(
        "{name}\t{states}\t{exact} of {}\t{}\t{seconds:.3}",
        options.seeds,
        cost / options.seeds.max(1)
    );
    Ok(())
}
