//! Windows, tabs, frames and documents, as the browser last reported them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use reverie_core::page::{Dialog, Handle};
use reverie_core::policy::Policy;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::WindowOptions;
use super::block::Blocked;
use super::downloads::Download;
use super::history::History;
use super::intercept::Route;
use super::requests::Requests;
use super::sites::Sites;
use super::workers::Worker;

/// A navigation that was asked for and has not begun by now never will: it was a `mailto:` link, say.
const NAVIGATION_BEGINS_WITHIN: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct State {
    pub is_closed: bool,
    pub is_remote: bool,
    pub is_personal: bool,
    pub windows: HashMap<u32, WindowState>,
    /// By target id, which is also the id of the tab's top frame.
    pub tabs: HashMap<String, Tab>,
    /// The tab of each protocol session. A tab has one more session for each frame in another process.
    pub sessions: HashMap<String, String>,
    /// By protocol session.
    pub workers: HashMap<String, Worker>,
    pub last_id: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct WindowState {
    pub options: WindowOptions,
    /// Its cookie jars, the main one first. `None` is the profile's.
    pub contexts: Vec<Option<String>>,
    pub current: Option<String>,
    pub tabs_opened: u32,
    pub routes: Vec<Route>,
    pub downloads: Vec<Download>,
    /// Every origin that a tab of the main jar has shown, for saving their storage.
    pub origins: BTreeSet<String>,
    /// The numbers of tabs that were open before this program took the browser over.
    pub inherited_tabs: HashMap<String, u32>,
    #[serde(default)]
    pub policy: Policy,
    /// Its new tabs are a person's, whose requests the policy does not block.
    #[serde(default)]
    pub leaves_tabs_alone: bool,
    #[serde(skip)]
    pub blocked: Vec<Blocked>,
}

#[derive(Default)]
pub struct Tab {
    pub window: u32,
    /// What the user calls it. Counted from 1 in each window, and never reused.
    pub number: u32,
    pub session: String,
    pub context: Option<String>,
    pub opener: Option<String>,
    pub url: String,
    pub sites: Sites,
    pub http_status: Option<u16>,
    /// Why the last navigation ended on the browser's own error page.
    pub load_error: Option<String>,
    pub loading: Loading,
    pub loading_frames: HashSet<String>,
    /// By frame id.
    pub documents: HashMap<String, Document>,
    /// By frame id, the unique id of the page's own script context.
    pub main_worlds: HashMap<String, String>,
    /// By document, the nodes that its script has been told listen for clicks.
    pub listeners: HashMap<u32, HashSet<i64>>,
    pub requests: Requests,
    pub history: History,
    pub cast: super::screencast::Cast,
    /// The target of the next action may have changed since it was found.
    pub doubts_target: bool,
    /// A field has been typed in since the last click.
    pub has_fresh_edit: bool,
    pub dialog: Option<Dialog>,
    /// Dialogs that were answered by a standing rule and not yet reported.
    pub answered_dialogs: Vec<Dialog>,
    /// How many more there were than are kept.
    pub further_dialogs: usize,
    pub popups_asked: u32,
    /// When a navigation last ended with no new page, as one does that turns into a download.
    pub expects_download: Option<Instant>,
    /// The session and node of the input whose file chooser opened.
    pub file_chooser: Option<(String, i64)>,
    pub drag: Option<serde_json::Value>,
    pub has_crashed: bool,
    pub is_quick_to_read: bool,
    /// Every request gets an empty page, so that an origin's storage can be reached without its server.
    pub serves_blanks: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Loading {
    #[default]
    Idle,
    Asked(Instant),
    Fetching(String),
    Parsing,
    /// The document can be used, and its images and frames are still coming.
    Resources,
}

/// Our isolated world in one frame's current document.
#[derive(Clone)]
pub struct Document {
    pub id: u32,
    pub frame: String,
    pub session: String,
    pub context_id: i64,
    pub unique_id: String,
    /// The element that holds its frame, and that frame's name. Learnt by reading the parent.
    pub owner: Option<(Handle, String)>,
    /// The remote id of its `document` in the page's own world.
    pub object: Option<String>,
}

impl State {
    pub fn new_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    /// The window that has a cookie jar, and the jar as that window knows it.
    pub fn owner_of(&self, context: &Option<String>) -> Option<(u32, Option<String>)> {
        let with = |context: &Option<String>| {
            let (id, _) = self.windows.iter().find(|(_, window)| window.contexts.contains(context))?;
            Some((*id, context.clone()))
        };
        // The profile's own context has an id too, which nobody tells us.
        with(context).or_else(|| with(&None))
    }

    /// A window's tabs in the order they opened, with their target ids.
    pub fn tabs_of(&self, window: u32) -> Vec<(&String, &Tab)> {
        let mut tabs: Vec<_> = self.tabs.iter().filter(|(_, tab)| tab.window == window).collect();
        tabs.sort_by_key(|(_, tab)| (!tab.is_persons(), tab.number));
        tabs
    }
}

impl Tab {
    /// It is a tab of the person's own browser that this window did not open.
    pub fn is_persons(&self) -> bool {
        self.number >= reverie_core::page::FIRST_PERSONAL_TAB
    }

    /// Whether it opened after the window had opened this many.
    pub fn opened_after(&self, count: u32) -> bool {
        self.number > count && !self.is_persons()
    }

    /// The address it is on its way to, while its document is about to go or is not yet whole.
    pub fn navigation(&self) -> Option<&str> {
        match &self.loading {
            Loading::Fetching(url) => Some(url),
            Loading::Asked(at) if at.elapsed() < NAVIGATION_BEGINS_WITHIN => Some(&self.url),
            Loading::Parsing => Some(&self.url),
            Loading::Asked(_) | Loading::Resources | Loading::Idle => None,
        }
    }

    pub fn load_failure(&self) -> Option<String> {
        let status = self.http_status.filter(|status| *status == 404 || *status >= 500);
        status.map(|status| format!("HTTP {status}")).or(self.load_error.clone())
    }

    pub fn document(&self, id: u32) -> Option<&Document> {
        self.documents.values().find(|document| document.id == id)
    }
}
