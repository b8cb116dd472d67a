use reverie_core::event::Noted;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;

/// Record a fact with the run, such as the id of a record that it made
///
/// Example: reverie note 'The new order is 1042'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The fact, which must not be a secret
    #[arg(allow_hyphen_values = true)]
    text: String,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        if self.text.trim().is_empty() {
            return Err(Error::refused("the note is empty", "reverie note 'The order is 1042'"));
        }
        let seq = cx.session()?.record(Noted { text: self.text }).await?;
        Ok(Done::new(format!("noted as #{seq}"), json!({ "ref": seq })))
    }
}
