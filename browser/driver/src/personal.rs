//! A person's own browser, behind the extension. The extension answers as a browser would, and this is what differs.
//!
//! A window there has no cookies of its own and begins with no tab. It is attached only to the tabs that it opens or names.

use std::sync::Arc;
use std::time::Duration;

use reverie_core::page::FIRST_PERSONAL_TAB;
use reverie_core::policy::{Denial, Policy, Rule, Tier};
use reverie_core::{Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::browser::Shared;
use crate::browser::state::{State, WindowState};
use crate::cdp::target;
use crate::trouble::{Attempt, Trouble};
use crate::wire::ROOT;
use crate::{BlockedKind, Browser, Window, WindowOptions};

const EXTENSION_PATIENCE: Duration = Duration::from_secs(20);

/// Who a window of a personal browser is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Guest {
    /// The extension remembers the current tab under this name, also for the next daemon.
    pub name: String,
    /// It uses only tabs that it opens, and closes them when it ends.
    pub keeps_to_itself: bool,
}

/// Any tab of a personal browser. Of one that the policy denies, nothing is known but that it is there.
#[derive(Clone, Debug, Deserialize)]
pub struct PersonalTab {
    /// The extension's number for it.
    pub id: u32,
    /// The person is looking at it.
    pub active: bool,
    pub tier: Tier,
    #[serde(default)]
    pub url: String,
    #[serde(default)]
    pub title: String,
    pub group: Option<u32>,
    #[serde(default)]
    target: String,
}

/// The scripts that the driver puts in pages. The extension lets only these run where the agent may just read.
pub fn page_scripts() -> Value {
    use crate::browser::attach::{SCRIPT, TIMERS};
    json!({ "isolated": SCRIPT, "mainWorld": TIMERS, "call": crate::page::script::CALL_FOR_JSON })
}

async fn ask<T: DeserializeOwned>(shared: &Shared, what: &str, params: Value) -> Attempt<T> {
    let reply = shared.wire.send_raw(ROOT, &format!("Reverie.{what}"), &params);
    let silent = |_| Error::failed("the extension is not answering", "reverie extension --reload");
    tokio::time::timeout(EXTENSION_PATIENCE, reply).await.map_err(silent)??.parse()
}

impl Browser {
    /// Asks the extension for what only it can do.
    pub async fn ask_extension<T: DeserializeOwned>(&self, what: &str, params: Value) -> Result<T> {
        Ok(ask(&self.shared, what, params).await?)
    }

    pub async fn personal_tabs(&self) -> Result<Vec<PersonalTab>> {
        #[derive(Deserialize)]
        struct Listed {
            tabs: Vec<PersonalTab>,
        }
        self.ask_extension("tabs", json!({})).await.map(|listed: Listed| listed.tabs)
    }

    pub async fn personal_policy(&self) -> Result<Policy> {
        self.ask_extension("policy", json!({})).await.map(|stored: Value| Policy::personal(&stored))
    }

    /// The extension keeps the rule, until the person changes it.
    pub async fn tighten_personal_policy(&self, rule: &Rule) -> Result<Policy> {
        self.ask_extension("tighten", json!(rule)).await.map(|stored: Value| Policy::personal(&stored))
    }
}

impl Window {
    pub(crate) async fn open_as_guest(shared: Arc<Shared>, options: WindowOptions, guest: Guest) -> Attempt<Self> {
        let policy = Policy::personal(&ask(&shared, "policy", json!({})).await?);
        let contexts = vec![Some(guest.name)];
        // Only the extension can tell the agent's requests from the person's.
        Ok(Self::add(
            shared,
            WindowState { options, contexts, policy, leaves_tabs_alone: true, ..WindowState::default() },
        ))
    }

    pub(crate) fn guest(&self) -> Option<Guest> {
        self.with(|window| window.options.guest.clone())
    }

    pub fn has_current_tab(&self) -> bool {
        self.with(|window| window.current.is_some())
    }

    /// Opens a blank tab, and returns its number.
    pub async fn add_tab(&self, isolated: bool, background: bool) -> Result<u32> {
        let target = self.open_blank_tab(self.jar_for(isolated).await?, background).await?;
        let number = self.shared.state.lock().tabs.get(&target).map(|tab| tab.number);
        self.with(|window| window.current = Some(target));
        Ok(number.ok_or(Trouble::TabClosed)?)
    }

