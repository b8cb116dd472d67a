use super::prelude::*;

/// Move the pointer over an element, to open a menu or a tooltip
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        self.page.act_on(cx, Action::Hover, &self.target, Purpose::Any).await
    }
}
