use super::prelude::*;

/// Choose an option of a list, by its label or value
///
/// It works on native lists and on those that a script draws.
///
/// Example: reverie select --label Size --option Large
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    target: TargetFlags,
    /// The option; repeat it for a list that takes several
    #[arg(long, allow_hyphen_values = true)]
    option: Vec<String>,
    /// The same as --option. With both --hint and --option, it picks the element that has this value
    #[arg(long, allow_hyphen_values = true)]
    value: Option<String>,
    #[command(flatten)]
    flags: ActionFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(mut self, cx: &Context) -> Result<ActionReport> {
        let first = self.target.take_value(self.value, self.option.first().cloned())?;
        let first = first.ok_or_else(|| Error::refused("there is no option to choose", "add --option LABEL"))?;
        let options = [first].into_iter().chain(self.option.into_iter().skip(1)).collect();
        self.flags.act_on(cx, Action::Select { options }, &self.target, Purpose::Choose).await
    }
}
