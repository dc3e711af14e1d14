//! Runs independent tasks on plain threads. Work stealing inside queries could deadlock.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use crate::check::{Database, Db};

const POLL: Duration = Duration::from_millis(5);
/// How long an interrupted task gets to say what it had established.
const GRACE: Duration = Duration::from_millis(40);

/// The result of each task, in order. After an interruption, those that do not end promptly have none.
pub fn run<T, R>(
    db: &Database,
    jobs: usize,
    tasks: Vec<T>,
    work: impl Fn(&Database, &T) -> R + Send + Sync + 'static,
) -> Vec<Option<R>>
where
    T: Send + Sync + 'static,
    R: Send + 'static,
{
    let results = Mutex::new(tasks.iter().map(|_| None).collect::<Vec<Option<R>>>());
    let total = tasks.len();
    let shared = Arc::new((tasks, work, results, [0, 0].map(AtomicUsize::new)));
    // Waking this thread for each result would take longer than most tasks do, so it hears only of
    // a panic, and of the end when the channel closes.
    let (sender, panics) = mpsc::channel();
    for _ in 0..jobs.max(1).min(total) {
        let (db, shared, sender) = (db.clone(), shared.clone(), sender.clone());
        std::thread::spawn(move || {
            let (tasks, work, results, [next, done]) = &*shared;
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                loop {
                    let position = next.fetch_add(1, Ordering::Relaxed);
                    let Some(task) = tasks.get(position) else { break };
                    let result = work(&db, task);
                    results.lock().unwrap_or_else(PoisonError::into_inner)[position] = Some(result);
                    done.fetch_add(1, Ordering::Relaxed);
                }
            }));
            outcome.or_else(|panic| sender.send(panic))
        });
    }
    drop(sender);
    let ((.., results, [next, done]), mut interrupted_at) = (&*shared, None);
    let mut has_ended = false;
    while !has_ended && interrupted_at.is_none_or(|at: Instant| at.elapsed() < GRACE) {
        has_ended = match panics.recv_timeout(POLL) {
            Ok(panic) => resume_unwind(panic),
            Err(silence) => silence == mpsc::RecvTimeoutError::Disconnected,
        };
        if let Some(monitor) = db.monitor() {
            monitor.advanced(done.load(Ordering::Relaxed), total);
            interrupted_at = interrupted_at.or_else(|| monitor.interrupted().then(Instant::now));
        }
    }
    next.store(total, Ordering::Relaxed);
    results.lock().unwrap_or_else(PoisonError::into_inner).iter_mut().map(Option::take).collect()
}
