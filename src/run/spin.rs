//! Waking a sleeping core takes ten times as long as a quick program needs to answer.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

const WINDOW: Duration = Duration::from_micros(100);
const LONGEST_REST: u32 = 1024;

/// Watches for a line for a moment, before its caller goes to sleep on it. If the other side is slow
/// or needs this core, that is in vain, and it is tried ever less often.
#[derive(Default)]
pub struct Spinner {
    rest: u32,
    rested: u32,
}

impl Spinner {
    pub fn watch(&mut self, end: impl AsFd) {
        if self.rested < self.rest {
            self.rested += 1;
            return;
        }
        let (start, mut polled) = (Instant::now(), [PollFd::new(&end, PollFlags::IN)]);
        self.rested = 0;
        while poll(&mut polled, Some(&Timespec::default())) == Ok(0) {
            if start.elapsed() > WINDOW {
                self.rest = (2 * self.rest + 1).min(LONGEST_REST);
                return;
            }
        }
        self.rest /= 2;
    }
}

/// A reader that watches before each read.
pub struct Alert<R>(pub R, pub Spinner);

impl<R: Read + AsFd> Read for Alert<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.watch(&self.0);
        self.0.read(buffer)
    }
}
