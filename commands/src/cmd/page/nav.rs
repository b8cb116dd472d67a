use super::prelude::*;

/// Go to a URL, or `back`, `forward` or `reload`
///
/// Example: reverie nav reload
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Where to go
    #[arg(value_name = "URL|back|forward|reload")]
    to: String,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let action = match self.to.as_str() {
            "back" => Action::Back,
            "forward" => Action::Forward,
            "reload" => Action::Reload,
            _ => Action::Goto { url: self.to },
        };
        self.page.act(cx, action).await
    }
}
