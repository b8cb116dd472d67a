use super::prelude::*;

/// Set what `suggest`, `auto`, `step` and `run` work toward
///
/// Example: reverie goal 'Put a large tea in the cart'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// What is to be done, in plain words
    pub goal: String,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        Seat::without_meaning(cx, Choice::Builtin).await?.set_goal(self.goal, &[]).await?;
        Ok(Done::new(
            format!("goal set\nnext: {}", cx.caller.aim("reverie suggest")),
            serde_json::json!({ "ok": true }),
        ))
    }
}
