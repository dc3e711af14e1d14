//! A language and checker for test suites.

pub mod builtins;
pub mod check;
pub mod cli;
pub mod eval;
pub mod formats;
mod ide;
mod lsp;
pub mod narrate;
pub mod report;
pub mod run;
pub mod solve;
pub mod source;
pub mod syntax;
pub mod theory;
pub mod value;

/// Checks a spec, and gives the text that `tspec test` keeps as its snapshot. Errors are part of it.
///
/// ```no_run
/// insta::assert_snapshot!(tspec::snapshot("examples/turnstile.tspec"));
/// ```
pub fn snapshot(spec: impl AsRef<std::path::Path>) -> String {
    let session = eval::Session::new(std::sync::Arc::new(report::snapshot::Pathless));
    report::snapshot::text(&session.check(&[spec]))
}
