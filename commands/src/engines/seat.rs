//! What a session remembers between the commands that drive it, of which one runs at a time.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reverie_core::event::{Actor, GoalSet, PlanLoaded, Stop, Yielded};
use reverie_core::redact::is_secret_name;
use reverie_core::variables::{Variables, literal};
use reverie_core::{Error, Result};
use reverie_pilot::drive::{Driver, Stack, Task};
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use super::{Choice, Engines};
use crate::daemon::Context;
use crate::session::{Gate, Session, learn_from_plan};

/// A control that an intent names is on the page already, or soon. A model may be waiting behind it.
const PATIENCE: Duration = Duration::from_secs(2);

/// `wait` reports a pause a moment before the pilot has left its seat.
const HANDING_OVER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Driving {
    state: Arc<tokio::sync::Mutex<State>>,
    /// The last pause, until `wait` has reported it or driving goes on.
    pub need: Mutex<Option<Yielded>>,
    /// That of the pilot, while it runs.
    pub pilot: Mutex<Option<Arc<Context>>>,
}

#[derive(Default)]
pub struct State {
    pub task: Option<Task>,
    pub tab: Option<u32>,
    pub last_used: Option<Instant>,
    /// Those of the plan, which outlast a pause.
    pub variables: Variables,
}

pub struct Seat {
    pub state: OwnedMutexGuard<State>,
    pub gate: Gate,
    pub stack: Stack,
}

impl Driving {
    pub fn stop_pilot(&self) -> bool {
        self.pilot.lock().as_ref().map(|pilot| pilot.abandon()).is_some()
    }

    /// What waits for `accept`, unless something is driving.
    pub fn suggestion(&self) -> Option<reverie_core::event::Suggested> {
        Some(self.state.try_lock().ok()?.task.as_ref()?.pending.as_ref()?.told.clone())
    }

    pub async fn until_idle(&self) {
        drop(self.state.lock().await);
    }
}

impl Seat {
    pub async fn take(cx: &Context, choice: Choice) -> Result<Self> {
        let mut seat = Self::without_meaning(cx, choice).await?;
        seat.gate.model = cx.meaning_model();
        Ok(seat)
    }

    /// For a command that finds no control, and so need not wait for the embedding model to load.
    pub async fn without_meaning(cx: &Context, choice: Choice) -> Result<Self> {
        let session = cx.page_session()?;
        let stack = Engines(cx.settings()?).stack(session.engine, choice)?;
        let busy = |_| {
            Error::refused("an engine or the pilot is driving this session", "reverie wait (or reverie pilot stop)")
        };
        let state =
            tokio::time::timeout(HANDING_OVER, session.driving.state.clone().lock_owned()).await.map_err(busy)?;
        session.driving.need.lock().take();
        Ok(Self { gate: Gate::new(session, Actor::Builtin), state, stack })
    }

    /// Text from the command line is taken as it is. Its passwords are learnt first, or the goal would put them in the log.
    pub async fn set_goal(&mut self, goal: String, fills: &[(String, String)]) -> Result<()> {
        let (goal, fills) = (literal(goal), self.learn_fills(fills));
        let plan = PlanLoaded { steps: vec![goal.clone()], ..PlanLoaded::default() };
        learn_from_plan(&mut self.gate.session.redactor.lock(), &plan, &Variables::default());
        self.gate.session.record(GoalSet { goal: goal.clone() }).await?;
        (self.state.task, self.state.tab) = (Some(Task::new(goal, fills)), None);
        Ok(())
    }

    pub fn learn_fills(&self, fills: &[(String, String)]) -> Vec<(String, String)> {
        for (name, value) in fills.iter().filter(|(name, _)| is_secret_name(name)) {
            self.gate.session.redactor.lock().learn(Some(&name.to_uppercase().replace('-', "_")), value);
        }
        fills.iter().map(|(name, value)| (name.clone(), literal(value.clone()))).collect()
    }

    /// Takes up the goal that is given, or else the session's.
    pub async fn resume(&mut self, goal: Option<String>) -> Result<&mut Task> {
        if let Some(goal) = goal {
            self.set_goal(goal, &[]).await?;
        }
        self.state.task.as_mut().ok_or_else(|| Error::refused("the session has no goal", "reverie goal '<what to do>'"))
    }

    /// The task, which [`Self::resume`] has found, and what drives it.
    pub fn at_task(&mut self, cx: &Context, time: Duration) -> (Driver<'_, Gate>, &mut Task) {
        (self.gate.tab, self.state.last_used) = (self.state.tab, Some(Instant::now()));
        let driver = Driver { patience: PATIENCE, ..self.gate.driver(cx, &self.stack, time) };
        (driver, self.state.task.as_mut().expect("a goal was set"))
    }
}

impl Gate {
    pub fn add_secrets_to_variables(&mut self) {
        for (name, value) in self.session.redactor.lock().secrets() {
            self.variables.0.entry(name.clone()).or_insert(value.clone());
        }
    }

    pub fn driver<'a>(&'a mut self, cx: &Context, stack: &'a Stack, time: Duration) -> Driver<'a, Self> {
        // A model knows a secret only by its mask, and types that.
        self.add_secrets_to_variables();
        let (patience, deadline) = (self.patience(), Instant::now() + time);
        Driver { page: self, stack, patience, deadline, interruption: cx.abandonment(), calls: 0 }
    }
}

impl Session {
    /// Records a pause, which wakes `wait`.
    pub async fn give_way(&self, cx: &Context, status: Stop, reason: String, next: String) -> Result<Yielded> {
        let mut yielded = Yielded { status, reason, next: cx.present(Error::refused("", next)).hint };
        cx.redact(&mut yielded);
        let is_news = status != Stop::Done || self.driving.pilot.lock().is_some();
        *self.driving.need.lock() = is_news.then(|| yielded.clone());
        self.record(yielded.clone()).await.map(|_| yielded)
    }
}
