//! A conversation with a program by hand, to see what a wire makes of its replies.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use tspec_sul::{Error, Orphans, Program, Setup, Sul, Violation, line};

use super::refusal;
use crate::narrate::spell;

/// Takes an input from each line of standard input, until that ends. An empty line resets the
/// program. Tells whether the program kept to the protocol.
pub fn talk(setup: &Setup, out: &mut dyn Write) -> io::Result<bool> {
    let _orphans = setup.is_process().then(Orphans::adopt);
    // On a thread of its own, so that a signal need not wait for the next line.
    let (sender, lines) = mpsc::sync_channel(0);
    std::thread::spawn(move || {
        io::stdin().lock().split(b'\n').try_for_each(|line| sender.send(line))
    });

    let (mut program, mut is_sound, mut input) = (Program::new(setup), true, String::new());
    loop {
        let outcome = match &*input {
            "" => program.reset(),
            input => program.step(input).map(Some),
        };
        let outcome = outcome.map(|output| output.map(String::from));
        is_sound &= show(&mut program, outcome, out)?;
        input = loop {
            match lines.recv_timeout(Duration::from_millis(20)) {
                _ if setup.is_stopped() => return Ok(is_sound),
                Ok(typed) => break String::from_utf8_lossy(line::content(&typed?)).into(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let outcome = program.finish().map(|()| None);
                    return Ok(show(&mut program, outcome, out)? && is_sound);
                }
            }
        };
    }
}

/// Writes the lines since the last call, and what came of them. Tells whether that was no violation.
fn show(
    program: &mut Program,
    outcome: Result<Option<String>, Error>,
    out: &mut dyn Write,
) -> io::Result<bool> {
    program.transcript.lines().iter().try_for_each(|line| writeln!(out, "{line}"))?;
    program.transcript.clear();
    match &outcome {
        Ok(Some(output)) => writeln!(out, "= {}", spell::symbol(output))?,
        Ok(None) | Err(Error::Interrupted) => {}
        Err(Error::Unreachable(reason)) => return Err(refusal(reason, None)),
        Err(Error::Violation(Violation::Timeout(start))) if !start.is_empty() => {
            writeln!(out, "! the program prints {}, but no line end", spell::quoted(start))?
        }
        Err(violation) => {
            writeln!(out, "! {violation}")?;
            program.log().lines().try_for_each(|line| writeln!(out, "    {line}"))?;
        }
    }
    out.flush().map(|()| outcome.is_ok())
}
