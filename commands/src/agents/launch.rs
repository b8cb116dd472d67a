//! How an agent starts reverie, and how to tell that an entry does.

use std::collections::BTreeSet;
use std::path::Path;

use reverie_core::{Error, Result};

use crate::client::Client;
use crate::protocol;

pub const DATA_VARIABLE: &str = "REVERIE_HOME";

/// What the server needs of the environment, and an agent may withhold.
pub const NEEDED: [&str; 16] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "REVERIE_HOME",
    "REVERIE_BROWSER",
    "REVERIE_ENV_FILE",
    "REVERIE_MODEL_DIR",
    "REVERIE_PILOT_API_KEY",
    "TYPESAFE_API_KEY",
    "OPENROUTER_API_KEY",
    "TEXT_MODEL_API_KEY",
    "LAYA_API_KEY",
];
const SETTING_PREFIXES: [&str; 5] = ["REVERIE_", "TYPESAFE_", "OPENROUTER_", "TEXT_MODEL", "LAYA_"];

#[derive(Clone)]
pub struct Launch {
    pub program: String,
    /// The data folder, if a variable moved it. An agent that is started from a dock sees no shell's variables.
    pub data: Option<String>,
    /// The names of the variables that reverie reads and that are set now. Their values are never written.
    pub variables: Vec<String>,
    /// What earlier installs registered, as the program works under any name.
    pub earlier_programs: BTreeSet<String>,
}

impl Launch {
    pub fn of(Client { home, caller }: &Client) -> Result<Self> {
        let is_moved = caller.var(DATA_VARIABLE).or(caller.var("XDG_DATA_HOME")).is_some();
        // A session that is named in one shell is not meant for every agent.
        let is_read = |name: &&String| {
            (NEEDED.contains(&name.as_str()) || SETTING_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
                && ![DATA_VARIABLE, "REVERIE_SESSION"].contains(&name.as_str())
        };
        Ok(Self {
            program: literal(&protocol::lasting_program(caller)?)?,
            data: is_moved.then(|| literal(&home.0)).transpose()?,
            variables: caller.env.keys().filter(is_read).cloned().collect(),
            earlier_programs: BTreeSet::new(),
        })
    }

    /// A line for a shell.
    pub fn hook(&self, name: &str) -> String {
        let quote = |word: &str| shlex::try_quote(word).expect("a path has no NUL").into_owned();
        let data = self.data.as_ref().map(|folder| format!("{DATA_VARIABLE}={} ", quote(folder)));
        format!("{}{} hook {name}", data.unwrap_or_default(), quote(&self.program))
    }

    fn is_program(&self, program: &str) -> bool {
        program == self.program || self.earlier_programs.contains(program) || Path::new(program).ends_with("reverie")
    }

    pub fn is_server(&self, words: &[&str]) -> bool {
        matches!(words, [program, "mcp", ..] if self.is_program(program))
    }

    /// A line that does anything more, such as a pipe, is the user's own.
    pub fn is_hook(&self, line: &str) -> bool {
        let words = shlex::split(line).unwrap_or_default();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let has_data = words.first().is_some_and(|word| word.starts_with(&format!("{DATA_VARIABLE}=")));
        matches!(words[usize::from(has_data)..], [program, "hook", "session-start" | "prompt" | "stop"] if self.is_program(program))
    }
}

/// The agents expand variables in their settings, and have no way to escape them.
fn literal(path: &Path) -> Result<String> {
    let is_literal = |text: &&str| !["${", "{env:", "{file:"].iter().any(|opening| text.contains(opening));
    path.to_str().filter(is_literal).map(str::to_owned).ok_or_else(|| {
        Error::refused(format!("an agent would misread the path {}", path.display()), "move it to a plainer path")
    })
}
