use super::prelude::*;

/// Fill an element if --text is given, choose from it if --option is, and otherwise click it
///
/// Example: reverie act e7 --option Large
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    target: TargetFlags,
    /// With --hint, the element that has this value
    #[arg(long, requires = "hint")]
    value: Option<String>,
    /// The text to fill in
    #[arg(long, allow_hyphen_values = true, conflicts_with = "option")]
    text: Option<String>,
    /// Treat the text as a secret
    #[arg(long, requires = "text")]
    redact: bool,
    /// The option to choose
    #[arg(long, allow_hyphen_values = true)]
    option: Option<String>,
    #[command(flatten)]
    flags: ActionFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        if let Some(secret) = self.text.as_ref().filter(|_| self.redact) {
            cx.page_session()?.learn_secret("", secret);
        }
        let (action, purpose) = match (self.text, self.option) {
            (Some(text), _) => (Action::Fill { text }, Purpose::Type),
            (_, Some(option)) => (Action::Select { options: vec![option] }, Purpose::Choose),
            _ => (Action::CLICK, Purpose::Click),
        };
        self.flags.act_on(cx, action, &TargetFlags { value: self.value, ..self.target }, purpose).await
    }
}
