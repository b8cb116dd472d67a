//! Commands for work that a run needs from a terminal.

pub mod exec;
pub mod list;
pub mod need;
pub mod raise;
pub mod resolve;

use std::fmt;
use std::sync::Arc;

use reverie_core::checkpoint::Checkpoint;
use reverie_core::event::Event;
use reverie_core::redact::{Redactor, is_secret_name};
use reverie_core::text::quoted;
use reverie_core::variables::names_in;
use reverie_core::{Error, Result};
use reverie_projections::RunDetail;
use serde::{Deserialize, Serialize};

use crate::command::Reply;
use crate::daemon::Context;
use crate::session::Session;

/// The run whose checkpoints are meant: the session's, or its last one if it has ended or crashed.
struct Holder {
    detail: RunDetail,
    session: Option<Arc<Session>>,
}

impl Holder {
    fn of(cx: &Context) -> Result<Self> {
        let missing = match cx.session() {
            Ok(session) => return Ok(Self { detail: cx.run(None)?, session: Some(session) }),
            Err(missing) => missing,
        };
        let (key, runs) = (cx.session_key()?, cx.view(|views| views.runs(&cx.project().to_string_lossy()))?);
        let last = runs.into_iter().rfind(|run| run.session == key.name()).ok_or(missing)?;
        Ok(Self { detail: cx.run(Some(&last.id))?, session: None })
    }

    fn find(&self, id: &str) -> Result<&Checkpoint> {
        let found = self.detail.checkpoints.iter().find(|checkpoint| checkpoint.id.eq_ignore_ascii_case(id.trim()));
        found.ok_or_else(|| Error::refused(format!("there is no checkpoint {}", quoted(id)), "reverie checkpoints"))
    }

    /// Records what `decide` makes of a checkpoint, alone, and returns how that stands afterwards.
    async fn change(cx: &Context, id: &str, decide: impl FnOnce(&Checkpoint) -> Result<Vec<Event>>) -> Result<Told> {
        let _turn = cx.daemon.runs_turn.lock().await;
        let holder = Self::of(cx)?;
        let checkpoint = holder.find(id)?;
        let (mut events, mut redactor) = (decide(checkpoint)?, Redactor::default());
        // The command may print a secret that it was given.
        for name in checkpoint.command.iter().flat_map(|command| names_in(command)).filter(|name| is_secret_name(name))
        {
            redactor.learn(Some(name), cx.settings()?.variable(name).unwrap_or_default());
        }
        holder.session.iter().for_each(|session| session.redactor.lock().redact(&mut events));
        cx.daemon.journal.append(&holder.detail.stream, events, &redactor).await?;
        Ok(Told { checkpoint: Self::of(cx)?.find(id)?.clone() })
    }
}

/// A checkpoint as the log has it, and so already redacted.
#[derive(Serialize, Deserialize)]
pub struct Told {
    checkpoint: Checkpoint,
}

reverie_core::texts!(Told { ; checkpoint });

impl Reply for Told {}

impl fmt::Display for Told {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.checkpoint.fmt(f)
    }
}
