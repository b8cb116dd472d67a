//! Which folder a tool call is about. It is asked anew each time, as an agent moves between repos and worktrees.

#![allow(deprecated, reason = "roots are leaving the protocol, but Cursor names its workspace in no other way")]

use std::path::{Path, PathBuf};
use std::time::Duration;

use reverie_core::{Error, Result};
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use tokio::sync::Mutex;

use crate::project;
use crate::protocol::Caller;
use crate::settings::Settings;

const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Roots(Mutex<Option<Vec<PathBuf>>>);

impl Roots {
    pub async fn forget(&self) {
        *self.0.lock().await = None;
    }

    async fn of(&self, context: &RequestContext<RoleServer>) -> Vec<PathBuf> {
        let mut known = self.0.lock().await;
        if known.is_none() && context.client_capabilities().is_some_and(|client| client.roots.is_some()) {
            let listed = tokio::time::timeout(PATIENCE, context.peer.list_roots()).await;
            let roots = listed.into_iter().flatten().flat_map(|listed| listed.roots);
            *known = Some(roots.filter_map(|root| url::Url::parse(&root.uri).ok()?.to_file_path().ok()).collect());
        }
        known.clone().unwrap_or_default()
    }

    /// Where the agent's program says that it is working.
    pub async fn workspace(&self, caller: &Caller, context: &RequestContext<RoleServer>) -> PathBuf {
        let roots: Vec<_> = self.of(context).await.iter().filter_map(|root| root.canonicalize().ok()).collect();
        if roots.iter().any(|root| caller.cwd.starts_with(root)) {
            return caller.cwd.clone();
        }
        let named = || PathBuf::from(caller.var("CLAUDE_PROJECT_DIR")?).canonicalize().ok();
        roots.into_iter().next().or_else(named).unwrap_or(caller.cwd.clone())
    }
}

pub fn named(workspace: &Path, repo_path: &str) -> Result<PathBuf> {
    workspace.join(repo_path).canonicalize().ok().filter(|folder| folder.is_dir()).ok_or_else(|| {
        Error::refused(format!("repo_path is not a folder: {repo_path}"), "give the project's folder, or leave it out")
    })
}

/// Naming another folder is no way out of the workspace's site policy.
pub fn keep_policy_of(workspace: &Path, caller: &Caller) -> Result<()> {
    if caller.cwd == workspace {
        return Ok(());
    }
    let policy_in = |folder: &Path| Settings::load(caller, &project::root(folder)).map(|settings| settings.policy);
    let (own, other) = (policy_in(workspace)?, policy_in(&caller.cwd)?);
    if own == other || own == policy_in(Path::new("/"))? {
        return Ok(());
    }
    Err(Error::refused("the workspace has a site policy that repo_path would leave behind", "leave repo_path out"))
}
