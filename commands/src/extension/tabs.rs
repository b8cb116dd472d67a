//! The tabs of a user's browser, as a project knows them.

use std::fmt;

use reverie_core::policy::Tier;
use reverie_core::{Error, Result, texts};
use reverie_driver::{PersonalTab, TabInfo};
use serde::Serialize;

use super::Link;
use crate::daemon::Context;
use crate::session::Key;

#[derive(Serialize)]
pub struct BrowserTab {
    pub browser: String,
    #[serde(flatten)]
    pub tab: TabInfo,
    /// The person is looking at it.
    active: bool,
    tier: Tier,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<u32>,
    /// What the extension calls it. A session numbers the tabs that it opens from 1.
    #[serde(skip)]
    number: u32,
}

texts!(BrowserTab { tab; browser, active, tier, group, number });

impl fmt::Display for BrowserTab {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.tab, if self.tier == Tier::Read { " read-only" } else { "" })?;
        self.group.iter().try_for_each(|group| write!(f, " g{group}"))?;
        f.write_str(if self.active { " active" } else { "" })
    }
}

impl Link {
    pub async fn tabs(&self, cx: &Context) -> Result<Vec<BrowserTab>> {
        self.greeting.require_current()?;
        let session = cx.daemon.sessions.get(&Key::in_browser(cx.project(), &self.greeting.id)).ok();
        session.iter().for_each(|session| cx.redact_with(session.redactor.clone()));
        let describe = |tab: PersonalTab| {
            let (id, current) = session.as_ref().and_then(|it| it.window.knows(&tab)).unwrap_or((tab.id, false));
            let PersonalTab { id: number, active, tier, url, title, group, .. } = tab;
            let tab = TabInfo { id, url, title, current, isolated: false, blocked: tier == Tier::Deny };
            BrowserTab { browser: self.greeting.id.clone(), tab, active, tier, group, number }
        };
        Ok(self.browser.personal_tabs().await?.into_iter().map(describe).collect())
    }

    /// The extension's numbers for the tabs that `tabs` lists under these ids.
    pub async fn numbers_of(&self, cx: &Context, ids: &[u32]) -> Result<Vec<u32>> {
        let tabs = self.tabs(cx).await?;
        let number = |id: &u32| {
            let found = tabs.iter().find(|each| [each.tab.id, each.number].contains(id));
            found.map(|each| each.number).ok_or_else(|| Error::refused(format!("there is no tab {id}"), "reverie tabs"))
        };
        ids.iter().map(number).collect()
    }
}
