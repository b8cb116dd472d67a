use reverie_core::page::Button;

use super::prelude::*;

/// Click an element, once it is visible, still, enabled and uncovered
///
/// The reply lists what changed, with refs for new controls.
///
/// Example: reverie click --label Delete --within Bob
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    target: TargetFlags,
    /// With --hint, the element that has this value, such as one radio button
    #[arg(long, requires = "hint")]
    value: Option<String>,
    /// Which mouse button
    #[arg(long, default_value = "left", value_parser = ["left", "middle", "right"])]
    button: String,
    /// 2 for a double click
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=3))]
    count: u8,
    #[command(flatten)]
    flags: ActionFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let button = match self.button.as_str() {
            "middle" => Button::Middle,
            "right" => Button::Right,
            _ => Button::Left,
        };
        let target = TargetFlags { value: self.value, ..self.target };
        self.flags.act_on(cx, Action::Click { button, count: self.count }, &target, Purpose::Click).await
    }
}
