//! Driving until a pause, and what is said of it.

use std::fmt;
use std::time::{Duration, Instant};

use reverie_core::Result;
use reverie_core::checkpoint::Raised;
use reverie_core::event::{Stop, Yielded};
use reverie_core::page::{Condition, Matcher, Subject};
use reverie_core::text::{clip, fold, quoted, shell_word};
use reverie_core::variables::literal;
use reverie_pilot::drive::{Did, Driver, Pause, Task};
use serde::{Deserialize, Serialize};

use crate::command::Reply;
use crate::daemon::Context;
use crate::engines::Seat;
use crate::session::Gate;

pub const TIME_LIMIT: Duration = Duration::from_secs(900);

#[derive(clap::Args, Serialize, Deserialize)]
pub struct UntilFlags {
    /// It is done when the page shows this, and not before
    #[arg(long, value_name = "TEXT")]
    until_text: Option<String>,
    /// It is done when the URL contains this, and not before
    #[arg(long, value_name = "URL")]
    until_url: Option<String>,
}

impl UntilFlags {
    pub fn conditions(self) -> Vec<Condition> {
        let text = self.until_text.map(|text| Subject::text(Matcher::Contains(text), None));
        let url = self.until_url.map(|url| Subject::Url { url: Matcher::Contains(url) });
        literal(text.into_iter().chain(url).map(|subject| subject.holds(true)).collect())
    }
}

#[derive(Serialize)]
pub struct DriveReport {
    #[serde(flatten)]
    pub end: Yielded,
    pub steps: Vec<Did>,
    pub url: String,
    pub title: String,
    /// What the last action led to.
    pub effect: Option<reverie_core::page::Effect>,
    pub model_calls: usize,
    pub elapsed_ms: u64,
    /// Only one step was asked for, and it was taken.
    #[serde(skip)]
    pub is_as_asked: bool,
}

/// The very command that gets past a pause. `again` goes on with the same task.
fn way_on(pause: &Pause, task: &Task, again: &str) -> String {
    match pause.stop {
        Stop::RiskyAction => format!("reverie do --continue --confirm={}", shell_word(&pause.detail)),
        Stop::NeedsText => {
            let words: Vec<_> = fold(&pause.detail)
                .split(|c: char| !c.is_ascii_alphanumeric())
                .filter(|word| !word.is_empty())
                .map(str::to_owned)
                .collect();
            let name: String = words.join("_").chars().take(24).collect();
            format!("reverie do --continue --fill {}=VALUE", if name.is_empty() { "text" } else { &name })
        }
        Stop::LowConfidence | Stop::Unsure if task.pending.is_some() => {
            "reverie accept (or reverie reject --hint '<advice>')".to_owned()
        }
        Stop::Dialog => format!("reverie dialog accept (or dismiss), then: reverie {again}"),
        Stop::Budget | Stop::Interrupted => format!("reverie {again}"),
        Stop::Error => pause.detail.clone(),
        _ => "reverie observe".to_owned(),
    }
}

impl DriveReport {
    /// Does `work` on the seat's task, and records how that ended.
    pub async fn of(
        cx: &Context,
        seat: &mut Seat,
        (time, again): (Duration, &str),
        work: impl AsyncFnOnce(&mut Driver<'_, Gate>, &mut Task) -> Result<(), Pause>,
    ) -> Result<Self> {
        let (session, began) = (seat.gate.session.clone(), Instant::now());
        let (mut driver, task) = seat.at_task(cx, time);
        let before = task.history.len();
        let outcome = work(&mut driver, task).await;
        let is_as_asked = outcome.is_ok();
        let end = match outcome {
            Ok(()) if task.parts.is_empty() => session.give_way(cx, Stop::Done, String::new(), String::new()).await?,
            Ok(()) => Yielded {
                status: Stop::Budget,
                reason: "there is more to do".to_owned(),
                next: cx.caller.aim(&format!("reverie {again}")),
            },
            Err(pause) if pause.stop == Stop::Admin => {
                let raised = Raised::new(fastrand::u32(..), &pause.reason, None, None, "escalation");
                session.record(raised.clone()).await?;
                session
                    .give_way(
                        cx,
                        pause.stop,
                        pause.reason,
                        format!("reverie resolve {} done, then: reverie {again}", raised.checkpoint),
                    )
                    .await?
            }
            Err(pause) => session.give_way(cx, pause.stop, pause.reason.clone(), way_on(&pause, task, again)).await?,
        };
        let tab = session
            .window
            .tabs()
            .await
            .into_iter()
            .find(|tab| driver.page.tab.map_or(tab.current, |id| id == tab.id))
            .unwrap_or_default();
        let (steps, elapsed_ms) = (task.history[before..].to_vec(), began.elapsed().as_millis() as u64);
        Ok(Self {
            end,
            steps,
            url: tab.url,
            title: tab.title,
            effect: task.effect.take(),
            model_calls: driver.calls,
            elapsed_ms,
            is_as_asked,
        })
    }
}

reverie_core::texts!(DriveReport { end, steps, url, title, effect; model_calls, elapsed_ms, is_as_asked });

impl Reply for DriveReport {
    fn exit_code(&self) -> u8 {
        if self.is_as_asked { 0 } else { self.end.status.exit_code() }
    }
}

impl fmt::Display for DriveReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.steps
            .iter()
            .try_for_each(|did| writeln!(f, "{} {}{}", did.by, did.what, if did.failed { " FAILED" } else { "" }))?;
        match self.effect.as_ref().map(ToString::to_string).filter(|changes| changes.contains('\n')) {
            Some(changes) => writeln!(f, "{}", changes.trim_start())?,
            None => writeln!(f, "page {} {}", clip(&self.url, 200), quoted(&clip(&self.title, 80)))?,
        }
        if self.is_as_asked && self.end.status != Stop::Done {
            write!(f, "next: {}", self.end.next)
        } else {
            write!(f, "{}", self.end)
        }
    }
}
