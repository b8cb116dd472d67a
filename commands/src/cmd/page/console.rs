use reverie_driver::ConsoleLine;

use super::prelude::*;
use crate::command::lines;

/// Print the tab's recent console messages and uncaught errors
///
/// Example: reverie console --level error --since 10000
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Only these levels
    #[arg(long, num_args = 1.., value_delimiter = ',', value_parser = ["error", "warn", "warning", "info", "log", "debug"])]
    level: Vec<String>,
    #[command(flatten)]
    recency: Recency,
    #[command(flatten)]
    page: PageFlags,
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct Recency {
    /// Only the last MS milliseconds, or since a Unix time in milliseconds such as a line's `time_ms`
    #[arg(long, value_name = "MS")]
    since: Option<u64>,
    /// The most lines to print, from the end
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
}

impl Recency {
    /// Returns how many lines were over the limit.
    pub fn trim<T>(&self, lines: &mut Vec<T>, time_ms: impl Fn(&T) -> u64) -> usize {
        // A span this long is thirty years, so it can only be a date.
        const A_DATE_FROM: u64 = 1_000_000_000_000;
        let now = crate::daemon::now_ms() as u64;
        let start = self.since.map_or(0, |since| if since >= A_DATE_FROM { since } else { now.saturating_sub(since) });
        lines.retain(|line| time_ms(line) >= start);
        lines.drain(..lines.len().saturating_sub(self.limit)).count()
    }

    pub fn write(f: &mut fmt::Formatter, shown: &[impl fmt::Display], omitted: usize) -> fmt::Result {
        if omitted > 0 {
            writeln!(f, "+{omitted} earlier; use --limit N")?;
        }
        lines(f, shown, "none")
    }
}

#[derive(Serialize)]
pub struct Console {
    messages: Vec<ConsoleLine>,
    omitted: usize,
}

impl Command for Args {
    type Reply = Console;

    async fn run(self, cx: &Context) -> Result<Console> {
        let mut messages = self.page.gate(cx)?.page().await?.console()?;
        messages.retain(|line| self.level.is_empty() || self.level.iter().any(|level| level.starts_with(&line.level)));
        Ok(Console { omitted: self.recency.trim(&mut messages, |line| line.time_ms), messages })
    }
}

texts!(Console { messages; omitted });

impl Reply for Console {}

impl fmt::Display for Console {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Recency::write(f, &self.messages, self.omitted)
    }
}
