//! Putting a window under a site policy.

use std::time::Duration;

use futures_util::future::join_all;
use reverie_core::Result;
use reverie_core::policy::{Policy, Tier};

use crate::browser::block::{self, Blocked};
use crate::browser::state::State;
use crate::browser::{attach, intercept, workers};
use crate::cdp::fetch;
use crate::{TabInfo, Window};

/// A hung page never confirms. Its requests are paused by the browser process all the same.
const CONFIRMED_WITHIN: Duration = Duration::from_secs(5);

impl State {
    /// The only way to change a window's policy, as each of its tabs has a copy.
    pub fn set_policy(&mut self, window: u32, policy: &Policy) {
        self.windows.entry(window).and_modify(|window| window.policy = policy.clone());
        for tab in self.tabs.values_mut().filter(|tab| tab.window == window) {
            tab.sites.policy = policy.clone();
            tab.withhold_dialog();
            if tab.admit_every_frame(Tier::Read).is_err() {
                // A wait would name those that are still open.
                tab.requests.forget_page();
            }
        }
    }
}

impl Window {
    pub fn policy(&self) -> Policy {
        self.with(|window| window.policy.clone())
    }

    /// It holds in every tab and frame, from when this returns.
    pub async fn set_policy(&self, policy: Policy) -> Result<()> {
        self.shared.state.lock().set_policy(self.id, &policy);
        if block::reaches_workers(&policy) {
            attach::to_every_tab(&self.shared).await?;
        }
        self.hold_requests().await;
        Ok(())
    }

    async fn hold_requests(&self) {
        let mut replies = Vec::new();
        {
            let (state, wire) = (self.shared.state.lock(), &self.shared.wire);
            let window = &state.windows[&self.id];
            for (session, tab) in state.sessions.iter().filter_map(|(id, target)| Some((id, state.tabs.get(target)?))) {
                if tab.window == self.id {
                    replies.extend(attach::hold_to_policy(wire, session, window, tab));
                    if !intercept::is_needed(window, tab) {
                        replies.push(wire.send(session, &fetch::DisableParams::default()));
                    }
                }
            }
            for (session, worker) in state.workers.iter().filter(|(_, worker)| worker.window == self.id) {
                let reply = workers::hold(wire, session, worker, &window.policy);
                // A service worker that is asleep answers only when it wakes.
                replies.extend((worker.kind != workers::SERVICE).then_some(reply));
            }
        }
        let _ = tokio::time::timeout(CONFIRMED_WITHIN, join_all(replies)).await;
    }

    /// What the policy has stopped since this was last asked.
    pub fn take_blocked(&self) -> Vec<Blocked> {
        self.with(|window| std::mem::take(&mut window.blocked))
    }

    /// Leaves a denied tab nothing but its number.
    pub(crate) fn withhold_denied(&self, mut tabs: Vec<TabInfo>) -> Vec<TabInfo> {
        let state = self.shared.state.lock();
        let (policy, open) = (&state.windows[&self.id].policy, state.tabs_of(self.id));
        for info in &mut tabs {
            let is_denied_now = open.iter().any(|(_, tab)| tab.number == info.id && tab.is_denied());
            if is_denied_now || policy.tier_of(&info.url) == Tier::Deny {
                (info.url, info.title, info.blocked) = (String::new(), String::new(), true);
            }
        }
        tabs
    }
}
