//! A session: a browser window, its secrets, and its stream in the log.

mod engine;
mod frames;
mod gate;
mod open;
mod options;
pub mod policy;
mod registry;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

pub use gate::{ActionReport, Gate};
pub use open::{Opening, connect};
pub use options::{BrowserArgs, MAX_VIEWPORT_SIDE, parse_header};
use parking_lot::Mutex;
pub use registry::{Key, Sessions};
use reverie_core::Result;
use reverie_core::event::{Event, PlanLoaded};
use reverie_core::redact::Redactor;
use reverie_core::variables::{self, Variables};
use reverie_driver::{Browser, Window};
use reverie_pilot::step::secrets_in;
use reverie_projections::RunDetail;
use serde::{Deserialize, Serialize};

use crate::daemon::journal::Journal;

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub key: Key,
    pub name: String,
    pub stream: String,
    pub project: PathBuf,
    pub folder: PathBuf,
    pub download_dir: PathBuf,
    pub profile: Option<PathBuf>,
    pub headless: bool,
    pub is_remote: bool,
    #[serde(default)]
    pub engine: crate::engines::Kind,
    /// No frame is taken while all frames together hold this many bytes.
    #[serde(default)]
    pub frame_budget: Option<u64>,
    #[serde(default)]
    pub is_confined: bool,
}

pub struct Session {
    pub identity: Identity,
    pub browser: Arc<Browser>,
    pub window: Window,
    pub redactor: Arc<Mutex<Redactor>>,
    /// Held by the one command that is using the page.
    pub page_turn: tokio::sync::Mutex<()>,
    /// Held while a change to the plan is decided and recorded.
    pub plan_turn: tokio::sync::Mutex<()>,
    pub driving: crate::engines::Driving,
    pub narrator: crate::narration::Narrator,
    journal: Arc<Journal>,
    camera: frames::Camera,
    /// The latest values, by which a row that the run has made is known.
    typed: Mutex<VecDeque<String>>,
}

impl std::ops::Deref for Session {
    type Target = Identity;

    fn deref(&self) -> &Identity {
        &self.identity
    }
}

impl Session {
    pub fn new(
        identity: Identity,
        browser: Arc<Browser>,
        window: Window,
        redactor: Arc<Mutex<Redactor>>,
        journal: Arc<Journal>,
    ) -> Self {
        let (page_turn, plan_turn, camera, typed, narrator, driving) = Default::default();
        Self { identity, browser, window, redactor, page_turn, plan_turn, journal, camera, typed, narrator, driving }
    }

    pub async fn record(&self, event: impl Into<Event>) -> Result<u64> {
        self.record_all(vec![event.into()]).await
    }

    /// All or none.
    pub async fn record_all(&self, events: Vec<Event>) -> Result<u64> {
        let appended = self.journal.append(&self.stream, events, &self.redactor.lock());
        appended.await
    }

    pub fn run(&self) -> Result<Option<RunDetail>> {
        self.journal
            .view(|views| views.session(&self.stream)?.map_or(Ok(None), |session| views.newest_run_of(&session)))
    }

    /// Passwords that the plan spells out are learnt first, or the plan itself would put them in the log.
    pub async fn load_plan(&self, plan: PlanLoaded, values: &Variables) -> Result<()> {
        learn_from_plan(&mut self.redactor.lock(), &plan, values);
        let _turn = self.plan_turn.lock().await;
        let opening = format!("Starting {}", plan.title);
        self.record(plan).await.map(|_| drop(self.announce(&opening)))
    }

    /// Masks `value` from now on, by the variable's name if the template is just one. Returns the mask.
    pub fn learn_secret(&self, template: &str, value: &str) -> String {
        self.redactor.lock().learn(sole_name(template), value)
    }

    /// Returns whether it is a secret. `kept` is what the field made of it.
    fn note_typed(&self, typed: &str, kept: Option<&str>) -> bool {
        const REMEMBERED: usize = 32;
        let is_secret = self.redactor.lock().secrets().iter().any(|(_, secret)| secret == typed);
        if is_secret {
            // One that a field has cut short or reformatted is a secret still.
            self.learn_secret("", kept.unwrap_or_default());
        } else if typed.len() > 2 {
            let mut latest = self.typed.lock();
            latest.push_front(typed.to_owned());
            latest.truncate(REMEMBERED);
        }
        is_secret
    }
}

fn sole_name(template: &str) -> Option<&str> {
    variables::names_in(template).next().filter(|name| variables::reference(name) == template)
}

pub fn learn_from_plan(redactor: &mut Redactor, plan: &PlanLoaded, values: &Variables) {
    for template in plan.steps.iter().chain(&plan.notes).flat_map(|text| secrets_in(text)) {
        if variables::names_in(&template).all(|name| values.0.contains_key(name)) {
            redactor.learn(sole_name(&template), &values.expand(&template));
        }
    }
}
