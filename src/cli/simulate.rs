//! `tspec simulate`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::status::Status;
use super::streams::{data_to_stdout, has_colour};
use crate::eval::{Evaluation, Session};
use crate::report::{Format, render};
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
}

pub fn simulate(Simulate { file, machine }: &Simulate) -> io::Result<Status> {
    // Nothing watches for Ctrl-C, so that it ends the wait for a line at once.
    let Evaluation { value, report } = Session::new(Arc::new(Disk)).evaluate(machine, Some(file));
    render(&report, Format::Pretty, has_colour(&io::stderr()), &mut io::stderr())?;
    let model = match value {
        Some(Value::Machine(model)) => model,
        Some(_) => return Err(refusal(format!("`{machine}` is not a machine"), None)),
        None => return Ok(Status::Error),
    };
    // A person can try again; for a program, a missing answer would shift all later ones.
    let is_typed = io::stdin().is_terminal();
    let mut on_mistake =
        |mistake| if is_typed { writeln!(io::stderr(), "error: {mistake}") } else { Err(mistake) };
    data_to_stdout(|out| run::simulate(&model, out, &mut on_mistake))?;
    Ok(Status::Proved)
}
