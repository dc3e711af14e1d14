//! The editor's end of the protocol, against the real binary. The benchmark uses it too.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub server: Child,
    inbox: Receiver<Value>,
    /// What came while something else was awaited.
    pub unread: Vec<Value>,
    pub root: String,
    count: u64,
}

impl Client {
    pub fn spawn(root: &Path, options: &[&str]) -> Client {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tspec"));
        command.arg("lsp").args(options).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let (mut output, (sender, inbox)) =
            (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 {
                let mut body =
                    vec![0; 2 + header["Content-Length:".len()..].trim().parse::<usize>().unwrap()];
                output.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        Client {
            server,
            inbox,
            unread: Vec::new(),
            root: format!("file://{}", root.display()),
            count: 0,
        }
    }

    /// Yields the server's capabilities.
    pub fn initialize(&mut self, capabilities: Value) -> Value {
        let parameters = json!({ "processId": null, "rootUri": self.root, "capabilities": capabilities, "trace": "messages" });
        let answer = self.request("initialize", parameters).unwrap();
        self.notify("initialized", json!({}));
        answer["capabilities"].clone()
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        let encoded =
            utf8_percent_encode(name, const { &NON_ALPHANUMERIC.remove(b'.').remove(b'/') });
        if name.contains(':') { name.into() } else { format!("{}/{encoded}", self.root) }
    }

    pub fn write(&mut self, bodies: &[String]) {
        let frames: String = bodies
            .iter()
            .map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len()))
            .collect();
        self.server.stdin.as_mut().unwrap().write_all(frames.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.write(&[
            json!({ "jsonrpc": "2.0", "method": method, "params": parameters }).to_string()
        ]);
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, Value> {
        self.count += 1;
        let id = self.count;
        self.write(&[
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": parameters })
                .to_string(),
        ]);
        let mut reply = self.wait(|message| message["id"] == id && message["method"].is_null());
        reply.get_mut("result").map(Value::take).ok_or_else(|| reply["error"].take())
    }

    /// A request about a document.
    pub fn ask(&mut self, method: &str, name: &str, mut parameters: Value) -> Result<Value, Value> {
        parameters["textDocument"] = json!({ "uri": self.uri(name) });
        self.request(&format!("textDocument/{method}"), parameters)
    }

    /// The first message that is wanted, read or not.
    pub fn wait(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(position) = self.unread.iter().position(&is_wanted) {
            return self.unread.remove(position);
        }
        loop {
            let message = self
                .inbox
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|_| panic!("only these came: {:#?}", self.unread));
            if is_wanted(&message) {
                return message;
            }
            self.unread.push(message);
        }
    }

    /// Yields the first diagnostics, as `change` does.
    pub fn open(&mut self, name: &str, text: &str) -> Value {
        self.count += 1;
        let document = json!({ "uri": self.uri(name), "languageId": "tspec", "version": self.count, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.first_diagnostics()
    }

    pub fn change(&mut self, name: &str, changes: Value) -> Value {
        self.count += 1;
        let document = json!({ "uri": self.uri(name), "version": self.count });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
        self.first_diagnostics()
    }

    fn first_diagnostics(&mut self) -> Value {
        let version = self.count;
        let mut message = self.wait(|message| message["params"]["version"] == version);
        self.unread.clear();
        message["params"]["diagnostics"].take()
    }

    /// Waits until the solvers are done, and yields how many evaluations they started.
    pub fn settle(&mut self) -> usize {
        let trace = self.wait(|message| message["method"] == "$/logTrace");
        trace["params"]["message"]
            .as_str()
            .unwrap()
            .matches(char::is_numeric)
            .collect::<String>()
            .parse()
            .unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
