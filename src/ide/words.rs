//! The names, strings and numbers of a spec, each with its meaning.

use std::ops::Range;

use tspec_core::Symbol;

use super::meets;
use crate::builtins::{self, Form};
use crate::check::{Db, File, ItemKey, Known, Meaning, annotate, items, parse, scope};
use crate::source::Span;
use crate::syntax::ParsedItem;
use crate::syntax::tree::{ItemKind, NodeId};

#[derive(Clone)]
pub struct Word {
    pub key: ItemKey,
    pub node: NodeId,
    pub span: Span,
    /// Without quotes.
    pub text: Symbol,
    pub meaning: Meaning,
    /// Whether a mistake kept the checker from it, so that the meaning comes from its spelling alone.
    pub is_guess: bool,
}

/// What sort of thing a word names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Alphabet,
    /// A machine or a transition system.
    Machine,
    /// A function, formula or helper.
    Function,
    Value,
    Binder,
    Symbol,
    State,
    Builtin,
    Member,
    Property,
    Argument,
    Type,
    Keyword,
    File,
    Comment,
    Quoted,
    Number,
    Statement,
}

/// The items that a range overlaps or touches.
pub fn items_in(
    db: &dyn Db,
    file: File,
    within: Range<usize>,
) -> impl DoubleEndedIterator<Item = (ItemKey, &ParsedItem)> {
    let all = parse(db, file).as_ref().map_or(&[][..], |parsed| &parsed.items);
    let start = all.partition_point(|parsed| parsed.whole().end < within.start);
    let end = all.partition_point(|parsed| parsed.whole().start <= within.end);
    let list = &items(db, file).list;
    (start..end).map(move |at| (ItemKey { file, slot: list[at].0 }, &all[at]))
}

pub fn source(db: &dyn Db, file: File) -> &str {
    parse(db, file).as_ref().map_or("", |parsed| &parsed.text)
}

/// The word that the cursor is in, or else the one that it is just after.
pub fn word_at(db: &dyn Db, file: File, cursor: usize) -> Option<Word> {
    let all = items_in(db, file, cursor..cursor).flat_map(|(key, _)| words(db, key));
    all.rev().find(|word| meets(&word.span.bytes, &(cursor..cursor)))
}

/// The words of an item that mean something, in order.
pub fn words(db: &dyn Db, key: ItemKey) -> Vec<Word> {
    let Some((parsed, _)) = key.parsed(db) else { return Vec::new() };
    let (item, file) = (&*parsed.item, key.file.id(db));
    let has_mistake = key.checked(db).body.is_none();
    let word = |(node, meaning): (NodeId, Option<Meaning>)| {
        let (text, is_guess) = (item[node].text()?.clone(), meaning.is_none());
        let meaning = meaning.or_else(|| has_mistake.then(|| guess(db, key.file, &text))?)?;
        Some(Word {
            key,
            node,
            span: Span { file, bytes: parsed.span(node) },
            text,
            meaning,
            is_guess,
        })
    };
    let meanings = annotate(db, key, item, None).meanings;
    let mut words: Vec<Word> = (0..).map(NodeId).zip(meanings).filter_map(word).collect();
    words.sort_by_key(|word| word.span.bytes.start);
    words
}

fn guess(db: &dyn Db, file: File, text: &str) -> Option<Meaning> {
    let declaration = scope(db, file).find(text).map(Meaning::Declaration);
    declaration
        .or_else(|| Known::new(db, file).has_symbol(text).then_some(Meaning::Symbol(None)))
        .or_else(|| {
            builtins::named(Form::Function, text).first().map(|builtin| Meaning::Builtin(builtin))
        })
}

pub fn kind_of(db: &dyn Db, meaning: &Meaning) -> Kind {
    match meaning {
        Meaning::Declaration(key) => match &key.syntax(db).kind {
            ItemKind::Alphabet { .. } => Kind::Alphabet,
            ItemKind::Machine { .. } | ItemKind::Lts { .. } => Kind::Machine,
            ItemKind::Function { .. } | ItemKind::Formula { .. } => Kind::Function,
            ItemKind::Let { parameters, .. } if !parameters.is_empty() => Kind::Function,
            ItemKind::Assert(_) | ItemKind::Show(_) => Kind::Statement,
            ItemKind::Import(_) => Kind::File,
            _ => Kind::Value,
        },
        Meaning::Binder(..) | Meaning::Magnitude => Kind::Binder,
        Meaning::Symbol(Some(alphabet)) if alphabet.is_states => Kind::State,
        Meaning::Symbol(_) => Kind::Symbol,
        Meaning::Builtin(builtin) if builtin.form == Form::Member => Kind::Member,
        Meaning::Builtin(builtin) if builtin.form == Form::Property => Kind::Property,
        Meaning::Builtin(_) | Meaning::Load => Kind::Builtin,
        Meaning::Parameter(_) => Kind::Argument,
        Meaning::File(_) => Kind::File,
        Meaning::Type => Kind::Type,
    }
}

/// Where `word` first stands in a text that is not a spec, other than as part of a longer word.
pub fn find_whole(text: &str, word: &str) -> Option<Range<usize>> {
    let is_inside = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut places = text.match_indices(word).map(|(start, _)| start..start + word.len());
    places.find(|place| {
        !text[..place.start].ends_with(is_inside) && !text[place.end..].starts_with(is_inside)
    })
}
