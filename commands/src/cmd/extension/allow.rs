use reverie_core::text::{clip, quoted};
use reverie_core::{Error, Result};
use serde_json::json;

use crate::client::Client;
use crate::command::{Done, Reply};
use crate::extension::manifests::{self, ProfileFlags};
use crate::protocol::Output;

/// Let a build of the extension that has another id connect
///
/// The one that `extension` stages needs no leave.
///
/// Example: reverie allow abcdefghijklmnopabcdefghijklmnop
#[derive(clap::Args)]
pub struct Args {
    /// Its id, from chrome://extensions
    id: String,
    #[command(flatten)]
    profiles: ProfileFlags,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        let typed = self.id.trim().to_lowercase();
        let id = typed.trim_start_matches("chrome-extension://").trim_end_matches('/');
        if id.len() != 32 || !id.bytes().all(|letter| (b'a'..=b'p').contains(&letter)) {
            let message = format!("{} is not the id of an extension", quoted(&clip(&self.id, 80)));
            return Err(Error::refused(message, "copy its 32 letters, a to p, from chrome://extensions"));
        }
        manifests::allow(&client.home, id)?;
        let facts = json!({ "id": id, "manifests": manifests::write(client, &self.profiles)? });
        Ok(Done::new(format!("{id} may connect"), facts).render(client.caller.json))
    }
}
