use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use reverie_core::checkpoint::{self, Checkpoint, Raised};
use reverie_core::event::{Event, Marked, Yielded};
use reverie_core::plan::{Status, Step, Verdict};
use reverie_core::text::clip;
use reverie_core::variables::names_in;
use reverie_pilot::drive::Pause;
use reverie_pilot::pilot::{Logbook, Pilot, review_looks};
use serde_json::json;

use super::prelude::*;
use crate::command::{Either, Reply};
use crate::engines::{Engines, keep_lessons, lessons_for};
use crate::runner::uploads::check_uploads_of;
use crate::runner::variables::{Given, saved_in};
use crate::shelf::Shelf;

/// Work through the loaded plan in the background, or stop doing so
///
/// With no chat model it runs what the stack can, and raises a checkpoint for the rest. Follow it with `wait` or `events --follow`.
///
/// Example: reverie pilot --through 3 --foreground
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// What to do
    #[arg(default_value = "start", value_parser = ["start", "stop"])]
    action: String,
    /// Return only when it pauses
    #[arg(long)]
    foreground: bool,
    /// The most operations to run. Each step counts as one, and so does each turn of the chat model
    #[arg(long, value_name = "N", default_value_t = 30)]
    max: usize,
    /// End after this step
    #[arg(long, value_name = "N")]
    through: Option<usize>,
}

impl Reply for Yielded {
    fn exit_code(&self) -> u8 {
        self.status.exit_code()
    }
}

impl Command for Args {
    type Reply = Either<Done, Yielded>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let session = cx.session()?;
        if self.action == "stop" {
            let was_running = session.driving.stop_pilot();
            if was_running {
                session.driving.until_idle().await;
            }
            return Ok(Either::One(Done::new(
                if was_running { "the pilot has stopped" } else { "no pilot is running" },
                json!({ "stopped": was_running }),
            )));
        }
        cx.run(None)?.plan.ok_or_else(|| Error::refused("the session has no plan", "reverie spec <FILE>"))?;
        let (engines, own) = (Engines(cx.settings()?), Arc::new(cx.detached()));
        let (stall, reviews) =
            (Duration::from_secs_f64(engines.number("STALL_SECONDS", 240.0)?), engines.is_on("UI_REVIEW")?);
        let book = Logbook { operations_left: self.max, ..Logbook::default() };
        let mut flight = Flight {
            seat: Seat::take(&own, Choice::Stack).await?,
            pilot: engines.pilot()?,
            book,
            stall,
            reviews,
            written: Default::default(),
            cx: own.clone(),
        };
        *session.driving.pilot.lock() = Some(own.clone());
        let mut flying = tokio::spawn(async move {
            let (stop, reason, next) =
                flight.fly(self.through).await.unwrap_or_else(|error| (Stop::Error, error.message, error.hint));
            let session = &flight.seat.gate.session;
            let end = session.give_way(&flight.cx, stop, reason, next).await;
            session.driving.pilot.lock().take();
            end
        });
        if !self.foreground {
            let text = format!("the pilot is working\nnext: {}", cx.caller.aim("reverie wait"));
            return Ok(Either::One(Done::new(text, json!({ "started": true }))));
        }
        let end = tokio::select! {
            end = &mut flying => end,
            () = cx.interrupted() => { own.abandon(); flying.await }
        };
        end.map_err(|_| Error::failed("the pilot crashed", "reverie logs"))?.map(Either::Other)
    }
}

struct Flight {
    cx: Arc<Context>,
    seat: Seat,
    pilot: Pilot,
    book: Logbook,
    /// The longest that one step may take.
    stall: Duration,
    reviews: bool,
    /// A run, and its steps as they were written.
    written: (String, Vec<String>),
}

/// Its status, reason and next command.
type Landing = (Stop, String, String);

fn waiting_on(checkpoint: &Checkpoint) -> Landing {
    (Stop::Admin, checkpoint.to_string(), format!("reverie {}, then: reverie pilot", checkpoint.next_command()))
}

