//! The stored shapes of what engines propose, what they cost, and where they stop.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Actor;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalSet {
    pub goal: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggested {
    pub what: String,
    pub layer: Actor,
    pub confidence: f64,
    pub reason: String,
    /// Why the decision engine was overruled, if it was.
    pub escalated: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declined {
    pub what: String,
    pub hint: Option<String>,
}

/// One request to a model, with its retries.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Called {
    pub model: String,
    pub ms: u64,
    pub tries: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// `None` if the service gave no price and none is known.
    pub cost_usd: Option<f64>,
    pub error: Option<String>,
}

/// An engine or the pilot gave control back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Yielded {
    pub status: Stop,
    pub reason: String,
    /// The command to go on with.
    pub next: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Done,
    /// A check did not hold.
    Failed,
    /// The words are unclear, or a model is not sure that it is done.
    Unsure,
    LowConfidence,
    RiskyAction,
    NeedsText,
    Dialog,
    LeftSite,
    Interrupted,
    Budget,
    Blocked,
    Stuck,
    Admin,
    Error,
}

/// A defect that the pilot saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Defect {
    pub step: usize,
    pub severity: Severity,
    pub what: String,
    pub expected: String,
    pub actual: String,
    pub workaround: String,
    /// It is from a review of how the page looks, and decides no verdict.
    pub ui: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Low,
    #[default]
    Medium,
    High,
}

crate::texts!(GoalSet { goal });
crate::texts!(Suggested { what, reason, escalated; layer, confidence });
crate::texts!(Declined { what, hint });
crate::texts!(Called { error; model, ms, tries, input_tokens, output_tokens, cost_usd });
crate::texts!(Yielded { reason, next; status });
crate::texts!(Defect { what, expected, actual, workaround; step, severity, ui });

impl Stop {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Failed => 1,
            Self::Error => 3,
            _ => 2,
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Suggested {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "suggests {} (layer={} confidence={:.2})", self.what, self.layer, self.confidence)?;
        if !self.reason.is_empty() {
            write!(f, ": {}", self.reason)?;
        }
        self.escalated.iter().try_for_each(|why| write!(f, "\nescalated: {why}"))
    }
}

impl fmt::Display for Called {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "called {}: {} ms, {} tokens", self.model, self.ms, self.input_tokens + self.output_tokens)?;
        self.cost_usd.iter().try_for_each(|cost| write!(f, ", ${cost:.5}"))?;
        self.error.iter().try_for_each(|error| write!(f, " FAILED: {error}"))
    }
}

impl fmt::Display for Yielded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.status, if self.reason.is_empty() { "" } else { ": " }, self.reason)?;
        if self.next.is_empty() { Ok(()) } else { write!(f, "\nnext: {}", self.next) }
    }
}

impl fmt::Display for Defect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} in step {}, ", if self.ui { "UI finding" } else { "finding" }, self.step)?;
        self.severity.serialize(&mut *f)?;
        write!(f, ": {}", crate::text::one_line(&self.what))
    }
}
