//! A question put to a page, and its answer.

use serde::{Deserialize, Serialize};

use super::Control;

/// What to read. The filters only save work on large pages: the rules that choose are in this crate.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Query {
    /// Read the visible text.
    pub text: bool,
    /// Read up to this many controls: those of an open modal first, then those in view.
    pub limit: usize,
    /// Keep controls with a name or hint that holds these letters and digits.
    pub named: Option<String>,
    /// Keep controls that mention one of these, in lower case.
    pub grep: Vec<String>,
    /// Read the elements that match this CSS selector in place of the controls.
    pub selector: Option<String>,
    /// Read the rows and groups that mention this.
    pub region: Option<String>,
    /// Count rows of data, on the page and in each region.
    pub rows: bool,
    /// Keep only what is new or changed since the last reading that was remembered.
    pub changes: bool,
    pub remember: bool,
}

impl Query {
    pub const ALL: usize = 1 << 30;

    pub fn controls() -> Self {
        Self { limit: Self::ALL, ..Self::default() }
    }

    pub fn text() -> Self {
        Self { text: true, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub url: String,
    pub title: String,
    /// One block of text a line.
    pub text: String,
    /// How many rows of data the page's tables have.
    pub rows: usize,
    pub controls: Vec<Control>,
    /// Controls that matched but were over the limit.
    pub omitted: usize,
    /// With `changes`: how many controls went away.
    pub removed: usize,
    pub regions: Vec<Region>,
    /// Frames that could not be read, so that nobody takes their silence for absence.
    pub unread: Vec<String>,
    /// Why the browser would not send a form, if it said so after the last action.
    pub complaint: Option<String>,
    /// The name and text of the newest download, when a condition asks for it.
    #[serde(skip)]
    pub download: Option<(String, String)>,
}

impl Reading {
    /// What was seen in place of something expected, with the likely cause.
    pub fn explained(&self, seen: String) -> String {
        self.complaint.iter().fold(seen, |seen, complaint| format!("{seen}; {complaint}"))
    }
}

/// A row or a group, with what it shows.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Region {
    pub role: String,
    /// A group's name, or each piece of text in a row.
    pub names: Vec<String>,
    pub in_table: bool,
    pub text: String,
    pub rows: usize,
}
