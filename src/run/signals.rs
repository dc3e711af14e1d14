//! While programs run, a request to end only sets a flag, so that they can be stopped first.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub static FLAG: OnceLock<&AtomicBool> = OnceLock::new();

pub fn is_interrupted() -> bool {
    FLAG.get().is_some_and(|flag| flag.load(Ordering::Relaxed))
}
