//! Runs independent tasks on plain threads. Work stealing inside queries could deadlock.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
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
    let mut results: Vec<Option<R>> = tasks.iter().map(|_| None).collect();
    let shared = Arc::new((tasks, work, AtomicUsize::new(0)));
    let (sender, receiver) = mpsc::channel();
    for _ in 0..jobs.max(1).min(results.len()) {
        let (db, shared, sender) = (db.clone(), shared.clone(), sender.clone());
        std::thread::spawn(move || {
            let (tasks, work, next) = &*shared;
            loop {
                let position = next.fetch_add(1, Ordering::Relaxed);
                let Some(task) = tasks.get(position) else { break };
                if sender
                    .send((position, catch_unwind(AssertUnwindSafe(|| work(&db, task)))))
                    .is_err()
                {
                    break;
                }
            }
        });
    }
    drop(sender);
    let (mut done, mut interrupted_at) = (0, None);
    while done < results.len() && interrupted_at.is_none_or(|at: Instant| at.elapsed() < GRACE) {
        if let Ok((position, result)) = receiver.recv_timeout(POLL) {
            results[position] = Some(result.unwrap_or_else(|panic| resume_unwind(panic)));
            done += 1;
        }
        if let Some(monitor) = db.monitor() {
            monitor.advanced(done, results.len());
            interrupted_at = interrupted_at.or_else(|| monitor.interrupted().then(Instant::now));
        }
    }
    results
}
