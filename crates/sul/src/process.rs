//! Programs under test, and the end of everything that they start.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, WaitOptions, kill_process_group, waitid, waitpgid,
};

use crate::Exit;

/// A program in a process group of its own, which is killed when this is dropped.
pub struct Process(Child);

impl Process {
    /// Also gives the pipes to its standard input, output and error.
    pub fn start(command: &[OsString]) -> io::Result<(Process, [Option<OwnedFd>; 3])> {
        let (program, arguments) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut child = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()?;
        let pipes = [
            child.stdin.take().map(OwnedFd::from),
            child.stdout.take().map(OwnedFd::from),
            child.stderr.take().map(OwnedFd::from),
        ];
        Ok((Process(child), pipes))
    }

    /// How it ended, if it has. It is not reaped, so that no other group can get its number.
    pub fn exit(&self) -> Option<Exit> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(Pid::from_child(&self.0)), options).ok()??;
        status.exit_status().map(Exit::Status).or(status.terminating_signal().map(Exit::Signal))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let group = Pid::from_child(&self.0);
        // Each of these fails only if there is nothing left to end. The program may have changed
        // its group, and the group's other members are ours to reap once they are orphans.
        let _ = kill_process_group(group, Signal::KILL);
        let _ = self.0.kill().and_then(|()| self.0.wait());
        while waitpgid(group, WaitOptions::empty()).is_ok() {}
    }
}

/// Adopts the descendants that leave their group, as daemons do, and kills them when dropped.
/// Only Linux can do so. It acts on the whole process, whose every new child it takes for such a one.
pub struct Orphans {
    /// A shell that replaced itself with tspec may have left it children of its own.
    inherited: Vec<Pid>,
}

impl Orphans {
    pub fn adopt() -> io::Result<Orphans> {
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        Ok(Orphans { inherited: Orphans::children() })
    }

    fn children() -> Vec<Pid> {
        let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        let lists = threads.flat_map(|task| std::fs::read_to_string(task.path().join("children")));
        let lists: String = lists.collect();
        lists.split_whitespace().filter_map(|number| Pid::from_raw(number.parse().ok()?)).collect()
    }
}

impl Drop for Orphans {
    fn drop(&mut self) {
        let end = |&orphan: &Pid| {
            rustix::process::kill_process(orphan, Signal::KILL).is_ok()
                && rustix::process::waitpid(Some(orphan), WaitOptions::empty()).is_ok()
        };
        // The children of each come to us as it dies.
        while Orphans::children().iter().filter(|pid| !self.inherited.contains(pid)).any(end) {}
    }
}
