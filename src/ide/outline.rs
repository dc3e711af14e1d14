//! The items of a file, and the states of its machines.

use std::ops::Range;

use tspec_core::wording::clip;

use super::Kind;
use super::words::{items_in, kind_of, source};
use crate::check::{Db, File, Meaning};
use crate::narrate::spell;
use crate::syntax::ParsedItem;
use crate::syntax::tree::{ItemKind, Node, NodeId};
use crate::value::Type;

pub struct Heading {
    /// Never blank.
    pub name: String,
    pub of_type: Option<String>,
    pub kind: Kind,
    pub whole: Range<usize>,
    /// The part that names it.
    pub focus: Range<usize>,
    pub children: Vec<Heading>,
}

pub fn outline(db: &dyn Db, file: File) -> Vec<Heading> {
    let source = source(db, file);
    let heading = |(key, parsed): (crate::check::ItemKey, &ParsedItem)| {
        let (item, whole) = (&parsed.item, parsed.whole());
        let (node, name) = match item.kind {
            ItemKind::Import(node) | ItemKind::Assert(node) | ItemKind::Show(node) => {
                (node, clip(&source[whole.start..whole.end - 1], 80))
            }
            _ => (item.name()?, item.text(item.name()?).to_string()),
        };
        let of_type = Some(&key.checked(db).declared.result)
            .filter(|found| item.name().is_some() && **found != Type::Error);
        let (kind, focus) = (kind_of(db, &Meaning::Declaration(key)), parsed.span(node));
        let whole = whole.start.min(focus.start)..whole.end.max(focus.end);
        (!name.trim().is_empty()).then(|| Heading {
            name,
            of_type: of_type.map(Type::to_string),
            kind,
            whole,
            focus,
            children: states(parsed),
        })
    };
    items_in(db, file, 0..usize::MAX).filter_map(heading).collect()
}

fn states(parsed: &ParsedItem) -> Vec<Heading> {
    let state = |(id, node): (NodeId, &Node)| {
        let Node::State { name, entries, .. } = node else { return None };
        Some(Heading {
            name: spell::symbol(parsed.item.text(*name)).into(),
            of_type: None,
            kind: Kind::State,
            whole: parsed.span(id).start..parsed.span(*entries.last().unwrap_or(&id)).end,
            focus: parsed.span(*name),
            children: Vec::new(),
        })
    };
    (0..).map(NodeId).zip(&parsed.item.nodes).filter_map(state).collect()
}
