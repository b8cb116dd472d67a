use reverie_core::Result;
use reverie_core::text::{counted, one_line};
use reverie_projections::diff::{Moment, moments, parting};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::Done;
use crate::shelf::Shelf;

/// Name the first step at which two runs part
///
/// Example: reverie runs diff login-20260105-093000 last
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A run's id, or `last`
    a: String,
    /// Another
    b: String,
}

impl Args {
    pub fn run(self, shelf: &Shelf) -> Result<Done> {
        let runs = [shelf.open(&self.a)?, shelf.open(&self.b)?];
        let (ids, both) = (
            runs.each_ref().map(|run| &run.detail.run.id),
            runs.each_ref().map(|run| moments(&run.events, &run.started.url)),
        );
        let Some(shared) = parting(&both[0], &both[1]) else {
            let text = format!("the runs agree, in {}", counted(both[0].len(), "move"));
            return Ok(Done::new(text, json!({ "same": true, "runs": ids, "shared": both[0].len() })));
        };
        let [a, b] = both.each_ref().map(|moments| moments.get(shared));
        let planned = runs
            .iter()
            .zip([a, b])
            .find_map(|(run, moment)| run.detail.plan.as_ref()?.steps.get(moment?.step?.checked_sub(1)?));
        let place = planned.map_or(format!("action {}", shared + 1), |step| format!("step {}: {}", step.n, step.title));
        let side = |id: &String, moment: Option<&Moment>| match moment {
            Some(Moment { seq, did, outcome, seen, .. }) => {
                let outcome = [outcome]
                    .into_iter()
                    .chain(seen)
                    .filter(|part| !part.is_empty())
                    .map(|part| format!(" -> {part}"))
                    .collect::<String>();
                format!("\n  {id} #{seq} {}", one_line(&format!("{did}{outcome}")))
            }
            None => format!("\n  {id} had ended"),
        };
        let text = format!("the runs part at {place}{}{}", side(ids[0], a), side(ids[1], b));
        Ok(Done::new(
            text,
            json!({ "same": false, "runs": ids, "shared": shared, "step": planned.map_or(shared + 1, |step| step.n), "a": a, "b": b }),
        ))
    }
}
