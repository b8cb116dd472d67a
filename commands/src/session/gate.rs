//! The one way to a page, whoever is asking: take the turn, ask the policy, guard secrets, act, and record.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use reverie_core::event::{Acted, Actor, Checked};
use reverie_core::page::{Action, Condition, Control, Effect, Finding, Fingerprint};
use reverie_core::policy::Denial;
use reverie_core::redact::url_credentials;
use reverie_core::text::Texts;
use reverie_core::variables::{UNIQUE, Variables, names_within};
use reverie_core::{Error, ErrorKind, Result};
use reverie_driver::Page;
use serde::Serialize;

use super::Session;
use super::policy::{Asked, address_of};
use crate::command::Reply;
use crate::files;
use crate::memory::model::Model;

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
    /// What the relative path of an upload starts from.
    pub files_from: PathBuf,
    /// The wait that a recording or a step asks for, in place of `timeout`.
    pub recorded_timeout: Option<Duration>,
    /// Lets an engine match names by their meaning.
    pub model: Option<Arc<Model>>,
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
        Self {
            session,
            by,
            tab: None,
            timeout: None,
            variables: Variables::default(),
            caption: None,
            files_from: PathBuf::new(),
            recorded_timeout: None,
            model: None,
        }
    }

    pub fn patience(&self) -> Duration {
        self.wait(PATIENCE)
    }

    /// A recording may ask for longer, but not for less: it may be replayed on a slower machine.
    fn wait(&self, usual: Duration) -> Duration {
        self.timeout.unwrap_or(usual).max(self.recorded_timeout.unwrap_or_default())
    }

    /// The wait to keep with an event, if it was chosen for that one.
    fn own_timeout_ms(&self) -> Option<u64> {
        let own = if self.by == Actor::Orchestrator { self.timeout } else { self.recorded_timeout };
        own.filter(|own| *own > PATIENCE).map(|own| own.as_millis() as u64)
    }

    /// For looking. Anything that changes the page goes through [`Self::act`].
    pub async fn page(&self) -> Result<Page<'_>> {
        self.page_for("read", Page::permit_reading).await
    }

    pub async fn page_to_picture(&self) -> Result<Page<'_>> {
        self.page_for("screenshot", Page::permit_picture).await
    }

    /// The extension lets nothing into a tab that the policy denies.
    pub async fn enter_tab(&self) -> Result<Page<'_>> {
        let page = self.session.window.page(self.tab, self.patience()).await;
        if page.is_err() {
            let asked = Asked { method: "read", what: "use a tab".to_owned(), by: self.by };
            self.session.record_blocked(Some(asked)).await?;
        }
        page
    }

    async fn page_for<'g>(&'g self, method: &str, permit: fn(&Page<'g>) -> Result<(), Denial>) -> Result<Page<'g>> {
        let page = self.enter_tab().await?;
        if let Err(denial) = permit(&page) {
            let asked = Asked { method, what: format!("{method} the page"), by: self.by };
            self.session.record(asked.denied(&denial, Some(page.number()))).await?;
            return Err(denial.into());
        }
        Ok(page)
    }

    pub async fn act(&self, template: Action, targets: Vec<Control>) -> Result<ActionReport> {
        let _turn = self.session.page_turn.lock().await;
        if self.session.window.policy().is_open() {
            return self.act_in_turn(template, targets).await;
        }
        // What pages were refused since the last action is not this one's doing.
        self.session.record_blocked(None).await?;
        let url = self.enter_tab().await?.url();
        let asked = Asked::action(&self.variables.expand(&template), &targets, &url, self.by);
        let report = self.act_in_turn(template, targets).await;
        self.session.record_blocked(Some(asked)).await?;
        report
    }

    async fn act_in_turn(&self, mut template: Action, targets: Vec<Control>) -> Result<ActionReport> {
        let mut action = self.variables.expand(&template);
        if let Action::Upload { files } = &mut action {
            *files =
                files.iter().map(|file| files::readable(&self.files_from, file.as_ref())).collect::<Result<_>>()?;
        }
        let patience = self.wait(if action.is_navigation() { NAVIGATION_PATIENCE } else { PATIENCE });
        let page = self.session.window.page(self.tab, patience).await?;
        if self.session.is_confined {
            crate::confinement::check_action(&self.session.project, &action, &address_of(&action, &page.url()))?;
        }
        page.permit(&action, &targets).await?;
        self.guard_secrets(&page, &mut template, &action, &targets).await?;

        let (tab, url, prints) = (page.number(), page.url(), self.fingerprints(&page, &targets).await);
        let before = self.frame_before(&page, &action, &targets).await;
        let caption = self.narrate(&page, &template, &targets);
        let outcome = page.perform(&action, &targets).await;
        // A new document or tab has no caption yet.
        caption.inspect(|caption| self.session.caption(caption));
        let secret = action.typed_text().is_some_and(|typed| self.session.note_typed(typed, outcome.value.as_str()));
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
            url: self.in_variables(url),
            targets: prints,
            target_box: outcome.target_box,
            effect: effect.as_ref().ok().cloned().map(|effect| self.in_variables(effect)),
            traffic: outcome.traffic,
            error: effect.as_ref().err().map(|error| error.message.clone()),
            input_sent: outcome.input_sent,
            secret,
            timeout_ms: self.own_timeout_ms(),
        };
        let did = acted.describe();
        let seq = self.record_action(before, acted).await.map_err(|error| Error {
            message: format!("the action ran, but it could not be recorded: {}", error.message),
            ..error
        })?;
        Ok(ActionReport { did, seq, effect: effect?, value: outcome.value })
    }

    /// Tells the person at the window what is about to be done, and waits for nothing. Returns the caption.
    fn narrate(&self, page: &Page<'_>, template: &Action, targets: &[Control]) -> Option<String> {
        // A script is often only a look at the page, and means nothing to someone watching.
        if self.caption.is_none() && matches!(template, Action::Eval { .. } | Action::Cdp { .. }) {
            return None;
        }
        if let Some(target) = targets.first().filter(|_| !self.session.headless) {
            page.highlight(target.handle);
        }
        let described = || template.describe(&targets.iter().map(Control::to_string).collect::<Vec<_>>());
        self.session.mention(|| self.caption.clone().unwrap_or_else(described))
    }

    /// Each target with what tells it from the others of its name, as a template. It must be taken before the page changes.
    async fn fingerprints(&self, page: &Page<'_>, targets: &[Control]) -> Vec<Fingerprint> {
        let mut prints = Vec::new();
        for control in targets {
            let mut namesakes = Vec::new();
            if control.has_namesakes || control.by_first_line || control.selector.is_some() {
                namesakes = page.read(&Fingerprint::of(control).query()).await.unwrap_or_default().controls;
            }
            let (asked, typed) = (self.variables.expand(&control.asked_as), self.session.typed.lock().clone());
            let print = Fingerprint::among(control, &namesakes, &asked, &Vec::from(typed));
            // A variable that did not name it may have the same value by chance, unless it is in the row or heading that the run made.
            let names = names_within(&control.asked_as);
            let is_wanted = |name: &str, value: &str| names.contains(name) || value.len() > 2;
            let [group, about, after] =
                [&print.group, &print.about, &print.after].map(|text| self.variables.contract(text.clone(), is_wanted));
            prints.push(Fingerprint {
                in_row: self.variables.contract(print.in_row.clone(), is_wanted),
                group,
                about,
                after,
                ..self.variables.contract(print, |name, _| names.contains(name) || name == UNIQUE)
            });
        }
        prints
    }

    /// So that a replay with other values expects those.
    fn in_variables<T: Texts>(&self, shown: T) -> T {
        self.variables.contract(shown, |_, value| value.len() > 2 && !value.contains('/'))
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
        self.session.mention(|| {
            let checks: Vec<_> = results.iter().map(|finding| finding.check.as_str()).collect();
            format!("check {}: {}", if passed { "passed" } else { "failed" }, checks.join(", "))
        });
        let checked = Checked {
            conditions,
            results,
            passed,
            by: self.by,
            url: page.url(),
            tab: self.tab,
            timeout_ms: self.own_timeout_ms(),
        };
        self.frame_check(self.session.record(checked.clone()).await?);
        Ok(checked)
    }
}
