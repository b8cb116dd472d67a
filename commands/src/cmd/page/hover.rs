use super::prelude::*;

/// Move the pointer over an element, to open a menu or a tooltip
///
/// Example: reverie hover --label Account
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    flags: ActionFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        self.flags.act_on(cx, Action::Hover, &self.target, Purpose::Any).await
    }
}
