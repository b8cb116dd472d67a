use super::flags::NamingFlags;

use super::prelude::*;

/// Press a key or a shortcut, such as Enter, Shift+Tab or Control+A
///
/// It goes to the element that has the focus, unless one is named.
///
/// Example: reverie press Shift+Tab
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The key, after any of Control, Alt, Shift and Meta, joined by +
    #[arg(value_name = "KEY", required_unless_present = "key")]
    chord: Option<String>,
    /// The key, as a flag
    #[arg(long, conflicts_with = "chord")]
    key: Option<String>,
    #[command(flatten)]
    target: NamingFlags,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let gate = self.page.gate(cx)?;
        let target = TargetFlags::from(self.target).find(&gate, Purpose::Click).await?;
        gate.act(Action::Press { key: self.chord.or(self.key).unwrap_or_default() }, Vec::from_iter(target)).await
    }
}
