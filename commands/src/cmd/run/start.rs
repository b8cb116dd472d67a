use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use reverie_core::event::Actor;
use reverie_core::page::{Action, Effect};
use reverie_core::variables::literal;
use reverie_core::{Error, Result};
use reverie_driver::resolve_url;
use serde::{Deserialize, Serialize};

use crate::cmd::dashboard::watch;
use crate::cmd::page::parse_seconds;
use crate::command::{Command, Reply};
use crate::daemon::Context;
use crate::dashboard::{Dashboard, Space};
use crate::engines::{Engines, Kind};
use crate::narration::{Narrator, VoiceFlags};
use crate::session::{BrowserArgs, Gate, Opening, connect};

/// Open a browser session on a page
///
/// Each session has its own cookies.
///
/// Example: reverie start --url http://localhost:3000 --headless
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The first page
    #[arg(long)]
    url: String,
    /// Show no window, as also happens when there is no display
    #[arg(long)]
    headless: bool,
    /// Also open the dashboard, on this session's live picture
    #[arg(long)]
    #[serde(default)]
    pub ui: bool,
    /// Keep cookies and logins in this folder between sessions
    #[arg(long, value_name = "DIR", conflicts_with = "cdp")]
    profile: Option<PathBuf>,
    /// Where downloads go [default: `downloads` in the run's folder]
    #[arg(long, value_name = "DIR")]
    download_dir: Option<PathBuf>,
    /// What decides where builtin is not sure [default: jev if it has a key, or else builtin]
    #[arg(long, value_enum)]
    engine: Option<Kind>,
    /// What `suggest`, `auto`, `step` and `run` work toward
    #[arg(long)]
    goal: Option<String>,
    /// Where the run's folder goes [default: .reverie/runs]
    #[arg(long, value_name = "DIR")]
    trail_dir: Option<PathBuf>,
    /// The longest wait for the first page [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    voice: VoiceFlags,
    #[command(flatten)]
    browser: BrowserArgs,
}

#[derive(Serialize)]
pub struct StartReport {
    session: String,
    run: String,
    engine: Kind,
    headless: bool,
    download_dir: PathBuf,
    #[serde(flatten)]
    page: Effect,
    #[serde(skip_serializing_if = "Option::is_none")]
    dashboard: Option<String>,
}

impl Command for Args {
    type Reply = StartReport;

    async fn run(self, cx: &Context) -> Result<StartReport> {
        let (key, sessions) = (cx.session_key()?, &cx.daemon.sessions);
        let _reserved = sessions.reserve(key.clone())?;
        let is_launched = self.browser.cdp.is_none() && key.browser().is_none();
        let lacks_display = !self.headless && is_launched && !Opening::has_display(cx);
        let mut opening = Opening::new(cx, &self.browser, self.headless || lacks_display)?;
        let url = resolve_url(&self.url, "")?;
        let absolute = |path: PathBuf| cx.caller.cwd.join(path).components().collect();
        opening.download_dir = self.download_dir.map(absolute).or(opening.download_dir);
        (opening.trail_dir, opening.engine) =
            (self.trail_dir.map(absolute), Engines(cx.settings()?).kind(self.engine)?);
        opening.profile = self.profile.map(absolute);
        if let Some(user) =
            sessions.all().iter().find(|other| other.profile.is_some() && other.profile == opening.profile)
        {
            let message = format!("the session {} is using that profile", user.name);
            return Err(Error::refused(message, format!("reverie --session {} stop", user.name)));
        }

        // A dashboard that cannot be had is refused before a browser starts.
        self.ui.then(|| Dashboard::address(cx, Space::of_project(cx, cx.project()), "")).transpose()?;
        let narrator = Narrator::choose(cx, &self.voice, opening.headless).await?;
        let browser = connect(cx, &opening).await?;
        let session = opening.open(cx, browser, key.clone(), key.name(), &url).await?;
        let gate = Gate { timeout: self.timeout, ..Gate::new(session.clone(), Actor::Orchestrator) };
        let mut page = match gate.act(literal(Action::Goto { url: url.into() }), Vec::new()).await {
            Ok(report) => report.effect,
            Err(error) => return sessions.abort(&session).await.and(Err(error)),
        };
        narrator.begin(&session).await;
        if let Some(goal) = self.goal {
            crate::cmd::drive::goal::Args { goal }.run(cx).await?;
        }
        page.remarks.extend(lacks_display.then(|| "there is no display, so the browser is headless".to_owned()));
        let (run, download_dir) = (cx.run(None)?.run.id, session.download_dir.clone());
        Ok(StartReport {
            session: session.name.clone(),
            run,
            engine: session.engine,
            headless: session.headless,
            download_dir,
            page,
            dashboard: self.ui.then(|| watch::address_of(cx, &session)).transpose()?,
        })
    }
}

reverie_core::texts!(StartReport { page; session, run, engine, headless, download_dir, dashboard });

impl Reply for StartReport {}

impl fmt::Display for StartReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "started run {}{}", self.run, self.page)?;
        self.dashboard.iter().try_for_each(|url| write!(f, "\ndashboard {url}"))
    }
}
