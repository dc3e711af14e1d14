//! A real process or server as a system under test.
//!
//! A *copy* is one process or connection. It serves one test, or with a reset line as many as it
//! lives for. After a [`Violation`] the next reset starts a new one.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::line::{LONGEST, excerpt};
use crate::link::Link;
use crate::setup::TICK;
use crate::wire::Pattern;
use crate::{Error, Exit, Pipelining, Setup, Sul, Transcript, Violation, Wire};

/// How long a server has to close its side of a connection.
const CLOSING: Duration = Duration::from_secs(1);

pub struct Program<'s> {
    setup: &'s Setup<'s>,
    link: Option<Link<'s>>,
    health: Health,
    /// Whether any copy has printed a line.
    has_spoken: bool,
    /// How many lines were sent ahead, so that their steps and resets have only to listen.
    ahead: usize,
    /// The last reply as it came, and the output that it stands for.
    reply: String,
    output: String,
    /// Of the current test.
    pub transcript: Transcript,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Health {
    Alive,
    /// It was sent a reset line, and nothing has come since. It may have closed after the last test.
    Unconfirmed,
    /// On a wire, it has ended, and answers `closed` from now on.
    Closed,
    /// After a violation, its lines no longer belong to known inputs.
    Broken,
}

impl Sul for Program<'_> {
    type Error = Error;

    fn reset(&mut self) -> Result<Option<&str>, Error> {
        self.end_test()?;
        self.transcript.clear();
        self.setup.run_reset_command()?;
        if self.link.is_some() {
            match self.send_reset() {
                Err(Error::Violation(Violation::Ended(_))) => self.health = Health::Closed,
                outcome => return outcome.map(|()| None),
            }
            self.finish()?;
        }
        self.start()?;
        Ok(self.setup.shows_initial_output().then_some(&self.output))
    }

    fn step(&mut self, input: &str) -> Result<&str, Error> {
        if self.health != Health::Closed {
            self.send(input)?;
            match self.read_reply() {
                Err(Error::Violation(Violation::Ended(exit))) if self.setup.wire.is_some() => {
                    let how = exit.map(|exit| format!(", with {exit}")).unwrap_or_default();
                    self.transcript.event(&format!("(closed{how})"));
                    if std::mem::replace(&mut self.health, Health::Closed) == Health::Unconfirmed {
                        self.finish()?;
                        self.start()?;
                        return self.step(input);
                    }
                }
                outcome => return outcome.map(|()| &*self.output),
            }
        }
        Ok(Wire::CLOSED)
    }
}

impl<'s> Program<'s> {
    /// Nothing is started before the first reset.
    pub fn new(setup: &'s Setup) -> Program<'s> {
        Program {
            setup,
            link: None,
            health: Health::Alive,
            has_spoken: false,
            ahead: 0,
            reply: String::new(),
            output: String::new(),
            transcript: Transcript::default(),
        }
    }

    /// Gives an input that gets no answer, such as a delay.
    pub fn send(&mut self, input: &str) -> Result<(), Error> {
        let setup = self.setup;
        self.send_line(setup.encode(input))
    }

    /// After a reset, sends the inputs of this test and perhaps of the next ones, as far as
    /// [`Setup::pipelining`] allows. The same steps and resets must follow.
    pub fn send_ahead<'i>(&mut self, tests: impl Iterator<Item = impl Iterator<Item = &'i str>>) {
        let (setup, Some(link)) = (self.setup, &mut self.link) else { return };
        debug_assert!(self.ahead == 0 && setup.pipelining() != Pipelining::None);
        for (position, test) in tests.enumerate() {
            debug_assert!(position == 0 || setup.pipelining() == Pipelining::ManyTests);
            if let Some(reset) = setup.reset().filter(|_| position > 0) {
                link.send(reset);
                self.ahead += 1;
            }
            for input in test {
                link.send(setup.encode(input));
                self.ahead += 1;
            }
        }
        // Then a program can be tested that flushes its output only when it ends.
        if setup.is_process() && setup.reset().is_none() && setup.wire.is_none() {
            link.close();
        }
    }

    /// Whether a copy is running, which the next reset would use again.
    pub fn is_running(&self) -> bool {
        self.link.is_some() && self.health != Health::Broken
    }

    /// Finishes the copy unless it can serve another test. `reset` does so too, but a caller may
    /// want to blame a violation on the test that is ending.
    pub fn end_test(&mut self) -> Result<(), Error> {
        let is_usable = matches!(self.health, Health::Alive | Health::Unconfirmed);
        if is_usable && self.setup.reset().is_some() { Ok(()) } else { self.finish() }
    }

    /// Ends the copy: closes its input, and sees that it prints nothing more and does not crash.
    pub fn finish(&mut self) -> Result<(), Error> {
        if self.is_running() {
            self.await_end().inspect_err(|_| self.health = Health::Broken)?;
        }
        self.abandon();
        Ok(())
    }

