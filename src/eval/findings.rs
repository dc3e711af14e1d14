//! The results of a check, with spans, ready for any renderer.

use std::collections::BTreeMap;
use std::sync::Arc;

use tspec_core::solve::with_stack;
use tspec_core::wording::clip;

use super::frame::{Binding, Explanation};
use super::order::needs_first;
use super::queries::evaluate;
use crate::check::{self, Db, File, ItemKey, imported_file, locate, spans_of};
use crate::narrate::{Account, Exhibit, machines, spell, systems};
use crate::source::{Code, Diagnostic, FileId, Label, Span};
use crate::syntax::tree::{Claim, ItemKind, Node};
use crate::value::{Stop, Unknown, Value};

/// How many members of sets and sequences `show` prints.
const SHOWN_MEMBERS: usize = 1_000;

/// All that a check found, in the order of the files and of the text in them.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub diagnostics: Vec<Diagnostic>,
    /// The specs that were checked.
    pub specs: Vec<FileId>,
    /// The name and text of each of these, and of each other file as far as its last span.
    pub sources: BTreeMap<FileId, (String, Arc<str>)>,
    /// Whether the check was stopped with work left.
    pub is_cut_short: bool,
    /// A name for the part that was checked, such as `shard-1-of-2`, unless it was the whole.
    pub part: Option<String>,
}

/// The result of one `assert` or `show`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub span: Span,
    /// The claim or expression as written, on one line.
    pub text: String,
    pub judgement: Judgement,
    /// The whole of what a `show` gave.
    pub value: Option<Value>,
    /// The argument, the counterexample, or why there is neither, in one phrase.
    pub summary: String,
    /// The first is on the part of the claim that the summary is about.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    Assert {
        standing: Standing,
        /// The statement that holds: the claim, or its opposite if it is refuted.
        statement: String,
        method: String,
        witness: Option<Exhibit>,
    },
    /// The value, unless it is unknown.
    Show(Option<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Proved,
    Refuted,
    Unknown,
}

impl Standing {
    pub fn word(self) -> &'static str {
        match self {
            Standing::Proved => "proved",
            Standing::Refuted => "refuted",
            Standing::Unknown => "unknown",
        }
    }
}

impl Finding {
    /// Nothing for a value that was shown.
    pub fn standing(&self) -> Option<Standing> {
        match self.judgement {
            Judgement::Assert { standing, .. } => Some(standing),
            Judgement::Show(None) => Some(Standing::Unknown),
            Judgement::Show(Some(_)) => None,
        }
    }

    /// The finding of a statement that has no answer. Nothing for any other item.
    pub(super) fn unknown(db: &dyn Db, key: ItemKey, unknown: &Unknown) -> Option<Finding> {
        let (parsed, source) = key.parsed(db)?;
        let (ItemKind::Assert(node) | ItemKind::Show(node)) = parsed.item.kind else { return None };
        let (file, text) = (key.file.id(db), clip(&source[parsed.span(node)], 100));
        let judgement = match parsed.item.kind {
            ItemKind::Show(_) => Judgement::Show(None),
            _ => Judgement::Assert {
                standing: Standing::Unknown,
                statement: text.clone(),
                method: "none".into(),
                witness: None,
            },
        };
        let Unknown { reason, notes, help, .. } = unknown.clone();
        let labels = vec![Label::new(Span { file, bytes: parsed.span(node) }, &reason)];
        Some(Finding {
            span: Span { file, bytes: parsed.span(parsed.item.whole()) },
            text,
            judgement,
            value: None,
            summary: reason,
            labels,
            notes,
            help,
        })
    }
}

