//! A run as something to do again: its actions, what each led to, and its checks.

mod address;
mod expected;
mod fold;
mod parts;
pub(crate) mod subject;
mod substitute;

pub use address::{Origin, is_alike};
pub use expected::Expected;
pub use fold::{Folded, Stage};
pub use parts::{Part, parts};
use serde::{Deserialize, Serialize};
pub use substitute::substitute;

use crate::page::{Action, Condition, Fingerprint, Mock, Source};
use crate::text::Texts;
use crate::{Error, Result};

const FORMAT: u32 = 1;

/// The file that is kept beside a spec. It is a stored shape.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Recording {
    pub steps: Vec<Passage>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Passage {
    /// The words of the step, which it is found by.
    pub step: String,
    pub moves: Vec<Move>,
}

/// All text in it is a template, and an address that begins with `/` is on the start page's origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Move {
    Act(Box<Deed>),
    Check {
        that: Vec<Condition>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        in_tab: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        timeout_ms: Option<u64>,
    },
    Pause {
        ms: u64,
    },
    Save {
        name: String,
        source: Source,
    },
    Route(Vec<Mock>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deed {
    #[serde(flatten)]
    pub action: Action,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on: Vec<Fingerprint>,
    /// The state that a click gave a checkbox. One that has it already is left alone.
    #[serde(flatten, serialize_with = "write_checked", deserialize_with = "read_checked")]
    pub checked: Option<bool>,
    /// `None` is the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_tab: Option<u32>,
    /// Where the tab must be first, if the move before did not take it there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    #[serde(default, skip_serializing_if = "Expected::is_nothing")]
    pub then: Expected,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
}

fn write_checked<S: serde::Serializer>(checked: &Option<bool>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(checked.map(|checked| ("checked", checked)))
}

/// A toggle has a field of the same name, which a plain field here would take from it.
fn read_checked<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<bool>, D::Error> {
    #[derive(Deserialize)]
    struct Shared {
        kind: String,
        checked: Option<bool>,
    }
    Shared::deserialize(from).map(|Shared { kind, checked }| checked.filter(|_| kind != "toggle"))
}

/// What is expected may name a variable that is not known, which then stands for anything.
impl Texts for Move {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match self {
            Self::Act(deed) => {
                deed.action.each_text(visit);
                for target in &mut deed.on {
                    visit(&mut target.name);
                    target.in_row.each_text(visit);
                    target.column.each_text(visit);
                    target.after.each_text(visit);
                    target.inside.each_text(visit);
                    target.selector.each_text(visit);
                }
            }
            Self::Check { that, .. } => that.each_text(visit),
            Self::Save { source, .. } => source.each_text(visit),
            Self::Route(mocks) => mocks.each_text(visit),
            Self::Pause { .. } => {}
        }
    }
}

impl Move {
    pub fn deed(&self) -> Option<&Deed> {
        if let Self::Act(deed) = self { Some(deed) } else { None }
    }
}

impl Deed {
    pub fn describe(&self) -> String {
        self.action.describe(&self.on.iter().map(Fingerprint::to_string).collect::<Vec<_>>())
    }
}

impl Recording {
    pub fn parse(text: &str) -> Result<Self> {
        let unreadable = |error: serde_json::Error| {
            Error::refused(format!("it is not a recording: {error}"), "delete it, and run `reverie test --update`")
        };
        match serde_json::from_str::<serde_json::Value>(text).map_err(unreadable)?["format"].as_u64() {
            Some(format) if format > FORMAT.into() => Err(Error::refused("it is in a newer format", "upgrade reverie")),
            _ => serde_json::from_str(text).map_err(unreadable),
        }
    }

    /// JSON with a move to a line, so that a change to the app is a change to a line.
    pub fn to_json(&self) -> String {
        let passage = |Passage { step, moves }: &Passage| {
            let moves: Vec<_> = moves.iter().map(|each| format!("\n      {}", serde_json::json!(each))).collect();
            format!("\n    {{\"step\": {}, \"moves\": [{}\n    ]}}", crate::text::quoted(step), moves.join(","))
        };
        format!(
            "{{\n  \"format\": {FORMAT},\n  \"steps\": [{}\n  ]\n}}\n",
            self.steps.iter().map(passage).collect::<Vec<_>>().join(",")
        )
    }

    /// The moves of each of these steps, if it still has the words that were recorded. Steps with the same words pair off in order.
    pub fn moves_for(mut self, steps: &[String]) -> Vec<Option<Vec<Move>>> {
        let count =
            |passages: &[Passage], step: &String| passages.iter().filter(|passage| passage.step == *step).count();
        // If one of several like steps was added or taken out, there is no telling which.
        let pairs_off: Vec<_> = steps
            .iter()
            .map(|step| count(&self.steps, step) == steps.iter().filter(|other| *other == step).count())
            .collect();
        let take = |(step, pairs_off): (&String, bool)| {
            let at = self.steps.iter().position(|passage| passage.step == *step).filter(|_| pairs_off)?;
            Some(self.steps.remove(at).moves)
        };
        steps.iter().zip(pairs_off).map(take).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_toggle_and_a_click_on_a_checkbox_read_back_as_they_were_written() {
        let moves = r#"[{"act":{"kind":"toggle","checked":true}},{"act":{"kind":"click","checked":false}}]"#;
        let read: Vec<Move> = serde_json::from_str(moves).unwrap();
        assert_eq!(read[0].deed().unwrap().action, Action::Toggle { checked: true });
        assert_eq!(serde_json::to_string(&read).unwrap(), moves);
    }
}
