use reverie_core::Result;
use reverie_core::event::RUNS_STREAM;
use reverie_core::plan::Verdict;
use reverie_core::redact::Redactor;
use reverie_core::text::counted;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::Done;
use crate::daemon::Context;
use crate::shelf::{Listed, Shelf};

#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A run's id, or `last`
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<String>,
}

impl Args {
    pub async fn run(self, cx: &Context, shelf: &Shelf<'_>, hidden: bool) -> Result<Done> {
        let all = shelf.list()?;
        change(cx, shelf, self.runs.iter().map(|name| shelf.pick(&all, name)).collect::<Result<_>>()?, hidden).await
    }
}

pub async fn prune(cx: &Context, shelf: &Shelf<'_>) -> Result<Done> {
    let is_broken = |Listed { run, hidden, .. }: &&Listed| {
        !hidden && run.ended.is_some() && !matches!(run.result, Verdict::Pass | Verdict::Done)
    };
    change(cx, shelf, shelf.list()?.iter().filter(is_broken).collect(), true).await
}

async fn change(cx: &Context, shelf: &Shelf<'_>, runs: Vec<&Listed>, hidden: bool) -> Result<Done> {
    cx.daemon.journal.append(RUNS_STREAM, shelf.hiding(&runs, hidden), &Redactor::default()).await?;
    let ids: Vec<_> = runs.iter().map(|listed| listed.run.id.as_str()).collect();
    let (verb, key) = if hidden { ("hid", "hidden") } else { ("unhid", "unhidden") };
    Ok(Done::new(
        [&format!("{verb} {}", counted(ids.len(), "run")) as &str]
            .iter()
            .chain(&ids)
            .copied()
            .collect::<Vec<_>>()
            .join("\n"),
        json!({ key: ids }),
    ))
}
