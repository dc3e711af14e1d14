//! Lines to and from one copy of a program, or over one connection. Nothing here blocks for long:
//! whatever is waited for, queued lines go out, standard error is drained and signals are seen.

use std::ffi::OsString;
use std::io;
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::process::{Exit, Process};
use super::protocol::{LONGEST_LINE, content};
use super::refusal;
use super::signals::is_interrupted;
use super::spin::Spinner;

/// The longest time for which a signal goes unnoticed.
const TICK: Duration = Duration::from_millis(20);
/// How much of standard error is kept, in bytes.
const LOG: usize = 4096;

pub enum Target {
    /// A program and its arguments.
    Command(Vec<OsString>),
    /// The addresses of one host, to be tried in turn.
    Address(Vec<SocketAddr>),
}

/// What goes wrong with a step, or after the last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symptom {
    Wrong(String),
    /// A line that no input asked for.
    Extra(String),
    /// No whole line came in time, only this.
    Silent(String),
    Endless,
    /// The output ended, and perhaps the program.
    Ended(Option<Exit>),
}

pub struct Link {
    peer: Peer,
    /// Each is missing once it is closed.
    input: Option<OwnedFd>,
    output: Option<OwnedFd>,
    errors: Option<OwnedFd>,
    outgoing: Vec<u8>,
    written: usize,
    /// Whether the input is closed once `outgoing` is written.
    is_closing: bool,
    incoming: Vec<u8>,
    consumed: usize,
    log: Vec<u8>,
    spinner: Spinner,
}

enum Peer {
    Process(Process),
    Socket(TcpStream),
}

impl Link {
    pub fn open(target: &Target, timeout: Duration) -> io::Result<Link> {
        let (peer, input, output, errors) = match target {
            Target::Command(command) => {
                let mut process = Process::start(command).map_err(|error| {
                    refusal(format!("cannot start `{}`: {error}", command[0].display()), None)
                })?;
                let child = &mut process.0;
                let input = child.stdin.take().map(OwnedFd::from);
                let output = child.stdout.take().map(OwnedFd::from);
                let errors = child.stderr.take().map(OwnedFd::from);
                (Peer::Process(process), input, output, errors)
            }
            Target::Address(addresses) => {
                let socket = connect(addresses, timeout)?;
                socket.set_nodelay(true)?;
                let (input, output) = (socket.try_clone()?, socket.try_clone()?);
                (Peer::Socket(socket), Some(input.into()), Some(output.into()), None)
            }
        };
        for end in [&input, &output, &errors].into_iter().flatten() {
            rustix::io::ioctl_fionbio(end, true)?;
        }
        let [outgoing, incoming, log] = Default::default();
        Ok(Link {
            peer,
            input,
            output,
            errors,
            outgoing,
            written: 0,
            is_closing: false,
            incoming,
            consumed: 0,
            log,
            spinner: Spinner::default(),
        })
    }

    /// Queues a line. It goes out when something is waited for.
    pub fn send(&mut self, line: &str) {
        self.outgoing.extend_from_slice(line.as_bytes());
        self.outgoing.push(b'\n');
    }

    /// Closes the input after the lines that are queued.
    pub fn close(&mut self) {
        self.is_closing = true;
    }

    /// The next line. The last may lack its end.
    pub fn receive(&mut self, timeout: Duration) -> Result<&[u8], Symptom> {
        if self.line_length().is_none() {
            self.write();
            self.output.iter().for_each(|output| self.spinner.watch(output));
            self.wait(timeout, |link| link.line_length().is_some() || link.output.is_none());
        }
        match self.line_length() {
            Some(length) if length > LONGEST_LINE + 2 => Err(Symptom::Endless),
            Some(length) => {
                self.consumed += length;
                Ok(content(&self.incoming[self.consumed - length..self.consumed]))
            }
            None if self.output.is_none() => Err(Symptom::Ended(self.await_exit(timeout))),
            // A process that the program started may hold its output open.
            None if let Some(exit) = self.exit() => Err(Symptom::Ended(Some(exit))),
            None => Err(Symptom::Silent(excerpt(self.unread()))),
        }
    }

    /// Closes the input, and sees that nothing more is printed and that the program does not
    /// crash or end with a failure status.
    /// Tells whether the other side came to an end within `patience`.
    pub fn finish(
        &mut self,
        timeout: Duration,
        patience: Duration,
        ignores_status: bool,
    ) -> Result<bool, Symptom> {
        self.close();
        self.wait(timeout, |link| link.input.is_none() || link.line_length().is_some());
        self.wait(patience, |link| {
            link.output.is_none() || link.line_length().is_some() || link.exit().is_some()
        });
        self.listen(Duration::ZERO);
        if !self.unread().is_empty() {
            let line = &self.unread()[..self.line_length().unwrap_or(self.unread().len())];
            return Err(Symptom::Extra(excerpt(content(line))));
        }
        match self.await_exit(if self.output.is_none() { patience } else { Duration::ZERO }) {
            exit @ Some(Exit::Signal(_)) => Err(Symptom::Ended(exit)),
            exit @ Some(Exit::Status(1..)) if !ignores_status => Err(Symptom::Ended(exit)),
            exit => {
                Ok(self.output.is_none()
                    && (exit.is_some() || matches!(self.peer, Peer::Socket(_))))
            }
        }
    }

