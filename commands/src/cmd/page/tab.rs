use super::prelude::*;
use super::{close, open};

/// Open a new tab, or close the current one
///
/// Example: reverie tab new http://localhost:3000/shared/42 --isolated
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// What to do
    #[arg(value_parser = ["new", "close"])]
    action: String,
    /// The page for a new tab
    #[arg(required_if_eq("action", "new"))]
    url: Option<String>,
    /// Give a new tab cookies of its own, to see the page logged out
    #[arg(long)]
    isolated: bool,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let Self { action, url, isolated, page } = self;
        match (action.as_str(), url) {
            ("new", Some(url)) => open::Args { url, isolated, background: false, page }.run(cx).await,
            (_, Some(_)) => Err(Error::refused("`tab close` takes no argument", "reverie close --tab <ID>")),
            (_, None) => close::Args { page }.run(cx).await,
        }
    }
}
