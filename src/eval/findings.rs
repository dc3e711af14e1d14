//! The results of a check, with spans, ready for any renderer.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;

use super::interpreter::Binding;
use super::queries::{Explanation, evaluate};
use crate::check::{
    Db, File, ItemKey, Need, Place, checked, imported_file, items, locate, spans_of,
};
use crate::narrate::{Account, Exhibit, machines, spell, systems};
use crate::solve::with_stack;
use crate::source::{Code, Diagnostic, FileId, Label, Span, clip, counted};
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
}

/// The result of one `assert` or `show`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub span: Span,
    /// The claim or expression as written, on one line.
    pub text: String,
    pub judgement: Judgement,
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
        /// What is so: the claim, or its opposite if it is refuted.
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
            summary: reason,
            labels,
            notes,
            help,
        })
    }
}

/// The finding of a statement, unless it has an error or rests on one.
pub(super) fn finding(db: &dyn Db, key: ItemKey) -> Option<Finding> {
    let evaluated = evaluate(db, key.file, key.slot);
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
        return Some(Finding { judgement: Judgement::Show(Some(shown)), notes, ..finding });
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
    let mut all = static_diagnostics(db, key);
    let later = &evaluate(db, key.file, key.slot).diagnostics;
    all.extend(later.iter().map(|diagnostic| locate(db, diagnostic.clone())));
    all
}

/// Those that are known without evaluating anything.
pub(super) fn static_diagnostics(db: &dyn Db, key: ItemKey) -> Vec<Diagnostic> {
    let file = key.file.id(db);
    let mistakes = key.parsed(db).into_iter().flat_map(|(parsed, _)| &parsed.mistakes);
    let mut all: Vec<Diagnostic> =
        mistakes.map(|mistake| mistake.clone().relocate(|bytes| [Span { file, bytes }])).collect();
    let checked = checked(db, key.file, key.slot);
    let later = checked.iter().flat_map(|checked| &checked.diagnostics);
    all.extend(later.map(|diagnostic| locate(db, diagnostic.clone())));
    all
}

/// How the files were read that the declarations behind an item load.
pub(super) fn notes_on_files(db: &dyn Db, key: ItemKey) -> Vec<Diagnostic> {
    let (mut needed, mut next, mut notes) = (IndexSet::from([key]), 0, Vec::new());
    while let Some(&user) = needed.get_index(next) {
        next += 1;
        let Some(checked) = checked(db, user.file, user.slot) else { continue };
        for need in checked.body.iter().flat_map(|body| &body.needs) {
            if let Need::Declaration(declaration, _) = need {
                needed.insert(*declaration);
            }
        }
        let own = checked.diagnostics.iter().filter(|_| user != key);
        let own = own.filter(|note| matches!(note.code, Code::Reading | Code::Miscounted));
        notes.extend(own.map(|note| locate(db, note.clone())));
    }
    notes
}

/// One error for an import whose file has errors in its declarations.
pub(super) fn broken_import(db: &dyn Db, key: ItemKey) -> Option<Diagnostic> {
    let ItemKind::Import(path) = key.syntax(db).kind else { return None };
    let file = imported_file(db, key).filter(|_| diagnostics(db, key).is_empty())?;
    let errors = with_stack(|| declaration_errors(db, file));
    let first = errors.first()?;
    let message = format!("{} has {}", db.display(file), counted(errors.len(), "error"));
    let mut error =
        locate(db, Diagnostic::new(Code::BrokenImport, message, Place::Node(key, path)));
    let cause = if first.code == Code::BrokenImport {
        first.labels[1].clone()
    } else {
        Label::new(first.place().clone(), &first.message)
    };
    error.labels.push(cause);
    Some(error.help(format!(
        "`tspec check {}` shows {}",
        db.display(file),
        if errors.len() == 1 { "it" } else { "them" }
    )))
}

#[salsa::tracked]
pub(super) fn declaration_errors(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let declarations = items(db, file)
        .0
        .iter()
        .filter(|(_, item)| !item.is_statement())
        .map(|(&slot, _)| ItemKey { file, slot });
    declarations
        .flat_map(|key| diagnostics(db, key).into_iter().chain(broken_import(db, key)))
        .filter(Diagnostic::is_error)
        .collect()
}
