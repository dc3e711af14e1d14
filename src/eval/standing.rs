//! The overall verdict of a report.

use super::{Report, Standing};
use crate::source::Diagnostic;

impl Report {
    /// The worst standing of its findings. Nothing if it has an error.
    pub fn standing(&self) -> Option<Standing> {
        let has =
            |standing| self.findings.iter().any(|finding| finding.standing() == Some(standing));
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            None
        } else if has(Standing::Refuted) {
            Some(Standing::Refuted)
        } else if has(Standing::Unknown) || self.is_cut_short {
            Some(Standing::Unknown)
        } else {
            Some(Standing::Proved)
        }
    }
}
