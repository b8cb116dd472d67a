use reverie_core::event::Actor;
use reverie_core::variables::literal;
use reverie_core::{Error, Result};
use reverie_pilot::builtin;
use serde_json::json;

use crate::cmd::page::PageFlags;
use crate::cmd::run::replay::parse_swap;
use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::session::Gate;

/// Carry out an intent
#[derive(clap::Args, serde::Serialize, serde::Deserialize)]
pub struct Args {
    intent: String,
    #[arg(long, value_parser = parse_swap)]
    fill: Vec<(String, String)>,
    #[arg(long)]
    max: Option<usize>,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let model = tokio::task::block_in_place(|| crate::memory::meaning::model(cx))?;
        let mut gate = Gate { by: Actor::Builtin, model, ..PageFlags::default().gate(cx)? };
        let fills: Vec<_> = self.fill.into_iter().map(|(name, value)| (name, literal(value))).collect();
        let clauses = builtin::read_intent(&literal(self.intent), &fills).map_err(|words| Error::refused(words, ""))?;
        for clause in &clauses {
            let patience = std::time::Duration::from_secs(2);
            builtin::carry_out(&mut gate, clause, patience)
                .await
                .map_err(|halt| Error::refused(format!("{halt:?}"), ""))?;
        }
        Ok(Done::new("done", json!({ "status": "done" })))
    }
}