impl Flight {
    async fn fly(&mut self, through: Option<usize>) -> Result<Landing> {
        let (session, again) = (self.seat.gate.session.clone(), "reverie pilot".to_owned());
        loop {
            let detail = self.cx.run(None)?;
            if let Some(pending) = detail.checkpoints.iter().find(|each| each.status == checkpoint::Status::Pending) {
                return Ok(waiting_on(pending));
            }
            let steps = detail.plan.map_or_default(|plan| plan.steps);
            let step = match steps.iter().find(|step| step.status.is_open()) {
                Some(step) if through.is_none_or(|last| step.n <= last) => step,
                next => {
                    let has_failed = steps.iter().any(|step| step.status == Status::Fail);
                    let stop = if has_failed {
                        Stop::Failed
                    } else if detail.run.result == Verdict::Blocked {
                        Stop::Blocked
                    } else {
                        Stop::Done
                    };
                    return Ok(match next {
                        Some(step) => (stop, format!("reached step {}", step.n), again),
                        None => (
                            stop,
                            format!("the plan is complete: {}", detail.run.result),
                            "reverie progress".to_owned(),
                        ),
                    });
                }
            };
            if self.cx.is_abandoned() {
                return Ok((Stop::Interrupted, "it was told to stop".to_owned(), again));
            }
            let Some(left) = self.book.operations_left.checked_sub(1) else {
                return Ok((Stop::Budget, "its operations are used up".to_owned(), again));
            };
            (self.book.operations_left, self.book.notes) = (left, detail.notes);
            self.book.plan = steps.iter().map(|step| step.title.clone()).collect();
            self.seat.gate.files_from =
                detail.run.source.map_or(self.cx.caller.cwd.clone(), |source| Path::new(&source).with_file_name(""));
            let mark = |status, note| session.record(Marked { step: step.n, status, note });
            // A title has lost the marks that may quote its values.
            let step = &Step {
                title: if step.admin { step.title.clone() } else { self.words_of(&detail.run.id, step.n)? },
                ..step.clone()
            };
            if !step.admin {
                self.give_values(step)?;
            }
            mark(Status::Running, String::new()).await?;
            if step.admin {
                session.record(Raised::of_step(fastrand::u32(..), step)).await?;
                continue;
            }
            match self.work(step).await? {
                Ok(()) => drop(mark(Status::Pass, String::new()).await?),
                Err(Pause { stop: Stop::Failed, reason, .. }) => drop(mark(Status::Fail, reason).await?),
                Err(Pause { stop: Stop::Error, reason, detail, .. }) => return Ok((Stop::Error, reason, detail)),
                Err(Pause { stop, reason, .. })
                    if stop == Stop::Interrupted || (stop == Stop::Budget && self.book.operations_left == 0) =>
                {
                    return Ok((
                        stop,
                        format!("{reason}, partway through step {}", step.n),
                        format!("reverie mark {} pass (or fail), or to do it anew: {again}", step.n),
                    ));
                }
                Err(Pause { stop, reason, .. }) => {
                    let title = format!("Step {} needs you ({stop}): {}", step.n, clip(&reason, 240));
                    session.record(Raised::new(fastrand::u32(..), &title, None, Some(step.n), "pilot")).await?;
                }
            }
        }
    }

    fn words_of(&mut self, run: &str, n: usize) -> Result<String> {
        if self.written.0 != run {
            let events = Shelf::of_project(&self.cx).open(run)?.events.into_iter();
            let mut plans = events
                .filter_map(|each| if let Event::PlanLoaded(plan) = each.event { Some(plan.steps) } else { None });
            self.written = (run.to_owned(), plans.next().unwrap_or_default());
        }
        self.written
            .1
            .get(n - 1)
            .cloned()
            .ok_or_else(|| Error::refused("the plan belongs to another project", "run this there"))
    }

    fn give_values(&mut self, step: &Step) -> Result<()> {
        let clauses = reverie_pilot::step::parse(&step.title).unwrap_or_default();
        let (gate, given, saved) = (&mut self.seat.gate, Given::parse(&[])?, Vec::from_iter(saved_in(&clauses)));
        gate.variables.0.extend(self.seat.state.variables.0.clone());
        gate.variables.0.extend(gate.session.redactor.lock().secrets().iter().cloned());
        for name in names_in(&step.title).filter(|name| !saved.iter().any(|saved| saved == name)) {
            given.require(&self.cx, name, &mut gate.variables)?;
        }
        let plan = reverie_core::event::PlanLoaded { steps: vec![step.title.clone()], ..Default::default() };
        crate::runner::learn_secrets(&mut gate.session.redactor.lock(), &plan, &gate.variables);
        check_uploads_of(&self.cx, &gate.files_from, &clauses, &gate.variables)
    }

    async fn work(&mut self, step: &Step) -> Result<Result<(), Pause>> {
        let (session, url) = (self.seat.gate.session.clone(), self.seat.gate.page().await?.url());
        if self.pilot.chat.is_some() {
            self.book.lessons = lessons_for(&self.cx, &url)?;
        }
        let mut driver = self.seat.gate.driver(&self.cx, &self.seat.stack, self.stall);
        let outcome = self.pilot.work(&mut driver, step.n, &step.title, &mut self.book).await;
        if let Some(chat) = self.pilot.chat.as_ref().filter(|_| self.reviews && self.pilot.has_vision) {
            // The call's own event says why it failed, and no verdict rests on it.
            let _ = review_looks(&mut driver, chat, step.n, &step.title).await;
        }
        self.seat.state.variables = self.seat.gate.variables.clone();
        session.take_frame().await;
        keep_lessons(&self.cx, &url, std::mem::take(&mut self.book.learnt))?;
        for line in std::mem::take(&mut self.book.to_say) {
            session.say(line).await?;
        }
        Ok(outcome)
    }
}
