//! While programs run, a request to end only sets a flag, so that they can be stopped first.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};

use libc::{SIG_IGN, SIGHUP, SIGINT, SIGQUIT, SIGTERM, sighandler_t};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

/// The handlers from before, which come back when this is dropped.
pub struct Signals([(c_int, sighandler_t); 4]);

impl Signals {
    pub fn catch() -> Signals {
        extern "C" fn note(_: c_int) {
            IS_INTERRUPTED.store(true, Ordering::Relaxed);
        }
        Signals([SIGINT, SIGTERM, SIGHUP, SIGQUIT].map(|signal| {
            let before = set(signal, note as extern "C" fn(c_int) as sighandler_t);
            // Under `nohup`, the run is meant to survive its terminal.
            if before == SIG_IGN {
                set(signal, SIG_IGN);
            }
            (signal, before)
        }))
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        for (signal, before) in self.0 {
            set(signal, before);
        }
    }
}

fn set(signal: c_int, handler: sighandler_t) -> sighandler_t {
    // SAFETY: the handler only stores to an atomic, or is the one that was there before.
    unsafe { libc::signal(signal, handler) }
}
