//! Quick fixes: for a misspelt name, and for a suite that lacks a test.

use std::borrow::Cow;
use std::ops::Range;

use tspec_core::wording::clip;

use super::words::{items_in, source};
use super::{Edit, Problem, meets};
use crate::builtins::Form;
use crate::check::{Body, Db, File, ItemKey, Known, Need, Term, TermId, scope};
use crate::eval::{Background, Standing};
use crate::narrate::spell::{self, quoted};
use crate::source::{Code, Diagnostic, Misspelling, Span};
use crate::syntax::is_name;
use crate::syntax::tree::{ItemKind, Node, NodeId};
use crate::syntax::unfinished::last_token;
use crate::value::{Type, Value};

pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    pub problem: Problem,
}

/// The fixes for the problems in a part of a file.
pub fn fixes(background: &Background, file: File, within: Range<usize>) -> Vec<Fix> {
    let (db, mut fixes) = (background.db(), Vec::new());
    for (key, _) in items_in(db, file, within.clone()) {
        let diagnostics = key.diagnostics(db).into_iter().chain(background.diagnostics(key));
        // A cursor anywhere on the line of a misspelling is near enough.
        let is_near = |diagnostic: &Diagnostic| {
            let bytes = &diagnostic.place().bytes;
            meets(bytes, &within)
                || !source(db, file)[bytes.end.min(within.end)..bytes.start.max(within.start)]
                    .contains(['\n', '\r'])
        };
        fixes.extend(
            diagnostics.filter(is_near).filter_map(|diagnostic| respell(db, file, diagnostic)),
        );
        fixes.extend(add_test(background, key));
    }
    fixes
}

fn respell(db: &dyn Db, file: File, diagnostic: Diagnostic) -> Option<Fix> {
    let Misspelling { written, meant } = *diagnostic.misspelling.clone()?;
    let mut span = diagnostic.place().clone();
    let rest = &source(db, file)[span.bytes.start..];
    let text = match diagnostic.code {
        // The name of a property goes on with its preposition.
        Code::UnknownBuiltin | Code::Syntax if rest.starts_with(&written) => {
            span.bytes.end = span.bytes.start + written.len();
            meant
        }
        _ if rest[..span.bytes.len()] == written => spell::symbol(&meant).into(),
        _ if serde_json::from_str(&rest[..span.bytes.len()]).ok() == Some(written) => {
            quoted(&meant)
        }
        _ => return None,
    };
    Some(Fix {
        title: format!("Change to `{text}`"),
        edits: vec![Edit { span, text }],
        problem: diagnostic.into(),
    })
}

fn add_test(background: &Background, key: ItemKey) -> Option<Fix> {
    let db = background.db();
    let (claim, test) = background.missing_test(key)?;
    let finding =
        background.finding(key).filter(|finding| finding.standing() == Some(Standing::Refuted))?;
    let body = key.checked(db).body.as_ref()?;
    let suite = body.terms.iter().find_map(|(term, node)| match term {
        Term::Builtin { builtin, arguments, .. }
            if *node == claim && builtin.form == Form::Property =>
        {
            arguments[0]
        }
        _ => None,
    })?;
    let suite = without_under(body, suite);
    let (home, tests, name) = match body.term(suite) {
        Term::Need(need) => {
            let Need::Declaration(home, name) = &body.needs[*need] else { return None };
            let (ItemKind::Suite { body: tests, .. } | ItemKind::Let { body: tests, .. }) =
                home.syntax(db).kind
            else {
                return None;
            };
            matches!(home.checked(db).declared.result, Type::Suite(_))
                .then(|| (*home, tests, format!("`{name}`")))?
        }
        _ => (key, body.node(suite), "the suite".into()),
    };
    let test = literal(db, home.file, test)?;
    let title = format!("Add the missing test {} to {name}", clip(&test, 60));
    Some(Fix {
        title,
        edits: insertions(db, home, tests, &test)?,
        problem: Problem::of_finding(finding)?,
    })
}

fn without_under(body: &Body, mut term: TermId) -> TermId {
    while let Term::Builtin { builtin, arguments, .. } = body.term(term)
        && let ("under", Some(Some(inner))) = (builtin.name, arguments.first())
    {
        term = *inner;
    }
    term
}

/// Adds a test to the literal that an expression is or ends a union with, or else unites the two.
fn insertions(db: &dyn Db, key: ItemKey, tests: NodeId, test: &str) -> Option<Vec<Edit>> {
    let (parsed, source) = key.parsed(db)?;
    let insert = |at: usize, text: String| Edit {
        span: Span { file: key.file.id(db), bytes: at..at },
        text,
    };
    let (last, whole) = (
        if let Node::Binary("|", [_, last]) = parsed.item[tests] { last } else { tests },
        parsed.span(tests),
    );
    Some(match parsed.item[last] {
        Node::Set(_) => {
            let (open, close) = (parsed.span(last).start, parsed.span(last).end - 1);
            let previous = open + last_token(&source[open..close])?.end;
            let is_first = previous == open + 1;
            let comma = if is_first || source[..previous].ends_with(',') { "" } else { "," };
            let line_start = |at: usize| source[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
            let closing_line = line_start(close);
            if closing_line < previous || !source[closing_line..close].trim().is_empty() {
                let gap = if previous == close && is_first { " " } else { "" };
                return Some(vec![insert(previous, format!("{comma} {test}{gap}"))]);
            }
            let line = &source[line_start(previous)..];
            let indent = if line_start(previous) <= open {
                "    "
            } else {
                &line[..line.len() - line.trim_start().len()]
            };
            let ending = ["\r\n", "\n", "\r"]
                .into_iter()
                .find(|ending| source[..closing_line].ends_with(ending))?;
            let comma = (!comma.is_empty()).then(|| insert(previous, comma.into()));
            comma
                .into_iter()
                .chain([insert(closing_line, format!("{indent}{test},{ending}"))])
                .collect()
        }
        Node::If(_) | Node::Binary("..=", _) if last == tests => {
            vec![insert(whole.start, "(".into()), insert(whole.end, format!(") | {{ {test} }}"))]
        }
        _ => vec![insert(whole.end, format!(" | {{ {test} }}"))],
    })
}

/// A test in full, as it must be written in a file.
fn literal(db: &dyn Db, file: File, value: &Value) -> Option<String> {
    let list = |members: &mut dyn Iterator<Item = Value>| {
        members
            .map(|member| literal(db, file, &member))
            .collect::<Option<Vec<_>>>()
            .map(|all| all.join(", "))
    };
    Some(match value {
        Value::Symbol(symbol) => symbol_in(db, file, &Known::new(db, file), symbol).into(),
        Value::Num(_) | Value::Bool(_) => spell::brief(value),
        Value::Seq(items) => format!("[{}]", list(&mut items.iter().cloned())?),
        Value::Set(set) => format!("{{ {} }}", list(&mut set.members().ok()?)?),
        _ => return None,
    })
}

/// A symbol, quoted if the bare name would be unknown in this file or could mean a `let`.
pub(super) fn symbol_in<'s>(
    db: &dyn Db,
    file: File,
    known: &Known,
    symbol: &'s str,
) -> Cow<'s, str> {
    let is_taken = || {
        scope(db, file)
            .find(symbol)
            .is_some_and(|key| matches!(key.syntax(db).kind, ItemKind::Let { .. }))
    };
    if is_name(symbol) && (!known.has_symbol(symbol) || is_taken()) {
        quoted(symbol).into()
    } else {
        spell::symbol(symbol)
    }
}
