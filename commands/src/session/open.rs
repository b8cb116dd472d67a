//! Opening a session: its browser, its run folder and its first event.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reverie_core::event::{Setup, Started};
use reverie_core::redact::{Redactor, url_credentials};
use reverie_core::run::folder_names;
use reverie_core::{Error, Result};
use reverie_driver::{Browser, Guest, Launch, SavedState, WindowOptions, find_browser};
use reverie_projections::run_folder;

use super::options::HEADLESS_VIEWPORT;
use super::{BrowserArgs, Identity, Key, Session};
use crate::daemon::{Context, now_ms};
use crate::extension;
use crate::files::{self, cannot};

const MAX_STATE_BYTES: u64 = 64 << 20;

/// Everything about a session that can be checked before a browser is started for it.
pub struct Opening {
    pub stream: String,
    pub headless: bool,
    pub profile: Option<PathBuf>,
    pub download_dir: Option<PathBuf>,
    pub trail_dir: Option<PathBuf>,
    pub engine: crate::engines::Kind,
    pub redactor: Arc<Mutex<Redactor>>,
    /// A session in the user's browser that opens no tab begins in one of theirs.
    pub opens_tab: bool,
    /// The id of the user's browser, if the session is in that.
    users_browser: Option<String>,
    cdp: Option<String>,
    options: WindowOptions,
    state: Option<SavedState>,
    setup: Setup,
}

impl Opening {
    pub fn new(cx: &Context, args: &BrowserArgs, headless: bool) -> Result<Self> {
        match cx.named_browser()? {
            Some(id) => Self::in_browser(cx, args, &id),
            None => extension::note_own_session(cx).and_then(|()| Self::read(cx, args, headless)),
        }
    }

    pub fn in_browser(cx: &Context, args: &BrowserArgs, id: &str) -> Result<Self> {
        args.beyond_extension().map_or(Ok(()), |flag| Err(beyond_extension(flag)))?;
        let mut opening = Self::read(cx, args, false)?;
        // The settings for these are meant for the browsers that reverie starts.
        opening.options =
            WindowOptions { proxy: None, proxy_auth: None, accept_invalid_certs: false, ..opening.options };
        Ok(Self { users_browser: Some(id.to_owned()), download_dir: None, ..opening })
    }

    fn read(cx: &Context, args: &BrowserArgs, headless: bool) -> Result<Self> {
        let redactor = Arc::<Mutex<Redactor>>::default();
        cx.redact_with(redactor.clone());
        let options = args.resolve(cx.settings()?, headless, &mut redactor.lock())?;
        let read_state = |file: &PathBuf| {
            serde_json::from_str(&files::read_text(&cx.caller.cwd.join(file), MAX_STATE_BYTES)?).map_err(|error| {
                let message = format!("{} is not a saved state (line {})", file.display(), error.line());
                Error::refused(message, "reverie state save <FILE>")
            })
        };
        let setup = Setup {
            viewport: options
                .viewport
                .filter(|size| *size != HEADLESS_VIEWPORT)
                .map(|(width, height)| format!("{width}x{height}")),
            locale: options.locale.clone(),
            timezone: options.time_zone.clone(),
            dialogs: options.answer_dialogs.map(|accept| if accept { "accept" } else { "dismiss" }.to_owned()),
            state: args.state.as_ref().map(|file| files::absolute(&cx.caller.cwd, file).display().to_string()),
        };
        Ok(Self {
            setup,
            stream: format!("{:016x}", fastrand::u64(..)),
            headless,
            profile: None,
            trail_dir: None,
            engine: Default::default(),
            download_dir: cx.settings()?.download_dir()?,
            redactor,
            opens_tab: true,
            users_browser: None,
            cdp: args.cdp.clone(),
            options,
            state: args.state.as_ref().map(read_state).transpose()?,
        })
    }

