use reverie_driver::{NetworkLine, Route};

use super::console::Recency;
use super::prelude::*;

/// Print the tab's recent requests, with their status
///
/// Example: reverie network --url /api/
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Only URLs that contain this; `*` stands for anything
    #[arg(long, value_name = "PATTERN")]
    url: Option<String>,
    #[command(flatten)]
    recency: Recency,
    #[command(flatten)]
    page: PageFlags,
}

#[derive(Serialize)]
pub struct Network {
    requests: Vec<NetworkLine>,
    omitted: usize,
}

impl Command for Args {
    type Reply = Network;

    async fn run(self, cx: &Context) -> Result<Network> {
        let mut requests = self.page.gate(cx)?.page().await?.network()?;
        requests.retain(|line| Route::fits(self.url.as_deref().unwrap_or_default(), &line.url));
        Ok(Network { omitted: self.recency.trim(&mut requests, |line| line.time_ms), requests })
    }
}

texts!(Network { requests; omitted });

impl Reply for Network {}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Recency::write(f, &self.requests, self.omitted)
    }
}
