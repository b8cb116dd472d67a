use reverie_driver::TabInfo;

use super::prelude::*;
use crate::command::{Either, lines};
use crate::extension::Link;
use crate::extension::tabs::BrowserTab;

/// List the session's tabs, and those of your own connected browsers; `*` marks the current one
///
/// A tab that the site policy denies shows no title or URL.
///
/// Example: reverie tabs --browser b1
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

#[derive(Serialize)]
pub struct Tabs {
    tabs: Vec<Either<TabInfo, BrowserTab>>,
    /// Why a browser's tabs are missing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unanswered: Vec<String>,
}

impl Command for Args {
    type Reply = Tabs;

    async fn run(self, cx: &Context) -> Result<Tabs> {
        let (links, mut all) = (Link::named_or_all(cx).await?, Tabs { tabs: Vec::new(), unanswered: Vec::new() });
        match cx.session() {
            Ok(session) if session.key.browser().is_some() => {}
            Ok(session) => all.tabs.extend(session.window.tabs().await.into_iter().map(Either::One)),
            Err(missing) if links.is_empty() || cx.names_session()? => return Err(missing),
            Err(_) => {}
        }
        for link in &links {
            match link.tabs(cx).await {
                Ok(tabs) => all.tabs.extend(tabs.into_iter().map(Either::Other)),
                Err(error) if all.tabs.is_empty() && all.unanswered.len() + 1 == links.len() => return Err(error),
                Err(error) => all.unanswered.push(format!("browser {}: {error}", link.greeting.id)),
            }
        }
        Ok(all)
    }
}

texts!(Tabs { tabs; unanswered });

impl Reply for Tabs {}

impl fmt::Display for Tabs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut last_browser = "";
        let listed = self.tabs.iter().map(|tab| match tab {
            Either::Other(tab) if std::mem::replace(&mut last_browser, &tab.browser) != tab.browser => {
                format!("browser {}:\n{tab}", tab.browser)
            }
            tab => tab.to_string(),
        });
        lines(f, listed.chain(self.unanswered.clone()), "no tabs are open")
    }
}
