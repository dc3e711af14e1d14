//! Spans, problems and edits in the protocol's terms.

use gen_lsp_types::{self as lsp, Uri};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::lines::Lines;
use super::uri;
use super::workspace::Workspace;
use crate::check::{Db, text_upto};
use crate::ide::{Edit, Kind, Problem};
use crate::source::{FileId, Severity, Span};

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

/// How an editor is to colour, complete and outline a thing of this kind.
pub fn looks(kind: Kind) -> (&'static str, lsp::CompletionItemKind, lsp::SymbolKind) {
    use lsp::{CompletionItemKind as Item, SymbolKind as Symbol};
    match kind {
        Kind::Alphabet => ("enum", Item::Enum, Symbol::Enum),
        Kind::Machine => ("class", Item::Class, Symbol::Class),
        Kind::Function | Kind::Builtin => ("function", Item::Function, Symbol::Function),
        Kind::Value => ("variable", Item::Constant, Symbol::Constant),
        Kind::Binder => ("parameter", Item::Variable, Symbol::Variable),
        Kind::Argument => ("parameter", Item::Field, Symbol::Field),
        Kind::Symbol => ("enumMember", Item::EnumMember, Symbol::EnumMember),
        Kind::State => ("struct", Item::Struct, Symbol::Struct),
        Kind::Member => ("property", Item::Field, Symbol::Field),
        Kind::Property => ("macro", Item::Property, Symbol::Property),
        Kind::Type => ("type", Item::TypeParameter, Symbol::TypeParameter),
        Kind::Keyword => ("keyword", Item::Keyword, Symbol::Key),
        Kind::File => ("string", Item::File, Symbol::Module),
        Kind::Comment => ("comment", Item::Text, Symbol::String),
        Kind::Quoted => ("string", Item::Text, Symbol::String),
        Kind::Number => ("number", Item::Value, Symbol::Number),
        Kind::Statement => ("keyword", Item::Event, Symbol::Event),
    }
}

/// It remembers what it has read of files that are not open.
pub struct Locator<'w> {
    workspace: &'w Workspace,
    closed: FxHashMap<FileId, (Uri, Lines)>,
}

impl<'w> Locator<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Locator { workspace, closed: FxHashMap::default() }
    }

    pub fn location(&mut self, Span { file: id, bytes }: &Span) -> lsp::Location {
        let (db, documents) = (self.workspace.db(), &self.workspace.documents);
        let file = db.file_by_id(*id);
        if let Some((uri, document)) = documents.iter().find(|entry| entry.1.file == file) {
            return lsp::Location { uri: uri.clone(), range: document.lines.range(bytes) };
        }
        // A data file may be huge.
        if self.closed.get(id).is_none_or(|(_, lines)| lines.content().len() < bytes.end) {
            let text = text_upto(db, file, 2 * bytes.end).into();
            self.closed.insert(
                *id,
                (
                    uri::from_path(file.path(db)),
                    Lines::new(text, self.workspace.abilities.encoding().1),
                ),
            );
        }
        let (uri, lines) = &self.closed[id];
        lsp::Location { uri: uri.clone(), range: lines.range(bytes) }
    }

    pub fn diagnostic(
        &mut self,
        Problem { severity, code, message, labels }: Problem,
    ) -> lsp::Diagnostic {
        let range = self.location(&labels[0].place).range;
        let takes_related =
            self.workspace.abilities.has("/textDocument/publishDiagnostics/relatedInformation");
        let related = labels.into_iter().skip(1).map(|label| lsp::DiagnosticRelatedInformation {
            location: self.location(&label.place),
            message: label.message,
        });
        lsp::Diagnostic {
            range,
            severity: Some(match severity {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                Severity::Warning => lsp::DiagnosticSeverity::Warning,
                Severity::Note => lsp::DiagnosticSeverity::Information,
            }),
            code: Some(lsp::Code::String(code.into())),
            code_description: None,
            source: Some("tspec".into()),
            message: lsp::Message::String(message),
            tags: None,
            related_information: takes_related.then(|| related.collect()),
            data: None,
        }
    }

    /// Where it can, this names the versions that the edits are for, so that the client applies none to a later one.
    pub fn workspace_edit(&mut self, edits: Vec<Edit>) -> lsp::WorkspaceEdit {
        let mut by_file: IndexMap<Uri, Vec<lsp::TextEdit>> = IndexMap::new();
        for Edit { span, text } in edits {
            let lsp::Location { uri, range } = self.location(&span);
            by_file.entry(uri).or_default().push(lsp::TextEdit { range, new_text: text });
        }
        if !self.workspace.abilities.has("/workspace/workspaceEdit/documentChanges") {
            return lsp::WorkspaceEdit {
                changes: Some(by_file.into_iter().collect()),
                ..Default::default()
            };
        }
        let change = |(uri, edits): (Uri, Vec<lsp::TextEdit>)| {
            let version = self.workspace.documents.get(&uri).map(|document| document.version);
            lsp::DocumentChange::TextDocumentEdit(lsp::TextDocumentEdit {
                text_document: lsp::OptionalVersionedTextDocumentIdentifier {
                    version,
                    text_document_identifier: lsp::TextDocumentIdentifier { uri },
                },
                edits: edits.into_iter().map(lsp::Edit::TextEdit).collect(),
            })
        };
        lsp::WorkspaceEdit {
            document_changes: Some(by_file.into_iter().map(change).collect()),
            ..Default::default()
        }
    }
}
