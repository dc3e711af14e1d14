//! The options that say which program to talk to, and how.

use std::ffi::OsString;
use std::io;
use std::net::ToSocketAddrs;
use std::num::NonZero;
use std::path::Path;
use std::time::Duration;

use clap::Args;
use tspec_sul::{Setup, Target};

use super::effort::duration;
use super::signals;
use super::value::evaluate;
use crate::eval::Session;
use crate::run::refusal;
use crate::value::Value;

#[derive(Args)]
pub struct TargetOptions {
    /// The program and its arguments.
    #[arg(last = true, required_unless_present = "connect", conflicts_with = "connect")]
    command: Vec<OsString>,
    /// Talk to a server over TCP instead.
    #[arg(long, value_name = "HOST:PORT")]
    connect: Option<String>,
    /// The `wire` of the spec that maps inputs to lines, and replies to outputs.
    #[arg(long, value_name = "NAME")]
    wire: Option<String>,
    /// Send this line between tests, instead of starting anew. It may be empty, and gets no answer.
    #[arg(long, value_name = "LINE", allow_hyphen_values = true, value_parser = one_line)]
    reset: Option<String>,
    /// Run this shell command before each test, to reset a board or a container.
    #[arg(long, value_name = "COMMAND")]
    reset_command: Option<OsString>,
    /// How long to wait for each answer, such as 30, 500ms or 2m.
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = positive)]
    timeout: Duration,
    /// Pass a program that ends with a failure status after its last answer.
    #[arg(long)]
    ignore_exit_status: bool,
}

impl TargetOptions {
    /// `spec` declares the wire.
    pub fn setup(&self, session: &Session, spec: Option<&Path>) -> io::Result<Setup<'static>> {
        let mut setup = Setup::new(self.target()?);
        if let Some(name) = &self.wire {
            let Value::Wire(wire) = evaluate(session, name, spec)? else {
                return Err(refusal(format!("`{name}` is not a wire"), None));
            };
            setup.wire = Some(wire);
        }
        setup.reset_line = self.reset.clone();
        setup.reset_command = self.reset_command.clone();
        setup.timeout = self.timeout;
        setup.ignores_exit_status = self.ignore_exit_status;
        setup.stop = Some(&signals::STOP);
        Ok(setup)
    }

    pub fn admit_jobs(&self, jobs: NonZero<usize>) -> io::Result<()> {
        if self.reset_command.is_some() && jobs.get() > 1 {
            let message = "the reset command of one job would disturb the tests of another";
            return Err(refusal(message, Some("leave out `--jobs`")));
        }
        Ok(())
    }

    fn target(&self) -> io::Result<Target> {
        let Some(host) = &self.connect else { return Ok(Target::Command(self.command.clone())) };
        let addresses = host.to_socket_addrs().map_err(|error| {
            refusal(format!("cannot connect to `{host}`: {error}"), Some("write it as HOST:PORT"))
        })?;
        Ok(Target::Address(addresses.collect()))
    }
}

fn one_line(text: &str) -> Result<String, &'static str> {
    if text.contains(['\n', '\r']) { Err("expected one line") } else { Ok(text.into()) }
}

pub fn positive(text: &str) -> Result<Duration, &'static str> {
    Some(duration(text)?).filter(|time| !time.is_zero()).ok_or("expected a time above 0")
}
