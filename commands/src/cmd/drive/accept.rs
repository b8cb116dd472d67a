use super::prelude::*;

/// Carry out the pending suggestion
///
/// Example: reverie accept
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

pub fn none_pending() -> Error {
    Error::refused("no suggestion is pending", "reverie suggest")
}

impl Command for Args {
    type Reply = DriveReport;

    async fn run(self, cx: &Context) -> Result<DriveReport> {
        let mut seat = Seat::take(cx, Choice::Builtin).await?;
        seat.state.task.as_ref().and_then(|task| task.pending.as_ref()).ok_or_else(none_pending)?;
        DriveReport::of(cx, &mut seat, (TIME_LIMIT, "suggest"), async |driver, task| driver.accept(task).await).await
    }
}
