use std::fmt;
use std::time::Duration;

use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::command::{Command, Reply};
use crate::daemon::Context;

const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Narrate a line, as a caption and as speech
///
/// Example: reverie say 'Now for the checkout' --wait
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The line
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Wait up to 30 seconds for it to be spoken
    #[arg(long)]
    wait: bool,
}

#[derive(Serialize)]
pub struct SayReport {
    /// It was waited for, and the voice finished it.
    spoken: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

impl Command for Args {
    type Reply = SayReport;

    async fn run(self, cx: &Context) -> Result<SayReport> {
        if self.text.trim().is_empty() {
            return Err(Error::refused("there is nothing to say", "reverie say 'Now for the checkout'"));
        }
        let speech = cx.page_session()?.say_aloud(self.text).await?;
        let problem = match speech {
            _ if !self.wait => None,
            None => Some("the session has no voice".to_owned()),
            Some(speech) => tokio::select! {
                spoken = tokio::time::timeout(LONGEST_WAIT, speech) => match spoken {
                    Ok(Ok(spoken)) => spoken.err().map(|error| error.message),
                    Ok(Err(_)) => Some("the session ended first".to_owned()),
                    Err(_) => Some(format!("the voice had not finished after {LONGEST_WAIT:?}")),
                },
                () = cx.interrupted() => Some("the wait was interrupted".to_owned()),
            },
        };
        Ok(SayReport { spoken: self.wait && problem.is_none(), problem })
    }
}

reverie_core::texts!(SayReport { problem; spoken });

impl Reply for SayReport {}

impl fmt::Display for SayReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.problem {
            Some(problem) => write!(f, "said, but not spoken: {problem}"),
            None => f.write_str(if self.spoken { "said and spoken" } else { "said" }),
        }
    }
}
