//! Taking a value from a page, to use in later steps.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::check::pattern;
use super::scope::inside;
use super::{Query, Reading, Scope, Target};
use crate::Result;
use crate::text::{Texts, clip, even, quoted};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The word that follows this text.
    After {
        text: String,
        within: Option<Scope>,
    },
    /// What a regular expression matches, or its first group.
    Matching {
        pattern: String,
        within: Option<Scope>,
    },
    Value(Target),
    Url,
}

impl Texts for Source {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match self {
            Self::After { text, within } | Self::Matching { pattern: text, within } => {
                visit(text);
                within.each_text(visit);
            }
            Self::Value(target) => target.each_text(visit),
            Self::Url => {}
        }
    }
}

impl Source {
    pub fn query(&self) -> Query {
        match self {
            Self::After { within, .. } | Self::Matching { within, .. } => Query {
                text: within.is_none(),
                region: within.as_ref().map(|scope| scope.name.clone()),
                ..Query::default()
            },
            Self::Value(target) => target.query(),
            Self::Url => Query::default(),
        }
    }

    /// The one value that the page has for it, or else what was seen.
    pub fn take(&self, reading: &Reading) -> Result<Result<String, String>> {
        let matches = |source: &str, within: &Option<Scope>| -> Result<BTreeSet<String>> {
            let regions = within
                .as_ref()
                .map(|scope| scope.regions(&reading.regions).iter().map(|region| &region.text).collect());
            let (pattern, texts): (_, Vec<_>) = (pattern(source)?, regions.unwrap_or(vec![&reading.text]));
            let evened: Vec<_> =
                texts.iter().map(|text| text.lines().map(even).collect::<Vec<_>>().join("\n")).collect();
            let found = evened.iter().flat_map(|text| pattern.captures_iter(text));
            Ok(found.map(|found| found.get(1).unwrap_or(found.get_match()).as_str().to_owned()).collect())
        };
        let mut values = match self {
            Self::After { text, within } => {
                let edge = |at: Option<char>| if at.is_some_and(|c| c.is_ascii_alphanumeric()) { r"\b" } else { "" };
                let (start, end) = (edge(text.chars().next()), edge(text.trim_end().chars().last()));
                matches(
                    &format!(r#"(?i){start}{}{end}[\s:]*["'(]?(\S*[^\s.,;:!?)"'])"#, regex::escape(&even(text))),
                    within,
                )?
            }
            Self::Matching { pattern, within } => matches(&format!("(?m){pattern}"), within)?,
            Self::Value(target) => target.matches(reading).iter().filter_map(|field| field.value.clone()).collect(),
            Self::Url => [reading.url.clone()].into(),
        };
        values.remove("");
        let shown: Vec<_> = values.iter().take(5).map(|value| quoted(&clip(value, 60))).collect();
        Ok(match (values.pop_first(), values.is_empty()) {
            (Some(only), true) => Ok(only),
            (Some(_), false) => Err(format!("several: {}", shown.join(", "))),
            (None, _) => Err("none".to_owned()),
        })
    }
}

/// As a step would say it.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::After { text, within } => write!(f, "the word after '{text}'{}", inside(within)),
            Self::Matching { pattern, within } => write!(f, "the text matching '{pattern}'{}", inside(within)),
            Self::Value(target) => write!(f, "the value of {target}"),
            Self::Url => f.write_str("the URL"),
        }
    }
}
