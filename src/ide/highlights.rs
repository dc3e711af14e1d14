//! The colours of a spec: a name by what it means, and any other token by its class.

use std::ops::Range;

use super::words::{items_in, kind_of, words};
use super::{Kind, meets};
use crate::check::{Db, File, Meaning, parse};
use crate::syntax::{TokenClass, classify};

/// It is on one line.
pub struct Highlight {
    pub bytes: Range<usize>,
    pub kind: Kind,
    pub declares: bool,
}

/// Those of a part of a file, in order.
pub fn highlights(db: &dyn Db, file: File, within: Range<usize>) -> Vec<Highlight> {
    let Ok(parsed) = parse(db, file) else { return Vec::new() };
    let all = items_in(db, file, within.clone()).flat_map(|(key, _)| words(db, key));
    let (mut words, mut found) = (all.peekable(), Vec::new());
    for (bytes, class) in classify(&parsed.text, &parsed.items) {
        if !meets(&bytes, &within) || bytes.start == within.end {
            continue;
        }
        let (kind, declares) = match class {
            TokenClass::Comment => (Kind::Comment, false),
            TokenClass::Keyword => (Kind::Keyword, false),
            TokenClass::String => (Kind::Quoted, false),
            TokenClass::Number => (Kind::Number, false),
            TokenClass::Name => {
                while words.next_if(|word| word.span.bytes.start < bytes.start).is_some() {}
                let Some(word) = words.next_if(|word| word.span.bytes == bytes) else { continue };
                let declares = match &word.meaning {
                    Meaning::Binder(key, local) => (*key, local.binder) == (word.key, word.node),
                    Meaning::Declaration(key) => {
                        *key == word.key && key.syntax(db).name() == Some(word.node)
                    }
                    _ => false,
                };
                (kind_of(db, &word.meaning), declares)
            }
            TokenClass::Operator | TokenClass::Punctuation | TokenClass::Invalid => continue,
        };
        let mut start = bytes.start;
        for line in parsed.text[bytes].split(['\n', '\r']) {
            found.extend((!line.is_empty()).then(|| Highlight {
                bytes: start..start + line.len(),
                kind,
                declares,
            }));
            start += line.len() + 1;
        }
    }
    found
}
