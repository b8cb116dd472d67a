use reverie_core::page::Effect;

use super::prelude::*;

/// Open a URL in a new tab
///
/// Example: reverie open http://localhost:3000/inbox --background
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The page for the new tab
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
        let session = cx.page_session()?;
        let is_first = session.key.browser().is_some() && page.tab.is_none() && !session.window.has_current_tab();
        if !is_first {
            return page.act(cx, Action::OpenTab { url, isolated, background }).await;
        }
        // The tab that the user happens to be looking at has no part in this, and may be closed to the agent.
        let tab = session.window.add_tab(isolated, background).await?;
        match (PageFlags { tab: Some(tab), ..page }).act(cx, Action::Goto { url }).await {
            Ok(mut report) => {
                report.effect.remarks.push(format!("{} {tab}", Effect::OPENED_TAB));
                Ok(report)
            }
            Err(error) => session.window.discard_tab(tab).await.and(Err(error)),
        }
    }
}
