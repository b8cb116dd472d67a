//! A tab's recent console messages and requests.

use std::collections::VecDeque;
use std::fmt;

use reverie_core::page::Traffic;
use reverie_core::policy::Tier;
use reverie_core::text::{clip, quoted};
use serde::{Deserialize, Serialize};

use super::state::Tab;
use crate::page::script::{ExceptionDetails, RemoteObject};

const LINES_KEPT: usize = 500;
const LINES_PER_ACTION: usize = 20;
const MAX_CHARS: usize = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConsoleLine {
    pub time_ms: u64,
    /// `error` includes uncaught exceptions.
    pub level: String,
    pub text: String,
    pub uncaught: bool,
    /// That of the frame that it came from, which may be denied by now.
    #[serde(skip)]
    site: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NetworkLine {
    pub time_ms: u64,
    pub method: String,
    pub url: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub status: Option<u16>,
    pub error: Option<String>,
    #[serde(skip)]
    pub(crate) is_page: bool,
    #[serde(skip)]
    site: String,
}

reverie_core::texts!(ConsoleLine { text; time_ms, level, uncaught, site });
reverie_core::texts!(NetworkLine { url; time_ms, method, kind, status, error, is_page, site });

impl fmt::Display for ConsoleLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.level, quoted(&self.text))
    }
}

impl fmt::Display for NetworkLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outcome = self.status.map(|status| status.to_string()).or(self.error.clone());
        write!(f, "{} {} {}", outcome.as_deref().unwrap_or("pending"), self.method, clip(&self.url, 200))
    }
}

/// The newest lines, each known by how many came before it.
pub struct Recent<T> {
    lines: VecDeque<T>,
    total: u64,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self { lines: VecDeque::new(), total: 0 }
    }
}

impl<T> Recent<T> {
    fn add(&mut self, line: T) -> u64 {
        if self.lines.len() == LINES_KEPT {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
        self.total += 1;
        self.total - 1
    }

    fn since(&self, number: u64) -> impl Iterator<Item = &T> {
        self.lines.iter().skip(self.lines.len().saturating_sub(self.total.saturating_sub(number) as usize))
    }
}

#[derive(Default)]
pub struct History {
    console: Recent<ConsoleLine>,
    network: Recent<NetworkLine>,
}

#[derive(Clone, Copy, Default)]
pub struct Bookmark {
    console: u64,
    network: u64,
}

#[derive(Deserialize)]
pub struct ConsoleCall {
    r#type: String,
    args: Vec<RemoteObject>,
    #[serde(default, rename = "executionContextId")]
    context_id: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thrown {
    exception_details: ExceptionDetails,
}

fn now_ms() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

impl History {
    pub fn add_request(&mut self, method: &str, url: &str, kind: &str, is_page: bool, site: String) -> u64 {
        let (method, url, kind) = (method.to_owned(), clip(url, MAX_CHARS), kind.to_lowercase());
        self.network.add(NetworkLine { time_ms: now_ms(), method, url, kind, status: None, error: None, is_page, site })
    }

    pub fn request(&mut self, number: u64) -> Option<&mut NetworkLine> {
        let index = self.network.lines.len().checked_sub((self.network.total - number) as usize)?;
        self.network.lines.get_mut(index)
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { console: self.console.total, network: self.network.total }
    }
}

impl Tab {
    pub fn add_console(&mut self, session: &str, call: ConsoleCall) {
        let level = match call.r#type.as_str() {
            "assert" => "error",
            "warning" => "warn",
            level @ ("error" | "info" | "debug") => level,
            _ => "log",
        };
        let text = clip(&call.args.iter().map(RemoteObject::to_string).collect::<Vec<_>>().join(" "), MAX_CHARS);
        let (level, site) = (level.to_owned(), self.site_of_context(session, call.context_id));
        self.history.console.add(ConsoleLine { time_ms: now_ms(), level, text, uncaught: false, site });
    }

    pub fn add_exception(&mut self, session: &str, thrown: Thrown) {
        // In a tab that a link opens, the browser runs our script twice, and the second time it throws.
        let context = thrown.exception_details.context_id;
        if self.documents.values().any(|ours| ours.session == session && ours.context_id == context) {
            return;
        }
        let text = clip(&format!("Uncaught {}", thrown.exception_details), MAX_CHARS);
        let site = self.site_of_context(session, context);
        self.history.console.add(ConsoleLine {
            time_ms: now_ms(),
            level: "error".to_owned(),
            text,
            uncaught: true,
            site,
        });
    }

    /// Lines are read only through these two, which leave out all that is of a denied site.
    pub fn console_since(&self, mark: Bookmark) -> impl Iterator<Item = &ConsoleLine> {
        self.history.console.since(mark.console).filter(|line| self.may_tell_of(&line.site))
    }

    pub fn network_since(&self, mark: Bookmark) -> impl Iterator<Item = &NetworkLine> {
        self.history
            .network
            .since(mark.network)
            .filter(|line| self.may_tell_of(&line.site) && self.may_tell_of(&line.url))
    }

    pub fn may_tell_of(&self, url: &str) -> bool {
        self.sites.policy.tier_of(url) > Tier::Deny
    }

    pub fn traffic_since(&self, mark: Bookmark) -> Traffic {
        let tells_something = |line: &&NetworkLine| is_data(line) || has_failed(line);
        let console = self.console_since(mark).take(LINES_PER_ACTION).map(|line| clip(&line.to_string(), 300));
        let network = self.network_since(mark).filter(tells_something).take(LINES_PER_ACTION);
        Traffic { console: console.collect(), network: network.map(NetworkLine::to_string).collect() }
    }

    /// Uncaught exceptions, and requests for data that failed. The page's own status is reported with its address.
    pub fn errors_since(&self, mark: Bookmark) -> Vec<String> {
        let thrown = self.console_since(mark).filter(|line| line.uncaught).map(|line| clip(&line.text, 160));
        let failed = self.network_since(mark).filter(|line| is_data(line) && has_failed(line) && !line.is_page);
        let mut errors: Vec<_> = thrown.chain(failed.map(NetworkLine::to_string)).collect();
        errors.dedup();
        errors.truncate(3);
        errors
    }
}

fn is_data(line: &NetworkLine) -> bool {
    matches!(&*line.kind, "document" | "xhr" | "fetch")
}

fn has_failed(line: &NetworkLine) -> bool {
    line.error.is_some() || line.status.is_some_and(|status| status >= 400)
}
