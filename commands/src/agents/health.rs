//! Whether what was installed works.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use reverie_core::{Error, Result};
use serde_json::{Value, json};

use super::agent::{Agent, Folders, Part, Place};
use super::entries::server_pointer;
use super::plan::{self, Plan};
use super::{Launch, codex, jsonc};
use crate::client::Client;
use crate::files::cannot;

const SERVER_PATIENCE: Duration = Duration::from_secs(20);

/// What `doctor` says of each agent that is found.
pub fn diagnose(client: &Client) -> Vec<(&'static str, Result<String>)> {
    try_diagnose(client).unwrap_or_else(|error| vec![("agents", Err(error))])
}

fn try_diagnose(client: &Client) -> Result<Vec<(&'static str, Result<String>)>> {
    // Which variables are set differs from one shell to the next, and is no fault.
    let launch = Launch { variables: vec![], ..Launch::of(client)? };
    let (found, survey) = (Agent::found(&client.caller)?, Plan::new(client, launch.clone())?);
    let (mut checks, mut is_any_installed) = (vec![], false);
    for agent in Agent::ALL {
        if survey.is_installed(agent) {
            is_any_installed = true;
            checks.push((agent.name(), check(client, &launch, agent)));
        } else if found.contains(&agent) {
            checks.push((agent.name(), Ok(format!("{agent} is not connected; `reverie install` would do that"))));
        }
    }
    checks.extend(is_any_installed.then(|| ("mcp", try_server(&launch))));
    Ok(checks)
}

fn check(client: &Client, launch: &Launch, agent: Agent) -> Result<String> {
    let changes = Plan::new(client, launch.clone())?.install(&[agent])?.changes;
    let fault = |change: &plan::Change| {
        let Place { part, path, .. } = &change.place;
        let state = match change.action {
            plan::Action::Add => "missing from",
            _ => "for another program, version or data folder in",
        };
        format!("{part} {state} {}", path.display())
    };
    if !changes.is_empty() {
        let faults: Vec<_> = changes.iter().map(fault).collect();
        return Err(Error::failed(faults.join("; "), format!("reverie install --only {}", agent.name())));
    }
    Ok([format!("{agent} is connected")].into_iter().chain(notes(client, agent)).collect::<Vec<_>>().join("; "))
}

/// The user's own choices that keep a part from working. They are reported, and never overridden.
pub fn notes(client: &Client, agent: Agent) -> Vec<String> {
    let places = Folders::of(&client.caller).map_or_default(|folders| folders.places(agent));
    let note = |place: Place| {
        let text = plan::read(&place.path).ok()??;
        Some(format!("{} {}", place.path.display(), obstacle(&place, text.trim_start_matches('\u{feff}'))?))
    };
    places.into_iter().filter_map(note).collect()
}

fn obstacle(place: &Place, text: &str) -> Option<&'static str> {
    const SERVER_OFF: &str = "turns the server off";
    const HOOKS_OFF: &str = "turns all hooks off";
    if place.is_whole_file() {
        return place.is_users_own(text).then_some("is your own, and is left as it is");
    }
    if place.is_toml() {
        let config = codex::parse(text).ok()?;
        let is_off = |table: Option<&toml_edit::Item>, key: &str| {
            table.and_then(|table| table.get(key)?.as_bool()) == Some(false)
        };
        let server = is_off(codex::entry(&config), "enabled").then_some(SERVER_OFF);
        return server.or(is_off(config.get("features"), "hooks").then_some(HOOKS_OFF));
    }
    let config = jsonc::value_of(text).ok()??;
    match (place.agent, place.part) {
        (Agent::Cursor, Part::Hooks) => {
            config["version"].is_null().then_some("lacks the \"version\": 1 that Cursor needs")
        }
        (_, Part::Hooks) => (config["disableAllHooks"] == true).then_some(HOOKS_OFF),
        _ => (config.pointer(server_pointer(place.agent))?["enabled"] == false).then_some(SERVER_OFF),
    }
}

/// Starts the server as an agent would, and greets it.
pub fn try_server(launch: &Launch) -> Result<String> {
    let mut command = Command::new(&launch.program);
    command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = command.spawn().map_err(cannot("run", Path::new(&launch.program)))?;
    let (mut input, output) = (server.stdin.take().expect("it is piped"), server.stdout.take().expect("it is piped"));
    let client = json!({ "name": "reverie-check", "version": env!("CARGO_PKG_VERSION") });
    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    // If it has gone already, the missing reply says so.
    let _ = writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params }));
    let (sender, first_line) = mpsc::channel();
    std::thread::spawn(move || sender.send(BufReader::new(output).lines().next()));
    let line = first_line.recv_timeout(SERVER_PATIENCE).ok().flatten().and_then(|line| line.ok());
    let _ = server.kill().and_then(|()| server.wait());
    match line.and_then(|line| serde_json::from_str::<Value>(&line).ok()) {
        Some(reply) if reply["result"]["serverInfo"].is_object() => Ok(format!("{} mcp answers", launch.program)),
        _ => Err(Error::failed(format!("{} mcp does not answer", launch.program), "run `reverie mcp` to see why")),
    }
}
