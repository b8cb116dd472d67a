//! The official TypeScript client, connected to `reverie mcp`.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Env, Owned, Ran, in_repo, test_app};

pub struct Agent(pub Owned, BufReader<ChildStdout>);

impl Agent {
    /// `settings` may have `modern` for the protocol of 2026, `forms` for elicitation, and a `root`.
    pub fn connect(env: &Env, settings: Value) -> Self {
        let mut node = env.program("node", "");
        // It is read as a file of the apps' package, which is not a module.
        let script = env.root.join("sdk-client.cjs");
        std::fs::copy(in_repo("tests/e2e/agents/sdk-client.js"), &script).unwrap();
        node.arg(script).arg(env!("CARGO_BIN_EXE_reverie")).arg(settings.to_string());
        node.env("NODE_PATH", test_app("node_modules")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = node.spawn().unwrap();
        let results = BufReader::new(child.stdout.take().unwrap());
        Self(Owned(child), results)
    }

    pub fn send(&mut self, call: Value) -> Value {
        writeln!(self.0.0.stdin.as_mut().unwrap(), "{call}").unwrap();
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("the client gave no result")
    }

    /// The result's text, and 1 for a code if it is an error.
    pub fn call(&mut self, name: &str, arguments: Value) -> Ran {
        let result = self.send(json!({ "name": name, "arguments": arguments }));
        let texts: Vec<_> =
            result["content"].as_array().unwrap().iter().filter_map(|block| block["text"].as_str()).collect();
        Ran { code: i32::from(result["isError"] == true), text: texts.join("\n") }
    }

    pub fn browse(&mut self, commands: &[&str]) -> Ran {
        self.call("browser", json!({ "commands": commands }))
    }
}
