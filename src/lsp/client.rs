//! The editor at the other end: what it can do, and the messages to and from it.

use std::io::{self, BufRead, Write};

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request};
use serde_json::{Value, json};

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
        match Message::read(input) {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                // The library has no reply without an id.
                let error = json!({ "code": ErrorCode::ParseError as i32, "message": tspec_core::wording::clip(&error.to_string(), 200) });
                let reply = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
                let mut out = io::stdout().lock();
                write!(out, "Content-Length: {}\r\n\r\n{reply}", reply.len())?;
                out.flush()?;
            }
            outcome => return outcome,
        }
    }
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
