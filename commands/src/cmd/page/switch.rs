use reverie_core::text::fold;

use super::prelude::*;

/// Make another tab the current one
///
/// Example: reverie switch inbox
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Its id, or a part of its URL or title [default: the newest other tab]
    #[arg(conflicts_with = "tab")]
    target: Option<String>,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let session = cx.page_session()?;
        let mut tabs = match session.key.browser().filter(|_| self.page.tab.is_some() || self.target.is_some()) {
            Some(id) => {
                let link = cx.daemon.browsers.get(&cx.daemon.home, id).await?;
                link.tabs(cx).await?.into_iter().map(|each| each.tab).collect()
            }
            None => session.window.tabs().await,
        };
        match (self.page.tab.or(self.target.as_ref().and_then(|id| id.parse().ok())), &self.target) {
            (Some(id), _) => tabs.retain(|tab| tab.id == id),
            (None, Some(part)) => tabs.retain(|tab| tab.url.contains(part) || fold(&tab.title).contains(&fold(part))),
            (None, None) => tabs = Vec::from_iter(tabs.into_iter().rfind(|tab| !tab.current)),
        }
        match &tabs[..] {
            [only] => {
                // In the user's browser, there may be no current tab to switch from.
                let tab = session.key.browser().map(|_| only.id).or(self.page.tab);
                PageFlags { tab, ..self.page }.act(cx, Action::SwitchTab { tab: Some(only.id) }).await
            }
            [] => Err(Error::refused("there is no such tab", "reverie tabs")),
            several => {
                let listed: String = several.iter().map(|tab| format!("\n{tab}")).collect();
                Err(Error::refused(format!("that fits {} tabs:{listed}", several.len()), "reverie switch <ID>"))
            }
        }
    }
}
