use super::prelude::*;
use crate::command::Either;

/// Propose one step toward the goal. Nothing runs until `accept`
///
/// Example: reverie suggest --goal 'Open the newest order' --hint 'use the search box'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The whole stack, or one engine alone
    #[arg(long, value_enum, default_value_t)]
    engine: Choice,
    /// Advice for a model
    #[arg(long)]
    hint: Option<String>,
    /// Set the goal first
    #[arg(long)]
    goal: Option<String>,
}

impl Command for Args {
    type Reply = Either<Done, DriveReport>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let mut seat = Seat::take(cx, self.engine).await?;
        let task = seat.resume(self.goal).await?;
        self.hint.into_iter().for_each(|hint| task.steer(hint));
        let (mut driver, task) = seat.at_task(cx, TIME_LIMIT);
        let outcome =
            driver.suggest(task).await.and_then(|proposal| driver.foresee(task, &proposal).map(|()| proposal));
        match outcome {
            Ok(mut proposal) => {
                cx.redact(&mut proposal.told);
                Ok(Either::One(Done::new(
                    format!("{}\nnext: {}", proposal.told, cx.caller.aim("reverie accept")),
                    serde_json::json!(proposal.told),
                )))
            }
            Err(pause) => DriveReport::of(cx, &mut seat, (TIME_LIMIT, "suggest"), async |_, _| Err(pause))
                .await
                .map(Either::Other),
        }
    }
}
