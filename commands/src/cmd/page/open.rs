use super::prelude::*;

/// Open a URL in a new tab
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    pub url: String,
    /// Stay on the current tab
    #[arg(long)]
    pub background: bool,
    /// Give the tab cookies of its own, to see the page logged out
    #[arg(long)]
    pub isolated: bool,
    #[command(flatten)]
    pub page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let Self { url, background, isolated, page } = self;
        page.act(cx, Action::OpenTab { url, isolated, background }).await
    }
}
