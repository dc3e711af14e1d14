//! Ctrl-C and the other requests to end the process.
//!
//! By default a signal ends the process at once, after removing the draft of an output file. A
//! command that can stop in good order asks for time to do so, and polls [`STOP`].

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// Whether the user has asked to stop.
pub static STOP: AtomicBool = AtomicBool::new(false);

/// Which signals only set [`STOP`].
#[derive(Clone, Copy)]
pub enum Deferral {
    None,
    /// A check then reports what it knows so far.
    FirstCtrlC,
    /// Programs under test must be ended first.
    All,
}

struct State {
    deferral: Deferral,
    temporary: Option<PathBuf>,
}

pub fn is_stopped() -> bool {
    STOP.load(Ordering::Relaxed)
}

pub fn defer(deferral: Deferral) {
    state().deferral = deferral;
}

/// Creates a file that is removed if a signal ends the process, when no destructor runs.
pub fn create_temporary(path: &Path) -> io::Result<File> {
    let mut state = state();
    File::create_new(path).inspect(|_| state.temporary = Some(path.into()))
}

/// The first call installs the handlers.
fn state() -> MutexGuard<'static, State> {
    static STATE: Mutex<State> = Mutex::new(State { deferral: Deferral::None, temporary: None });
    static INSTALL: Once = Once::new();
    INSTALL.call_once(install);
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn handle(is_ctrl_c: bool, end_process: impl FnOnce()) {
    // The lock is held to the end, so that no other temporary file can be created.
    let (state, is_repeated) = (state(), STOP.swap(true, Ordering::Relaxed));
    match state.deferral {
        Deferral::All => {}
        Deferral::FirstCtrlC if is_ctrl_c && !is_repeated => {}
        _ => {
            // It is gone already unless it is being written.
            state.temporary.iter().for_each(|path| _ = fs::remove_file(path));
            end_process();
        }
    }
}

/// If no handler can be installed, a signal still ends the process.
#[cfg(unix)]
fn install() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    // Under `nohup`, a run is meant to survive its terminal.
    let is_ignored = |signal| {
        // SAFETY: zeroes are a valid `sigaction`, and without a new action the call only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            action.sa_sigaction == libc::SIG_IGN
        }
    };
    let wanted = [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter();
    let wanted = wanted.filter(|&signal| signal == SIGINT || !is_ignored(signal));
    let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) else { return };
    std::thread::spawn(move || {
        for signal in &mut signals {
            handle(signal == SIGINT, || {
                _ = signal_hook::low_level::emulate_default_handler(signal)
            });
        }
    });
}

#[cfg(not(unix))]
fn install() {
    let exit = || std::process::exit(super::Status::Interrupted as i32);
    let _ = ctrlc::set_handler(move || handle(true, exit));
}
