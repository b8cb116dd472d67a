use super::prelude::*;

/// Close the current tab, or the one that --tab names
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    pub page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        self.page.act(cx, Action::CloseTab).await
    }
}
