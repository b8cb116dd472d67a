//! What reverie puts in each agent's files, and how it takes that out. Text in, text out.

use serde_json::{Value, json};

use super::agent::{Agent, Part, Place};
use super::codex;
use super::jsonc::{self, Document, Empties};
use super::launch::{DATA_VARIABLE, Launch};

const SKILL: &str = include_str!("../../agents/SKILL.md");
const PLUGIN: &str = include_str!("../../agents/opencode.js");
const PLUGIN_LAUNCH: &str = r#"{ program: "reverie", env: {} }"#;
/// In the skill and the plugin. A copy without it is the user's.
const MARK: &str = "Written by `reverie install`";
const HOOK_SECONDS: u64 = 10;
pub const NAME_TAKEN: &str = "it has a server named reverie that runs some other command";

/// The cause alone, as the caller knows the file.
pub type Edited<T = String> = Result<T, String>;

impl Place {
    pub fn is_whole_file(&self) -> bool {
        matches!(self.part, Part::Skill | Part::Plugin)
    }

    pub fn is_toml(&self) -> bool {
        (self.agent, self.part) == (Agent::Codex, Part::Server)
    }

    pub fn is_users_own(&self, text: &str) -> bool {
        self.is_whole_file() && !text.trim().is_empty() && !text.contains(MARK)
    }

    /// What the agent expects in a file of this kind, however little else it holds.
    fn header(&self) -> Option<(&'static str, Value)> {
        match (self.agent, self.part) {
            (Agent::Cursor, Part::Hooks) => Some(("version", json!(1))),
            (Agent::Opencode, _) => Some(("$schema", json!("https://opencode.ai/config.json"))),
            _ => None,
        }
    }

    pub fn add(&self, text: &str, launch: &Launch, empties: &mut Empties) -> Edited {
        match self.part {
            _ if self.is_users_own(text) => return Ok(text.to_owned()),
            _ if self.is_toml() => return codex::add(text, launch),
            Part::Skill => return Ok(SKILL.to_owned()),
            Part::Plugin => {
                let ours = json!({ "program": launch.program, "env": data_variable(launch) });
                return Ok(PLUGIN.replace(PLUGIN_LAUNCH, &ours.to_string()));
            }
            Part::Server | Part::Hooks => {}
        }
        let mut text = text.to_owned();
        if jsonc::value_of(&text)?.is_none() {
            let root = if text.is_empty() { "{}\n".into() } else { "\n{}\n".replace('\n', jsonc::line_end(&text)) };
            text += &root;
            empties.insert(ADDED_ROOT.into(), root);
        }
        let mut document = Document::new(text, empties)?;
        if let Some((key, value)) = self.header().filter(|_| document.get("") == Some(json!({}))) {
            document.set(&format!("/{key}"), value)?;
        }
        match self.part {
            Part::Hooks => add_hooks(&mut document, self.agent, launch)?,
            _ => add_server(&mut document, self.agent, launch)?,
        }
        jsonc::value_of(&document.text).map(|_| document.text)
    }

    pub fn remove(&self, text: &str, launch: &Launch, empties: &mut Empties) -> Edited {
        if self.is_whole_file() {
            return Ok(if self.is_users_own(text) { text } else { "" }.to_owned());
        }
        // A file with no trace of us need not even parse.
        if !text.contains("reverie") && !text.contains(" hook ") {
            return Ok(text.to_owned());
        }
        if self.is_toml() {
            return codex::remove(text, launch);
        }
        if jsonc::value_of(text)?.is_none() {
            return Ok(text.to_owned());
        }
        let (added_root, was_empty) = (empties.get(ADDED_ROOT).cloned(), empties.contains_key(""));
        let mut document = Document::new(text.to_owned(), empties)?;
        if self.part == Part::Hooks {
            remove_hooks(&mut document, launch, &[]);
        } else if runs_server(&document, self.agent, launch) {
            document.remove(server_pointer(self.agent));
        }
        if let Some((key, value)) = self.header()
            && was_empty
            && document.get("") == Some(json!({ key: value }))
        {
            document.remove(&format!("/{key}"));
        }
        jsonc::value_of(&document.text)?;
        // An agent that rewrote the file may have dropped its last line end.
        let bare =
            added_root.and_then(|root| document.text.trim_end().strip_suffix(root.trim_end()).map(str::to_owned));
        Ok(bare.unwrap_or(document.text))
    }
}

/// Among a file's empties, the root object that was added to a file with none. It is no JSON pointer.
const ADDED_ROOT: &str = "root";

fn data_variable(launch: &Launch) -> Value {
    launch.data.as_ref().map_or(json!({}), |folder| json!({ DATA_VARIABLE: folder }))
}

