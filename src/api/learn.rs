//! Learning a machine from a running system.

use std::fmt::Display;

use tspec_core::Alphabet;
use tspec_core::learning::{self, Guarantee, Stop};
use tspec_core::solve::{Budget, Halt, Unwatched};
use tspec_sul::Sul;

use super::{Error, ErrorKind, Faults, Machine};
use crate::narrate::learning as narrate;
use crate::run::{SulOracle, Symbols};

/// How to [`learn`].
#[derive(Clone, Debug)]
pub struct LearnOptions {
    /// Learning ends when the observed words are complete for these. The default is one extra state.
    pub faults: Faults,
    /// The same seed gives the same machine and cost.
    pub seed: u64,
    /// What random tests may cost before a complete suite, as a multiple of that suite's cost.
    pub search: f64,
    /// The model of an earlier version, whose states are looked for first.
    pub from: Option<Machine>,
    /// The steps of work for each suite and each proof.
    pub budget: u64,
}

impl Default for LearnOptions {
    fn default() -> Self {
        let (search, budget) = (learning::Options::DEFAULT_SEARCH, Budget::DEFAULT_STEPS);
        LearnOptions { faults: Faults::Extra(1), seed: 0, search, from: None, budget }
    }
}

/// What [`learn`] has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learnt {
    /// It is minimal, and its states are numbered breadth first.
    pub machine: Machine,
    /// The observed words are proved complete for these. They are those asked for, unless the system
    /// has more states than a bound allowed: then they are one extra state.
    pub faults: Faults,
    /// How often the system was reset.
    pub resets: u64,
    /// How many inputs it was given.
    pub inputs: u64,
}

/// Learns a deterministic system's Mealy machine over these inputs, as `tspec learn` does.
///
/// ```
/// use tspec::{LearnOptions, Sul, learn};
///
/// struct Counter(u8);
///
/// impl Sul for Counter {
///     type Error = std::convert::Infallible;
///
///     fn reset(&mut self) -> Result<Option<&str>, Self::Error> {
///         self.0 = 0;
///         Ok(None)
///     }
///
///     fn step(&mut self, input: &str) -> Result<&str, Self::Error> {
///         self.0 = if input == "add" { (self.0 + 1).min(2) } else { 0 };
///         Ok(if self.0 == 2 { "full" } else { "ok" })
///     }
/// }
///
/// let learnt = learn(&mut Counter(0), ["add", "clear"], &LearnOptions::default())?;
/// assert_eq!(learnt.machine.run(["add", "add", "clear"])?, ["ok", "full", "ok"]);
/// # Ok::<(), tspec::Error>(())
/// ```
pub fn learn<S: Sul<Error: Display>>(
    system: &mut S,
    inputs: impl IntoIterator<Item = impl AsRef<str>>,
    options: &LearnOptions,
) -> Result<Learnt, Error> {
    let symbols = Symbols::new(Alphabet::new(
        inputs.into_iter().map(|input| input.as_ref().to_owned()).collect(),
    ));
    let inputs = symbols.inputs.len();
    if inputs == 0 {
        return Err(Error::new(ErrorKind::Invalid, "there is no input to send"));
    }
    let reference = options.from.as_ref().map(|machine| symbols.reference(machine.as_ref()));
    let options = learning::Options {
        goal: match options.faults {
            Faults::Extra(extra) => Guarantee::Extra(extra),
            Faults::States(most) => Guarantee::States(most),
        },
        seed: options.seed,
        search: options.search,
        steps: options.budget,
        reference: reference.as_ref(),
        observations: &[],
    };
    let mut oracle = SulOracle { system, symbols };
    let learning::Learnt { model, progress, stop, .. } =
        learning::learn(&mut oracle, inputs, &options, &Unwatched);
    let symbols = oracle.symbols;
    let faults = match (stop, progress.proved) {
        (None, Some(Guarantee::Extra(extra))) => Faults::Extra(extra),
        (None, Some(Guarantee::States(most))) => Faults::States(most),
        (None, None) => unreachable!("learning ends with a proof or a stop"),
        (Some(stop), _) => return Err(error(stop, &symbols)),
    };
    let machine = symbols.machine(&model).map_err(Error::too_large)?;
    Ok(Learnt {
        machine: Machine::named(machine, "Learnt"),
        faults,
        resets: progress.resets,
        inputs: progress.inputs,
    })
}

fn error(stop: Stop, Symbols { inputs, outputs }: &Symbols) -> Error {
    match stop {
        Stop::Failed(failure) => Error::new(ErrorKind::System, failure.to_string()),
        Stop::Nondeterministic(both) => {
            Error::new(ErrorKind::Nondeterministic, narrate::contradiction(&both, inputs, outputs))
        }
        Stop::Halted(halt @ Halt::TooLarge(_)) => {
            Error::new(ErrorKind::TooLarge, narrate::halt(halt))
        }
        Stop::Halted(halt) => Error::new(ErrorKind::Undecided, narrate::halt(halt)),
    }
}
