use std::path::Path;
use std::sync::Arc;

use crate::eval::{self, Session};
use crate::report::{self, Format};
use crate::source::Disk;

/// Checks specs, as `tspec check` does. A file that cannot be read is an error in the report.
///
/// ```
/// let report = tspec::check(&["examples/turnstile.tspec"]);
/// assert!(report.is_proved(), "{}", report.render(tspec::Format::Pretty));
/// ```
pub fn check(specs: &[impl AsRef<Path>]) -> Report {
    Report(Session::new(Arc::new(Disk)).check(specs))
}

/// Checks a spec, and gives the text that `tspec test` keeps as its snapshot, errors included. It is
/// made for `insta::assert_snapshot!`.
///
/// ```
/// let text = tspec::snapshot("examples/login.tspec");
/// assert!(text.contains("assert suite Vast is 40-A-complete\n    proved"));
/// ```
pub fn snapshot(spec: impl AsRef<Path>) -> String {
    report::snapshot::text(&Session::new(Arc::new(Disk)).check(&[spec]))
}

/// The verdicts, values and diagnostics of some specs.
#[derive(Clone, Debug)]
pub struct Report(eval::Report);

impl Report {
    /// Whether there is no error, and nothing is refuted or unknown.
    pub fn is_proved(&self) -> bool {
        self.0.standing() == Some(eval::Standing::Proved)
    }

    /// The report without colour. [`Format::Json`] has all of it as data.
    pub fn render(&self, format: Format) -> String {
        report::rendered(&self.0, format)
    }
}