pub fn server_pointer(agent: Agent) -> &'static str {
    if agent == Agent::Opencode { "/mcp/reverie" } else { "/mcpServers/reverie" }
}

fn runs_server(document: &Document, agent: Agent, launch: &Launch) -> bool {
    let entry = document.get(server_pointer(agent)).unwrap_or_default();
    let words = [&entry["command"], &entry["args"]].into_iter();
    let words = words.flat_map(|part| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice));
    launch.is_server(&words.filter_map(Value::as_str).collect::<Vec<_>>())
}

/// In an entry that exists only the paths are mended, so what the user added to it stays.
fn add_server(document: &mut Document, agent: Agent, launch: &Launch) -> Edited<()> {
    let (at, program) = (server_pointer(agent), &launch.program);
    let (entry, program_key, env_key) = match agent {
        Agent::Opencode => (json!({ "type": "local", "command": [program, "mcp"] }), "command/0", "environment"),
        Agent::Claude => {
            (json!({ "type": "stdio", "command": program, "args": ["mcp"], "alwaysLoad": true }), "command", "env")
        }
        _ => (json!({ "type": "stdio", "command": program, "args": ["mcp"] }), "command", "env"),
    };
    match document.get(at) {
        None => document.set(at, entry)?,
        Some(_) if runs_server(document, agent, launch) => {
            document.set(&format!("{at}/{program_key}"), json!(program))?
        }
        Some(_) => return Err(NAME_TAKEN.into()),
    }
    let variable = |name: &str| format!("{at}/{env_key}/{name}");
    match &launch.data {
        Some(folder) => document.set(&variable(DATA_VARIABLE), json!(folder))?,
        None => document.remove(&variable(DATA_VARIABLE)),
    }
    for name in launch.variables.iter().filter(|_| agent == Agent::Cursor) {
        if document.get(&variable(name)).is_none() {
            document.set(&variable(name), json!(format!("${{env:{name}}}")))?;
        }
    }
    Ok(())
}

/// The event and the pointer of each of our handlers. Cursor lists handlers, and the others groups of them.
fn our_hooks(document: &Document, launch: &Launch) -> Vec<(String, String)> {
    let events = document.get("/hooks").unwrap_or_default();
    let mut found = vec![];
    for (event, items) in events.as_object().into_iter().flatten() {
        for (index, item) in items.as_array().into_iter().flatten().enumerate() {
            let pointer = format!("/hooks/{event}/{index}");
            let grouped = item["hooks"].as_array().into_iter().flatten().enumerate();
            let grouped = grouped.map(|(index, handler)| (format!("{pointer}/hooks/{index}"), handler));
            let handlers = grouped.chain([(pointer.clone(), item)]);
            let ours =
                handlers.filter(|(_, handler)| handler["command"].as_str().is_some_and(|line| launch.is_hook(line)));
            found.extend(ours.map(|(pointer, _)| (event.clone(), pointer)));
        }
    }
    found
}

fn add_hooks(document: &mut Document, agent: Agent, launch: &Launch) -> Edited<()> {
    let events: &[_] = match agent {
        // Its prompt hook cannot add context.
        Agent::Cursor => &[("sessionStart", "session-start"), ("afterAgentResponse", "stop")],
        _ => &[("SessionStart", "session-start"), ("UserPromptSubmit", "prompt"), ("Stop", "stop")],
    };
    let mut kept = vec![];
    for (event, hook) in events {
        let (list, command) = (format!("/hooks/{event}"), launch.hook(hook));
        let first = |document: &Document| our_hooks(document, launch).into_iter().find(|(found, _)| found == event);
        match first(document) {
            Some((_, handler)) => document.set(&format!("{handler}/command"), json!(command))?,
            None if agent == Agent::Cursor => {
                document.push(&list, json!({ "command": command, "timeout": HOOK_SECONDS }))?
            }
            None => {
                let handler = json!({ "type": "command", "command": command, "timeout": HOOK_SECONDS });
                document.push(&list, json!({ "hooks": [handler] }))?;
            }
        }
        kept.extend(first(document).map(|(_, handler)| handler));
    }
    remove_hooks(document, launch, &kept);
    Ok(())
}

fn remove_hooks(document: &mut Document, launch: &Launch, kept: &[String]) {
    // From the end, so that the indexes of the rest hold.
    for (_, handler) in our_hooks(document, launch).iter().rev().filter(|(_, handler)| !kept.contains(handler)) {
        let group =
            handler.strip_suffix("/hooks/0").filter(|group| document.get(&format!("{group}/hooks/1")).is_none());
        document.remove(group.unwrap_or(handler));
    }
}
