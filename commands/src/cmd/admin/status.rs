use std::fmt;
use std::path::PathBuf;

use reverie_core::memory::Counts;
use reverie_core::text::{clip, counted, quoted};
use reverie_core::{Result, texts};
use serde::{Deserialize, Serialize};

use crate::cmd::extension::browsers::{Connected, connected};
use crate::cmd::memory::repos::state_of;
use crate::command::{Command, Reply};
use crate::daemon::Context;
use crate::extension::Link;
use crate::memory::model::{self, Files};
use crate::memory::{self, Place};
use crate::session::Session;

/// Show the session, the repo's memory, and the daemon with its browsers
///
/// Example: reverie status --json
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

#[derive(Serialize)]
pub struct Status {
    #[serde(flatten)]
    session: Option<SessionStatus>,
    project: PathBuf,
    repo: Option<RepoStatus>,
    search: SearchStatus,
    frames: FrameStatus,
    daemon: DaemonStatus,
    /// What recovery found when the daemon started, and the faults of hooks.
    notices: Vec<String>,
}

#[derive(Serialize)]
struct SessionStatus {
    session: String,
    run: String,
    url: String,
    title: String,
    tabs: usize,
    engine: crate::engines::Kind,
    headless: bool,
    folder: PathBuf,
    download_dir: PathBuf,
}

#[derive(Serialize)]
struct RepoStatus {
    root: PathBuf,
    branch: String,
    enabled: bool,
    state: &'static str,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize)]
struct SearchStatus {
    /// `fused`, or `keyword` while there is no model in the folder.
    mode: &'static str,
    model_dir: PathBuf,
    model_loaded: bool,
}

#[derive(Serialize)]
struct FrameStatus {
    bytes: u64,
    budget: u64,
}

#[derive(Serialize)]
struct DaemonStatus {
    pid: u32,
    version: &'static str,
    home: PathBuf,
    events: u64,
    browsers: Vec<BrowserStatus>,
    /// The user's own browsers.
    connected: Vec<Connected>,
}

#[derive(Serialize)]
struct BrowserStatus {
    session: String,
    project: PathBuf,
    /// `None` for a remote browser.
    pid: Option<i32>,
}

impl Command for Args {
    type Reply = Status;

    async fn run(self, cx: &Context) -> Result<Status> {
        let session = match cx.session() {
            Ok(session) => Some(session_status(&session).await?),
            Err(missing) if cx.names_session()? => return Err(missing),
            Err(_) if cx.caller.browser.is_some() => Link::named_or_all(cx).await.map(|_| None)?,
            Err(_) => None,
        };
        let daemon = &cx.daemon;
        let browser = |session: &std::sync::Arc<Session>| BrowserStatus {
            session: session.name.clone(),
            project: session.project.clone(),
            pid: session.browser.pid(),
        };
        Ok(Status {
            session,
            project: cx.project().clone(),
            repo: repo_status(cx)?,
            search: search_status(cx)?,
            frames: FrameStatus { bytes: daemon.journal.blobs.bytes(), budget: cx.settings()?.frame_budget()? },
            daemon: DaemonStatus {
                pid: daemon.greeting.pid,
                version: env!("CARGO_PKG_VERSION"),
                home: daemon.home.0.clone(),
                events: *daemon.journal.newest.borrow(),
                browsers: daemon.sessions.all().iter().map(browser).collect(),
                connected: connected(cx),
            },
            notices: [daemon.journal.notices.clone(), crate::hooks::faults::all(&daemon.home)].concat(),
        })
    }
}

async fn session_status(session: &Session) -> Result<SessionStatus> {
    let tabs = session.window.tabs().await;
    let current = tabs.iter().find(|tab| tab.current).cloned().unwrap_or_default();
    Ok(SessionStatus {
        session: session.name.clone(),
        run: session.run()?.map_or_default(|detail| detail.run.id),
        url: current.url,
        title: current.title,
        tabs: tabs.len(),
        engine: session.engine,
        headless: session.headless,
        folder: session.folder.clone(),
        download_dir: session.download_dir.clone(),
    })
}

fn repo_status(cx: &Context) -> Result<Option<RepoStatus>> {
    memory::turn(cx, |desk| {
        let Some(place) = desk.place(cx)? else { return Ok(None) };
        let (counts, Place { checkout, repo }) = (desk.memory.counts(Place::viewpoint(Some(&place))), place);
        let enabled = repo.and_then(|repo| desk.memory.repos[repo].enabled);
        let (root, branch) = (checkout.root, checkout.branch);
        Ok(Some(RepoStatus { root, branch, enabled: enabled == Some(true), state: state_of(enabled), counts }))
    })
}

fn search_status(cx: &Context) -> Result<SearchStatus> {
    let model_dir = model::folder(cx.settings()?, &cx.daemon.home)?;
    let mode = if Files::find(&model_dir).is_some() { "fused" } else { "keyword" };
    Ok(SearchStatus { mode, model_dir, model_loaded: cx.daemon.memories.is_model_loaded() })
}

texts!(Status { session; project, repo, search, frames, daemon, notices });
texts!(SessionStatus { url, title; session, run, tabs, engine, headless, folder, download_dir });

impl Reply for Status {}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.session {
            Some(SessionStatus { session, run, url, title, tabs, download_dir, .. }) => {
                writeln!(f, "session: {session}, run {run}, {}", counted(*tabs, "tab"))?;
                writeln!(f, "page: {} {}", clip(url, 200), quoted(&clip(title, 80)))?;
                writeln!(f, "download_dir: {}", download_dir.display())?;
            }
            None => writeln!(f, "session: none in {}", self.project.display())?,
        }
        if let Some(repo) = &self.repo {
            write!(f, "repo: {} on {}; memory ", repo.root.display(), repo.branch)?;
            let Counts { accepted, captured_on_branch: here, awaiting_review: waiting, unconfirmed } = repo.counts;
            let to_confirm = if unconfirmed > 0 { format!(", {unconfirmed} to confirm") } else { String::new() };
            match repo.enabled {
                true => {
                    writeln!(f, "has {accepted} accepted, {waiting} to review ({here} on this branch){to_confirm}")?
                }
                false => writeln!(f, "is off")?,
            }
        }
        match self.search.mode {
            "fused" => writeln!(f, "search: by keyword and meaning")?,
            _ => writeln!(
                f,
                "search: by keyword only, as there is no model in {}; `reverie model fetch` gets it",
                self.search.model_dir.display()
            )?,
        }
        let FrameStatus { bytes, budget } = self.frames;
        let full = "; no more are taken until `reverie runs delete` frees room or frame_budget_mb is raised";
        writeln!(
            f,
            "frames: {} of {} MB{}",
            bytes / 1_000_000,
            budget / 1_000_000,
            if bytes >= budget { full } else { "" }
        )?;
        let DaemonStatus { pid, home, events, browsers, connected, .. } = &self.daemon;
        write!(f, "daemon: pid {pid}, {} in {}", counted(*events as usize, "event"), home.display())?;
        browsers
            .iter()
            .try_for_each(|browser| write!(f, "\nbrowser: {} of {}", browser.session, browser.project.display()))?;
        connected.iter().try_for_each(|browser| write!(f, "\nconnected: {browser}"))?;
        self.notices.iter().try_for_each(|notice| write!(f, "\nnotice: {notice}"))
    }
}
