//! Checks again whenever a spec, or a file that one reads, changes.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tspec_core::solve::Watch;

use super::disk;
use super::effort::Effort;
use super::progress::Progress;
use super::status::Status;
use crate::check::{Monitor, Registry};
use crate::eval::{Report, Session};
use crate::source::Disk;

/// Polling follows loaded files wherever they are, and sees through every editor's way of saving.
const POLL: Duration = Duration::from_millis(100);

pub fn watch(
    paths: &[PathBuf],
    effort: &Effort,
    check: impl Fn(&Session, &[PathBuf]) -> io::Result<Report>,
    show: impl Fn(&Session, &Report) -> io::Result<()>,
) -> io::Result<Status> {
    // A wrong path ends the command at the start. Later it may come right again.
    disk::specs(paths)?;

    let mut session = effort.session(Arc::new(Disk));
    loop {
        let round = Arc::new(Round {
            progress: effort.progress(),
            registry: session.registry().clone(),
            next_look: Mutex::new(Instant::now() + POLL),
            is_stale: AtomicBool::new(false),
        });
        session.set_monitor(Some(round.clone()));
        session.refresh();
        let specs = disk::specs(paths);
        let listed = specs.as_ref().ok().cloned();
        let report = specs.and_then(|specs| check(&session, &specs));
        round.progress.finish();
        if !round.is_stale.load(Ordering::Relaxed) {
            if io::stdout().is_terminal() {
                write!(io::stdout(), "\x1B[2J\x1B[H")?;
            }
            if let Err(error) = report.and_then(|report| show(&session, &report)) {
                writeln!(io::stderr(), "error: {error}")?;
            }
            writeln!(io::stderr(), "watching for changes; Ctrl-C ends")?;
        }
        while !round.progress.was_cancelled() && !round.look() && disk::specs(paths).ok() == listed
        {
            std::thread::sleep(POLL);
        }
        if round.progress.was_cancelled() {
            return Ok(Status::Interrupted);
        }
    }
}

/// One check, which a change cuts short.
struct Round {
    progress: Arc<Progress>,
    registry: Arc<Registry>,
    next_look: Mutex<Instant>,
    is_stale: AtomicBool,
}

impl Round {
    /// Whether a file has changed since the round began.
    fn look(&self) -> bool {
        let has_changed = !self.registry.changed_files().is_empty();
        self.is_stale.fetch_or(has_changed, Ordering::Relaxed) || has_changed
    }
}

impl Watch for Round {
    fn interrupted(&self) -> bool {
        self.is_stale.load(Ordering::Relaxed) || self.progress.interrupted()
    }

    fn stage(&self, doing: &'static str) {
        self.progress.stage(doing);
    }
}

impl Monitor for Round {
    fn advanced(&self, done: usize, total: usize) {
        self.progress.advanced(done, total);
        let mut next_look = self.next_look.lock().unwrap_or_else(PoisonError::into_inner);
        if Instant::now() >= *next_look {
            self.look();
            *next_look = Instant::now() + POLL;
        }
    }
}
