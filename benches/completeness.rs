//! The time to read models, and to decide suites for them.
//!
//! `cargo bench --bench completeness -- [FOLDER] [--suites FOLDER] [--literal]`
//!
//! Each `.dot` model in the folder gets a Wp suite with one extra state, built and proved. A file
//! `MODEL.….kK.tsv` (or `.txt`) among the suites is read and decided for K extra states. Without a
//! folder it uses `examples/`. `--literal` races `sufficient` against the O(N²) check.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/integration/common/literal.rs"]
mod literal;

use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Parser;
use tspec_core::completeness::{escape, shortfall};
use tspec_core::generation::{Method, generate};
use tspec_core::machine::Machine;
use tspec_core::pair::{Domain, Family, Suite, Verdict};
use tspec_core::random;
use tspec_core::solve::Budget;
use tspec_core::words::{WordSet, Words};
use tspec_formats::{dot, suite};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Options {
    #[arg(default_value = "examples")]
    models: PathBuf,
    #[arg(long)]
    suites: Option<PathBuf>,
    #[arg(long)]
    literal: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Outcome {
    let options = Options::parse();
    if options.literal {
        return race_the_literal_check();
    }
    println!("file\tsize\tms to read or build\tclaim\tverdict\tms to decide");
    let suites = options.suites.as_deref().map_or(Ok(Vec::new()), files)?;
    for path in files(&options.models)?
        .iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "dot"))
    {
        let (loaded, reading) = timed(|| -> Outcome<_> {
            Ok(dot::read(&fs::read_to_string(path)?).map_err(|fault| fault.message)?)
        });
        let (machine, name) =
            (loaded?.machine, path.file_stem().unwrap_or_default().to_string_lossy());
        println!("{name}.dot\t{} states\t{reading:.2}", machine.states().len());
        let Ok(table) = machine.table() else { continue };
        if options.suites.is_none() {
            let (tests, building) =
                timed(|| generate(&table.minimize().machine, Method::Wp, 1, &Budget::default()));
            let tests = WordSet::new(
                machine.inputs().clone(),
                tests.map_err(|obstacle| format!("{obstacle:?}"))?,
            );
            decide(&format!("{name} Wp"), &machine, &tests, 1, building)?;
        }
        for path in &suites {
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            let parts: Vec<&str> = file.split('.').collect();
            let [model, .., extra, extension] = parts[..] else { continue };
            if let Some(extra) = extra
                .strip_prefix('k')
                .and_then(|extra| extra.parse().ok())
                .filter(|_| model == name)
            {
                let (tests, reading) = timed(|| -> Outcome<_> {
                    Ok(suite::read(File::open(path)?, extension, Some(&machine))
                        .map_err(|fault| fault.message)?)
                });
                decide(&file, &machine, &tests?, extra, reading)?;
            }
        }
    }
    Ok(())
}

fn decide(name: &str, machine: &Machine, tests: &WordSet, extra: usize, making: f64) -> Outcome {
    let suite = Suite::for_machine(machine, tests).map_err(|misfit| format!("{misfit:?}"))?;
    let cover = machine
        .table()
        .map_err(|_| "nondeterministic")?
        .state_cover()
        .map_err(|limit| limit.counts)?;
    let bound = cover.iter().count() + extra;
    let k_a = Domain::k_a(WordSet::new(machine.inputs().clone(), cover), extra);
    for (claim, domain) in [
        (format!("{bound}"), Domain::Described(Family::States(bound))),
        (format!("{extra}-A"), k_a),
    ] {
        let (verdict, deciding) = timed(|| escape(&suite.under(domain), None, &Budget::default()));
        let verdict = match verdict.map_err(|misfit| format!("{misfit:?}"))? {
            Verdict::Proved(_) => "proved",
            Verdict::Refuted(_) => "refuted",
            Verdict::Unknown(_) => "unknown",
        };
        println!(
            "{name}\t{} tests\t{making:.2}\t{claim}-complete\t{verdict}\t{deciding:.2}",
            tests.words.count()
        );
    }
    Ok(())
}

/// The literal check needs a terabyte for a million nodes, so it is run whole on smaller trees, and
/// on the large one only for a sample of its rows: that is a lower bound on its time.
fn race_the_literal_check() -> Outcome {
    println!(
        "nodes\tms for sufficient, from the list of tests\tms for the literal check\trows run"
    );
    for (states, extra) in [(12, 0), (12, 1), (40, 1), (130, 2)] {
        let table = random::machine(&mut fastrand::Rng::with_seed(1), states, 10, 2, false);
        let (table, budget) = (table.minimize().machine, Budget::default());
        let machine = random::named(&table);
        let tests: Vec<_> = generate(&table, Method::Hsi, extra, &budget)
            .map_err(|obstacle| format!("{obstacle:?}"))?
            .iter()
            .collect();
        let basis = table.state_cover().map_err(|limit| limit.counts)?;
        let (holds, ours) = timed(|| {
            let suite = Suite::for_machine(
                &machine,
                &WordSet::new(machine.inputs().clone(), Words::from_words(&tests).ok()?),
            )
            .ok()?;
            Some(shortfall(&suite, extra, &basis, &budget).ok()?.is_none())
        });
        assert_eq!(holds, Some(true));
        let tree = literal::Tree::new(&table, &tests);
        const SAMPLE: usize = 4_000;
        let (rows, theirs) = timed(|| {
            if tree.size() <= 40_000 {
                assert!(literal::holds(&table, &tests, extra, &basis.iter().collect::<Vec<_>>()));
                return tree.size();
            }
            let below = vec![false; tree.size()];
            (0..SAMPLE)
                .map(|row| {
                    std::hint::black_box(
                        tree.apart_from_all(row * (tree.size() / SAMPLE), |_| &below),
                    )
                })
                .filter(|row| !row.is_empty())
                .count()
        });
        println!("{}\t{ours:.2}\t{theirs:.0}\t{rows}", tree.size());
    }
    Ok(())
}

fn files(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// The result, and the milliseconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}
