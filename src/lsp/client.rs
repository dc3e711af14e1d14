//! The editor at the other end: what it can do, and the messages to and from it.

use std::io::{self, BufRead, Read, Write};

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request};
use serde_json::{Value, json};
use tspec_core::wording::clip;

use super::lines::Encoding;

pub const TOKEN_TYPES: [&str; 14] = [
    "enum",
    "class",
    "function",
    "variable",
    "parameter",
    "enumMember",
    "struct",
    "property",
    "macro",
    "type",
    "keyword",
    "comment",
    "string",
    "number",
];
pub const MODIFIERS: [&str; 2] = ["declaration", "defaultLibrary"];

/// What the client said of itself in `initialize`.
pub struct Abilities(pub Value);

impl Abilities {
    /// `path` leads through its capabilities to a flag.
    pub fn has(&self, path: &str) -> bool {
        self.0.pointer(path) == Some(&Value::Bool(true))
    }

    fn list(&self, path: &str) -> impl Iterator<Item = &str> {
        self.0
            .pointer(path)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    }

    /// `path` leads to a list of formats.
    pub fn reads_markdown(&self, path: &str) -> bool {
        self.list(path).any(|format| format == "markdown")
    }

    /// The one that it likes best.
    pub fn encoding(&self) -> (&'static str, Encoding) {
        let known = |name| Encoding::ALL.into_iter().find(|known| known.0 == name);
        self.list("/general/positionEncodings").find_map(known).unwrap_or(Encoding::ALL[0])
    }

    /// The answer to `initialize`.
    pub fn offer(&self) -> Value {
        let takes_edits =
            self.0.pointer("/textDocument/codeAction/codeActionLiteralSupport").is_some();
        json!({
            "serverInfo": { "name": "tspec", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.encoding().0,
                "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": if self.has("/textDocument/rename/prepareSupport") { json!({ "prepareProvider": true }) } else { json!(true) },
                "completionProvider": { "triggerCharacters": [".", "[", "\""] },
                "documentSymbolProvider": true,
                "semanticTokensProvider": {
                    "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": MODIFIERS },
                    "full": true,
                    "range": true,
                },
                "documentFormattingProvider": true,
                "codeActionProvider": if takes_edits { json!({ "codeActionKinds": ["quickfix"] }) } else { json!(false) },
                "inlayHintProvider": true,
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }
}

/// The next message. A frame that holds none is answered, and skipped.
pub fn receive(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    loop {
        match read_frame(input) {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                // The library has no reply without an id.
                let message = clip(&error.to_string(), 200);
                let error = json!({ "code": ErrorCode::ParseError as i32, "message": message });
                let reply = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
                let mut out = io::stdout().lock();
                write!(out, "Content-Length: {}\r\n\r\n{reply}", reply.len())?;
                out.flush()?;
            }
            outcome => return outcome,
        }
    }
}

/// The library's reader allocates whatever length a header claims, so this one takes its place.
fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    const LONGEST_HEADER: u64 = 64 << 10;
    const LONGEST_BODY: u64 = 1 << 30;
    let invalid = |reason: String| io::Error::new(io::ErrorKind::InvalidData, reason);
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_lowercase();
        // The body of a frame that was refused may stand before the next header, on its line.
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok().filter(|length| *length <= LONGEST_BODY);
        } else if line.trim().is_empty() {
            break;
        }
    }
    let length =
        length.ok_or_else(|| invalid("expected a Content-Length of at most 1 GiB".into()))?;
    let mut body = Vec::new();
    if (input.take(length).read_to_end(&mut body)? as u64) < length {
        return Ok(None);
    }
    serde_json::from_slice(&body).map(Some).map_err(|error| invalid(error.to_string()))
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

pub fn notify<N: lsp::Notification>(parameters: N::Params) -> io::Result<()> {
    send(Notification::new(N::METHOD.into(), parameters))
}

/// Sends a request whose answer is of no interest.
pub fn ask<R: lsp::Request<Params = ()>>(id: i32) -> io::Result<()> {
    send(Request::new(id.into(), R::METHOD.into(), ()))
}
