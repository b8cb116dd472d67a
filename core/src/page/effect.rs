//! What followed an action.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Item;
use crate::text::{clip, counted, quoted};

/// The report that spares most turns an `observe`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effect {
    /// Where the tab is afterwards.
    pub url: String,
    pub title: String,
    /// The tab shows another document or another address.
    pub page_changed: bool,
    /// The HTTP status, when a document was loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_status: Option<u16>,
    /// Controls that are new or changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Item>,
    pub omitted: usize,
    pub removed: usize,
    /// Lines of text that are new.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_text: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Dialog>,
    /// Addresses of the tabs that opened.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tabs: Vec<String>,
    /// Paths of the files that were saved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<String>,
    /// Uncaught exceptions and failed requests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// Anything else that should not go unnoticed, such as a request that is still out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
}

crate::texts!(Effect {
    url, title, items, new_text, dialog, tabs, downloads, errors, remarks; page_changed, http_status, omitted, removed
});

impl Effect {
    /// Each begins a remark.
    pub const STILL_WAITING: &str = "still waiting for";
    pub const TAB_CLOSED: &str = "the tab closed";
    pub const OPENED_TAB: &str = "opened tab";

    /// Settling gave up on something that may yet change the page.
    pub fn is_unfinished(&self) -> bool {
        self.remarks.iter().any(|remark| remark.starts_with(Self::STILL_WAITING))
    }

    /// It is about another tab than the action was done in.
    pub fn moved_tab(&self) -> bool {
        self.remarks.iter().any(|remark| remark == Self::TAB_CLOSED)
    }

    /// The numbers of the tabs that opened.
    pub fn new_tabs(&self) -> impl Iterator<Item = u32> {
        let asked_for = self.remarks.iter().filter_map(|remark| remark.strip_prefix(Self::OPENED_TAB));
        self.tabs
            .iter()
            .map(String::as_str)
            .chain(asked_for)
            .filter_map(|tab| tab.split_whitespace().next()?.parse().ok())
    }
}

/// Each part is a line that starts with a newline, to follow the line that names the action.
impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.page_changed {
            write!(f, "\npage {} {}", clip(&self.url, 200), quoted(&clip(&self.title, 80)))?;
            self.http_status.map_or(Ok(()), |status| write!(f, " (HTTP {status})"))?;
        }
        self.dialog
            .iter()
            .try_for_each(|dialog| write!(f, "\n{dialog} is open; answer it with `dialog accept|dismiss`"))?;
        self.tabs.iter().try_for_each(|tab| write!(f, "\nnew tab {tab}"))?;
        self.downloads.iter().try_for_each(|path| write!(f, "\ndownloaded {path}"))?;
        self.errors.iter().try_for_each(|error| write!(f, "\npage error {}", quoted(error)))?;
        self.remarks.iter().try_for_each(|remark| write!(f, "\n{remark}"))?;
        self.new_text.iter().try_for_each(|line| write!(f, "\ntext {}", quoted(line)))?;
        self.items.iter().try_for_each(|item| write!(f, "\n{item}"))?;
        if self.omitted > 0 {
            write!(f, "\n+{} more; use `observe --grep WORD`", self.omitted)?;
        }
        if self.removed > 0 {
            write!(f, "\n{} gone", counted(self.removed, "control"))?;
        }
        Ok(())
    }
}

/// A native `alert`, `confirm`, `prompt` or `beforeunload` dialog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialog {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    /// What a prompt already has in its field.
    #[serde(default, rename = "defaultPrompt", skip_serializing)]
    pub default_text: Option<String>,
}

crate::texts!(Dialog { message, default_text; kind });

impl fmt::Display for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} dialog {}", self.kind, quoted(&clip(&self.message, 300)))
    }
}

/// The console and network lines of one action, kept with its event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Traffic {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub console: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub network: Vec<String>,
}

crate::texts!(Traffic { console, network });

/// In CSS pixels of the tab's viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// What the browser knows of a tab without asking its page.
#[derive(Clone, Debug, Default)]
pub struct Situation {
    pub url: String,
    /// It changes when another document is loaded.
    pub document: Option<u32>,
    pub http_status: Option<u16>,
    pub dialog: Option<Dialog>,
    /// These two count from the start of the session.
    pub tabs_opened: usize,
    pub downloads: usize,
}
