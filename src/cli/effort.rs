//! The options that say how hard to try.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use tspec_core::solve::Budget;

use super::progress::Progress;
use crate::eval::Session;
use crate::source::{Disk, Files};

#[derive(Args)]
pub struct Effort {
    /// The steps of work for each declaration and assertion, such as 5000000 or 2e10.
    #[arg(long, value_name = "STEPS", default_value_t = Budget::DEFAULT_STEPS, value_parser = steps)]
    budget: u64,
    /// Stop after this long and report what is known, such as 30, 500ms or 2m.
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    timeout: Option<Duration>,
    /// The number of threads [default: one for each core]. The results do not depend on it.
    #[arg(short, long)]
    jobs: Option<NonZero<usize>>,
}

impl Effort {
    /// For a command whose `--timeout` and `--jobs` are about something else.
    pub fn with_budget(budget: u64) -> Effort {
        Effort { budget, timeout: None, jobs: None }
    }

    pub fn start(&self) -> (&'static Session, Arc<Progress>) {
        self.start_on(Arc::new(Disk))
    }

    /// The session is never dropped: the process ends sooner than its memory could be freed.
    pub fn start_on(&self, files: Arc<dyn Files>) -> (&'static Session, Arc<Progress>) {
        let (mut session, progress) = (self.session(files), self.progress());
        session.set_monitor(Some(progress.clone()));
        (Box::leak(Box::new(session)), progress)
    }

    pub fn session(&self, files: Arc<dyn Files>) -> Session {
        let mut session = Session::new(files);
        session.set_budget(self.budget);
        self.jobs.inspect(|jobs| session.set_jobs(jobs.get()));
        session
    }

    /// For work outside a session.
    pub fn budget<'p>(&self, progress: &'p Progress) -> Budget<'p> {
        Budget::watched(self.budget, progress)
    }

    /// Starts the clock for the timeout.
    pub fn progress(&self) -> Arc<Progress> {
        Progress::start(self.timeout)
    }
}

pub fn steps(text: &str) -> Result<u64, &'static str> {
    let steps = text.replace(['_', ','], "").parse::<f64>().ok().filter(|steps| *steps >= 0.0);
    steps.map(|steps| steps as u64).ok_or("expected a number of steps, such as 5000000 or 2e10")
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units
        .iter()
        .find_map(|(unit, seconds)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * seconds));
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a time, such as 30, 500ms or 2m")
}
