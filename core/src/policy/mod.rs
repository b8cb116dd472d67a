//! The site policy: how much an agent may do on each host.
//!
//! The extension has a matcher of its own. `tests/fixtures/policy-vectors.json` holds both to the same answers.

mod access;
pub mod discreet;
mod pattern;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::fmt;

pub use access::Denial;
pub use pattern::{Pattern, host_of};
use serde::{Deserialize, Serialize};

/// Tightest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    /// Nothing is loaded from it, and nothing of it is shown.
    Deny,
    /// It can be opened, scrolled and read, and not changed.
    Read,
    Full,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub pattern: Pattern,
    pub tier: Tier,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// For a host that no rule covers. Until a person picks one, loopback is full and all else is denied.
    pub default: Option<Tier>,
    pub rules: Vec<Rule>,
    /// It guards a person's own browser, where pages that are not of the web, such as `file:`, are closed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub personal: bool,
}

impl Default for Policy {
    /// That of a browser that reverie launched: everything is allowed.
    fn default() -> Self {
        Self { default: Some(Tier::Full), rules: Vec::new(), personal: false }
    }
}

impl Policy {
    /// The policy of a person's own browser, from what its extension stores. One that cannot be read refuses all.
    pub fn personal(stored: &serde_json::Value) -> Self {
        let closed = || Self { default: Some(Tier::Deny), ..Self::default() };
        let read = Self::deserialize(stored).ok().filter(|_| stored.get("default").is_some());
        Self { personal: true, ..read.unwrap_or_else(closed) }
    }

    /// Whether it allows everything, so that there is nothing to enforce.
    pub fn is_open(&self) -> bool {
        !self.personal && self.default == Some(Tier::Full) && self.rules.iter().all(|rule| rule.tier == Tier::Full)
    }

    pub fn tier_of(&self, url: &str) -> Tier {
        if self.is_open() {
            return Tier::Full;
        }
        if let Some(host) = host_of(url) {
            return self.tier_under(&Pattern { host, is_wildcard: false });
        }
        match url::Url::parse(url).as_ref().map(|url| (url.scheme(), url.path())) {
            // Every tab begins as one of these, and there is nothing in it.
            Ok(("about", "blank" | "srcdoc")) => Tier::Full,
            _ if url.is_empty() => Tier::Full,
            Ok(("file" | "data" | "blob", _)) if !self.personal => self.default.unwrap_or(Tier::Deny),
            // The browser's own pages show every site's history and cookies.
            _ => Tier::Deny,
        }
    }

    /// The tier of the hosts that a pattern covers, but for those that have a narrower rule.
    pub fn tier_under(&self, pattern: &Pattern) -> Tier {
        let covering = self.rules.iter().filter(|rule| rule.pattern.covers(pattern));
        // A file may name one host twice, in two spellings. The tighter holds.
        let closest = covering.max_by_key(|rule| (rule.pattern.rank(), Reverse(rule.tier)));
        let unpicked = if pattern::is_loopback(&pattern.host) { Tier::Full } else { Tier::Deny };
        closest.map(|rule| rule.tier).or(self.default).unwrap_or(unpicked)
    }

    /// In an order in which the first that covers a host decides.
    pub fn by_precedence(&self) -> Vec<&Rule> {
        let mut rules: Vec<_> = self.rules.iter().collect();
        rules.sort_by_key(|rule| (Reverse(rule.pattern.rank()), rule.tier));
        rules
    }

    /// Holds every host that the pattern covers to `tier` at most. No host gains anything.
    pub fn tighten(&mut self, pattern: &Pattern, tier: Tier) {
        let own = Rule { pattern: pattern.clone(), tier: self.tier_under(pattern).min(tier) };
        for rule in self.rules.iter_mut().filter(|rule| pattern.covers(&rule.pattern)) {
            rule.tier = rule.tier.min(tier);
        }
        if self.rules.iter().all(|rule| rule.pattern != *pattern) {
            self.rules.push(own);
        }
    }

    /// What both allow: each host gets the tighter of its two tiers.
    pub fn and(&self, other: &Self) -> Self {
        let default = match (self.default, other.default) {
            (Some(one), Some(another)) => Some(one.min(another)),
            (None, None | Some(Tier::Full)) | (Some(Tier::Full), None) => None,
            // No rule can say "loopback", so it is closed with the rest.
            _ => Some(Tier::Deny),
        };
        let mut rules: Vec<Rule> = Vec::new();
        for Rule { pattern, .. } in self.rules.iter().chain(&other.rules) {
            if rules.iter().all(|rule| rule.pattern != *pattern) {
                let tier = self.tier_under(pattern).min(other.tier_under(pattern));
                rules.push(Rule { pattern: pattern.clone(), tier });
            }
        }
        Self { default, rules, personal: self.personal || other.personal }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}
