//! `tspec simulate`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::status::Status;
use super::streams::data_to_stdout;
use super::value::evaluate;
use crate::eval::Session;
use crate::run::{self, refusal};
use crate::source::Disk;
use crate::value::Value;

#[derive(Args)]
#[command(after_help = "Each line in is an input, and each line out an output. An empty line \
                        resets the machine, and gets no answer.")]
pub struct Simulate {
    /// The spec that declares the machine.
    file: PathBuf,
    /// Its name, or any expression.
    machine: String,
    /// Picks one transition for each state and input that have several.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Print a Moore machine's initial output first, as a wire's greeting.
    #[arg(long)]
    greet: bool,
}

pub fn simulate(Simulate { file, machine, seed, greet }: &Simulate) -> io::Result<Status> {
    // Nothing watches for Ctrl-C, so that it ends the wait for a line at once.
    let Value::Machine(model) = evaluate(&Session::new(Arc::new(Disk)), machine, Some(file))?
    else {
        return Err(refusal(format!("`{machine}` is not a machine"), None));
    };
    // A person can try again; for a program, a missing answer would shift all later ones.
    let is_typed = io::stdin().is_terminal();
    let mut on_mistake =
        |mistake| if is_typed { writeln!(io::stderr(), "error: {mistake}") } else { Err(mistake) };
    data_to_stdout(|out| run::simulate(&model, *seed, *greet, out, &mut on_mistake))?;
    Ok(Status::Proved)
}
