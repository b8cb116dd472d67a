use std::fmt;
use std::path::PathBuf;

use reverie_core::Result;
use reverie_core::memory::{Repo, Viewpoint};
use reverie_core::text::one_line;
use serde::{Deserialize, Serialize};

use crate::command::{Command, Reply, lines};
use crate::daemon::Context;
use crate::memory;
use crate::repo::Checkout;

/// List every repo that memory knows, with its state, counts and checkouts
///
/// Example: reverie repos
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

#[derive(Serialize)]
pub struct Repos {
    repos: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    id: String,
    name: String,
    state: &'static str,
    enabled: bool,
    accepted: usize,
    awaiting_review: usize,
    remote: Option<String>,
    checkouts: Vec<PathBuf>,
}

/// A repo is undecided until `enable` or `disable`, as one that came with an import may be.
pub fn state_of(enabled: Option<bool>) -> &'static str {
    enabled.map_or("undecided", |on| if on { "enabled" } else { "disabled" })
}

impl Command for Args {
    type Reply = Repos;

    async fn run(self, cx: &Context) -> Result<Repos> {
        memory::turn(cx, |desk| {
            desk.place(cx)?;
            let listed = |(at, repo): (usize, &Repo)| {
                let counts = desk.memory.counts(Viewpoint { repo: Some(at), branch: "" });
                Listed {
                    id: repo.id.clone(),
                    name: repo.name.clone(),
                    state: state_of(repo.enabled),
                    enabled: repo.enabled == Some(true),
                    accepted: counts.accepted,
                    awaiting_review: counts.awaiting_review,
                    remote: repo.hosted_remotes().last().cloned(),
                    checkouts: Checkout::all_at(&repo.sites).into_iter().map(|checkout| checkout.root).collect(),
                }
            };
            Ok(Repos { repos: desk.memory.repos.iter().enumerate().map(listed).collect() })
        })
    }
}

reverie_core::texts!(Repos { ; repos });

impl Reply for Repos {}

impl fmt::Display for Repos {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = |Listed { name, state, accepted, awaiting_review, remote, checkouts, .. }: &Listed| {
            let places: Vec<_> =
                checkouts.iter().map(|root| root.display().to_string()).chain(remote.clone()).collect();
            let missing = if checkouts.is_empty() { " (no checkout found)" } else { "" };
            one_line(&format!(
                "{name} [{state}] {accepted} accepted, {awaiting_review} to review: {}{missing}",
                places.join(", ")
            ))
        };
        lines(f, self.repos.iter().map(line), "no repos; turn memory on in one with `reverie enable`")
    }
}