    pub fn has_display(cx: &Context) -> bool {
        cfg!(target_os = "macos") || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| cx.caller.var(name).is_some())
    }

    /// Opens a window in the browser and records the start. It is still on a blank page.
    pub async fn open(
        self,
        cx: &Context,
        browser: Arc<Browser>,
        key: Key,
        name: &str,
        url: &url::Url,
    ) -> Result<Arc<Session>> {
        url_credentials(url.as_str()).for_each(|secret| drop(self.redactor.lock().learn(None, secret)));
        let (project, utc_offset_seconds) = (cx.project().clone(), cx.utc_offset());
        let name = &self.users_browser.as_deref().map_or(name.to_owned(), extension::session_name);
        let guest = self.users_browser.as_ref().map(|_| match key {
            Key::Private(_) => Guest { name: self.stream.clone(), keeps_to_itself: true },
            _ => Guest { name: project.display().to_string(), keeps_to_itself: false },
        });
        let is_remote = self.cdp.is_some() || guest.is_some();
        let opens_tab = self.opens_tab && guest.is_some();
        let frame_budget = Some(cx.settings()?.frame_budget()?);
        let (folder_name, folder) = claim_folder(cx, self.trail_dir.as_ref(), name, utc_offset_seconds)?;
        let download_dir = self.download_dir.unwrap_or(folder.join("downloads"));
        let origin = url.origin().ascii_serialization();
        let options = WindowOptions {
            use_profile: self.profile.is_some(),
            download_dir: download_dir.clone(),
            origin,
            guest,
            ..self.options
        };
        let prepare = async {
            let window = browser.open_window(options).await?;
            if opens_tab {
                window.add_tab(false, false).await?;
            }
            if let Some(state) = &self.state {
                window.page(None, Duration::from_secs(30)).await?.restore_state(state).await?;
            }
            Ok::<_, Error>(window)
        };
        let window = prepare.await.inspect_err(|_| drop(fs::remove_dir(&folder)))?;
        let started = Started {
            session: name.to_owned(),
            project: project.display().to_string(),
            folder: folder_name,
            url: url.to_string(),
            engine: self.engine.to_string(),
            trail_dir: self.trail_dir.map(|folder| folder.display().to_string()),
            headless: self.headless,
            utc_offset_seconds,
            setup: self.setup,
            imported: None,
        };
        let (name, stream, profile) = (name.to_owned(), self.stream, self.profile);
        let identity = Identity {
            key,
            name,
            stream,
            project,
            folder,
            download_dir,
            profile,
            headless: self.headless,
            is_remote,
            engine: self.engine,
            frame_budget,
            is_confined: cx.caller.is_confined,
        };
        let session = Session::new(identity, browser, window, self.redactor, cx.daemon.journal.clone());
        session.record(started).await?;
        session.begin_under(&cx.settings()?.policy).await?;
        Ok(cx.daemon.sessions.add(&cx.daemon, session))
    }
}

fn beyond_extension(flag: &str) -> Error {
    let message = format!("{flag} cannot apply to the user's own browser, whose profile an extension cannot change");
    Error::refused(message, "leave it out, or leave out --browser")
}

/// Starts a browser, or reaches the user's or a remote one.
pub async fn connect(cx: &Context, opening: &Opening) -> Result<Arc<Browser>> {
    if let Some(id) = &opening.users_browser {
        return match (&opening.profile, &opening.download_dir) {
            (Some(_), _) => Err(beyond_extension("--profile")),
            (_, Some(_)) => Err(beyond_extension("--download-dir")),
            _ => Ok(cx.daemon.browsers.get(&cx.daemon.home, id).await?.browser),
        };
    }
    if let Some(address) = &opening.cdp {
        return Ok(Arc::new(Browser::connect(&web_socket_of(address).await?).await?));
    }
    let caller = &cx.caller;
    let launch = Launch {
        program: find_browser(cx.settings()?.browser()?, caller.var("PATH"), caller.var("HOME"), &caller.cwd)?,
        headless: opening.headless,
        scratch: cx.daemon.home.scratch().join(&opening.stream),
        profile: opening.profile.clone(),
        proxy: opening.options.proxy.clone().filter(|_| opening.profile.is_some()),
        environment: caller.env.clone(),
    };
    Ok(Arc::new(Browser::launch(&launch).await?))
}

async fn web_socket_of(address: &str) -> Result<String> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }

    if address.starts_with("ws") {
        return Ok(address.to_owned());
    }
    let host = if address.parse::<u16>().is_ok() { format!("127.0.0.1:{address}") } else { address.to_owned() };
    let url =
        format!("{}{}/json/version", if host.contains("://") { "" } else { "http://" }, host.trim_end_matches('/'));
    let ask = async {
        let client = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(10)).build()?;
        client.get(url).send().await?.json::<Version>().await
    };
    ask.await.map(|version| version.web_socket_debugger_url).map_err(|error| {
        let hint = "start it with --remote-debugging-port, and give --cdp that http:// or ws:// address";
        Error::failed(format!("no browser answers at {address}: {}", error.without_url()), hint)
    })
}

/// Two sessions that start in one second get different seconds, so that their run ids differ.
fn claim_folder(
    cx: &Context,
    trail_dir: Option<&PathBuf>,
    session: &str,
    utc_offset: i32,
) -> Result<(String, PathBuf)> {
    let root = match trail_dir {
        Some(root) => fs::create_dir_all(root).map(|()| root.clone()).map_err(cannot("write runs in", root))?,
        None => run_folder::create_root(cx.project()).map_err(cannot("write runs in", cx.project()))?,
    };
    for name in folder_names(session, now_ms(), utc_offset) {
        if cx.view(|views| views.run(&cx.project().to_string_lossy(), &name))?.is_none() {
            let folder = root.join(&name);
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => return created.map_err(cannot("create", &folder)).map(|()| (name, folder.clone())),
            }
        }
    }
    unreachable!("there is always a later second")
}
