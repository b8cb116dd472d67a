use reverie_core::event::{Asked, Declined};
use reverie_pilot::drive::{Driver, MIN_CONFIDENCE, Pause, Task};

use super::prelude::*;
use crate::session::Gate;

/// Take one step toward the goal
///
/// Example: reverie step --goal 'Open the settings' --confirm
#[derive(clap::Args, Serialize, Deserialize)]
#[group(id = "step")]
pub struct Args {
    /// Set the goal first
    #[arg(long)]
    pub goal: Option<String>,
    /// The whole stack, or one engine alone
    #[arg(long, value_enum, default_value_t)]
    pub engine: Choice,
    /// Ask in the window before each action
    #[arg(long)]
    pub confirm: bool,
}

pub async fn take_one(cx: &Context, driver: &mut Driver<'_, Gate>, task: &mut Task, asks: bool) -> Result<(), Pause> {
    let (proposal, session) = (driver.suggest(task).await?, driver.page.session.clone());
    if asks && !task.parts.is_empty() {
        let asked = Asked {
            question: format!("Next: {}", proposal.told.what),
            choices: vec!["Do it".to_owned(), "Stop".to_owned()],
        };
        if session.ask(cx, asked, false, TIME_LIMIT).await?.choice.as_deref() != Some("Do it") {
            session.record(Declined { what: task.decline(None).unwrap_or_default(), hint: None }).await?;
            return Err(Pause::new(Stop::Interrupted, "the step was not confirmed"));
        }
    } else {
        proposal.require(MIN_CONFIDENCE)?;
    }
    driver.accept(task).await
}

impl Command for Args {
    type Reply = DriveReport;

    async fn run(self, cx: &Context) -> Result<DriveReport> {
        let mut seat = Seat::take(cx, self.engine).await?;
        seat.resume(self.goal).await?;
        DriveReport::of(cx, &mut seat, (TIME_LIMIT, "step"), async |driver, task| {
            take_one(cx, driver, task, self.confirm).await
        })
        .await
    }
}
