//! Memory, on real git repos.

pub mod archives;
mod capture;
mod legacy;
mod review;
mod scope;
mod search;
mod staleness;
mod terminal;

use serde_json::Value;

use crate::inspect::column;
use crate::support::{Env, Ran};

const MONEY: &str = "import math\n\ndef cents(price):\n    return round(price * 100)\n";

/// With one commit on `main`, and memory on.
pub fn repo() -> Env {
    let env = Env::new();
    env.git("init --initial-branch main");
    env.write("money.py", MONEY);
    env.commit("First");
    env.ok("enable");
    env
}

impl Env {
    pub fn commit(&self, message: &str) {
        self.git("add --all");
        self.git(&format!("commit --allow-empty -m {message}"));
    }

    /// Runs in another folder, named from the project.
    fn run_in(&self, folder: &str, line: &str) -> Ran {
        Ran::of(self.command(line).current_dir(self.project.join(folder)))
    }

    pub fn capture(&self, arguments: &str) -> String {
        self.json(&format!("capture {arguments}"))["id"].as_str().unwrap().to_owned()
    }

    pub fn accepted(&self, arguments: &str) -> String {
        let id = self.capture(arguments);
        self.ok(&format!("review --decide {id}=accept"));
        id
    }

    pub fn recalled(&self, query: &str) -> Vec<String> {
        texts(&self.json(&format!("recall {query}")))
    }

    fn recalled_in(&self, folder: &str) -> Vec<String> {
        texts(&self.run_in(folder, "recall --json").exits(0).json())
    }
}

fn texts(reply: &Value) -> Vec<String> {
    column(&reply["conclusions"], "text")
}

const NOTHING: [&str; 0] = [];
