//! What an editor underlines.

use rustc_hash::FxHashMap;
use tspec_core::solve::with_stack;

use super::words::items_in;
use crate::check::{Db, File, ItemKey, broken_import, imported_file};
use crate::eval::{Background, Finding, Judgement, Standing};
use crate::source::{Diagnostic, Label, Severity};
use crate::syntax::tree::ItemKind;

/// A diagnostic, or an assertion that is not proved.
pub struct Problem {
    pub severity: Severity,
    /// A diagnostic's code, `refuted`, `unknown` or `internal`.
    pub code: &'static str,
    pub message: String,
    /// The first is where the problem is.
    pub labels: Vec<Label>,
}

/// The mistakes in a file, and the results of evaluation that hold for it as it is now.
pub fn problems(background: &Background, file: File) -> Vec<Problem> {
    let (db, mut diagnoser) =
        (background.db(), Diagnoser { background, errors: FxHashMap::default() });
    let mut problems = Vec::new();
    for (key, parsed) in items_in(db, file, 0..usize::MAX) {
        problems
            .extend(diagnoser.diagnostics(key, &parsed.item.kind).into_iter().map(Problem::from));
        if background.is_noteworthy(key) {
            problems.extend(background.finding(key).and_then(Problem::of_finding));
        } else if background.has_crashed(key) {
            let place = crate::source::Span { file: file.id(db), bytes: parsed.whole() };
            problems.push(Problem {
                severity: Severity::Error,
                code: "internal",
                message: "tspec has a bug, and gives no verdict. Please report it with the spec."
                    .into(),
                labels: vec![Label::new(place, "")],
            });
        }
    }
    problems
}

struct Diagnoser<'b> {
    background: &'b Background,
    /// Those in the declarations of each imported file.
    errors: FxHashMap<File, Vec<Diagnostic>>,
}

impl Diagnoser<'_> {
    fn diagnostics(&mut self, key: ItemKey, kind: &ItemKind) -> Vec<Diagnostic> {
        let db: &dyn Db = self.background.db();
        let mut found = key.diagnostics(db);
        if self.background.is_noteworthy(key) {
            found.extend(self.background.diagnostics(key));
        } else if let ItemKind::Import(_) = kind
            && let Some(file) = imported_file(db, key).filter(|_| found.is_empty())
        {
            if !self.errors.contains_key(&file) {
                let declarations = items_in(db, file, 0..usize::MAX)
                    .filter(|(_, parsed)| !parsed.item.is_statement());
                let all = declarations.flat_map(|(key, parsed)| {
                    with_stack(|| self.diagnostics(key, &parsed.item.kind))
                });
                let errors = all.filter(Diagnostic::is_error).collect();
                self.errors.insert(file, errors);
            }
            found.extend(broken_import(db, key, &self.errors[&file]));
        }
        found.dedup();
        found
    }
}

impl From<Diagnostic> for Problem {
    fn from(Diagnostic { code, message, labels, help, .. }: Diagnostic) -> Problem {
        Problem {
            severity: code.severity(),
            code: code.as_str(),
            message: with_help(message, help),
            labels,
        }
    }
}

impl Problem {
    pub(super) fn of_finding(finding: Finding) -> Option<Problem> {
        let standing = finding.standing()?;
        let (severity, claim) = match (standing, finding.judgement) {
            (Standing::Proved, _) => return None,
            (Standing::Refuted, Judgement::Assert { statement, .. }) => {
                (Severity::Error, statement)
            }
            _ => (Severity::Warning, finding.text),
        };
        let message = with_help(format!("{claim}: {}", finding.summary), finding.help);
        Some(Problem { severity, code: standing.word(), message, labels: finding.labels })
    }
}

fn with_help(message: String, help: Option<String>) -> String {
    help.into_iter().fold(message, |message, help| format!("{message}\nhelp: {help}"))
}
