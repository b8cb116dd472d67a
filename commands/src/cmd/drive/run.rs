use reverie_pilot::drive::{Limits, MIN_CONFIDENCE, Pause};

use super::prelude::*;
use super::step;

/// Take steps until the goal is met
///
/// Example: reverie run --goal 'Empty the cart' --max-steps 10
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    each: step::Args,
    /// The most steps to take
    #[arg(long, value_name = "N", default_value_t = 20)]
    max_steps: usize,
}

impl Command for Args {
    type Reply = DriveReport;

    async fn run(self, cx: &Context) -> Result<DriveReport> {
        let mut seat = Seat::take(cx, self.each.engine).await?;
        seat.resume(self.each.goal).await?;
        DriveReport::of(cx, &mut seat, (TIME_LIMIT, "run"), async |driver, task| {
            if !self.each.confirm {
                return driver.run(task, &Limits { steps: self.max_steps, min_confidence: MIN_CONFIDENCE }).await;
            }
            for _ in 0..self.max_steps {
                step::take_one(cx, driver, task, true).await?;
                if task.parts.is_empty() {
                    return Ok(());
                }
            }
            Err(Pause::new(Stop::Budget, "its steps are used up"))
        })
        .await
    }
}
