//! Taking one step of a plan to its verdict: by the stack if it can, and else by a chat model that is held to the step's words.

mod operation;
mod proof;
mod review;

use operation::{Operation, Turn};
use proof::Proof;
use reverie_core::event::{Actor, Defect, Severity, Stop};
use reverie_core::page::Action;
use reverie_core::text::clip;
pub use review::review_looks;
use serde_json::json;

use crate::drive::{Driver, Limits, MIN_CONFIDENCE, Next, Part, Pause, Proposal, Task, View, action_on};
use crate::models::Chat;
use crate::{Halt, Page, builtin};

#[derive(Clone, Default)]
pub struct Pilot {
    pub chat: Option<Chat>,
    pub has_vision: bool,
    /// The most actions that the stack may take for one step.
    pub step_ceiling: usize,
    /// An operation that does nothing adds one to a count, and an action takes one away.
    pub stuck_at: usize,
}

/// What the pilot knows and gathers, from one step to the next.
#[derive(Default)]
pub struct Logbook {
    pub plan: Vec<String>,
    pub notes: Vec<String>,
    pub lessons: Vec<String>,
    pub operations_left: usize,
    pub learnt: Vec<String>,
    pub to_say: Vec<String>,
}

impl Pilot {
    /// `Ok` is a pass, and [`Stop::Failed`] a failure. Anything else leaves the step open.
    pub async fn work<P: Page>(
        &self,
        driver: &mut Driver<'_, P>,
        n: usize,
        text: &str,
        book: &mut Logbook,
    ) -> Result<(), Pause> {
        if !driver.stack.has_model() && self.chat.is_none() {
            driver.page.act_as(Actor::Builtin);
            return Ok(builtin::run_step(driver.page, text, driver.patience).await?);
        }
        let mut task = Task::of_step(text);
        let proof = Proof::of(driver, text).await?;
        let limits = Limits { steps: self.step_ceiling, min_confidence: MIN_CONFIDENCE };
        let pause = match driver.run(&mut task, &limits).await {
            Ok(()) if !task.was_driven_by_model() || (task.ends_checked() && proof.expects_nothing()) => return Ok(()),
            Ok(()) => Pause::new(Stop::Unsure, "a model did it, and no check of the step's own shows that it worked"),
            Err(pause) => pause,
        };
        let is_final =
            matches!(pause.stop, Stop::Failed | Stop::RiskyAction | Stop::LeftSite | Stop::Interrupted | Stop::Admin);
        match &self.chat {
            Some(chat) if !is_final => self.think(driver, chat, (n, task, proof), pause.reason, book).await,
            _ => Err(pause),
        }
    }

