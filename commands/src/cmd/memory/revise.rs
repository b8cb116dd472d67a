use reverie_core::Result;
use serde::{Deserialize, Serialize};

use super::capture::{Claim, tell};
use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::memory;

/// Propose new words for a conclusion that the code contradicts; the old ones hold until a person accepts
///
/// The same words with other lines renew the citation of a conclusion that is stale but still true.
///
/// Example: reverie revise a25666fc9dbb 'Prices are kept in tenths of a cent' --file src/money.rs:10-24
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The conclusion to replace
    id: String,
    /// The claim as it should now read
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// The code that shows it; repeatable
    #[arg(long = "file", value_name = "PATH[:LINES]", required = true)]
    files: Vec<String>,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        memory::turn(cx, |desk| {
            let (checkout, repo) = desk.enabled_place(cx)?;
            let old = desk.memory.current(desk.memory.find(&self.id)?);
            let claim = Claim { text: self.text, files: Some(self.files), ..Claim::default() };
            let (id, outcome, events) =
                desk.memory.revise(old, claim.ground(cx, &checkout, &desk.memory.repos[repo].id)?)?;
            desk.record(cx, events)?;
            let news = format!(
                "proposed {id} in the place of {}, which holds until a review accepts it",
                desk.memory.conclusions[old].id
            );
            tell(desk, &id, outcome, &checkout.branch, news)
        })
    }
}
