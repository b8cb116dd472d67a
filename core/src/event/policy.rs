//! The stored shapes of changes to the site policy, and of what it refused.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Actor;
use crate::policy::{Policy, Rule};
use crate::text::counted;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Restricted {
    /// What the shell asked for. `None` for the standing rules that a session starts with.
    pub rule: Option<Rule>,
    /// All that holds from now on.
    pub policy: Policy,
}

/// It holds nothing that was typed, and no token: see [`crate::policy::discreet`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Denied {
    /// An action's command, or `read`, `screenshot`, `policy`, or a page's own `load` or `request`.
    pub method: String,
    pub what: String,
    pub host: Option<String>,
    pub tab: Option<u32>,
    pub reason: String,
    /// `None` if a page asked for it between actions.
    pub by: Option<Actor>,
}

crate::texts!(Restricted { ; rule, policy });
crate::texts!(Denied { what, host, reason; method, tab, by });

impl fmt::Display for Restricted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.rule, self.policy.default) {
            (Some(Rule { pattern, tier }), _) => write!(f, "policy {tier} {pattern}"),
            (None, default) => {
                write!(f, "policy of {}", counted(self.policy.rules.len(), "standing rule"))?;
                default.map_or(Ok(()), |tier| write!(f, ", and otherwise {tier}"))
            }
        }
    }
}

impl fmt::Display for Denied {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "DENIED {}: {}", self.what, self.reason)
    }
}
