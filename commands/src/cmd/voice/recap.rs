use std::fmt;

use reverie_core::Result;
use serde::{Deserialize, Serialize};

use crate::command::{Command, Reply};
use crate::daemon::Context;
use crate::narration::recap;

/// Narrate a summary of what has happened since the last recap
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Something to say with it
    #[arg(long, allow_hyphen_values = true)]
    note: Option<String>,
}

#[derive(Serialize)]
pub struct Recap {
    recap: String,
}

impl Command for Args {
    type Reply = Recap;

    async fn run(self, cx: &Context) -> Result<Recap> {
        let session = cx.session()?;
        let recap = recap::sentence(&recap::take_news(cx, &session)?, &self.note.unwrap_or_default());
        session.say(recap.clone()).await?;
        Ok(Recap { recap })
    }
}

reverie_core::texts!(Recap { recap });

impl Reply for Recap {}

impl fmt::Display for Recap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.recap)
    }
}
