use std::time::Duration;

use reverie_core::page::{Matcher, State, Subject};

use super::check::CheckReport;
use super::prelude::*;
use crate::cmd::checkpoint::need::wait_for_need;
use crate::command::{Done, Either};

/// Wait for an element, a text or a URL, and exit 1 if it does not come
///
/// With none of them, it waits up to 900 seconds for the session to need you, as it does at a checkpoint.
///
/// Example: reverie wait --selector .spinner --state hidden --timeout 20
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    target: TargetFlags,
    /// What the element must become; `attached` needs --selector to find one that is not visible
    #[arg(long, default_value = "visible", value_parser = ["visible", "hidden", "attached", "detached"])]
    state: String,
    /// Text to become visible, or with `--state hidden` to go
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Text for the URL to contain
    #[arg(long)]
    url: Option<String>,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = Either<CheckReport, Done>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if !self.target.is_given() && self.text.is_none() && self.url.is_none() {
            return wait_for_need(cx, self.page.timeout.unwrap_or(Duration::from_secs(900))).await.map(Either::Other);
        }
        let gate = self.page.gate(cx)?;
        let state = if self.state.ends_with("tached") { State::Attached } else { State::Visible };
        let is_there = matches!(self.state.as_str(), "visible" | "attached");
        let element = self.target.describe(&gate, Purpose::Any).await?.map(|target| Subject::State { target, state });
        let text = self.text.map(|text| Subject::text(Matcher::Contains(text), self.target.named.scope()));
        let url = self.url.map(|url| Subject::Url { url: Matcher::Contains(url) }.holds(true));
        CheckReport::of(
            &gate,
            element.into_iter().chain(text).map(|subject| subject.holds(is_there)).chain(url).collect(),
        )
        .await
        .map(Either::One)
    }
}