/// The finding of a statement, unless it has an error or rests on one.
pub(super) fn finding(db: &dyn Db, key: ItemKey) -> Option<Finding> {
    let evaluated = key.syntax(db).is_statement().then(|| evaluate(db, key.file, key.slot))?;
    let value = match &evaluated.binding {
        Binding::Outcome(Ok(value)) => value,
        Binding::Outcome(Err(Stop::Unknown(unknown))) => return Finding::unknown(db, key, unknown),
        _ => return None,
    };
    let mut finding = Finding::unknown(db, key, &Unknown::default())?;
    let (parsed, source) = key.parsed(db)?;
    let ItemKind::Assert(node) = parsed.item.kind else {
        let shown = match value {
            Value::Machine(model) => {
                format!("{}, with {}", model.origin.name, machines::size(model))
            }
            Value::System(system) => {
                format!("{}, with {}", system.origin.name, systems::size(&system.lts))
            }
            _ => spell::within(value, SHOWN_MEMBERS),
        };
        let remarks = evaluated.explanation.as_ref().filter(|_| !matches!(value, Value::Bool(_)));
        let notes = remarks.map(|remarks| remarks.account.notes.clone()).unwrap_or_default();
        let (judgement, value) = (Judgement::Show(Some(shown)), Some(value.clone()));
        return Some(Finding { judgement, value, notes, ..finding });
    };
    let holds = *value == true.into();
    let plain = || Explanation {
        node,
        account: Account::evaluated(format!("it is {holds}")),
        labels: Vec::new(),
    };
    let Explanation { node: about, account, labels } =
        evaluated.explanation.clone().unwrap_or_else(plain);
    finding.labels = vec![Label::new(
        Span { file: finding.span.file, bytes: parsed.span(about) },
        &account.summary,
    )];
    for Label { place, message } in labels {
        finding
            .labels
            .extend(spans_of(db, place).into_iter().map(|span| Label::new(span, &message)));
    }
    let is_class_claim = |node| {
        let node = if let Node::Claim(claim) = &parsed.item[node] { claim.subject } else { node };
        matches!(&parsed.item[node], Node::Binary(_, [_, class]) if matches!(parsed.item[*class], Node::Class(_)))
    };
    let statement = match &parsed.item[node] {
        _ if holds => finding.text.clone(),
        Node::Claim(claim)
            if let Claim { property: Some(property), subject, kind, .. } = &**claim =>
        {
            let (whole, name) = (parsed.span(node), parsed.span(property.name));
            let before =
                &source[parsed.span(kind.unwrap_or(*subject)).start.min(whole.start)..name.start];
            // A part in parentheses leaves its own in the text between the nodes.
            let subject = before.rsplit_once("is").map_or(before, |(subject, _)| subject);
            clip(
                &format!(
                    "{subject} is {} {}",
                    if property.negated { "in fact" } else { "not" },
                    &source[name.start..whole.end]
                ),
                100,
            )
        }
        _ if finding.text.matches(" in Class ").count() == 1 && is_class_claim(node) => {
            match finding.text.split_once(" not in Class ") {
                Some((pair, class)) => format!("{pair} is in fact in Class {class}"),
                None => finding.text.replace(" in Class ", " is not in Class "),
            }
        }
        _ => format!("{} is false", finding.text),
    };
    let Account { method, summary, notes, help, exhibit, .. } = account;
    let standing = if holds { Standing::Proved } else { Standing::Refuted };
    Some(Finding {
        judgement: Judgement::Assert { standing, statement, method, witness: exhibit },
        summary,
        notes,
        help,
        ..finding
    })
}

/// An item's own errors and warnings, from parsing, checking and evaluating it.
pub(super) fn diagnostics(db: &dyn Db, key: ItemKey) -> Vec<Diagnostic> {
    let mut all = key.diagnostics(db);
    let later = &evaluate(db, key.file, key.slot).diagnostics;
    all.extend(later.iter().map(|diagnostic| locate(db, diagnostic.clone())));
    all
}

/// One error for an import whose file has errors in its declarations.
pub(super) fn broken_import(db: &dyn Db, key: ItemKey) -> Option<Diagnostic> {
    let file = imported_file(db, key).filter(|_| key.diagnostics(db).is_empty())?;
    check::broken_import(db, key, with_stack(|| declaration_errors(db, file)))
}

#[salsa::tracked]
pub(super) fn declaration_errors(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let declarations = file.keys(db).filter(|key| !key.syntax(db).is_statement());
    let mut errors: Vec<Diagnostic> = needs_first(db, declarations, |key| key.file == file)
        .into_iter()
        .flat_map(|key| diagnostics(db, key).into_iter().chain(broken_import(db, key)))
        .filter(Diagnostic::is_error)
        .collect();
    errors.sort_by_key(|error| error.place().bytes.start);
    errors
}

/// How the files were read that the declarations behind an item load.
pub(super) fn notes_on_files(db: &dyn Db, key: ItemKey) -> Vec<Diagnostic> {
    let users = needs_first(db, [key], |_| true).into_iter().filter(|&user| user != key);
    let all = users.flat_map(|user| &user.checked(db).diagnostics);
    let notes = all.filter(|note| matches!(note.code, Code::Reading | Code::Miscounted));
    notes.map(|note| locate(db, note.clone())).collect()
}
