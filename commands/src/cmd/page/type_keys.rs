use super::prelude::*;

/// Add text to a field a key at a time, for pages that listen to each key
///
/// Example: reverie type --label Search --text 'green tea' --enter
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    target: TargetFlags,
    /// The text to add
    #[arg(long, allow_hyphen_values = true)]
    text: String,
    /// Press Enter afterwards
    #[arg(long)]
    enter: bool,
    #[command(flatten)]
    flags: ActionFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let typed = self.flags.act_on(cx, Action::Type { text: self.text }, &self.target, Purpose::Type).await?;
        if !self.enter {
            return Ok(typed);
        }
        let mut entered = self.flags.page.act(cx, Action::Press { key: "Enter".to_owned() }).await?;
        entered.effect.remarks.extend(typed.effect.remarks);
        Ok(ActionReport { did: format!("{}, then {}", typed.did, entered.did), ..entered })
    }
}
