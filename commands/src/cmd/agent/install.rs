use reverie_core::{Error, Result};
use serde_json::json;

use crate::agents::{self, Agent, Change, Flags, Launch, Plan};
use crate::client::Client;
use crate::cmd::memory::model;
use crate::command::{Done, Reply};
use crate::protocol::Output;

/// Connect Claude Code, Cursor, Codex and OpenCode: register the MCP server, hooks and a skill with each that is found
///
/// Other settings stay as they are, and running it again mends what is out of date. An agent named by --only is set up even if it is not found.
///
/// Example: reverie install --only claude,codex --yes
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
    /// Do not download the search model (91 MB); `recall` then searches by keyword only
    #[arg(long)]
    no_model: bool,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        let (agents, launch) = (self.agents(client)?, Launch::of(client)?);
        let plan = || Plan::new(client, launch.clone())?.install(&agents);
        let changes = plan()?.changes;
        let mut lines: Vec<_> = changes.iter().map(Change::to_string).collect();
        let mut facts = json!({ "agents": agents, "changes": changes, "dry_run": self.flags.dry_run });

        let download =
            (!self.no_model && !model::is_present(client)).then(|| "download the search model (91 MB)".to_owned());
        let steps: Vec<_> = lines.iter().cloned().chain(download.clone()).collect();
        if self.flags.dry_run {
            facts["downloads_model"] = json!(download.is_some());
            let end =
                if steps.is_empty() { "there is nothing to change" } else { "this was a dry run: nothing was changed" };
            return Ok(Done::new([steps, vec![end.into()]].concat().join("\n"), facts).render(client.caller.json));
        }
        if !steps.is_empty() {
            self.flags.confirm(client, &steps.join("\n"))?;
        }
        // Planned afresh, as a running agent may have rewritten its file while the person read.
        plan()?.apply()?;

        let checked = match plan()?.changes.first() {
            Some(lost) => {
                Err(Error::failed(format!("this did not last: {lost}"), "quit that agent, and run this again"))
            }
            None => agents::try_server(&launch),
        };
        let fetched = download.map(|_| model::fetch(client));
        match &fetched {
            Some(Ok((folder, _))) => lines.push(format!("the search model is in {}", folder.display())),
            Some(Err(error)) => lines.push(format!(
                "warning: {}\n         recall searches by keyword only, until `reverie model fetch` succeeds",
                error.message
            )),
            None => {}
        }
        let mut notes: Vec<_> = agents.iter().flat_map(|agent| agents::notes(client, *agent)).collect();
        if changes.iter().any(|change| change.place.agent == Agent::Codex) {
            notes.push("Codex skips new or changed hooks until you trust them: type /hooks in it".into());
        }
        lines.extend(notes.iter().map(|note| format!("note: {note}")));
        let names = agents.iter().map(Agent::to_string).collect::<Vec<_>>().join(", ");
        lines.push(match &checked {
            Ok(_) if changes.is_empty() => format!("already connected: {names}"),
            Ok(_) => format!("connected: {names}\nnext: restart each agent"),
            Err(error) => format!("FAIL {}\nnext: {}", error.message, error.hint),
        });
        facts["ok"] = json!(checked.is_ok());
        facts["check_error"] = json!(checked.as_ref().err());
        facts["model_error"] = json!(fetched.and_then(Result::err));
        facts["notes"] = json!(notes);
        let output = Done::new(lines.join("\n"), facts).render(client.caller.json);
        Ok(Output { exit_code: u8::from(checked.is_err()), ..output })
    }

    fn agents(&self, client: &Client) -> Result<Vec<Agent>> {
        let named: Vec<_> = Agent::ALL.into_iter().filter(|agent| self.flags.only.contains(agent)).collect();
        let agents = if named.is_empty() { Agent::found(&client.caller)? } else { named };
        if agents.is_empty() {
            let message = "none of Claude Code, Cursor, Codex and OpenCode was found";
            return Err(Error::refused(message, "name one anyway, as in: reverie install --only claude"));
        }
        Ok(agents)
    }
}
