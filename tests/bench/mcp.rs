//! An MCP server on standard input and output, spoken to with no SDK in between.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Env, Owned, test_app};

pub struct Server(Owned, BufReader<ChildStdout>);

impl Server {
    /// Returns when it has answered `initialize`.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self(Owned(child), replies);
        let client = json!({ "name": "bench", "version": "1" });
        let can = json!({ "elicitation": {} });
        server.ask("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": can, "clientInfo": client }));
        server.write(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        server
    }

    pub fn reference_memory(env: &Env) -> Self {
        let mut command = env.program(test_app("peer/node_modules/.bin/mcp-server-memory"), "");
        Self::start(command.env("MEMORY_FILE_PATH", env.root.join("peer.jsonl")))
    }

    fn write(&mut self, message: Value) {
        self.0.0.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// A form that the server shows meanwhile is dismissed.
    pub fn ask(&mut self, method: &str, params: Value) -> String {
        self.write(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut reply = String::new();
        self.1.read_line(&mut reply).unwrap();
        while reply.contains("\"method\":\"elicitation/create\"") {
            let form: Value = std::mem::take(&mut reply).parse().unwrap();
            self.write(json!({ "jsonrpc": "2.0", "id": form["id"], "result": { "action": "cancel" } }));
            self.1.read_line(&mut reply).unwrap();
        }
        assert!(reply.contains("\"result\"") && !reply.contains("\"isError\":true"), "{reply}");
        reply
    }

    pub fn call(&mut self, name: &str, arguments: Value) {
        self.ask("tools/call", json!({ "name": name, "arguments": arguments }));
    }

    /// For the reference memory server.
    pub fn remember(&mut self, texts: &[String]) {
        let entities: Vec<_> =
            texts.iter().map(|text| json!({ "name": text, "entityType": "note", "observations": [] })).collect();
        self.call("create_entities", json!({ "entities": entities }));
    }
}