    /// Takes back a tab that [`Self::add_tab`] opened for a page that did not load.
    pub async fn discard_tab(&self, number: u32) -> Result<()> {
        Ok(self.close_tab(&self.target_of(number)?).await?)
    }

    /// What this window calls a tab, if it has used it, and whether that is its current one.
    pub fn knows(&self, tab: &PersonalTab) -> Option<(u32, bool)> {
        let attached = self.shared.state.lock().tabs.get(&tab.target).map(|tab| (tab.window, tab.number));
        self.with(|window| {
            let own = attached.filter(|(owner, _)| *owner == self.id).map(|(_, number)| number);
            let number = own.or(window.inherited_tabs.get(&tab.target).copied())?;
            Some((number, window.current.as_ref() == Some(&tab.target)))
        })
    }

    /// Attaches to a tab: the one named, or else the one that it was last in, or else the one that the person is looking at.
    pub(crate) async fn claim(&self, guest: Guest, number: Option<u32>) -> Result<String> {
        #[derive(Deserialize)]
        struct Attached {
            target: String,
        }

        let missing = |number| Error::refused(format!("there is no tab {number}"), "reverie tabs");
        let tab = match number {
            Some(number) if number >= FIRST_PERSONAL_TAB && guest.keeps_to_itself => return Err(missing(number)),
            Some(number) if number < FIRST_PERSONAL_TAB => {
                let was_own = |window: &mut WindowState| {
                    window.inherited_tabs.iter().find(|(_, own)| **own == number).map(|(target, _)| target.clone())
                };
                json!(self.with(was_own).ok_or_else(|| missing(number))?)
            }
            number => json!(number),
        };
        let is_current = !self.has_current_tab();
        let params = json!({ "owner": guest.name, "tab": tab, "isCurrent": is_current });
        let Attached { target } = ask(&self.shared, "attach", params).await?;
        if is_current {
            self.with(|window| window.current = Some(target.clone()));
        }
        Ok(target)
    }

    /// The next window of this name begins afresh, in the tab that the person is looking at.
    pub async fn forget_current_tab(&self) {
        if let Some(guest) = self.guest() {
            let _ = ask::<Value>(&self.shared, "leave", json!({ "owner": guest.name })).await;
        }
    }

    /// Lets go of every tab.
    pub(crate) async fn leave(&self, guest: Guest) {
        if guest.keeps_to_itself {
            let own: Vec<_> = self.shared.state.lock().tabs_of(self.id).iter().map(|tab| tab.0.clone()).collect();
            for target in own {
                let _ = self.close_tab(&target).await;
            }
            self.forget_current_tab().await;
        }
        // Another window may have the name before this one is dropped.
        self.with(|window| window.contexts = vec![Some(String::new())]);
        let _ = self.shared.call(&target::DisposeBrowserContextParams::new(guest.name)).await;
    }
}

/// The extension has let go of a tab that is still open. It keeps its number, and no other tab stands in for it.
pub(crate) fn note_released(state: &mut State, session: &str) -> Option<()> {
    let target = state.sessions.get(session)?;
    let tab = state.tabs.get(target)?;
    let window = state.windows.get_mut(&tab.window)?;
    window.inherited_tabs.insert(target.clone(), tab.number);
    window.current.take_if(|current| current == target);
    Some(())
}

/// The extension enforces the policy. This copy lets a command be refused before it begins.
pub(crate) fn mirror_policy(state: &mut State, stored: &Value) {
    for window in Vec::from_iter(state.windows.keys().copied()) {
        state.set_policy(window, &Policy::personal(stored));
    }
}

/// Something that the extension stopped.
#[derive(Deserialize)]
pub(crate) struct Denied {
    owner: Option<String>,
    kind: BlockedKind,
    host: Option<String>,
    message: String,
    hint: String,
}

pub(crate) fn note_denied(state: &mut State, session: &str, denied: Denied) -> Option<()> {
    let Denied { owner, kind, host, message, hint } = denied;
    let tab = state.sessions.get(session).and_then(|target| state.tabs.get(target)).map(|tab| tab.number);
    let (window, _) = state.owner_of(&owner)?;
    state.windows.get_mut(&window)?.note_blocked(kind, tab, Denial { host, error: Error::refused(message, hint) });
    Some(())
}
