//! The cost of each generator's suite, and the time to make it and to prove it complete.
//!
//! `cargo bench --bench generation -- [--extra K] [--only TEXT] [--prove] [MODEL.dot…]`
//!
//! Without models it uses seeded random machines.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use tspec_core::completeness::escape;
use tspec_core::generation::{Method, Promise, Request, complete_suite, generate, transition_tour};
use tspec_core::machine::Machine;
use tspec_core::pair::{Domain, Family, Suite, Verdict};
use tspec_core::random;
use tspec_core::solve::Budget;
use tspec_core::words::{WordSet, Words};
use tspec_formats::dot;

#[derive(Parser)]
struct Options {
    #[arg(long, default_value_t = 0)]
    extra: usize,
    /// Runs only the generators whose name contains this.
    #[arg(long, default_value = "")]
    only: String,
    #[arg(long)]
    prove: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
    models: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
enum Generator {
    Published(Method),
    Cheapest(Promise<'static>),
    Tour,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    println!("model\tgenerator\ttests\tcost\tseconds\tverdict\tseconds to prove");
    for path in &options.models {
        let loaded = dot::read(&std::fs::read_to_string(path)?).map_err(|fault| fault.message)?;
        measure(&path.file_stem().unwrap_or_default().to_string_lossy(), &loaded.machine, &options);
    }
    if options.models.is_empty() {
        for (states, inputs, outputs) in [(20, 5, 3), (200, 10, 2), (2000, 5, 5)] {
            measure(
                &format!("random {states}×{inputs}×{outputs}"),
                &random(states, inputs, outputs),
                &options,
            );
        }
    }
    Ok(())
}

fn measure(model: &str, machine: &Machine, options: &Options) {
    let table = machine.table().expect("a deterministic model");
    let (minimal, extra) = (table.minimize().machine, options.extra);
    let bound = minimal.state_count() + extra;
    let published = Method::ALL.map(|method| (format!("{method:?}"), Generator::Published(method)));
    let others = [
        ("complete_suite extra", Generator::Cheapest(Promise::Extra(extra))),
        ("complete_suite states", Generator::Cheapest(Promise::States(bound))),
        ("transition_tour", Generator::Tour),
    ];
    let generators =
        published.into_iter().chain(others.map(|(name, generator)| (name.into(), generator)));
    for (name, generator) in generators.filter(|(name, _)| name.contains(&options.only)) {
        let (budget, start) = (Budget::default(), Instant::now());
        let made = match generator {
            Generator::Published(method) => generate(&minimal, method, extra, &budget),
            Generator::Cheapest(promise) => complete_suite(
                &minimal,
                &Request { promise, keep: &Words::default(), reset_cost: 1 },
                &budget,
            ),
            Generator::Tour => transition_tour(&table, None, &budget).map_err(Into::into),
        };
        let seconds = start.elapsed().as_secs_f64();
        let Ok(tests) = made else {
            println!("{model}\t{name}\tnone\tnone\t{seconds:.3}");
            continue;
        };
        let (resets, inputs) = tests.effort();
        print!("{model}\t{name}\t{resets}\t{}\t{seconds:.3}", &resets + inputs);
        if options.prove {
            let spelt = |words| WordSet::new(machine.inputs().clone(), words);
            let cover = spelt(minimal.state_cover().expect("a cover is small"));
            let domain = match generator {
                Generator::Tour => Domain::Described(Family::OutputFaults),
                Generator::Cheapest(Promise::Extra(_)) => Domain::k_a(cover, extra),
                _ => Domain::Described(Family::States(bound)),
            };
            let suite = Suite::for_machine(machine, &spelt(tests)).expect("the tests are defined");
            let start = Instant::now();
            let verdict = match escape(&suite.under(domain), None, &Budget::default()) {
                Ok(Verdict::Proved(_)) => "proved",
                Ok(Verdict::Refuted(_)) => "refuted",
                _ => "unknown",
            };
            print!("\t{verdict}\t{:.3}", start.elapsed().as_secs_f64());
        }
        println!();
    }
}

fn random(states: usize, inputs: usize, outputs: u32) -> Machine {
    let mut rng = fastrand::Rng::with_seed(1);
    random::named(&random::machine(&mut rng, states, inputs, outputs, false))
}
