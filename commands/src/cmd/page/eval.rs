use serde_json::Value;

use super::prelude::*;

/// Run JavaScript in the page and print its value
///
/// Example: reverie eval "localStorage.getItem('theme')"
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The JavaScript
    #[arg(allow_hyphen_values = true)]
    expression: String,
    /// Changes nothing: a promise is always awaited
    #[arg(long = "await")]
    awaits: bool,
    #[command(flatten)]
    page: PageFlags,
}

#[derive(Serialize)]
pub struct Evaluated {
    value: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    dialog: Option<reverie_core::page::Dialog>,
}

impl From<ActionReport> for Evaluated {
    fn from(report: ActionReport) -> Self {
        Self { value: report.value, dialog: report.effect.dialog }
    }
}

impl Command for Args {
    type Reply = Evaluated;

    async fn run(self, cx: &Context) -> Result<Evaluated> {
        Ok(self.page.act(cx, Action::Eval { script: self.expression }).await?.into())
    }
}

texts!(Evaluated { value, dialog });

impl Reply for Evaluated {}

impl fmt::Display for Evaluated {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.value, &self.dialog) {
            (_, Some(dialog)) => write!(f, "{dialog} is open; answer it with `dialog accept|dismiss`"),
            (Value::String(text), _) => f.write_str(text),
            (value, _) => write!(f, "{value}"),
        }
    }
}
