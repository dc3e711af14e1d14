//! A fast path for the statement that large models consist of, `a -> b [label="x/y"];`, which reads
//! them in under half the time. Anything else is left to the parser, which alone reports errors.

use super::graph::{Edge, Graph, Text};

/// Adds the run of plain edges between known nodes that starts at byte `at`, and gives its end.
pub fn take_edges<'t>(text: &'t str, mut at: usize, graph: &mut Graph<'t>) -> usize {
    let mut last = None;
    while let Some(PlainEdge { source, target, label, end, next }) = edge(text, at) {
        // A state's edges come together, and many of them are loops.
        let number = |name, last: Option<(&str, u32)>| match last {
            Some((last_name, node)) if same(name, last_name) => Some(node),
            _ => graph.nodes.get_index_of(name).map(|node| node as u32),
        };
        let Some(node) = number(source, last) else { break };
        last = Some((source, node));
        let Some(target) = number(target, last) else { break };
        let Some(label) = graph.label(Text { raw: label.into(), html: false }) else { break };
        graph.edges.push(Edge { source: node, target, label, bytes: at as u32..end as u32 });
        at = next;
    }
    at
}

/// Names are too short to be worth a call to `memcmp`.
#[inline]
fn same(one: &str, other: &str) -> bool {
    one.len() == other.len() && one.bytes().zip(other.bytes()).all(|(one, other)| one == other)
}

struct PlainEdge<'t> {
    source: &'t str,
    target: &'t str,
    label: &'t str,
    /// Where the statement ends, and where the next token starts.
    end: usize,
    next: usize,
}

#[inline]
fn edge(text: &str, start: usize) -> Option<PlainEdge<'_>> {
    let mut cursor = Cursor { text, at: start };
    let source = cursor.name()?;
    cursor.take(b"->")?;
    cursor.skip_space();
    let target = cursor.name()?;
    cursor.take(b"[label=\"")?;
    let label = cursor.rest_of_string()?;
    cursor.take(b"]")?;
    let end = cursor.at;
    let is_closed = cursor.take(b";").is_some();
    cursor.skip_space();
    // Without a semicolon, more attributes could follow, even after a comment.
    let is_over = is_closed || !matches!(cursor.rest().first(), None | Some(b'[' | b'/' | b'#'));
    is_over.then_some(PlainEdge { source, target, label, end, next: cursor.at })
}

struct Cursor<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Cursor<'t> {
    #[inline(always)]
    fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self, bytes: &[u8; N]) -> Option<()> {
        (self.rest().first_chunk() == Some(bytes)).then(|| self.at += N)
    }

    #[inline(always)]
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'t str {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
        &self.text[start..self.at]
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        self.at += self.rest().iter().take_while(|byte| byte.is_ascii_whitespace()).count();
    }

    /// A name, and the space after it.
    #[inline(always)]
    fn name(&mut self) -> Option<&'t str> {
        let name = match self.take(b"\"") {
            Some(()) => self.rest_of_string(),
            None => Some(self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
                .filter(|name| !name.is_empty()),
        };
        self.skip_space();
        name
    }

    /// The text up to the closing quote, if it has no escapes.
    #[inline(always)]
    fn rest_of_string(&mut self) -> Option<&'t str> {
        let start = self.at;
        self.at += memchr::memchr2(b'"', b'\\', self.rest())?;
        self.take(b"\"").map(|()| &self.text[start..self.at - 1])
    }
}
