//! The daemon's connections to the browsers that are running.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reverie_core::text::quoted;
use reverie_core::{Error, ErrorKind, Result};
use reverie_driver::Browser;

use super::roster::{self, Greeting};
use crate::daemon::Context;
use crate::home::Home;

/// Long enough for an extension that is reloading to come back.
const RETURNS_WITHIN: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Link {
    pub greeting: Greeting,
    pub browser: Arc<Browser>,
}

#[derive(Default)]
pub struct Browsers {
    links: Mutex<HashMap<String, Link>>,
    /// Held while a session is opened in one of them.
    pub(super) opening: tokio::sync::Mutex<()>,
}

impl Browsers {
    fn link(&self, home: &Home, id: &str) -> Option<Link> {
        if let Some(link) = self.links.lock().get(id).filter(|link| link.browser.is_connected()) {
            return Some(link.clone());
        }
        let (greeting, stream) = tokio::task::block_in_place(|| roster::greet(home, id))?;
        let link = Link { greeting, browser: Arc::new(Browser::relayed(stream).ok()?) };
        let mut links = self.links.lock();
        links.retain(|_, link| link.browser.is_connected());
        Some(links.entry(id.to_owned()).or_insert(link).clone())
    }

    pub fn all(&self, home: &Home) -> Vec<Link> {
        roster::ids(home).filter_map(|id| self.link(home, &id)).collect()
    }

    pub async fn get(&self, home: &Home, id: &str) -> Result<Link> {
        let (is_known, deadline) = (roster::ids(home).any(|known| known == id), Instant::now() + RETURNS_WITHIN);
        while is_known && Instant::now() < deadline {
            if let Some(link) = self.link(home, id) {
                return link.greeting.require_current().map(|()| link);
            }
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
        Err(Error::new(ErrorKind::NoSession, format!("no browser {} is connected", quoted(id)), "reverie browsers"))
    }
}

impl Link {
    /// The browser that `--browser` names, or else all of them.
    pub async fn named_or_all(cx: &Context) -> Result<Vec<Self>> {
        let (browsers, home) = (&cx.daemon.browsers, &cx.daemon.home);
        match cx.named_browser()? {
            Some(id) => Ok(vec![browsers.get(home, &id).await?]),
            None => Ok(browsers.all(home)),
        }
    }

    /// For a command that makes sense only in the user's browser.
    pub async fn named_or_only(cx: &Context) -> Result<Self> {
        let none = || Error::new(ErrorKind::NoSession, "no browser is connected", "reverie extension");
        let link = Self::only(Self::named_or_all(cx).await?)?.ok_or_else(none)?;
        link.greeting.require_current().map(|()| link)
    }

    pub(super) fn only(mut links: Vec<Self>) -> Result<Option<Self>> {
        if links.len() > 1 {
            let ids: Vec<_> = links.iter().map(|link| link.greeting.id.as_str()).collect();
            let message = format!("several browsers are connected: {}", ids.join(", "));
            return Err(Error::refused(message, "name one with --browser <ID>"));
        }
        Ok(links.pop())
    }
}
