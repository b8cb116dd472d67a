use reverie_core::event::Declined;

use super::accept::none_pending;
use super::prelude::*;

/// Drop the pending suggestion
///
/// Example: reverie reject --hint 'the button is in the footer'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Advice for the next one
    #[arg(long)]
    hint: Option<String>,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let mut seat = Seat::without_meaning(cx, Choice::Builtin).await?;
        let what =
            seat.state.task.as_mut().and_then(|task| task.decline(self.hint.clone())).ok_or_else(none_pending)?;
        let seq = seat.gate.session.record(Declined { what, hint: self.hint }).await?;
        Ok(Done::new(
            format!("rejected\nnext: {}", cx.caller.aim("reverie suggest")),
            serde_json::json!({ "ref": seq }),
        ))
    }
}
