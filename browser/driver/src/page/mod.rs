//! One tab, for the length of one command.

mod act;
mod check;
mod editors;
mod evaluate;
mod fields;
mod find;
mod keyboard;
pub(crate) mod navigate;
pub(crate) mod overlay;
mod permit;
mod pointer;
mod pose;
mod read;
mod report;
pub(crate) mod screenshot;
pub(crate) mod script;
mod settle;
pub(crate) mod storage;

use std::time::Duration;

use chromiumoxide::Command;
use reverie_core::Result;
use reverie_core::page::Situation;
use tokio::time::Instant;

pub use act::Outcome;
pub use report::Observation;

use crate::browser::Shared;
use crate::browser::downloads::Progress;
use crate::browser::state::{Document, State, Tab, WindowState};
use crate::trouble::{Attempt, Trouble};
use crate::wire::{Answer, Reply};
use crate::{ConsoleLine, NetworkLine, Window};

/// A call that is made as time runs out still gets this long, or a short timeout would call a sound page hung.
const LAST_CALL: Duration = Duration::from_millis(1500);
const NAVIGATION_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Page<'w> {
    window: &'w Window,
    target: String,
    patience: Duration,
    deadline: Instant,
}

impl<'w> Page<'w> {
    pub(crate) fn new(window: &'w Window, target: String, patience: Duration) -> Self {
        Self { window, target, patience, deadline: Instant::now() + patience }
    }

    /// The same tab with a fresh allowance of time.
    fn given(&self, patience: Duration) -> Self {
        Self::new(self.window, self.target.clone(), patience)
    }

    /// Empty if the site policy denies the tab.
    pub fn url(&self) -> String {
        self.tab(|tab| tab.shown_url()).unwrap_or_default()
    }

    pub fn number(&self) -> u32 {
        self.tab(|tab| tab.number).unwrap_or_default()
    }

    pub fn situation(&self) -> Result<Situation> {
        let saved = |window: &mut WindowState| {
            window.downloads.iter().filter(|each| matches!(each.progress, Progress::Saved(_))).count()
        };
        let (tabs_opened, downloads) = self.window.with(|window| (window.tabs_opened as usize, saved(window)));
        Ok(self.tab(|tab| {
            let document = tab.documents.get(&self.target).map(|top| top.id);
            Situation {
                url: tab.shown_url(),
                document,
                http_status: tab.http_status,
                dialog: tab.dialog.clone(),
                tabs_opened,
                downloads,
            }
        })?)
    }

    pub fn console(&self) -> Result<Vec<ConsoleLine>> {
        Ok(self.tab(|tab| tab.console_since(Default::default()).cloned().collect())?)
    }

    pub fn network(&self) -> Result<Vec<NetworkLine>> {
        Ok(self.tab(|tab| tab.network_since(Default::default()).cloned().collect())?)
    }

    fn shared(&self) -> &'w Shared {
        &self.window.shared
    }

    fn tab<T>(&self, read: impl FnOnce(&mut Tab) -> T) -> Attempt<T> {
        self.shared().state.lock().tabs.get_mut(&self.target).map(read).ok_or(Trouble::TabClosed)
    }

    fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// Sends a command to the tab's own session.
    fn send(&self, command: &impl Command) -> Attempt<Reply> {
        Ok(self.shared().wire.send(&self.tab(|tab| tab.session.clone())?, command))
    }

    async fn call(&self, command: &impl Command) -> Attempt<Answer> {
        self.answer(self.send(command)?).await
    }

    /// Waits for a reply, unless something happens that means none will come.
    async fn answer(&self, reply: Reply) -> Attempt<Answer> {
        let deadline = self.deadline.max(Instant::now() + LAST_CALL);
        tokio::select! {
            biased;
            answer = reply => answer.map_err(|trouble| self.interruption(&self.shared().state.lock()).unwrap_or(trouble)),
            trouble = self.shared().until(deadline, |state| self.interruption(state)) => Err(trouble.unwrap_or_else(|| self.lateness())),
        }
    }

    fn interruption(&self, state: &State) -> Option<Trouble> {
        match state.tabs.get(&self.target) {
            _ if state.is_closed => Some(Trouble::BrowserGone),
            None => Some(Trouble::TabClosed),
            Some(tab) if tab.has_crashed => Some(Trouble::Crashed),
            Some(tab) => tab.dialog.clone().map(Trouble::Dialog),
        }
    }

    fn lateness(&self) -> Trouble {
        let loading =
            self.tab(|tab| tab.navigation().filter(|url| tab.may_tell_of(url)).map(str::to_owned)).ok().flatten();
        loading.map_or(Trouble::Unresponsive, Trouble::StillLoading)
    }

    /// The top document, once no navigation is about to replace it.
    async fn top(&self) -> Attempt<Document> {
        let deadline = self.deadline.max(Instant::now() + LAST_CALL);
        let ask = |state: &mut State| {
            let tab = state.tabs.get(&self.target).filter(|tab| tab.navigation().is_none());
            self.interruption(state).map(Err).or_else(|| tab?.documents.get(&self.target).cloned().map(Ok))
        };
        while Instant::now() < deadline {
            // A navigation that never begins lapses without an event.
            if let Some(top) = self.shared().until(Instant::now() + Duration::from_millis(50), ask).await {
                return top;
            }
        }
        Err(self.lateness())
    }

    fn document(&self, id: u32) -> Attempt<Document> {
        self.tab(|tab| tab.document(id).cloned())?.ok_or(Trouble::Stale)
    }

    /// Waits a little before trying again: briefly at first, as most things are about to be ready.
    async fn back_off(&self, attempt: u32) {
        tokio::time::sleep(Duration::from_millis(u64::from(attempt * 5 + 5).min(50))).await;
    }
}
