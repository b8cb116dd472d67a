use crate::session::MAX_VIEWPORT_SIDE;

use super::prelude::*;

/// Change the size of the tab's page
///
/// Example: reverie resize --width 390 --height 844
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// In CSS pixels
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_VIEWPORT_SIDE)))]
    width: u32,
    /// In CSS pixels
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_VIEWPORT_SIDE)))]
    height: u32,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        self.page.act(cx, Action::Resize { width: self.width, height: self.height }).await
    }
}
