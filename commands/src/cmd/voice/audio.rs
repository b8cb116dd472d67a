use reverie_core::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;

/// Show the session's voice, and show or set its Bluetooth mode
///
/// Example: reverie audio --bluetooth on --wake 1.5
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Whether to wake sleeping headphones before a spoken line
    #[arg(long, value_parser = ["on", "off"])]
    bluetooth: Option<String>,
    /// How long the wake-up lasts, held to between 0 and 5
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = parse_wake)]
    wake: Option<f64>,
}

fn parse_wake(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds: &f64| seconds.is_finite()).ok_or("give a number of seconds")
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let session = cx.session()?;
        let speaker = session.narrator.speaker();
        let bluetooth = speaker.set_bluetooth(self.bluetooth.map(|mode| mode == "on"), self.wake)?;
        let (voice, wake, idle) = (speaker.voice(), bluetooth.wake_seconds, bluetooth.idle_seconds);
        let mode = if bluetooth.is_on { "on" } else { "off" };
        Ok(Done::new(
            format!("voice {voice}, bluetooth {mode} (wakes for {wake}s after {idle}s of quiet)"),
            json!({ "voice": voice, "bluetooth": bluetooth.is_on, "wake": wake, "idle": idle }),
        ))
    }
}
