//! Lines to and from one process, or over one connection.
//!
//! All descriptors are non-blocking and polled together. Whatever is waited for, queued lines go
//! out and standard error is drained, so neither side can block the other on a full pipe.

use std::io;
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fd::OwnedFd;
use rustix::io::Errno;

use crate::line::{LONGEST, content, excerpt};
use crate::process::Process;
use crate::setup::TICK;
use crate::{Exit, Setup, Target, Violation};

/// How much of standard error is kept, in bytes.
const LOG: usize = 4096;

pub struct Link<'s> {
    setup: &'s Setup<'s>,
    line_end: &'s [u8],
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
    spinner: crate::spin::Spinner,
}

enum Peer {
    Process(Process),
    Socket(TcpStream),
}

impl<'s> Link<'s> {
    pub fn open(setup: &'s Setup) -> io::Result<Link<'s>> {
        let (peer, [input, output, errors]) = match &setup.target {
            Target::Command(command) => {
                let (process, pipes) = Process::start(command).map_err(|error| {
                    let name = command.first().cloned().unwrap_or_default();
                    io::Error::other(format!("cannot start `{}`: {error}", name.display()))
                })?;
                (Peer::Process(process), pipes)
            }
            Target::Address(addresses) => {
                let socket = connect(addresses, setup.timeout)?;
                socket.set_nodelay(true)?;
                let (input, output) = (socket.try_clone()?, socket.try_clone()?);
                (Peer::Socket(socket), [Some(input.into()), Some(output.into()), None])
            }
        };
        for end in [&input, &output, &errors].into_iter().flatten() {
            rustix::io::ioctl_fionbio(end, true)?;
        }
        Ok(Link {
            setup,
            line_end: setup.wire.as_ref().map_or("\n", |wire| wire.line_end()).as_bytes(),
            peer,
            input,
            output,
            errors,
            outgoing: Vec::new(),
            written: 0,
            is_closing: false,
            incoming: Vec::new(),
            consumed: 0,
            log: Vec::new(),
            spinner: Default::default(),
        })
    }

    /// Queues a line. It goes out when something is waited for.
    pub fn send(&mut self, line: &str) {
        self.outgoing.extend_from_slice(line.as_bytes());
        self.outgoing.extend_from_slice(self.line_end);
    }

    /// Closes the input after the lines that are queued.
    pub fn close(&mut self) {
        self.is_closing = true;
    }

    /// The next line, if it comes within `patience`. The last may lack its end.
    pub fn receive(&mut self, patience: Duration) -> Result<&[u8], Violation> {
        let length = self.line_length().or_else(|| {
            self.write();
            self.output.iter().for_each(|output| self.spinner.watch(output));
            self.wait(patience, |link| link.line_length().is_some() || link.output.is_none());
            self.line_length()
        });
        match length {
            Some(length) if length > LONGEST + 2 => Err(Violation::Endless),
            Some(length) => {
                let start = self.incoming.len() - self.unread().len();
                self.consumed = start + length;
                let line = &self.incoming[start..self.consumed];
                Ok(content(line.strip_suffix(self.line_end).unwrap_or(line)))
            }
            None if self.output.is_none() => Err(Violation::Ended(self.exit())),
            // A process that the program started may hold its output open.
            None if let Some(exit) = self.exit() => Err(Violation::Ended(Some(exit))),
            None => Err(Violation::Timeout(excerpt(self.unread()))),
        }
    }

    /// Closes the input, and waits until the other side ends or prints a line.
    pub fn await_end(&mut self, patience: Duration) {
        self.close();
        self.wait(self.setup.timeout, |link| link.input.is_none() || link.line_length().is_some());
        self.wait(patience, |link| {
            link.output.is_none() || link.line_length().is_some() || link.exit().is_some()
        });
        self.listen(Duration::ZERO);
    }

    /// How a process ends within `patience`. What it prints meanwhile is dropped.
    pub fn await_exit(&mut self, patience: Duration) -> Option<Exit> {
        let start = Instant::now();
        while !self.has_ended() && start.elapsed() < patience && !self.setup.is_stopped() {
            self.consumed = self.incoming.len();
            // No descriptor tells of the exit, which as a rule is only moments away.
            self.listen((start.elapsed() / 2).min(TICK));
        }
        self.exit()
    }

    pub fn has_ended(&self) -> bool {
        match &self.peer {
            Peer::Process(process) => process.exit().is_some(),
            Peer::Socket(_) => self.output.is_none(),
        }
    }

    /// The end of what a process has written to standard error.
    pub fn log(&mut self) -> String {
        read(&mut self.errors, &mut self.log);
        String::from_utf8_lossy(&self.log[self.log.len().saturating_sub(LOG)..]).into()
    }

    fn exit(&self) -> Option<Exit> {
        if let Peer::Process(process) = &self.peer { process.exit() } else { None }
    }

    fn unread(&self) -> &[u8] {
        let unread = &self.incoming[self.consumed..];
        // Devices that take CR often answer with CRLF.
        unread.strip_prefix(b"\n").filter(|_| self.line_end == b"\r").unwrap_or(unread)
    }

    /// That of the next line with its end, once no more of it is to be waited for.
    fn line_length(&self) -> Option<usize> {
        let unread = self.unread();
        let whole = match self.line_end {
            [.., b'\n'] => memchr::memchr(b'\n', unread).map(|end| end + 1),
            other => memchr::memmem::find(unread, other).map(|end| end + other.len()),
        };
        let is_over = unread.len() > LONGEST + 2 || self.output.is_none();
        whole.or((is_over && !unread.is_empty()).then_some(unread.len()))
    }

    fn wait(&mut self, most: Duration, is_done: impl Fn(&Link) -> bool) {
        let start = Instant::now();
        loop {
            self.write();
            let left = most.saturating_sub(start.elapsed());
            if is_done(self) || self.setup.is_stopped() {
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
                Err(Errno::WOULDBLOCK | Errno::INTR) => {}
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
    Err(io::Error::other(format!("cannot connect to {}", errors.join(", nor to "))))
}

/// Appends what is there to be read, and closes `end` if nothing more can come.
fn read(end: &mut Option<OwnedFd>, buffer: &mut Vec<u8>) {
    let Some(open) = end else { return };
    buffer.reserve(64 << 10);
    match rustix::io::read(open, spare_capacity(buffer)) {
        Ok(1..) | Err(Errno::WOULDBLOCK | Errno::INTR) => {}
        Ok(0) | Err(_) => *end = None,
    }
}
