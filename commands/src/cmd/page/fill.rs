use super::prelude::*;

/// Replace the text of a field, and read it back
///
/// It is an error if the field cuts, changes or refuses the text.
///
/// Example: reverie fill --label Email --text ada@example.test
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    target: TargetFlags,
    /// The text; empty clears the field
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// The same as --text. With both --hint and --text, it picks the element that has this value
    #[arg(long, allow_hyphen_values = true)]
    value: Option<String>,
    /// Treat the text as a secret, as it always is in a password field
    #[arg(long)]
    redact: bool,
    #[command(flatten)]
    flags: ActionFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(mut self, cx: &Context) -> Result<ActionReport> {
        let text = self.target.take_value(self.value, self.text)?;
        let text = text.ok_or_else(|| Error::refused("there is no text to fill in", "add --text TEXT"))?;
        if self.redact {
            cx.page_session()?.learn_secret("", &text);
        }
        self.flags.act_on(cx, Action::Fill { text }, &self.target, Purpose::Type).await
    }
}
