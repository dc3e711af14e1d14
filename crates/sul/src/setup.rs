//! How a program is started, reset and spoken to.

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::net::SocketAddr;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{Error, Wire};

/// The longest time for which a request to stop goes unnoticed.
pub(crate) const TICK: Duration = Duration::from_millis(20);

#[derive(Clone, Debug)]
pub enum Target {
    /// A program and its arguments.
    Command(Vec<OsString>),
    /// The addresses of one host, to be tried in turn.
    Address(Vec<SocketAddr>),
}

/// What all copies of a program share.
///
/// With neither a reset line nor a reset command, each test has a process or connection of its own.
pub struct Setup<'s> {
    pub target: Target,
    /// Without one, the end of the output is a violation and not the answer `closed`.
    pub wire: Option<Arc<Wire>>,
    /// Sent between tests. It takes the place of the wire's own.
    pub reset_line: Option<String>,
    /// A shell command that runs before each test.
    pub reset_command: Option<OsString>,
    /// For each answer.
    pub timeout: Duration,
    /// Whether a process may end with a failure status after its last answer.
    pub ignores_exit_status: bool,
    /// Once this is set, every wait ends with [`Error::Interrupted`].
    pub stop: Option<&'s AtomicBool>,
    /// Whether a copy has gone on after the end of its input, so that it is no use waiting for others.
    pub(crate) lingers: AtomicBool,
}

/// How much may be sent before the answers are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pipelining {
    /// Replies are told apart by their timing.
    None,
    OneTest,
    ManyTests,
}

impl Setup<'_> {
    pub fn new(target: Target) -> Self {
        Setup {
            target,
            wire: None,
            reset_line: None,
            reset_command: None,
            timeout: Duration::from_secs(10),
            ignores_exit_status: false,
            stop: None,
            lingers: AtomicBool::new(false),
        }
    }

    pub fn is_process(&self) -> bool {
        matches!(self.target, Target::Command(_))
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
    }

    /// The line that is sent between tests.
    pub fn reset(&self) -> Option<&str> {
        self.reset_line.as_deref().or_else(|| self.wire.as_ref()?.reset.as_deref())
    }

    /// What is sent for an input.
    pub fn encode<'i>(&'i self, input: &'i str) -> &'i str {
        self.wire.as_ref().map_or(input, |wire| wire.encode(input))
    }

    /// Whether the greeting is the output of the initial state. A device that needs a reset line
    /// may greet in any state.
    pub fn shows_initial_output(&self) -> bool {
        self.wire.as_ref().is_some_and(|wire| wire.greeting.is_some())
            && (self.is_process() || self.reset().is_none())
    }

    pub fn pipelining(&self) -> Pipelining {
        match &self.wire {
            Some(wire) if wire.silence.or(wire.gather).is_some() => Pipelining::None,
            None if self.reset_line.is_some() && self.reset_command.is_none() => {
                Pipelining::ManyTests
            }
            _ => Pipelining::OneTest,
        }
    }

    /// It has no timeout, since restarting a board or a container may take long.
    pub(crate) fn run_reset_command(&self) -> Result<(), Error> {
        let Some(script) = &self.reset_command else { return Ok(()) };
        let cannot =
            |why: io::Error| Error::Unreachable(format!("cannot run the reset command: {why}"));
        // Not a pipe, which a server that the command starts would hold open.
        let mut log = tempfile::tempfile().map_err(cannot)?;
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let mut command = Command::new(shell);
        command.arg(flag).arg(script).stdin(Stdio::null());
        command.stdout(log.try_clone().map_err(cannot)?).stderr(log.try_clone().map_err(cannot)?);
        let (mut child, mut pause) = (command.spawn().map_err(cannot)?, Duration::from_micros(200));
        let status = loop {
            if self.is_stopped() {
                let _ = child.kill().and_then(|()| child.wait());
                return Err(Error::Interrupted);
            } else if let Some(status) = child.try_wait().map_err(cannot)? {
                break status;
            }
            std::thread::sleep(pause);
            pause = (pause * 5 / 4).min(TICK);
        };
        if status.success() {
            return Ok(());
        }
        let mut printed = Vec::new();
        log.rewind().and_then(|()| log.take(4096).read_to_end(&mut printed)).map_err(cannot)?;
        let printed = String::from_utf8_lossy(&printed);
        let reason = format!("the reset command failed ({status})\n{printed}");
        Err(Error::Unreachable(reason.trim_end().into()))
    }
}
