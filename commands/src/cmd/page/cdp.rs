use super::eval::Evaluated;
use super::prelude::*;

/// Send a raw DevTools protocol command to the tab
///
/// Under a site policy, only commands that stay within the page are sent.
///
/// Example: reverie cdp Emulation.setGeolocationOverride '{"latitude": 48.8, "longitude": 2.3, "accuracy": 1}'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The command, such as Page.getLayoutMetrics
    #[arg(value_name = "DOMAIN.METHOD")]
    method: String,
    /// A JSON object
    #[arg(default_value = "{}")]
    params: String,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = Evaluated;

    async fn run(self, cx: &Context) -> Result<Evaluated> {
        let params: serde_json::Map<_, _> = serde_json::from_str(&self.params).map_err(|error| {
            Error::refused(format!("the parameters are not a JSON object: {error}"), "quote them for the shell")
        })?;
        Ok(self.page.act(cx, Action::Cdp { method: self.method, params: params.into() }).await?.into())
    }
}
