use reverie_core::Result;
use reverie_core::event::RepoEnabled;
use reverie_projections::Repo;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{known_repo, record};
use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::repo::Checkout;

/// Turn memory on for this git repo; nothing is written inside it
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let _turn = cx.daemon.memory_turn.lock().await;
        let checkout = Checkout::require(&cx.caller.cwd)?;
        let repo = known_repo(cx, &checkout)?
            .unwrap_or_else(|| Repo { id: format!("{:016x}", fastrand::u64(..)), ..Repo::default() });
        if let Some(enabled) = news_of(&repo, &checkout) {
            record(cx, vec![enabled.into()]).await?;
        }
        let text = format!("memory is on for {}", checkout.root.display());
        Ok(Done::new(
            text,
            json!({ "repo": repo.id, "root": checkout.root, "branch": checkout.branch, "enabled": true }),
        ))
    }
}

/// What the log does not yet know: that the repo is here too, or that it now has a first commit.
pub fn news_of(repo: &Repo, checkout: &Checkout) -> Option<RepoEnabled> {
    let (git_dir, root_commit) = (checkout.git_dir(), repo.root_commit.clone().or_else(|| checkout.root_commit()));
    let is_news = root_commit != repo.root_commit || !repo.git_dirs.contains(&git_dir);
    is_news.then(|| RepoEnabled { repo: repo.id.clone(), git_dir, root_commit })
}
