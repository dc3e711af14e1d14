use crate::eval::{Report, Standing};
use crate::source::Diagnostic;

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
        let has =
            |standing| report.findings.iter().any(|finding| finding.standing() == Some(standing));
        if report.diagnostics.iter().any(Diagnostic::is_error) {
            Status::Error
        } else if has(Standing::Refuted) {
            Status::Refuted
        } else if has(Standing::Unknown) || report.is_cut_short {
            Status::Unknown
        } else {
            Status::Proved
        }
    }
}
