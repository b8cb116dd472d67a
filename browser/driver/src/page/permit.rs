//! What the site policy lets a command do in a tab, and what it stopped meanwhile.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use reverie_core::Result;
use reverie_core::page::{Action, Control, Effect, FIRST_PERSONAL_TAB};
use reverie_core::policy::{Denial, Policy, Tier};
use serde_json::json;

use super::Page;
use super::act::Doing;
use super::navigate::resolve_url;
use crate::browser::block::{Blocked, BlockedKind};
use crate::browser::state::{Document, Tab};
use crate::trouble::{Attempt, Trouble};

/// An action may go on this much longer than its own timeout, while it settles.
const SEAL_OUTLASTS_MS: u128 = 60_000;
const HOSTS_NAMED: usize = 3;

impl Page<'_> {
    /// `None` if it allows everything.
    pub(super) fn policy(&self) -> Option<Policy> {
        self.window.with(|window| (!window.policy.is_open()).then(|| window.policy.clone()))
    }

    /// A tab that has closed is for the command itself to report.
    fn judge(&self, admit: impl FnOnce(&Tab) -> Result<(), Denial>) -> Result<(), Denial> {
        self.tab(|tab| admit(tab)).unwrap_or(Ok(()))
    }

    pub fn permit_reading(&self) -> Result<(), Denial> {
        self.judge(|tab| tab.admit(None, Tier::Read))
    }

    /// A picture shows every frame.
    pub fn permit_picture(&self) -> Result<(), Denial> {
        self.judge(|tab| tab.admit_every_frame(Tier::Read))
    }

    pub(super) fn permit_reading_of(&self, document: &Document) -> Result<()> {
        Ok(self.judge(|tab| tab.admit(Some(&document.frame), Tier::Read))?)
    }

    /// To be asked before [`Self::perform`]. A refusal is kept for [`crate::Window::take_blocked`].
    pub async fn permit(&self, action: &Action, targets: &[Control]) -> Result<()> {
        let Some(policy) = self.policy() else { return Ok(()) };
        let needed = policy.needed_for(action);
        if needed == Tier::Full && !matches!(action, Action::Dialog { .. } | Action::CloseTab) {
            // It will be done to the page that the tab is on its way to.
            self.permit_reading().map_err(|denial| self.refuse(denial))?;
            self.top().await?;
        }
        let in_own_place = |tab: &Tab| {
            if targets.is_empty() {
                tab.admit(None, needed)?;
            }
            let mut documents = targets.iter().map(|target| tab.document(target.handle.document));
            documents.try_for_each(|document| tab.admit(document.map(|it| it.frame.as_str()), needed))
        };
        let beyond = match action {
            Action::Goto { url } | Action::OpenTab { url, .. } => {
                policy.admit_address(resolve_url(url, &self.url())?.as_str())
            }
            // The protocol reaches into every frame.
            Action::Cdp { method, params } => {
                self.judge(|tab| tab.admit_every_frame(Tier::Full)).and(policy.admit_raw(method, params))
            }
            Action::Dialog { .. } => self.judge(|tab| policy.admit_page(&tab.sites.of_dialog, needed, "of the dialog")),
            _ => Ok(()),
        };
        Ok(self.judge(in_own_place).and(beyond).map_err(|denial| self.refuse(denial))?)
    }

    pub(super) fn refuse(&self, denial: Denial) -> Trouble {
        let tab = Some(self.number());
        self.window.with(|window| window.note_blocked(BlockedKind::Action, tab, denial.clone()));
        Trouble::Said(denial.error)
    }

    /// Closes the frames that are not `full` to input, which a click on what holds one, or a key, would reach.
    pub(super) async fn seal(&self, action: &Action) -> Vec<(Document, Denial)> {
        let is_aimless = matches!(action, Action::Dialog { .. } | Action::Eval { .. } | Action::CloseTab);
        // In a person's browser the extension sees to it, and a seal would stop the person too.
        if is_aimless || self.policy().is_none_or(|policy| policy.personal || policy.needed_for(action) < Tier::Full) {
            return Vec::new();
        }
        let protected = |tab: &mut Tab| {
            let with_denial = |each: &Document| Some((each.clone(), tab.admit(Some(&each.frame), Tier::Full).err()?));
            tab.documents.values().filter_map(with_denial).collect::<Vec<_>>()
        };
        let sealed = self.tab(protected).unwrap_or_default();
        let longest_ms = (self.patience.as_millis() + SEAL_OUTLASTS_MS) as u64;
        self.tell_sealed(&sealed, "seal", json!([longest_ms])).await;
        sealed
    }

    /// A frame that is hung hears of it before it hears of any input.
    async fn tell_sealed(&self, sealed: &[(Document, Denial)], call: &str, arguments: serde_json::Value) -> Vec<bool> {
        let briefly = self.given(Default::default());
        let calls = sealed.iter().map(|(document, _)| briefly.run::<Option<bool>>(document, call, arguments.clone()));
        join_all(calls).await.into_iter().map(|answer| matches!(answer, Ok(Some(true)))).collect()
    }
}

impl Doing<'_> {
    /// An action whose input or next page was stopped has not done what was asked. Lesser requests get a remark.
    pub async fn heed_policy(
        &self,
        action: &Action,
        sealed: Vec<(Document, Denial)>,
        effect: Attempt<Effect>,
    ) -> Attempt<Effect> {
        if self.page.policy().is_none() {
            return effect;
        }
        let hits = self.page.tell_sealed(&sealed, "unseal", json!([])).await;
        if let Some(((_, denial), _)) = sealed.into_iter().zip(hits).find(|(_, was_hit)| *was_hit) {
            return Err(self.page.refuse(denial));
        }
        let (blocked, own) = (self.page.window.with(|window| window.blocked.clone()), self.page.number());
        // A tab that the action opened may be closed again by now.
        let is_new = |tab| (self.tabs_before + 1..FIRST_PERSONAL_TAB).contains(&tab);
        let is_ours = |each: &&Blocked| each.tab.is_some_and(|tab| own == 0 || tab == own || is_new(tab));
        let ours: Vec<_> = blocked.iter().filter(is_ours).collect();
        if let Some(load) = ours.iter().find(|each| each.kind == BlockedKind::Load) {
            let mut error = load.denial.error.clone();
            error.message.push_str(", so the page that this led to was not loaded");
            return Err(error.into());
        }
        let mut effect = effect?;
        if !matches!(action, Action::CloseTab | Action::Dialog { .. }) && !effect.moved_tab() {
            self.page.permit_reading().map_err(|denial| self.page.refuse(denial))?;
        }
        let hosts: BTreeSet<_> = ours.iter().filter_map(|each| each.denial.host.as_deref()).collect();
        if !hosts.is_empty() {
            let named = Vec::from_iter(hosts.iter().copied().take(HOSTS_NAMED)).join(", ");
            let more = if hosts.len() > HOSTS_NAMED { " and more" } else { "" };
            effect.remarks.push(format!("the site policy blocked requests to {named}{more}"));
        }
        Ok(effect)
    }
}
