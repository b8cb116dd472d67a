//! The one way to a page, whoever is asking: take the turn, guard secrets, act, and record.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use reverie_core::event::{Acted, Actor, Checked};
use reverie_core::page::{Action, Condition, Control, Effect, Finding, Fingerprint, Query, Reading};
use reverie_core::redact::url_credentials;
use reverie_core::variables::Variables;
use reverie_core::{Error, ErrorKind, Result};
use reverie_driver::Page;
use serde::Serialize;

use super::Session;
use crate::command::Reply;

const PATIENCE: Duration = Duration::from_secs(5);
const NAVIGATION_PATIENCE: Duration = Duration::from_secs(30);

pub struct Gate {
    pub session: Arc<Session>,
    pub by: Actor,
    pub tab: Option<u32>,
    pub timeout: Option<Duration>,
    /// Fills in the templates that actions and conditions are given as.
    pub variables: Variables,
    pub caption: Option<String>,
}

/// What was done, and what followed.
#[derive(Serialize)]
pub struct ActionReport {
    pub did: String,
    #[serde(rename = "ref")]
    pub seq: u64,
    #[serde(flatten)]
    pub effect: Effect,
    #[serde(skip)]
    pub value: serde_json::Value,
}

reverie_core::texts!(ActionReport { did, effect, value; seq });

impl Reply for ActionReport {}

impl fmt::Display for ActionReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ok {}{}", self.did, self.effect)
    }
}

impl Gate {
    pub fn new(session: Arc<Session>, by: Actor) -> Self {
        Self { session, by, tab: None, timeout: None, variables: Variables::default(), caption: None }
    }

    pub fn patience(&self) -> Duration {
        self.timeout.unwrap_or(PATIENCE)
    }

    /// For looking. Anything that changes the page goes through [`Self::act`].
    pub async fn page(&self) -> Result<Page<'_>> {
        self.session.window.page(self.tab, self.patience()).await
    }

    pub async fn act(&self, mut template: Action, targets: Vec<Control>) -> Result<ActionReport> {
        let _turn = self.session.page_turn.lock().await;
        let action = self.variables.expand(&template);
        let patience = self.timeout.unwrap_or(if action.is_navigation() { NAVIGATION_PATIENCE } else { PATIENCE });
        let page = self.session.window.page(self.tab, patience).await?;
        self.guard_secrets(&page, &mut template, &action, &targets).await?;

        let (tab, url) = (page.number(), page.url());
        let outcome = page.perform(&action, &targets).await;
        // A secret that a field has cut short or reformatted is a secret still.
        if let Some((typed, kept)) = action.typed_text().zip(outcome.value.as_str())
            && self.session.redactor.lock().secrets().iter().any(|(_, secret)| secret == typed)
        {
            self.session.learn_secret("", kept);
        }
        let effect = match outcome.effect {
            // It never began, so there is nothing to record.
            Err(refusal) if refusal.kind == ErrorKind::Refused && !outcome.input_sent => return Err(refusal),
            effect => effect,
        };
        let acted = Acted {
            action: template,
            by: self.by,
            caption: self.caption.clone(),
            tab,
            url,
            targets: targets.iter().map(Fingerprint::of).collect(),
            target_box: outcome.target_box,
            effect: effect.as_ref().ok().cloned(),
            traffic: outcome.traffic,
            error: effect.as_ref().err().map(|error| error.message.clone()),
            input_sent: outcome.input_sent,
        };
        let did = acted.describe();
        let seq = self.session.record(acted).await.map_err(|error| Error {
            message: format!("the action ran, but it could not be recorded: {}", error.message),
            ..error
        })?;
        self.session.unframed.send_replace(Some(seq));
        Ok(ActionReport { did, seq, effect: effect?, value: outcome.value })
    }

    /// Learns each secret before the page can echo it, and leaves only its name in the template.
    async fn guard_secrets(
        &self,
        page: &Page<'_>,
        template: &mut Action,
        action: &Action,
        targets: &[Control],
    ) -> Result<()> {
        match (template, action) {
            (Action::Fill { text } | Action::Type { text }, _) if targets.iter().any(Control::is_password) => {
                *text = self.session.learn_secret(text, action.typed_text().unwrap_or_default());
            }
            (_, Action::Goto { url } | Action::OpenTab { url, .. }) => {
                url_credentials(url).for_each(|secret| drop(self.session.learn_secret("", secret)));
            }
            (_, Action::Press { key }) if key.trim_start_matches("Shift+").chars().count() == 1 => {
                let focused = if targets.is_empty() { page.focused().await? } else { None };
                if targets.iter().chain(&focused).any(Control::is_password) {
                    let message = "pressing a password a key at a time would put it in the log";
                    return Err(Error::refused(message, "reverie secret --env <NAME>"));
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub async fn check(&self, conditions: Vec<Condition>) -> Result<Checked> {
        let page = self.page().await?;
        let seen = page.check(&self.variables.expand(&conditions)).await?;
        let finding = |(condition, seen): (&Condition, Option<String>)| Finding {
            check: condition.to_string(),
            pass: seen.is_none(),
            seen,
        };
        let results: Vec<_> = conditions.iter().zip(seen).map(finding).collect();
        let passed = results.iter().all(|finding| finding.pass);
        let checked = Checked { conditions, results, passed, by: self.by, url: page.url() };
        self.session.unframed.send_replace(Some(self.session.record(checked.clone()).await?));
        Ok(checked)
    }
}

impl reverie_pilot::Page for Gate {
    fn variables(&self) -> &Variables {
        &self.variables
    }

    async fn read(&mut self, query: &Query) -> Result<Reading> {
        self.page().await?.read(query).await
    }

    async fn act(&mut self, action: Action, targets: Vec<Control>) -> Result<()> {
        // A tester's next step is about the tab that has just come to the front.
        if !Gate::act(self, action, targets).await?.effect.tabs.is_empty() {
            Gate::act(self, Action::SwitchTab { tab: None }, Vec::new()).await?;
        }
        Ok(())
    }

    async fn check(&mut self, conditions: Vec<Condition>) -> Result<Vec<Finding>> {
        Ok(Gate::check(self, conditions).await?.results)
    }
}
