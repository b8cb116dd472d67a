use reverie_core::page::Query;
use reverie_core::text::clip;

use super::prelude::*;

/// Print the visible text of the page, or of a part of it
///
/// Example: reverie text --selector main --max-chars 2000
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    target: TargetFlags,
    /// The most characters to print
    #[arg(long, value_name = "N", default_value_t = 5000)]
    max_chars: usize,
    #[command(flatten)]
    page: PageFlags,
}

#[derive(Serialize)]
pub struct PageText {
    text: String,
    /// Characters over the limit.
    omitted: usize,
}

impl Command for Args {
    type Reply = PageText;

    async fn run(self, cx: &Context) -> Result<PageText> {
        let gate = self.page.gate(cx)?;
        let page = gate.page().await?;
        let names_element = self.target.describe(&gate, Purpose::Any).await != Ok(None);
        let text = match self.target.named.scope() {
            _ if names_element => page.text_of(&self.target.require(&gate, Purpose::Any).await?).await?,
            None => page.read(&Query::text()).await?.text,
            Some(scope) => {
                let reading = page.read(&Query { region: Some(scope.name.clone()), ..Query::default() }).await?;
                let texts: Vec<_> = scope.regions(&reading.regions).iter().map(|region| region.text.as_str()).collect();
                if texts.is_empty() {
                    return Err(Error::refused(format!("the page does not have {scope}"), "reverie text"));
                }
                texts.join("\n\n")
            }
        };
        Ok(PageText { omitted: text.chars().count().saturating_sub(self.max_chars), text: clip(&text, self.max_chars) })
    }
}

texts!(PageText { text; omitted });

impl Reply for PageText {}

impl fmt::Display for PageText {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)?;
        if self.omitted > 0 {
            write!(f, "\n+{} more characters; use --max-chars N or --within TEXT", self.omitted)
        } else {
            Ok(())
        }
    }
}
