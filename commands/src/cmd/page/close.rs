use reverie_core::page::FIRST_PERSONAL_TAB;

use super::prelude::*;

/// Close the current tab, or the one that --tab names
///
/// In your own browser, a tab that this session did not open must be named.
///
/// Example: reverie close --tab 2
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    pub page: PageFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let gate = self.page.gate(cx)?;
        let number = gate.enter_tab().await?.number();
        if gate.tab.is_none() && number >= FIRST_PERSONAL_TAB {
            let message = format!("the current tab, {number}, is the user's, and is closed only by name");
            return Err(Error::refused(message, format!("reverie close --tab {number}")));
        }
        gate.act(Action::CloseTab, Vec::new()).await
    }
}
