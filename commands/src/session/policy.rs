//! A session's site policy: where it is kept, how it is tightened, and the record of what it refused.

use reverie_core::Result;
use reverie_core::event::{Actor, Denied, Restricted};
use reverie_core::page::{Action, Control};
use reverie_core::policy::{Denial, Policy, Rule, discreet};
use reverie_driver::{Blocked, BlockedKind, resolve_url};

use super::Session;

/// Something that was asked of a session, in words that are fit for the audit.
pub struct Asked<'a> {
    pub method: &'a str,
    pub what: String,
    pub by: Actor,
}

/// The address that an action opens, or else `url`, which is that of the page that it is done on.
pub fn address_of(action: &Action, url: &str) -> String {
    match action {
        Action::Goto { url: typed } | Action::OpenTab { url: typed, .. } => {
            resolve_url(typed, url).map_or_default(String::from)
        }
        _ => url.to_owned(),
    }
}

impl Asked<'_> {
    pub fn action(action: &Action, targets: &[Control], url: &str, by: Actor) -> Self {
        let targets = targets.iter().map(|control| (control.role.as_str(), control.name.as_str()));
        let what = discreet::describe(action, targets, &address_of(action, url));
        Self { method: discreet::method_of(action), what, by }
    }

    pub fn denied(&self, denial: &Denial, tab: Option<u32>) -> Denied {
        denied(self.method, &self.what, denial, tab, Some(self.by))
    }
}

fn denied(method: &str, what: &str, denial: &Denial, tab: Option<u32>, by: Option<Actor>) -> Denied {
    let (host, reason) = (denial.host.clone(), denial.error.message.clone());
    Denied { method: method.to_owned(), what: what.to_owned(), host, tab, reason, by }
}

impl Session {
    /// The one place that knows where a session's policy is kept. That of reverie's own browser is in its window, and so lasts
    /// as long as the browser does. That of a person's is in its extension.
    pub async fn tighten(&self, rule: Rule) -> Result<Policy> {
        // Of two rules that are given at once, neither may undo the other.
        let _turn = self.plan_turn.lock().await;
        let mut policy = self.window.policy();
        if policy.personal {
            let policy = self.browser.tighten_personal_policy(&rule).await?;
            return self.record(Restricted { rule: Some(rule), policy: policy.clone() }).await.map(|_| policy);
        }
        policy.tighten(&rule.pattern, rule.tier);
        self.impose(policy.clone(), Some(rule)).await.map(|()| policy)
    }

    /// Takes on the rules of `config.toml`. A person's own browser has its own, which these must not replace.
    pub async fn begin_under(&self, standing: &Policy) -> Result<()> {
        if self.window.policy().personal { Ok(()) } else { self.impose(standing.clone(), None).await }
    }

    /// It holds even if it cannot be recorded. `rule` is what the shell asked for.
    async fn impose(&self, policy: Policy, rule: Option<Rule>) -> Result<()> {
        if policy != self.window.policy() {
            self.window.set_policy(policy.clone()).await?;
            self.record(Restricted { rule, policy }).await?;
        }
        Ok(())
    }

    /// Records what the driver has stopped since the last call, during the action that is named or outside any.
    pub async fn record_blocked(&self, during: Option<Asked<'_>>) -> Result<()> {
        let event = |Blocked { kind, tab, denial }| {
            let by = during.as_ref().map(|asked| asked.by);
            match (kind, &during) {
                (BlockedKind::Action, Some(asked)) => asked.denied(&denial, tab),
                (BlockedKind::Action, None) => denied("act", "an action", &denial, tab, by),
                (BlockedKind::Load, _) => denied("load", "load a page", &denial, tab, by),
                (BlockedKind::Request, _) => denied("request", "a page's request", &denial, tab, by),
            }
        };
        let events: Vec<_> = self.window.take_blocked().into_iter().map(|blocked| event(blocked).into()).collect();
        if events.is_empty() { Ok(()) } else { self.record_all(events).await.map(drop) }
    }
}
