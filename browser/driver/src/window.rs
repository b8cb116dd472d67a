//! One user's tabs and cookies in a browser.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reverie_core::text::{clip, quoted};
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::browser::state::{State, Tab, WindowState};
use crate::browser::{Shared, intercept};
use crate::cdp::browser::{SetDownloadBehaviorBehavior, SetDownloadBehaviorParams};
use crate::cdp::target;
use crate::page::overlay::Overlay;
use crate::refs::Refs;
use crate::trouble::{Attempt, Trouble};
use crate::wire::ROOT;
use crate::{Page, Route, WindowOptions, runtime};

const TAB_PATIENCE: Duration = Duration::from_secs(30);

pub struct Window {
    pub(crate) shared: Arc<Shared>,
    pub(crate) id: u32,
    pub(crate) refs: Mutex<Refs>,
    pub(crate) overlay: Mutex<Overlay>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TabInfo {
    pub id: u32,
    pub url: String,
    pub title: String,
    pub current: bool,
    pub isolated: bool,
    /// The site policy denies it, so it has no address or title.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocked: bool,
}

reverie_core::texts!(TabInfo { url, title; id, current, isolated, blocked });

impl std::fmt::Display for TabInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (mark, jar) = (if self.current { '*' } else { ' ' }, if self.isolated { " isolated" } else { "" });
        if self.blocked {
            return write!(f, "{mark} {} (denied by the site policy){jar}", self.id);
        }
        write!(f, "{mark} {} {} {}{jar}", self.id, clip(&self.url, 200), quoted(&clip(&self.title, 80)))
    }
}

impl Window {
    pub(crate) async fn open(shared: Arc<Shared>, options: WindowOptions) -> Attempt<Self> {
        let use_profile = options.use_profile;
        let window = Self::add(shared, WindowState { options, ..WindowState::default() });
        let context = window.add_context(use_profile).await?;
        let target = window.open_blank_tab(context, false).await?;
        window.with(|window| window.current = Some(target));
        Ok(window)
    }

    pub(crate) fn add(shared: Arc<Shared>, window: WindowState) -> Self {
        let id = shared.state.lock().new_id();
        shared.state.lock().windows.insert(id, window);
        Self { shared, id, refs: Mutex::default(), overlay: Mutex::default() }
    }

    pub(crate) fn with<T>(&self, change: impl FnOnce(&mut WindowState) -> T) -> T {
        change(self.shared.state.lock().windows.get_mut(&self.id).expect("a window's state lives as long as it does"))
    }

    /// Adds a cookie jar.
    pub(crate) async fn add_context(&self, of_profile: bool) -> Attempt<Option<String>> {
        let options = self.with(|window| window.options.clone());
        let mut context = None;
        if !of_profile {
            let dispose_on_detach = Some(self.shared.state.lock().is_remote);
            let create = target::CreateBrowserContextParams {
                dispose_on_detach,
                proxy_bypass_list: options.proxy.as_ref().map(|_| crate::launch::PROXY_EVERYTHING.to_owned()),
                proxy_server: options.proxy,
                ..Default::default()
            };
            let created: target::CreateBrowserContextReturns = self.shared.call(&create).await?.parse()?;
            context = Some(String::from(created.browser_context_id));
        }
        let save_downloads = SetDownloadBehaviorParams {
            behavior: SetDownloadBehaviorBehavior::AllowAndName,
            browser_context_id: context.clone().map(Into::into),
            download_path: Some(options.download_dir.display().to_string()),
            events_enabled: Some(true),
        };
        self.shared.wire.send(ROOT, &save_downloads);
        self.with(|window| window.contexts.push(context.clone()));
        Ok(context)
    }

    /// The cookie jar for a new tab.
    pub(crate) async fn jar_for(&self, isolated: bool) -> Attempt<Option<String>> {
        if isolated { self.add_context(false).await } else { Ok(self.with(|window| window.contexts[0].clone())) }
    }

    pub(crate) async fn open_blank_tab(&self, context: Option<String>, background: bool) -> Attempt<String> {
        let create = target::CreateTargetParams {
            browser_context_id: context.map(Into::into),
            background: Some(background),
            ..target::CreateTargetParams::new("about:blank")
        };
        let target = String::from(self.shared.call(&create).await?.parse::<target::CreateTargetReturns>()?.target_id);
        // Navigating while the set-up commands are still in flight loses some of them, or crashes the tab.
        let is_set_up = |state: &mut State| Some(state.tabs.get(&target)?.documents.get(&target)?.session.clone());
        let session = self.shared.until(Instant::now() + TAB_PATIENCE, is_set_up).await.ok_or(Trouble::Unresponsive)?;
        let caught_up = self.shared.wire.send(&session, &runtime::EvaluateParams::new("0"));
        tokio::time::timeout(TAB_PATIENCE, caught_up).await.map_err(|_| Trouble::Unresponsive)??;
        Ok(target)
    }

