use std::fmt;

use reverie_core::Result;
use reverie_core::memory::rank;
use serde::{Deserialize, Serialize};

use super::{Card, Place};
use crate::command::{Command, Reply, lines};
use crate::daemon::Context;

const SEARCH_LIMIT: usize = 10;

/// Search, or list, the conclusions that hold on this repo and branch
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Words to look for [default: list them all, newest first]
    query: Vec<String>,
    /// The most to print [default: 10 for a search]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Serialize)]
pub struct Recalled {
    conclusions: Vec<Card>,
    omitted: usize,
    /// Whether memory is on in this repo. Global conclusions are served either way.
    enabled: bool,
}

impl Command for Args {
    type Reply = Recalled;

    async fn run(self, cx: &Context) -> Result<Recalled> {
        let place = Place::of(cx)?;
        let here = place.as_ref().map(|place| (place.repo.id.as_str(), place.checkout.branch.as_str()));
        let mut found: Vec<_> =
            cx.view(|views| views.conclusions())?.into_iter().rev().filter(|each| each.is_visible_from(here)).collect();
        let query = self.query.join(" ");
        let mut limit = usize::MAX;
        if !query.trim().is_empty() {
            (found, limit) = (rank(&query, found), SEARCH_LIMIT);
        }
        let limit = self.limit.unwrap_or(limit);
        let omitted = found.len().saturating_sub(limit);
        let conclusions = found.into_iter().take(limit).map(|each| Card::new(each, place.as_ref())).collect();
        Ok(Recalled { conclusions, omitted, enabled: place.is_some() })
    }
}

reverie_core::texts!(Recalled { ; conclusions, omitted, enabled });

impl Reply for Recalled {}

impl fmt::Display for Recalled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let nothing =
            if self.enabled { "no conclusions" } else { "no conclusions; turn memory on with `reverie enable`" };
        lines(f, &self.conclusions, nothing)?;
        if self.omitted > 0 { write!(f, "\n+{} more; use --limit N", self.omitted) } else { Ok(()) }
    }
}
