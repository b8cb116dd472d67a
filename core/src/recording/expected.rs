//! What an action led to when it was recorded, and whether that has come again.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Origin, subject};
use crate::page::{Action, Effect, is_passive, same_family, timeless};
use crate::text::{counted, fold, quoted};

const MAX_SIGNS: usize = 3;
const MAX_SIGN_WORDS: usize = 12;
const MAX_QUESTION_WORDS: usize = 60;
/// A message that has gained one of these does not say what it did.
const BAD_NEWS: [&str; 13] = [
    "cannot", "denied", "error", "fail", "failed", "invalid", "no", "not", "required", "sorry", "t", "unable", "wrong",
];

/// Enough to know that the action did its work. Exact words and numbers are for checks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Expected {
    /// The tab showed another page, at an address of this shape.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// That page came with an error status.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub http_error: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<String>,
    #[serde(skip_serializing_if = "is_zero")]
    pub tabs: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub downloads: usize,
    /// The page changed in place. Any one of these three will do: new text, the roles of new controls, or controls gone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub text: Vec<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub controls: BTreeSet<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub removes: bool,
}

crate::texts!(Expected { url, dialog, text; http_error, tabs, downloads, controls, removes });

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// A line without its times, and with `#` for each number or code.
fn sign(line: &str) -> String {
    sign_of(line, MAX_SIGN_WORDS)
}

fn sign_of(line: &str, max_words: usize) -> String {
    let word = |word: &str| {
        if word.contains(char::is_numeric) && !word.contains("${") { "#".to_owned() } else { word.to_owned() }
    };
    timeless(line).split_whitespace().take(max_words).map(word).collect::<Vec<_>>().join(" ")
}

fn words(text: &str) -> Vec<String> {
    fold(text).split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Whether a line is the recorded one, or a rewording of it.
fn resembles(sign: &str, line: &str) -> bool {
    let (wanted, seen) = (words(sign), words(line));
    let is_shared = |word: &&String| {
        seen.iter().any(|other| other == *word || other.get(..4).is_some_and(|stem| word.starts_with(stem)))
    };
    wanted.iter().filter(is_shared).count() * 2 >= wanted.len()
        && !seen.iter().any(|word| BAD_NEWS.contains(&word.as_str()) && !wanted.contains(word))
}

impl Expected {
    pub fn of(action: &Action, effect: &Effect, origin: &Origin) -> Self {
        let mut expected = Self {
            url: effect.page_changed.then(|| origin.shape(&effect.url)),
            http_error: effect.http_status.is_some_and(|status| status >= 400),
            dialog: effect.dialog.as_ref().map(|dialog| sign_of(&dialog.message, MAX_QUESTION_WORDS)),
            tabs: effect.tabs.len(),
            downloads: effect.downloads.len(),
            ..Self::default()
        };
        // Typing and ticking are read back, and whatever else changed meanwhile may well have done so by itself.
        let sets_off = matches!(
            action,
            Action::Click { .. } | Action::Press { .. } | Action::Dialog { .. } | Action::Drag | Action::Hover
        );
        if !sets_off
            || effect.http_status.is_some()
            || effect.is_unfinished()
            || effect.moved_tab()
            || expected.downloads + expected.tabs > 0
        {
            return expected;
        }
        let (passive, controls): (Vec<_>, Vec<_>) = effect.items.iter().partition(|item| is_passive(&item.role));
        let lines = passive.iter().map(|item| &item.label).chain(&effect.new_text);
        let is_passing = |line: &&String| {
            line.ends_with("...") || (line.ends_with('…') && line.len() < 40) || fold(line).starts_with("loading")
        };
        let mut signs: Vec<_> =
            lines.filter(|line| !is_passing(line)).map(|line| sign(line)).filter(|sign| !sign.is_empty()).collect();
        signs.dedup();
        signs.truncate(MAX_SIGNS);
        // A button that is busy for a moment is no result.
        let controls = controls.iter().filter(|item| !item.states.iter().any(|state| state == "disabled"));
        expected.controls = controls.map(|item| item.role.clone()).collect();
        (expected.removes, expected.text) = (effect.removed > 0 && signs.is_empty(), signs);
        expected
    }

    pub fn is_nothing(&self) -> bool {
        *self == Self::default()
    }

    pub fn is_dialog(&self, message: &str) -> bool {
        self.dialog.as_ref().is_none_or(|sign| resembles(sign, message))
    }

    /// Whether a dialog asks what the recorded one did, so that it may be accepted.
    pub fn is_question(&self, message: &str) -> bool {
        self.dialog.as_ref().is_none_or(|recorded| {
            // Some recordings have only the start of it.
            let is_cut = recorded.split(' ').count() == MAX_SIGN_WORDS;
            let length = if is_cut { MAX_SIGN_WORDS } else { MAX_QUESTION_WORDS };
            subject::is_same(&sign_of(recorded, length), &sign_of(message, length), "")
        })
    }

    /// Whether the page has changed in place as it did. `changes` is all that is new since the action.
    pub fn is_among(&self, changes: &Effect) -> bool {
        let mut lines = changes.new_text.iter().chain(changes.items.iter().map(|item| &item.label));
        let is_like = |role: &String| self.controls.iter().any(|recorded| same_family(recorded, role));
        (self.text.is_empty() && self.controls.is_empty() && !self.removes)
            || (self.removes && changes.removed > 0)
            || changes
                .items
                .iter()
                .any(|item| is_like(&item.role) && !item.states.iter().any(|state| state == "disabled"))
            || lines.any(|line| self.text.iter().any(|sign| resembles(sign, line)))
    }

    /// Whether a page shows the recorded text, though it is not among the changes. A number that has not changed is no sign.
    pub fn is_shown_in(&self, text: &str, has_changed: bool) -> bool {
        let mut signs = self.text.iter().filter(|sign| has_changed || !sign.contains('#'));
        signs.any(|wanted| text.lines().any(|line| fold(&sign(line)) == fold(wanted)))
    }

    /// The change in place, in words.
    pub fn change(&self) -> String {
        let controls = (!self.controls.is_empty())
            .then(|| format!("a new {}", Vec::from_iter(self.controls.clone()).join(" or ")));
        let text = self.text.iter().map(|sign| format!("the text {}", quoted(sign)));
        text.chain(controls).chain(self.removes.then(|| "a control to go".to_owned())).collect::<Vec<_>>().join(" or ")
    }

    pub fn tabs_and_downloads(&self) -> String {
        format!("{} and {}", counted(self.tabs, "new tab"), counted(self.downloads, "download"))
    }
}
