use std::io::{BufRead, BufReader, Write};
use std::time::{Duration, Instant};

use reverie_core::text::counted;
use reverie_core::{Error, Result};
use serde_json::json;

use crate::client::Client;
use crate::command::{Done, Reply};
use crate::extension::manifests::{self, ProfileFlags};
use crate::extension::{self, ID, greet_all};
use crate::home::Home;
use crate::protocol::Output;

const RELOADS_WITHIN: Duration = Duration::from_secs(20);

/// Put the extension in a folder that your browser can load, so that an agent can use that browser
///
/// Run it again with --reload after an upgrade.
///
/// Example: reverie extension
#[derive(clap::Args)]
pub struct Args {
    /// Also reload it in every connected browser
    #[arg(long)]
    reload: bool,
    #[command(flatten)]
    profiles: ProfileFlags,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        let manifests = manifests::write(client, &self.profiles)?;
        let path = extension::stage(&client.home)?;
        let reloaded = if self.reload { reload(&client.home)? } else { Vec::new() };
        let next = match &reloaded[..] {
            [] if self.reload => "no browser is connected; press Reload on its chrome://extensions page".to_owned(),
            [] => "open chrome://extensions, turn on Developer mode, press Load unpacked and choose that folder\n\
                   then grant sites in the extension's popup, and run: reverie tabs"
                .to_owned(),
            ids => format!("reloaded it in {}: {}", counted(ids.len(), "browser"), ids.join(", ")),
        };
        let facts = json!({ "path": path, "id": ID, "manifests": manifests, "reloaded": reloaded });
        Ok(Done::new(format!("the extension is in {}\n{next}", path.display()), facts).render(client.caller.json))
    }
}

/// Returns when each browser is back with this version.
fn reload(home: &Home) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for (greeting, mut stream) in greet_all(home) {
        let _ = stream.set_read_timeout(Some(RELOADS_WITHIN));
        let _ = stream.write_all(format!("{}\0", json!({ "id": 1, "method": "Reverie.reload" })).as_bytes());
        // The host ends with the extension, which closes the stream.
        for message in BufReader::new(stream).split(0) {
            let Ok(message) = message else {
                let hint = "press Reload on its chrome://extensions page";
                return Err(Error::failed(format!("the extension in {} is not answering", greeting.id), hint));
            };
            let reply: serde_json::Value = serde_json::from_slice(&message).unwrap_or_default();
            if let [Some(cause), Some(hint)] = ["message", "hint"].map(|field| reply["error"][field].as_str()) {
                return Err(Error::refused(format!("{} was not reloaded: {cause}", greeting.id), hint));
            }
        }
        ids.push(greeting.id);
    }
    let deadline = Instant::now() + RELOADS_WITHIN;
    for id in &ids {
        while !greet_all(home).iter().any(|(greeting, _)| greeting.id == *id && greeting.is_current()) {
            if Instant::now() > deadline {
                let hint = "on its chrome://extensions page, turn on Developer mode and load the staged folder again";
                return Err(Error::failed(format!("{id} did not come back with this version of the extension"), hint));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    Ok(ids)
}