    /// Kills or disconnects the copy, whatever it is doing.
    pub fn abandon(&mut self) {
        (self.link, self.ahead) = (None, 0);
    }

    /// The end of what the copy has written to standard error.
    pub fn log(&mut self) -> String {
        self.link.as_mut().map(Link::log).unwrap_or_default()
    }

    /// Starts a copy, and takes it to its initial state. Its greeting's output is left in `output`.
    fn start(&mut self) -> Result<(), Error> {
        let started = Instant::now();
        // What a reset command has restarted may need a moment before it takes connections.
        let may_retry = !self.setup.is_process() && self.setup.reset_command.is_some();
        loop {
            match self.handshake() {
                Err(_) if self.setup.is_stopped() => return Err(Error::Interrupted),
                Err(_) if may_retry && started.elapsed() < self.setup.timeout => {
                    self.transcript.clear();
                    std::thread::sleep(TICK);
                }
                outcome => return outcome,
            }
        }
    }

    fn handshake(&mut self) -> Result<(), Error> {
        self.abandon();
        let link = Link::open(self.setup).map_err(|why| Error::Unreachable(why.to_string()))?;
        (self.link, self.health) = (Some(link), Health::Alive);
        if let Some(wire) = &self.setup.wire
            && let Some(greeting) = &wire.greeting
        {
            let awaited = self.await_line(greeting);
            awaited.map_err(|why| self.unreachable("greeting", greeting, &why))?;
            wire.decode(&self.reply, &mut self.output);
        }
        // A device keeps its state from one connection to the next.
        if !self.setup.is_process() {
            let sent = self.send_reset();
            if let (Err(why), Some(reply)) = (sent, self.reset_reply()) {
                return Err(self.unreachable("reply to the reset", reply, &why));
            }
        }
        self.health = Health::Alive;
        Ok(())
    }

    fn unreachable(&mut self, awaited: &str, Pattern(pattern): &Pattern, why: &Error) -> Error {
        let (transcript, log) = (self.transcript.lines(), self.log());
        let seen = transcript.iter().map(String::as_str).chain(log.lines()).take(20);
        let seen: String = seen.map(|line| format!("\n    {line}")).collect();
        Error::Unreachable(format!("no {awaited} matches `{pattern}`: {why}{seen}"))
    }

    fn send_reset(&mut self) -> Result<(), Error> {
        let Some(line) = self.setup.reset() else { return Ok(()) };
        self.send_line(line)?;
        self.health = Health::Unconfirmed;
        self.reset_reply().map_or(Ok(()), |reply| self.await_line(reply))
    }

