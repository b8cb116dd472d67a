use super::prelude::*;

/// Open a URL, or a path on the current site
///
/// This also recovers a tab that has hung or crashed.
///
/// Example: reverie goto /settings/profile
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A whole URL, or a path such as /cart
    url: String,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        self.page.act(cx, Action::Goto { url: self.url }).await
    }
}
