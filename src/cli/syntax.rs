//! What the lexer and the parser make of texts. The editors' grammars are tested against it.

use std::fmt::Debug;
use std::io;
use std::ops::Range;

use serde_json::{Value, json};

use super::status::Status;
use super::streams::to_stdout;
use crate::syntax::tree::{ItemKind, NodeId};
use crate::syntax::{classify, parse_file};

/// Reads a JSON array of texts from standard input, and prints an object for each.
pub fn syntax() -> io::Result<Status> {
    let texts: Vec<String> = serde_json::from_reader(io::stdin().lock())?;
    let analyses: Vec<Value> = texts.iter().map(|text| analysis(text)).collect();
    to_stdout(|out| Ok(serde_json::to_writer(out, &analyses)?))?;
    Ok(Status::Proved)
}

fn analysis(text: &str) -> Value {
    let parsed = parse_file(text);
    let tokens: Vec<_> =
        classify(text, &parsed).into_iter().map(|(bytes, class)| span(class, bytes)).collect();
    let (mut items, mut nodes) = (Vec::new(), Vec::new());
    for sound in parsed.iter().filter(|parsed| !matches!(parsed.item.kind, ItemKind::Broken { .. }))
    {
        let whole = sound.item.whole();
        items.push(span(&sound.item.kind, sound.span(whole)));
        nodes
            .extend((0..whole.0).map(NodeId).map(|node| span(&sound.item[node], sound.span(node))));
    }
    let accepted = items.len() == parsed.len();
    json!({ "text": text, "accepted": accepted, "tokens": tokens, "items": items, "nodes": nodes })
}

/// The name of a variant, and its bytes.
fn span(variant: impl Debug, bytes: Range<usize>) -> (String, usize, usize) {
    let name = format!("{variant:?}").chars().take_while(char::is_ascii_alphabetic).collect();
    (name, bytes.start, bytes.end)
}
