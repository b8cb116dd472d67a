use super::flags::NamingFlags;

use super::prelude::*;

/// Drag one element onto another
///
/// Each is a ref, a label, or a CSS selector that starts with `#`, `.` or `[`.
///
/// Example: reverie drag e5 e9
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// What to pick up
    from: String,
    /// Where to drop it
    to: String,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let gate = self.page.gate(cx)?;
        let mut targets = Vec::new();
        for word in [self.from, self.to] {
            let target = if word.starts_with(['#', '.', '[']) {
                NamingFlags { selector: Some(word), ..NamingFlags::default() }.into()
            } else {
                TargetFlags::from_word(&word, None)
            };
            targets.push(target.require(&gate, Purpose::Any).await?);
        }
        gate.act(Action::Drag, targets).await
    }
}
