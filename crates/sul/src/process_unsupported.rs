//! Outside Unix there are no process groups or pollable pipes, so only connections can be tested.

use std::ffi::OsString;
use std::io;

use rustix::fd::OwnedFd;

use crate::Exit;

pub enum Process {}

impl Process {
    pub fn start(_: &[OsString]) -> io::Result<(Process, [Option<OwnedFd>; 3])> {
        Err(io::Error::other("on this system, only a server can be tested"))
    }

    pub fn exit(&self) -> Option<Exit> {
        match *self {}
    }
}

pub struct Orphans;

impl Orphans {
    pub fn adopt() -> io::Result<Orphans> {
        Ok(Orphans)
    }
}
