use super::prelude::*;

/// Go back one page
///
/// Example: reverie back
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        self.page.act(cx, Action::Back).await
    }
}
