//! `tspec lsp`, through the protocol. In the needles here, `‸` marks the cursor.

mod client;
mod completion;
mod editing;
mod navigation;
mod protocol;
mod verdicts;

use std::collections::HashMap;

use client::Client;
use serde_json::{Value, json};

use crate::common::{Folder, MAIN};

const TURNSTILE: &str = "inputs I { coin, push }
outputs O { none, free, locked }
/// A gate that one coin opens.
machine Turnstile: I -> O {
    initial state Locked { coin / none -> Open; push / locked -> Locked; }
    state Open { coin / none -> Open; push / free -> Locked; }
}
";
const GATE: &str = "digraph {\n  // wide is a state\n  shut [initial=true];\n  wide;\n  shut -> shut [label=\"kick/no\"];\n  shut -> wide [label=\"PAY(1)/yes\"];\n  wide -> shut [label=\"kick/yes\"];\n  wide -> wide [label=\"PAY(1)/no\"];\n}";

/// An editor that can do everything, with `main.tspec` open.
struct Editor {
    client: Client,
    folder: Folder,
    texts: HashMap<String, String>,
    /// The first diagnostics for the text of `main.tspec`.
    first: Value,
}

impl Editor {
    fn open(main: &str, others: &[(&str, &str)]) -> Editor {
        let folder = Folder::with(others);
        let mut client = Client::spawn(folder.path(), &["--budget", "1e15"]);
        client.initialize(json!({
            "workspace": { "workspaceEdit": { "documentChanges": true }, "inlayHint": { "refreshSupport": true } },
            "textDocument": {
                "hover": { "contentFormat": ["markdown"] },
                "publishDiagnostics": { "relatedInformation": true },
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            },
        }));
        let first = client.open(MAIN, main);
        let texts = others
            .iter()
            .chain([&(MAIN, main)])
            .map(|(name, text)| (client.uri(name), text.to_string()))
            .collect();
        Editor { client, folder, texts, first }
    }

    fn text(&self, name: &str) -> &str {
        &self.texts[&self.client.uri(name)]
    }

    fn set(&mut self, text: &str) {
        self.texts.insert(self.client.uri(MAIN), text.into());
        self.first = self.client.change(MAIN, json!([{ "text": text }]));
    }

    /// The diagnostics once the solvers are done.
    fn settled(&mut self) -> Value {
        self.client.settle();
        let is_main = |message: &&Value| message["params"]["uri"] == self.client.uri(MAIN);
        self.client
            .unread
            .iter()
            .rfind(is_main)
            .map_or(&self.first, |last| &last["params"]["diagnostics"])
            .clone()
    }

    fn position(&self, needle: &str) -> Value {
        let text = self.text(MAIN);
        let start =
            text.find(&needle.replace('‸', "")).unwrap_or_else(|| panic!("there is no {needle}"));
        let before = &text[..start + needle.find('‸').unwrap()];
        let line = before.rsplit('\n').next().unwrap();
        json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() })
    }

    fn at(&mut self, method: &str, needle: &str, mut parameters: Value) -> Result<Value, Value> {
        parameters["position"] = self.position(needle);
        self.client.ask(method, MAIN, parameters)
    }

    fn hover(&mut self, needle: &str) -> String {
        self.at("hover", needle, json!({})).unwrap()["contents"]["value"]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    fn hints(&mut self) -> Vec<String> {
        let hints =
            self.client.ask("inlayHint", MAIN, json!({ "range": range([0, 0, 9999, 0]) })).unwrap();
        each(&hints)
            .map(|hint| format!("{}: {}", hint["position"]["line"], string(&hint["label"])))
            .collect()
    }

    /// A location as its file, its line from 1, and the text in it.
    fn place(&self, location: &Value) -> String {
        let (uri, range) = (string(&location["uri"]), &location["range"]);
        let (text, line) = (&self.texts[uri], range["start"]["line"].as_u64().unwrap() + 1);
        let marked = &text[offset(text, &range["start"])..offset(text, &range["end"])];
        format!("{}:{line} {marked}", &uri[self.client.root.len() + 1..])
    }

    /// Edits the texts, and tells the server of the one that is open.
    fn apply(&mut self, edit: &Value) {
        for change in each(&edit["documentChanges"]) {
            let text = self.texts.get_mut(string(&change["textDocument"]["uri"])).unwrap();
            for edit in each(&change["edits"]).rev() {
                let bytes =
                    offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
                text.replace_range(bytes, string(&edit["newText"]));
            }
        }
        self.set(&String::from(self.text(MAIN)));
    }
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, column] =
        ["line", "character"].map(|field| position[field].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    start
        + String::from_utf16(&text[start..].encode_utf16().take(column).collect::<Vec<_>>())
            .unwrap()
            .len()
}

fn range([line, character, end_line, end_character]: [u32; 4]) -> Value {
    json!({ "start": { "line": line, "character": character }, "end": { "line": end_line, "character": end_character } })
}

fn each(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list")).iter()
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

fn codes(diagnostics: &Value) -> Vec<&str> {
    each(diagnostics).map(|diagnostic| string(&diagnostic["code"])).collect()
}
