use crate::eval::{Report, Standing};

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Proved = 0,
    Refuted = 1,
    Error = 2,
    Unknown = 3,
    InternalError = 101,
    Interrupted = 130,
}

impl Status {
    pub fn of(report: &Report) -> Status {
        match report.standing() {
            None => Status::Error,
            Some(Standing::Refuted) => Status::Refuted,
            Some(Standing::Unknown) => Status::Unknown,
            Some(Standing::Proved) => Status::Proved,
        }
    }
}