    fn reset_reply(&self) -> Option<&'s Pattern> {
        self.setup.wire.as_ref()?.reset_reply.as_ref()
    }

    fn send_line(&mut self, line: &str) -> Result<(), Error> {
        self.transcript.sent(line);
        match self.ahead.checked_sub(1) {
            Some(rest) => self.ahead = rest,
            None => running(&mut self.link)?.send(line),
        }
        Ok(())
    }

    /// Reads the reply to an input, and leaves what it stands for in `output`.
    fn read_reply(&mut self) -> Result<(), Error> {
        let Some(wire) = &self.setup.wire else {
            let outcome = self.read_line(self.setup.timeout);
            std::mem::swap(&mut self.reply, &mut self.output);
            return self.checked(outcome);
        };
        let outcome = self.read_unskipped(wire).and_then(|has_line| match has_line {
            true => self.gather(wire).map(|()| wire.decode(&self.reply, &mut self.output)),
            false => {
                self.transcript.event("(silence)");
                self.health = Health::Alive;
                Wire::SILENCE.clone_into(&mut self.output);
                Ok(())
            }
        });
        self.checked(outcome)
    }

    /// Reads the first line that the wire does not skip, and tells whether one came before silence did.
    fn read_unskipped(&mut self, wire: &Wire) -> Result<bool, Error> {
        let (started, timeout) = (Instant::now(), self.setup.timeout);
        loop {
            let mut outcome = self.read_line(wire.silence.unwrap_or(timeout));
            if let (Err(Error::Violation(Violation::Timeout(start))), Some(_)) =
                (&outcome, wire.silence)
            {
                if start.is_empty() {
                    return Ok(false);
                }
                outcome = self.read_line(timeout);
            }
            outcome?;
            if !wire.skips(&self.reply) {
                return Ok(true);
            } else if started.elapsed() > timeout {
                return Err(Violation::Timeout(String::new()).into());
            }
        }
    }

    /// Reads up to a line that matches.
    fn await_line(&mut self, Pattern(pattern): &Pattern) -> Result<(), Error> {
        let (started, timeout) = (Instant::now(), self.setup.timeout);
        let outcome = loop {
            match self.read_line(timeout.saturating_sub(started.elapsed())) {
                Ok(()) if pattern.is_match(&self.reply) => {
                    break self.setup.wire.iter().try_for_each(|wire| self.gather(wire));
                }
                Ok(()) if started.elapsed() < timeout => {}
                Ok(()) => break Err(Violation::Timeout(String::new()).into()),
                error => break error,
            }
        };
        self.checked(outcome)
    }

    /// Adds to `reply` the lines that follow it without a pause, if the wire asks for that.
    fn gather(&mut self, wire: &Wire) -> Result<(), Error> {
        let Some(pause) = wire.gather else { return Ok(()) };
        let (started, mut whole, mut patience) = (Instant::now(), self.reply.clone(), pause);
        while whole.len() <= LONGEST && started.elapsed() < self.setup.timeout + pause {
            match self.read_line(std::mem::replace(&mut patience, pause)) {
                Ok(()) if wire.skips(&self.reply) => {}
                Ok(()) => whole.extend(["\n", &self.reply]),
                // A pause inside a line does not end the reply.
                Err(Error::Violation(Violation::Timeout(start))) if !start.is_empty() => {
                    patience = self.setup.timeout;
                }
                Err(Error::Violation(Violation::Timeout(_) | Violation::Ended(_))) => {
                    self.reply = whole;
                    return Ok(());
                }
                error => return error,
            }
        }
        Err(Violation::Endless.into())
    }

    /// Leaves the next line in `reply`.
    fn read_line(&mut self, patience: Duration) -> Result<(), Error> {
        let link = running(&mut self.link)?;
        match link.receive(patience) {
            Ok(line) => {
                self.transcript.received(line);
                self.reply.clear();
                self.reply.push_str(&String::from_utf8_lossy(line));
                self.has_spoken = true;
                if self.health == Health::Unconfirmed {
                    self.health = Health::Alive;
                }
                Ok(())
            }
            Err(_) if self.setup.is_stopped() => Err(Error::Interrupted),
            Err(Violation::Ended(_)) if !patience.is_zero() => {
                match link.await_exit(self.setup.timeout.min(CLOSING)) {
                    // These are a shell's ways to say that it could not start the program.
                    Some(exit @ Exit::Status(126 | 127)) if !self.has_spoken => {
                        let log = link.log();
                        let reason =
                            format!("the command could not start the program ({exit})\n{log}");
                        Err(Error::Unreachable(reason.trim_end().into()))
                    }
                    exit => Err(Violation::Ended(exit).into()),
                }
            }
            Err(violation) => Err(violation.into()),
        }
    }

    fn await_end(&mut self) -> Result<(), Error> {
        let setup = self.setup;
        let patience = match setup.lingers.load(Ordering::Relaxed) {
            true => TICK,
            false if setup.is_process() => setup.timeout,
            false => CLOSING.min(setup.timeout),
        };
        let started = Instant::now();
        // Real servers take their leave in words, so on a wire only what came unprompted counts.
        if setup.wire.is_none() {
            running(&mut self.link)?.await_end(patience);
        }
        loop {
            match self.read_line(Duration::ZERO) {
                Ok(()) if !setup.wire.as_ref().is_some_and(|wire| wire.skips(&self.reply)) => {
                    return Err(Violation::ExtraLine(excerpt(self.reply.as_bytes())).into());
                }
                Ok(()) if started.elapsed() < patience => {}
                Err(Error::Violation(Violation::Timeout(start)))
                    if !start.is_empty() && setup.wire.is_none() =>
                {
                    return Err(Violation::ExtraLine(start).into());
                }
                Err(endless @ Error::Violation(Violation::Endless)) => return Err(endless),
                _ => break,
            }
        }
        let link = running(&mut self.link)?;
        link.await_end(Duration::ZERO);
        let exit = link.await_exit(patience.saturating_sub(started.elapsed()));
        setup.lingers.fetch_or(!link.has_ended(), Ordering::Relaxed);
        match exit {
            _ if setup.is_stopped() => Err(Error::Interrupted),
            None | Some(Exit::Status(0)) => Ok(()),
            Some(Exit::Status(_)) if setup.ignores_exit_status => Ok(()),
            failure => Err(Violation::Ended(failure).into()),
        }
    }

    /// Marks the copy as broken after an error. On a wire, its end is no error as yet.
    fn checked(&mut self, outcome: Result<(), Error>) -> Result<(), Error> {
        let is_closed = matches!(outcome, Err(Error::Violation(Violation::Ended(_))))
            && self.setup.wire.is_some();
        if outcome.is_err() && !is_closed {
            self.health = Health::Broken;
        }
        outcome
    }
}

fn running<'l, 's>(link: &'l mut Option<Link<'s>>) -> Result<&'l mut Link<'s>, Error> {
    link.as_mut().ok_or_else(|| Error::Unreachable("a test must begin with a reset".into()))
}
