use super::prelude::*;

/// Answer the open alert, confirm or prompt
///
/// Example: reverie dialog accept --text 'Quarterly report'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Press OK, or Cancel
    #[arg(value_parser = ["accept", "dismiss"], group = "choice", required_unless_present_any = ["accept", "dismiss"])]
    answer: Option<String>,
    /// The same as `accept`
    #[arg(long, group = "choice")]
    accept: bool,
    /// The same as `dismiss`
    #[arg(long, group = "choice")]
    dismiss: bool,
    /// What to type into a prompt
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let accept = self.accept || self.answer.as_deref() == Some("accept");
        self.page.act(cx, Action::Dialog { accept, text: self.text }).await
    }
}
