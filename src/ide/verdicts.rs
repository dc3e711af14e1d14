//! The result of each statement: a word beside it, and the whole story on demand.

use std::ops::Range;

use super::Passage;
use super::words::items_in;
use crate::check::File;
use crate::eval::{Background, Finding, Judgement, Standing};
use crate::source::clip;

/// Text to show after a statement.
pub struct Hint {
    pub at: usize,
    pub label: String,
    pub story: Vec<Passage>,
}

pub fn hints(background: &Background, file: File, within: Range<usize>) -> Vec<Hint> {
    let (db, mut hints) = (background.db(), Vec::new());
    for (key, parsed) in items_in(db, file, within.clone()) {
        let at = parsed.whole().end;
        if !parsed.item.is_statement() || at > within.end {
            continue;
        } else if let Some(finding) = background.finding(key) {
            let label = match &finding.judgement {
                Judgement::Show(Some(value)) => format!("= {}", clip(value, 60)),
                Judgement::Assert { standing: Standing::Proved, .. } => "✓ proved".into(),
                Judgement::Assert { standing: Standing::Refuted, .. } => "✗ refuted".into(),
                _ => "? unknown".into(),
            };
            hints.push(Hint { at, label, story: story(finding) });
        } else if background.is_running()
            && key.checked(db).body.is_some()
            && !background.is_evaluated(key)
        {
            hints.push(Hint {
                at,
                label: "…".into(),
                story: vec![Passage::Text("Still being worked out.".into())],
            });
        }
    }
    hints
}

/// The verdict with its argument or witness.
pub(super) fn story(finding: Finding) -> Vec<Passage> {
    let Finding { judgement, summary, notes, help, .. } = finding;
    let heading = match judgement {
        Judgement::Show(Some(value)) => Passage::Verbatim(value),
        Judgement::Assert { standing: Standing::Proved, method, .. } => {
            Passage::Text(format!("Proved by {method}: {summary}"))
        }
        Judgement::Assert { standing: Standing::Refuted, .. } => {
            Passage::Text(format!("Refuted: {summary}"))
        }
        _ => Passage::Text(format!("Unknown: {summary}")),
    };
    let note = |note: String| {
        if note.contains('\n') { Passage::Verbatim(note) } else { Passage::Text(note) }
    };
    let rest = notes.into_iter().chain(help.map(|help| format!("Help: {help}")));
    std::iter::once(heading).chain(rest.map(note)).collect()
}
