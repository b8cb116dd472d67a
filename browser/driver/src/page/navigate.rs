//! Moving a tab between pages, and the window between tabs.

use std::time::Duration;

use reverie_core::page::Effect;
use reverie_core::policy::Tier;
use reverie_core::text::quoted;
use reverie_core::{Error, Result};
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout};
use url::Url;

use super::Page;
use super::act::Doing;
use crate::browser::state::Loading;
use crate::cdp::{page, target};
use crate::runtime;
use crate::trouble::{Attempt, Trouble};

const SIGN_OF_LIFE: Duration = Duration::from_secs(1);
const SCHEMES: [&str; 6] = ["http", "https", "file", "about", "data", "chrome"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Navigated {
    error_text: Option<String>,
    #[serde(default)]
    is_download: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NavigationHistory {
    current_index: usize,
    entries: Vec<HistoryEntry>,
}

#[derive(Deserialize)]
struct HistoryEntry {
    id: i64,
    url: String,
}

/// The address that a person means by `typed`: a whole URL, a host, or a path from `base`.
pub fn resolve_url(typed: &str, base: &str) -> Result<Url> {
    let typed = typed.trim();
    let host = typed.split(['/', '?', '#']).next().unwrap_or_default();
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let base = Url::parse(base).ok().filter(|base| !base.cannot_be_a_base());
    let is_file = [".html", ".htm", ".php"].iter().any(|ending| host.ends_with(ending));
    let is_host = has_port
        || host == "localhost"
        || (host.contains('.') && !host.starts_with('.') && !host.contains(':') && !is_file);
    let parsed = if is_host {
        let is_local = has_port || host.ends_with("localhost") || host.parse::<std::net::IpAddr>().is_ok();
        Url::parse(&format!("{}://{typed}", if is_local { "http" } else { "https" }))
    } else {
        Url::options().base_url(base.as_ref()).parse(typed)
    };
    let hint = "give a whole URL, such as http://localhost:3000/";
    match parsed {
        Ok(url) if SCHEMES.contains(&url.scheme()) && !typed.is_empty() => Ok(url),
        Ok(_) => Err(Error::refused(format!("{} is not the address of a page", quoted(typed)), hint)),
        Err(error) => Err(Error::refused(format!("{} is not a URL: {error}", quoted(typed)), hint)),
    }
}

impl Doing<'_> {
    pub async fn goto(&mut self, typed: &str) -> Attempt<()> {
        let url = resolve_url(typed, &self.page.url())?;
        self.revive().await?;
        self.input_sent = true;
        self.load(url.as_str()).await
    }

    pub async fn load(&mut self, url: &str) -> Attempt<()> {
        let navigated: Navigated = match self.page.call(&page::NavigateParams::new(url)).await {
            Err(Trouble::StillLoading(_) | Trouble::Unresponsive) => {
                // Left to itself, the tab would answer nothing until the server did.
                self.page.send(&page::StopLoadingParams::default())?;
                let message = format!("{url} did not answer within {:?}", self.page.patience);
                return Err(Error::failed(message, "check the server, or give a longer --timeout").into());
            }
            answer => answer?.parse()?,
        };
        // An error status with an empty body is still the server's answer.
        match navigated
            .error_text
            .filter(|error| !error.is_empty() && !navigated.is_download && !error.contains("RESPONSE_CODE_FAILURE"))
        {
            Some(error) if error.contains("ERR_CERT") => {
                Err(Error::failed(format!("cannot open {url}: {error}"), "to trust it anyway, start with --insecure")
                    .into())
            }
            Some(error) => Err(Error::failed(
                format!("cannot open {url}: {error}"),
                "check the address, and that its server is running",
            )
            .into()),
            None => self.settle().await,
        }
    }

    /// Gets a hung or crashed tab going again, or puts a new one in its place.
    async fn revive(&mut self) -> Attempt<()> {
        let (dialog, has_crashed, is_loading) =
            self.page.tab(|tab| (tab.dialog.clone(), tab.has_crashed, matches!(tab.loading, Loading::Fetching(_))))?;
        if let Some(dialog) = dialog {
            return Err(Trouble::Dialog(dialog));
        }
        let answers = async || {
            Ok::<_, Trouble>(timeout(SIGN_OF_LIFE, self.page.send(&runtime::EvaluateParams::new("0"))?).await.is_ok())
        };
        if is_loading || (!has_crashed && answers().await?) {
            return Ok(());
        }
        if !has_crashed {
            self.page.send(&runtime::TerminateExecutionParams::default())?;
            if answers().await? && answers().await? {
                self.remarks.push("stopped a script that had hung the page".to_owned());
                return Ok(());
            }
        }
        // A person's tab is never replaced. Loading a page in it may still bring it back.
        if self.page.tab(|tab| tab.is_persons())? {
            return Ok(());
        }
        let (window, old) = (self.page.window, self.page.target.clone());
        let (number, context) = self.page.tab(|tab| (tab.number, tab.context.clone()))?;
        let new = window.open_blank_tab(context, false).await?;
        window.shared.state.lock().tabs.entry(new.clone()).and_modify(|tab| tab.number = number);
        window.with(|window| {
            window.current.iter_mut().filter(|current| **current == old).for_each(|current| *current = new.clone())
        });
        window.close_tab(&old).await?;
        self.remarks.push("replaced a tab that had hung or crashed".to_owned());
        self.move_to(new);
        Ok(())
    }

    pub async fn go_through_history(&mut self, offset: isize) -> Attempt<()> {
        self.page.top().await?;
        let history: NavigationHistory = self.page.call(&page::GetNavigationHistoryParams::default()).await?.parse()?;
        // Each tab begins on a blank page that the user never asked for.
        let index = history.current_index.checked_add_signed(offset);
        let Some(entry) =
            index.and_then(|index| history.entries.get(index).filter(|entry| index > 0 || entry.url != "about:blank"))
        else {
            let message = format!("there is no page to go {} to", if offset < 0 { "back" } else { "forward" });
            return Err(Error::refused(message, "reverie goto <URL>").into());
        };
        if let Some(policy) = self.page.policy() {
            let place = if offset < 0 { "before this one" } else { "after this one" };
            policy.admit_page(&entry.url, Tier::Read, place).map_err(|denial| self.page.refuse(denial))?;
        }
        self.begin_navigation().await?;
        self.page.call(&page::NavigateToHistoryEntryParams::new(entry.id)).await?;
        self.settle().await
    }

    pub async fn reload(&mut self) -> Attempt<()> {
        let (url, tab) = (self.url_before.clone(), self.page.target.clone());
        self.revive().await?;
        if self.page.target != tab {
            return self.load(&url).await;
        }
        self.begin_navigation().await?;
        self.page.call(&page::ReloadParams::default()).await?;
        self.settle().await
    }

    /// For commands that are answered before the navigation that they start is announced.
    async fn begin_navigation(&mut self) -> Attempt<()> {
        self.begin_in_top_document().await?;
        self.page.tab(|tab| tab.loading = Loading::Asked(Instant::now()))
    }

    pub async fn answer_dialog(&mut self, accept: bool, prompt_text: Option<String>) -> Attempt<()> {
        let dialog = self.page.tab(|tab| tab.dialog.take())?;
        let dialog = dialog.ok_or_else(|| Error::refused("no alert, confirm or prompt is open", "reverie observe"))?;
        if dialog.kind == "beforeunload" {
            self.page.tab(|tab| tab.loading = if accept { Loading::Asked(Instant::now()) } else { Loading::Idle })?;
        }
        self.input_sent = true;
        let prompt_text = prompt_text.or(dialog.default_text);
        self.page.call(&page::HandleJavaScriptDialogParams { accept, prompt_text }).await?;
        self.settle().await
    }

    pub async fn resize(&mut self, size: (u32, u32)) -> Attempt<()> {
        self.begin_in_top_document().await?;
        self.page.call(&crate::browser::viewport(size)).await?;
        self.page.run::<()>(&self.page.top().await?, "drawn", json!([])).await?;
        self.settle().await
    }

    pub async fn open_tab(&mut self, typed: &str, isolated: bool, background: bool) -> Attempt<()> {
        let (url, window) = (resolve_url(typed, &self.page.url())?, self.page.window);
        let target = window.open_blank_tab(window.jar_for(isolated).await?, background).await?;
        self.input_sent = true;
        self.move_to(target.clone());
        if let Err(trouble) = self.load(url.as_str()).await {
            window.close_tab(&target).await?;
            return Err(trouble);
        }
        self.remarks.push(format!(
            "{} {}{}",
            Effect::OPENED_TAB,
            self.page.number(),
            if background { " in the background" } else { "" }
        ));
        if !background {
            window.with(|window| window.current = Some(target));
        }
        Ok(())
    }

    pub async fn switch_tab(&mut self, number: Option<u32>) -> Attempt<()> {
        let newest = || match self.page.shared().state.lock().tabs_of(self.page.window.id)[..] {
            [_, .., (target, _)] => Ok(target.clone()),
            _ => Err(Error::failed("no other tab has opened", "reverie tabs")),
        };
        let target = number.map_or_else(newest, |number| self.page.window.target_of(number))?;
        let next = Page::new(self.page.window, target.clone(), self.page.patience);
        next.permit_reading().map_err(|denial| next.refuse(denial))?;
        self.page.shared().call(&target::ActivateTargetParams::new(target.clone())).await?;
        self.page.window.with(|window| window.current = Some(target.clone()));
        self.input_sent = true;
        self.move_to(target);
        self.show_all_anew().await
    }

    pub async fn close_tab(&mut self) -> Attempt<()> {
        let window = self.page.window;
        if window.guest().is_none() && window.shared.state.lock().tabs_of(window.id).len() == 1 {
            return Err(Error::refused("that is the session's only tab", "reverie stop").into());
        }
        self.input_sent = true;
        window.close_tab(&self.page.target).await
    }

    pub async fn fall_back_to_current_tab(&mut self) -> Attempt<Effect> {
        self.remarks.push(Effect::TAB_CLOSED.to_owned());
        let Some(current) = self.page.window.with(|window| window.current.clone()) else {
            return Ok(self.happenings());
        };
        self.move_to(current);
        self.remarks.push(format!("now in tab {}", self.page.number()));
        self.show_all_anew().await?;
        self.report().await
    }

    async fn show_all_anew(&mut self) -> Attempt<()> {
        self.page.run(&self.page.top().await?, "forgetBaseline", json!([])).await
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_is_read_as_a_person_means_it() {
        let resolved = |typed| super::resolve_url(typed, "http://a.test/shop/cart").map(String::from).ok();
        assert_eq!(resolved("/admin/").as_deref(), Some("http://a.test/admin/"));
        assert_eq!(resolved("next.html").as_deref(), Some("http://a.test/shop/next.html"));
        assert_eq!(resolved("localhost:3000/x").as_deref(), Some("http://localhost:3000/x"));
        assert_eq!(resolved("example.test/x").as_deref(), Some("https://example.test/x"));
        assert_eq!(resolved("javascript:alert(1)"), None);
    }
}
