use reverie_core::Result;
use reverie_core::event::Answered;
use serde::{Deserialize, Serialize};

use crate::command::Command;
use crate::daemon::Context;

/// Answer the question that is waiting, from a terminal
///
/// Example: reverie reply No --text 'Take the one from March'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The button to press [default: the only one, or Continue]
    choice: Option<String>,
    /// An answer in words, to go with it
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
}

impl Command for Args {
    type Reply = Answered;

    async fn run(self, cx: &Context) -> Result<Answered> {
        cx.session()?.reply(self.choice.as_deref(), self.text.unwrap_or_default()).await
    }
}
