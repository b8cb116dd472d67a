//! What a check asks of a page.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::scope::inside;
use super::{Query, Scope, Target};
use crate::text::Texts;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    #[serde(flatten)]
    pub subject: Subject,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub negated: bool,
}

crate::texts!(Condition { subject; negated });

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum Subject {
    /// Visible text, which leaves out what was typed into fields.
    Text {
        text: Matcher,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        within: Option<Scope>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        times: Option<usize>,
    },
    Url {
        url: Matcher,
    },
    Title {
        title: Matcher,
    },
    /// Some link has this text, and every such link's address contains `href`.
    Link {
        text: String,
        href: Option<String>,
    },
    Value {
        target: Target,
        value: Matcher,
    },
    State {
        target: Target,
        state: State,
    },
    Count {
        target: Target,
        count: usize,
    },
    /// Rows of data in a table, or items in a list.
    Rows {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        within: Option<Scope>,
        count: usize,
    },
    Download {
        content: Matcher,
    },
}

impl Texts for Subject {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        let parts: Vec<&mut dyn Texts> = match self {
            Self::Text { text, within, times: _ } => vec![text, within],
            Self::Url { url: matcher } | Self::Title { title: matcher } | Self::Download { content: matcher } => {
                vec![matcher]
            }
            Self::Link { text, href } => vec![text, href],
            Self::Value { target, value } => vec![target, value],
            Self::State { target, state: _ } | Self::Count { target, count: _ } => vec![target],
            Self::Rows { within, count: _ } => vec![within],
        };
        parts.into_iter().for_each(|part| part.each_text(visit));
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Matcher {
    Contains(String),
    Is(String),
    EndsWith(String),
    /// A regular expression.
    Matches(String),
}

impl Matcher {
    pub fn wanted(&self) -> &str {
        let (Self::Contains(text) | Self::Is(text) | Self::EndsWith(text) | Self::Matches(text)) = self;
        text
    }

    fn phrase(&self, negated: bool) -> String {
        let (holds, fails) = match self {
            Self::Contains(_) => ("contains", "lacks"),
            Self::Is(_) => ("is", "is not"),
            Self::EndsWith(_) => ("ends with", "does not end with"),
            Self::Matches(_) => ("matches", "does not match"),
        };
        format!("{} '{}'", if negated { fails } else { holds }, self.wanted())
    }
}

impl Texts for Matcher {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        let (Self::Contains(text) | Self::Is(text) | Self::EndsWith(text) | Self::Matches(text)) = self;
        visit(text);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// In the document, seen or not.
    Attached,
    Visible,
    Checked,
    Enabled,
}

impl Subject {
    pub fn text(text: Matcher, within: Option<Scope>) -> Self {
        Self::Text { text, within, times: None }
    }

    pub fn holds(self, holds: bool) -> Condition {
        Condition { subject: self, negated: !holds }
    }
}

impl Condition {
    pub fn query(&self) -> Query {
        let name = |within: &Option<Scope>| within.as_ref().map(|scope| scope.name.clone());
        match &self.subject {
            Subject::Text { within, .. } => Query { text: within.is_none(), region: name(within), ..Query::default() },
            Subject::Rows { within, .. } => Query { rows: true, region: name(within), ..Query::default() },
            Subject::Url { .. } | Subject::Title { .. } | Subject::Download { .. } => Query::default(),
            Subject::Link { text, .. } => Query { named: Some(text.clone()), ..Query::controls() },
            Subject::Value { target, .. } | Subject::State { target, .. } | Subject::Count { target, .. } => {
                target.query()
            }
        }
    }

    /// An absence or a count can hold by accident while the page is still filling in.
    pub fn needs_settled_page(&self) -> bool {
        self.negated
            || matches!(
                self.subject,
                Subject::Count { .. } | Subject::Rows { .. } | Subject::Text { times: Some(_), .. }
            )
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let not = if self.negated { "not " } else { "" };
        match &self.subject {
            Subject::Text { text, within, times } => {
                write!(f, "text{} {}", inside(within), text.phrase(self.negated))?;
                times.map_or(Ok(()), |times| write!(f, " exactly {}", crate::text::counted(times, "time")))
            }
            Subject::Url { url } => write!(f, "url {}", url.phrase(self.negated)),
            Subject::Title { title } => write!(f, "title {}", title.phrase(self.negated)),
            Subject::Link { text, href } => {
                write!(f, "link '{text}' {}", if self.negated { "is absent" } else { "exists" })?;
                href.as_ref().map_or(Ok(()), |href| write!(f, " and its target contains '{href}'"))
            }
            Subject::Value { target, value } => write!(f, "{target} {}", value.phrase(self.negated)),
            Subject::State { target, state } => write!(f, "{target} is {not}{state}"),
            Subject::Count { target, count } => write!(f, "count of {target} is {not}{count}"),
            Subject::Rows { within, count } => write!(f, "count of rows{} is {not}{count}", inside(within)),
            Subject::Download { content } => write!(f, "download {}", content.phrase(self.negated)),
        }
    }
}
