use reverie_core::page::Scroll;

use super::prelude::*;

/// Scroll an element into view, or scroll the page or the pane around an element
///
/// With no element, it moves whatever a person would: an open dialog, or the largest pane in view.
///
/// Example: reverie scroll --by 0,600
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    target: TargetFlags,
    /// Pixels to the right and down, such as 0,600
    #[arg(long, value_name = "DX,DY", allow_hyphen_values = true, conflicts_with = "to")]
    by: Option<String>,
    /// An edge to scroll to
    #[arg(long, value_parser = ["top", "bottom"])]
    to: Option<String>,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let gate = self.page.gate(cx)?;
        let target = self.target.find(&gate, Purpose::Any).await?;
        let pixels = |text: &str| text.trim().parse::<f64>().ok().filter(|pixels| pixels.is_finite());
        let by = self.by.as_deref().map(|by| by.split_once(',').and_then(|(x, y)| pixels(x).zip(pixels(y))));
        let scroll = match (by, self.to.as_deref()) {
            (Some(Some((x, y))), _) => Scroll::By { x, y },
            (None, Some("top")) => Scroll::Top,
            (None, Some(_)) => Scroll::Bottom,
            (None, None) if target.is_some() => Scroll::IntoView,
            _ => return Err(Error::refused("it is not clear how far to scroll", "reverie scroll --by 0,600")),
        };
        gate.act(Action::Scroll { scroll }, Vec::from_iter(target)).await
    }
}
