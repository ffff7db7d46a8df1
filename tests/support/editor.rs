//! An editor's side of the Language Server Protocol, against the real `yam lsp`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::Project;

pub(crate) struct Editor {
    pub server: Child,
    messages: Receiver<Value>,
    root: String,
    next_id: u64,
    /// The latest for each path.
    diagnostics: BTreeMap<String, Value>,
    pub shown: Vec<String>,
}

impl Editor {
    /// Its workspace is the project's folder.
    pub(crate) fn start(project: &Project) -> Self {
        let mut server = project.command(&["lsp"]).stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).is_ok_and(|read| read > 0) {
                let mut body =
                    vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse::<usize>().unwrap() + 2];
                output.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        let root = format!("file://{}", project.path("").display());
        let mut editor = Self { server, messages, root, next_id: 0, diagnostics: BTreeMap::new(), shown: Vec::new() };
        let capabilities = json!({
            "textDocument": {"completion": {"completionItem": {"snippetSupport": true}}},
            "workspace": {"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create", "rename"]}},
        });
        editor.request("initialize", json!({"rootUri": editor.uri(""), "capabilities": capabilities}));
        editor.notify("initialized", json!({}));
        editor
    }

    pub(crate) fn uri(&self, path: &str) -> String {
        if path.contains(':') { path.to_owned() } else { format!("{}{}", self.root, path.replace(' ', "%20")) }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(Duration::from_secs(60));
        let message = message.unwrap_or_else(|why| panic!("{why}, with {:#?} and {:?}", self.diagnostics, self.shown));
        match (message["method"].as_str(), &message["params"]) {
            (Some("textDocument/publishDiagnostics"), params) => {
                self.diagnostics.insert(params["uri"].as_str().unwrap().to_owned(), params.clone());
            }
            (Some("window/showMessage"), params) => self.shown.push(params["message"].as_str().unwrap().to_owned()),
            _ => {}
        }
        message
    }

    /// The result, or else the error.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        self.send(json!({"id": self.next_id, "method": method, "params": params}));
        loop {
            let message = self.receive();
            if message["id"] == self.next_id && message["method"].is_null() {
                return message.get("result").unwrap_or(&message["error"]).clone();
            }
        }
    }

    /// Asks `textDocument/<method>`.
    pub(crate) fn ask(&mut self, method: &str, path: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri(path)});
        self.request(&format!("textDocument/{method}"), params)
    }

    pub(crate) fn open(&mut self, path: &str, text: &str) {
        let language = if Path::new(path).extension().is_some_and(|it| it == "yaml") { "yaml" } else { "yam" };
        let document = json!({"uri": self.uri(path), "languageId": language, "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub(crate) fn change(&mut self, path: &str, version: usize, change: Value) {
        let document = json!({"uri": self.uri(path), "version": version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    #[track_caller]
    pub(crate) fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            self.receive();
        }
    }

    pub(crate) fn published(&self, path: &str) -> &Value {
        self.diagnostics.get(&self.uri(path)).unwrap_or(&Value::Null)
    }

    /// Waits until the file shows exactly these codes.
    #[track_caller]
    pub(crate) fn shows(&mut self, path: &str, codes: &[&str]) {
        self.until(|editor| {
            let shown = editor.published(path)["diagnostics"].as_array();
            shown.is_some_and(|shown| shown.iter().map(|diagnostic| &diagnostic["code"]).eq(codes))
        });
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
