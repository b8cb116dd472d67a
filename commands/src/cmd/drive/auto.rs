use reverie_pilot::drive::{Limits, MIN_CONFIDENCE};

use super::prelude::*;

/// Take steps toward the goal, and pause when it is done, in doubt or blocked
///
/// Example: reverie auto --goal 'Go to the checkout' --until-url /checkout
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The whole stack, or one engine alone
    #[arg(long, value_enum, default_value_t)]
    engine: Choice,
    /// The most steps to take
    #[arg(long, value_name = "N", default_value_t = 8)]
    max: usize,
    /// Pause below this, from 0 to 1
    #[arg(long, value_name = "CONF", default_value_t = MIN_CONFIDENCE, value_parser = parse_confidence)]
    min_confidence: f64,
    #[command(flatten)]
    until: UntilFlags,
    /// Set the goal first
    #[arg(long)]
    goal: Option<String>,
}

fn parse_confidence(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("give a number from 0 to 1")
}

impl Command for Args {
    type Reply = DriveReport;

    async fn run(self, cx: &Context) -> Result<DriveReport> {
        let mut seat = Seat::take(cx, self.engine).await?;
        seat.resume(self.goal).await?.until.extend(self.until.conditions());
        let limits = Limits { steps: self.max, min_confidence: self.min_confidence };
        DriveReport::of(cx, &mut seat, (TIME_LIMIT, "auto"), async |driver, task| driver.run(task, &limits).await).await
    }
}