    pub(crate) async fn close_tab(&self, target: &str) -> Attempt<()> {
        self.shared.call(&target::CloseTargetParams::new(target.to_owned())).await?;
        let closed =
            self.shared.until(Instant::now() + TAB_PATIENCE, |state| (!state.tabs.contains_key(target)).then_some(()));
        closed.await.ok_or(Trouble::Unresponsive)
    }

    pub(crate) fn target_of(&self, number: u32) -> Result<String> {
        let state = self.shared.state.lock();
        let found = state.tabs_of(self.id).into_iter().find(|(_, tab)| tab.number == number);
        found
            .map(|(target, _)| target.clone())
            .ok_or_else(|| Error::refused(format!("there is no tab {number}"), "reverie tabs"))
    }

    /// A tab, or the current one, for a command that may wait up to `patience`.
    pub async fn page(&self, tab: Option<u32>, patience: Duration) -> Result<Page<'_>> {
        let attached =
            tab.map_or_else(|| self.with(|window| window.current.clone()).map(Ok), |tab| Some(self.target_of(tab)));
        let target = match (attached, self.guest()) {
            (Some(Err(_)) | None, Some(guest)) => self.claim(guest, tab).await?,
            (Some(target), _) => target?,
            // The last tab was closed, by a person or by its own script.
            (None, None) => {
                let target = self.open_blank_tab(self.with(|window| window.contexts[0].clone()), false).await?;
                self.with(|window| window.current.insert(target).clone())
            }
        };
        Ok(Page::new(self, target, patience))
    }

    /// Answered without the pages' help, so a hung one holds nothing up.
    pub async fn tabs(&self) -> Vec<TabInfo> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Described {
            target_info: Titled,
        }
        #[derive(Deserialize)]
        struct Titled {
            title: String,
        }

        let (current, main_context) = self.with(|window| (window.current.clone(), window.contexts[0].clone()));
        let describe = |(target, tab): (&String, &Tab)| {
            let (current, isolated) = (current.as_ref() == Some(target), tab.context != main_context);
            let info = TabInfo { id: tab.number, url: tab.url.clone(), current, isolated, ..TabInfo::default() };
            (info, self.shared.wire.send(ROOT, &target::GetTargetInfoParams { target_id: Some(target.clone().into()) }))
        };
        let asked: Vec<_> = self.shared.state.lock().tabs_of(self.id).into_iter().map(describe).collect();
        let deadline = Instant::now() + Duration::from_secs(2);
        let mut tabs = Vec::new();
        for (info, reply) in asked {
            let answer =
                tokio::time::timeout_at(deadline, reply).await.ok().and_then(|answer| answer.ok()?.parse().ok());
            tabs.push(TabInfo { title: answer.map_or_default(|it: Described| it.target_info.title), ..info });
        }
        self.withhold_denied(tabs)
    }

    pub fn routes(&self) -> Vec<Route> {
        self.with(|window| window.routes.clone())
    }

    /// Later routes win. They hold in every tab and frame, from when this returns.
    pub async fn set_routes(&self, routes: Vec<Route>) {
        self.with(|window| window.routes = routes);
        let replies: Vec<_> = {
            let state = self.shared.state.lock();
            let is_ours = |target: &String| state.tabs.get(target).is_some_and(|tab| tab.window == self.id);
            let sessions = state.sessions.iter().filter(|(_, target)| is_ours(target));
            sessions.map(|(session, _)| intercept::enable(&self.shared.wire, session)).collect()
        };
        let _ = tokio::time::timeout(Duration::from_secs(2), futures_util::future::join_all(replies)).await;
    }

    /// Drops its tabs and cookies. The profile's own stay until the browser closes.
    pub async fn close(&self) {
        if let Some(guest) = self.guest() {
            return self.leave(guest).await;
        }
        for context in self.with(|window| window.contexts.clone()).into_iter().flatten() {
            let _ = self.shared.call(&target::DisposeBrowserContextParams::new(context)).await;
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.shared.state.lock().windows.remove(&self.id);
    }
}
