use std::time::Duration;

use reverie_pilot::drive::{Limits, MIN_CONFIDENCE};

use super::prelude::*;
use crate::cmd::page::parse_seconds;

const REMEMBERED_FOR: Duration = Duration::from_secs(900);

/// Carry out an intent with the cheapest engine that is sure, and stop when you are needed
///
/// It exits 0 only when done. Any other stop prints the command to go on with.
///
/// Example: reverie do "Type 'tea' into Search and click Go" --until-text Results
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// What to do. Quote any value to type
    #[arg(required_unless_present = "resume", conflicts_with = "resume")]
    intent: Option<String>,
    /// A value for the field of this name. A model is told only the name; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_fill)]
    fill: Vec<(String, String)>,
    /// Allow one click on the control with this label; repeatable
    #[arg(long, value_name = "LABEL")]
    confirm: Vec<String>,
    /// Go on with the last intent, within 15 minutes
    #[arg(long = "continue")]
    resume: bool,
    /// Advice for a model, such as which button; repeatable
    #[arg(long)]
    hint: Vec<String>,
    /// The most steps to take [default: 6, or 30 with --fill or --confirm]
    #[arg(long, visible_alias = "max-steps", value_name = "N")]
    max: Option<usize>,
    #[command(flatten)]
    until: UntilFlags,
    /// The tab to use, from `tabs` [default: the current one]
    #[arg(long, value_name = "ID")]
    tab: Option<u32>,
    /// The longest that it may take
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, default_value = "60")]
    timeout: Duration,
}

fn parse_fill(text: &str) -> Result<(String, String), String> {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let fill = text.split_once('=').filter(|(name, _)| is_name(name));
    fill.map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as first_name=Ada".to_owned())
}

impl Command for Args {
    type Reply = DriveReport;

    async fn run(self, cx: &Context) -> Result<DriveReport> {
        let mut seat = Seat::take(cx, Choice::Stack).await?;
        let steps = self.max.unwrap_or(if self.fill.is_empty() && self.confirm.is_empty() { 6 } else { 30 });
        let (fills, is_fresh) =
            (seat.learn_fills(&self.fill), seat.state.last_used.is_some_and(|used| used.elapsed() < REMEMBERED_FOR));
        match self.intent {
            Some(intent) => seat.set_goal(intent, &self.fill).await?,
            None if is_fresh => seat.resume(None).await?.add_fills(fills),
            None => {
                return Err(Error::refused(
                    "there is no intent of the last 15 minutes to go on with",
                    "reverie do '<what to do>'",
                ));
            }
        }
        seat.state.tab = self.tab.or(seat.state.tab);
        let task = seat.resume(None).await?;
        task.mandate.confirmed.extend(self.confirm);
        self.hint.into_iter().for_each(|hint| task.steer(hint));
        task.until.extend(self.until.conditions());
        let limits = Limits { steps, min_confidence: MIN_CONFIDENCE };
        DriveReport::of(cx, &mut seat, (self.timeout, "do --continue"), async |driver, task| {
            driver.run(task, &limits).await
        })
        .await
    }
}