    async fn think<P: Page>(
        &self,
        driver: &mut Driver<'_, P>,
        chat: &Chat,
        (n, mut task, mut proof): (usize, Task, Proof),
        why: String,
        book: &mut Logbook,
    ) -> Result<(), Pause> {
        // Notes give values to type, but only the step can ask for something to be committed.
        let notes = driver.masked(&book.notes);
        task.mandate.values.extend(notes.iter().flat_map(|note| crate::drive::stated_values(note)));
        task.is_from_model = true;
        let mut told: Vec<_> = task
            .history
            .iter()
            .map(|did| format!("{}: {}", if did.failed { "failed" } else { "did" }, did.what))
            .chain([format!("the stack stopped: {why}")])
            .collect();
        let (mut idle, mut defect) = (0usize, None);
        while idle < self.stuck_at {
            book.operations_left = book
                .operations_left
                .checked_sub(1)
                .ok_or_else(|| Pause::new(Stop::Budget, "its operations are used up"))?;
            let dialog = driver.page.situation().await?.dialog;
            let view =
                if dialog.is_some() { View::default() } else { View::of(driver.page, &task.goal, 220, 5000).await? };
            let jpeg = if self.has_vision && !view.shows_secret && dialog.is_none() {
                driver.page.picture().await.ok()
            } else {
                None
            };
            let context = json!({
                "step": driver.masked(&task.goal), "plan": driver.masked(&book.plan), "notes": notes, "lessons": book.lessons,
                "so_far": told[told.len().saturating_sub(12)..], "warning": (idle * 2 >= self.stuck_at).then_some("you are getting nowhere: try another way, or mark the step"),
                "dialog": dialog.map(|dialog| dialog.to_string()), "page": view.page, "elements": view.elements(),
            });
            let Turn { operation, reason, say } = driver.chat(chat, (operation::SYSTEM, context, jpeg), Ok).await?;
            book.to_say.extend(say.filter(|line| !line.is_empty()));
            let (before, reason) = (task.history.len(), clip(&reason.unwrap_or_default(), 200));
            let act = |action| Ok(Next::Act(action, Vec::new()));
            let next = match operation {
                Operation::Act { id, text } => view
                    .control(&id)
                    .map(|control| action_on(control, text, driver.page.variables()))
                    .ok_or(format!("there is no element {id}")),
                Operation::Goto { url } => act(Action::Goto { url }),
                Operation::Back => act(Action::Back),
                Operation::Press { key } => act(Action::Press { key }),
                Operation::Tab { index } => act(Action::SwitchTab { tab: index }),
                Operation::Dialog { accept, text } => act(Action::Dialog { accept, text }),
                Operation::Wait => Ok(Next::Wait),
                Operation::Do { intent, hints } => {
                    let mut errand = Task {
                        hints,
                        mandate: task.mandate.clone(),
                        is_from_model: true,
                        ..Task::new(intent, Vec::new())
                    };
                    // A check of the model's own making would be recorded, and replayed, even if it failed. Nor may it set a variable.
                    errand.parts.retain(|part| !part.is_check() && !matches!(part, Part::Clause(clause) if matches!(clause.instruction, crate::step::Instruction::Save { .. })));
                    let outcome = driver.run(&mut errand, &Limits { steps: 6, min_confidence: MIN_CONFIDENCE }).await;
                    task.history.extend(errand.history);
                    Err(outcome.map_or_else(|pause| pause.reason, |()| "done".to_owned()))
                }
                Operation::Check(check) => Err(proof.check(driver, check).await?),
                Operation::Finding(found) => {
                    defect = defect.or((found.severity != Severity::Low).then(|| found.what.clone()));
                    driver.page.record(Defect { step: n, ui: false, ..found }.into()).await?;
                    Err("the finding is recorded".to_owned())
                }
                Operation::Lesson { lesson } => {
                    book.learnt.push(lesson);
                    Err("the lesson is kept for review".to_owned())
                }
                Operation::Admin { need } | Operation::Ask { question: need } => {
                    return Err(Pause::new(Stop::Admin, need));
                }
                Operation::Mark { status, note } => match (status.as_str(), &defect) {
                    ("pass", Some(what)) | ("fail", Some(what)) => return Err(Halt::failed("no defect", what).into()),
                    ("pass", None) => {
                        task.parts.retain(Part::is_check);
                        if proof.is_given() || (!task.parts.is_empty() && proof.expects_nothing()) {
                            return driver.run(&mut task, &Limits::default()).await;
                        }
                        Err(proof.what_is_missing())
                    }
                    ("fail", None) => return Err(Halt::failed(&task.goal, note).into()),
                    _ => return Err(Pause::new(Stop::Blocked, note)),
                },
            };
            let outcome = match next {
                Ok(next) => {
                    let proposal = Proposal::new(next, Actor::Pilot, 1.0, reason);
                    driver.page.record(proposal.told.clone().into()).await?;
                    let what = proposal.told.what.clone();
                    match driver.make(&mut task, proposal).await {
                        Ok(()) => format!("did: {what}"),
                        Err(pause) if task.history.len() == before => format!("{what} was not done: {}", pause.reason),
                        Err(pause) if pause.stop == Stop::LeftSite => return Err(pause),
                        Err(pause) => format!("{what} failed: {}", pause.reason),
                    }
                }
                Err(remark) => remark,
            };
            told.push(outcome);
            if task.history.len() > before {
                proof.forget();
            }
            idle = if task.history[before..].iter().any(|did| did.page_changed) {
                idle.saturating_sub(1)
            } else {
                idle + 1
            };
        }
        Err(Pause::new(
            Stop::Stuck,
            format!("{} operations got nowhere; the last: {}", self.stuck_at, told.pop().unwrap_or_default()),
        ))
    }
}