    /// The end of what the program has written to standard error.
    pub fn log(&mut self) -> String {
        read(&mut self.errors, &mut self.log);
        String::from_utf8_lossy(&self.log[self.log.len().saturating_sub(LOG)..]).into()
    }

    fn unread(&self) -> &[u8] {
        &self.incoming[self.consumed..]
    }

    /// That of the next line with its end, once no more of it is to be waited for.
    fn line_length(&self) -> Option<usize> {
        let unread = self.unread();
        let is_over = unread.len() > LONGEST_LINE + 2 || self.output.is_none();
        let rest = (is_over && !unread.is_empty()).then_some(unread.len());
        memchr::memchr(b'\n', unread).map(|end| end + 1).or(rest)
    }

    fn exit(&self) -> Option<Exit> {
        if let Peer::Process(process) = &self.peer { process.exit() } else { None }
    }

    fn await_exit(&mut self, patience: Duration) -> Option<Exit> {
        let (start, is_process) = (Instant::now(), matches!(self.peer, Peer::Process(_)));
        while is_process && self.exit().is_none() && start.elapsed() < patience && !is_interrupted()
        {
            // No descriptor tells of the exit, which as a rule is only moments away.
            self.listen((start.elapsed() / 2).min(TICK));
        }
        self.exit()
    }

    fn wait(&mut self, most: Duration, is_done: impl Fn(&Link) -> bool) {
        let start = Instant::now();
        loop {
            self.write();
            let left = most.saturating_sub(start.elapsed());
            if is_done(self) || is_interrupted() {
                return;
            }
            self.listen(left.min(TICK));
            if is_done(self) || left.is_zero() {
                return;
            }
        }
    }

    fn write(&mut self) {
        if let Some(input) = self.input.as_ref().filter(|_| self.written < self.outgoing.len()) {
            match rustix::io::write(input, &self.outgoing[self.written..]) {
                Ok(count) => self.written += count,
                Err(Errno::AGAIN | Errno::INTR) => {}
                // The other side has gone, and its output tells the rest.
                Err(_) => self.input = None,
            }
        }
        if self.written == self.outgoing.len() || self.input.is_none() {
            self.outgoing.clear();
            self.written = 0;
            if self.is_closing
                && let (Some(_), Peer::Socket(socket)) = (self.input.take(), &self.peer)
            {
                let _ = socket.shutdown(Shutdown::Write);
            }
        }
    }

    /// Waits until something can be read or written, and reads it.
    fn listen(&mut self, most: Duration) {
        let input = self.input.as_ref().filter(|_| !self.outgoing.is_empty());
        let ends = [
            (self.output.as_ref(), PollFlags::IN),
            (self.errors.as_ref(), PollFlags::IN),
            (input, PollFlags::OUT),
        ];
        let mut polled: Vec<PollFd> =
            ends.iter().filter_map(|&(end, flags)| Some(PollFd::new(end?, flags))).collect();
        // After an error, such as a signal, nothing is ready and the caller comes again.
        let _ = poll(&mut polled, Timespec::try_from(most).ok().as_ref());
        let mut ready = polled.iter().map(|end| !end.revents().is_empty());
        let [has_output, has_errors, _] =
            ends.map(|(end, _)| end.is_some() && ready.next() == Some(true));
        if has_output {
            self.incoming.drain(..std::mem::take(&mut self.consumed));
            read(&mut self.output, &mut self.incoming);
        }
        if has_errors {
            self.log.drain(..self.log.len().saturating_sub(LOG));
            read(&mut self.errors, &mut self.log);
        }
    }
}

fn connect(addresses: &[SocketAddr], timeout: Duration) -> io::Result<TcpStream> {
    let mut errors = Vec::new();
    for address in addresses {
        match TcpStream::connect_timeout(address, timeout) {
            Ok(socket) => return Ok(socket),
            Err(error) => errors.push(format!("{address}: {error}")),
        }
    }
    Err(refusal(format!("cannot connect to {}", errors.join(", nor to ")), None))
}

/// Appends what is there to be read, and closes `end` if nothing more can come.
fn read(end: &mut Option<OwnedFd>, buffer: &mut Vec<u8>) {
    let Some(open) = end else { return };
    buffer.reserve(64 << 10);
    match rustix::io::read(open, spare_capacity(buffer)) {
        Ok(1..) | Err(Errno::AGAIN | Errno::INTR) => {}
        Ok(0) | Err(_) => *end = None,
    }
}

/// As much of a program's line as a message has room for.
pub fn excerpt(line: &[u8]) -> String {
    const MOST: usize = 200;
    String::from_utf8_lossy(&line[..line.len().min(MOST)]).into_owned()
        + if line.len() > MOST { "…" } else { "" }
}
