use reverie_core::Result;
use reverie_core::memory::Decision;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::memory;

/// Stop serving a conclusion, and keep its history
///
/// Example: reverie retire a25666fc9dbb
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The conclusion; if it has been revised, its present wording is retired
    id: String,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        memory::turn(cx, |desk| {
            let conclusion = &desk.memory.conclusions[desk.memory.current(desk.memory.find(&self.id)?)];
            let (id, retired) = (conclusion.id.clone(), conclusion.decide(Decision::Retire, memory::channel(cx))?);
            desk.record(cx, retired.into_iter().map(Into::into).collect())?;
            let text = format!("retired {id}; to serve it again: reverie review --decide {id}=undo");
            Ok(Done::new(text, json!({ "id": id, "state": "retired" })))
        })
    }
}
