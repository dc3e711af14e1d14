//! Turns places into byte ranges, for reporting.

use tspec_core::wording::counted;
use tspec_formats::aut;

use super::loads::{loaded, open_text};
use super::{Db, File, ItemKey, Place, imported_file, scope};
use crate::source::{Code, Diagnostic, Label, Span};
use crate::syntax::tree::{Item, ItemKind, Node, NodeId, Transition};
use crate::value::Source;

pub fn locate(db: &dyn Db, diagnostic: Diagnostic<Place>) -> Diagnostic {
    diagnostic.relocate(|place| spans_of(db, place))
}

/// A nondeterministic machine has several transitions in one place, and a derived one may have none.
pub fn spans_of(db: &dyn Db, place: Place) -> Vec<Span> {
    const MOST_TRANSITIONS: usize = 3;
    let span = |file: File, bytes| Span { file: file.id(db), bytes };
    let node_span = |key: ItemKey, node| Some(span(key.file, key.parsed(db)?.0.span(node)));
    match place {
        Place::Node(key, node) => node_span(key, node).into_iter().collect(),
        Place::Name(key) => {
            key.syntax(db).name().and_then(|name| node_span(key, name)).into_iter().collect()
        }
        Place::Bytes(file, bytes) => vec![span(file, bytes)],
        Place::Note { file, options, number } => {
            let notes =
                loaded(db, file, options).iter().flat_map(|loaded| loaded.notes.get(number));
            notes.flat_map(|note| &note.places).map(|bytes| span(file, bytes.clone())).collect()
        }
        Place::State(Source::Declared { file, name }, state) => {
            let key = scope(db, db.file_by_id(file)).find(&name);
            let heading = |key: ItemKey| node_span(key, heading(key.syntax(db), &state)?);
            key.and_then(heading).into_iter().collect()
        }
        Place::State(Source::Loaded { file, .. }, state) => {
            let file = db.file_by_id(file);
            let bytes = open_text(db, file).ok().and_then(|text| aut::place_of(&text, &state));
            bytes.map(|bytes| span(file, bytes)).into_iter().collect()
        }
        Place::Transition { source: Source::Declared { file, name }, state, input } => {
            let Some(key) = scope(db, db.file_by_id(file)).find(&name) else {
                return Vec::new();
            };
            transitions(key.syntax(db), &state, &input)
                .into_iter()
                .take(MOST_TRANSITIONS)
                .filter_map(|node| node_span(key, node))
                .collect()
        }
        Place::Transition { source: Source::Loaded { file, options }, state, input } => {
            let file = db.file_by_id(file);
            let Ok(loaded) = loaded(db, file, options) else { return Vec::new() };
            let numbers =
                loaded.machine.states().find(&state).zip(loaded.machine.inputs().find(&input));
            let places = numbers.into_iter().flat_map(|(state, input)| loaded.places(state, input));
            places.take(MOST_TRANSITIONS).map(|bytes| span(file, bytes)).collect()
        }
    }
}

fn heading(item: &Item, state: &str) -> Option<NodeId> {
    let is_it =
        |node: &Node| matches!(node, Node::State { name, .. } if **item.text(*name) == *state);
    item.nodes.iter().position(is_it).map(|position| NodeId(position as u32))
}

/// The transitions of a declared machine that stand for this state and input.
fn transitions(item: &Item, state: &str, input: &str) -> Vec<NodeId> {
    let own = heading(item, state).map_or(&[][..], |heading| item[heading].entries());
    let shared =
        item.nodes.iter().find(|node| matches!(node, Node::EveryState(_)) && !own.is_empty());
    let shared = shared.map_or(&[][..], Node::entries);
    let names =
        |transition: &Transition, symbol: NodeId| match input.strip_prefix(&**item.text(symbol)) {
            Some(rest) if transition.parameters.is_empty() => rest.is_empty(),
            rest => rest.is_some_and(|rest| rest.starts_with('(')),
        };
    let matching = |(entries, is_named): (&[NodeId], bool)| {
        let fits = |&entry: &NodeId| match &item[entry] {
            Node::Transition(it) if is_named => it.pattern.iter().any(|&symbol| names(it, symbol)),
            Node::Transition(it) => it.pattern.is_empty(),
            _ => false,
        };
        Some(Vec::from_iter(entries.iter().copied().filter(fits))).filter(|found| !found.is_empty())
    };
    [(own, true), (shared, true), (own, false), (shared, false)]
        .into_iter()
        .find_map(matching)
        .unwrap_or_default()
}

impl ItemKey {
    /// The item's mistakes of syntax, names and types.
    pub fn diagnostics(self, db: &dyn Db) -> Vec<Diagnostic> {
        let mistakes = self.parsed(db).into_iter().flat_map(|(parsed, _)| &parsed.mistakes);
        let locate_mistake = |mistake: &Diagnostic<_>| {
            mistake.clone().relocate(|bytes| [Span { file: self.file.id(db), bytes }])
        };
        let later = self.checked(db).diagnostics.iter().map(|each| locate(db, each.clone()));
        mistakes.map(locate_mistake).chain(later).collect()
    }
}

/// One error for an import, if its file has `errors` in its declarations.
pub fn broken_import(db: &dyn Db, key: ItemKey, errors: &[Diagnostic]) -> Option<Diagnostic> {
    let ItemKind::Import(path) = key.syntax(db).kind else { return None };
    let (first, file) = (errors.first()?, db.display(imported_file(db, key)?));
    let message = format!("{file} has {}", counted(errors.len(), "error"));
    let mut error =
        locate(db, Diagnostic::new(Code::BrokenImport, message, Place::Node(key, path)));
    error.labels.push(if first.code == Code::BrokenImport {
        first.labels[1].clone()
    } else {
        Label::new(first.place().clone(), &first.message)
    });
    Some(error.help(format!(
        "`tspec check {file}` shows {}",
        if errors.len() == 1 { "it" } else { "them" }
    )))
}
