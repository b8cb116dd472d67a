use std::fmt;
use std::time::Duration;

use reverie_core::page::Query;
use reverie_core::{Error, Result};
use reverie_driver::{Browser, Launch, WindowOptions, find_browser};
use serde::Serialize;

use crate::client::Client;
use crate::command::{Reply, lines};
use crate::daemon::journal::log_error;
use crate::files::cannot;
use crate::protocol::Output;
use crate::session::BrowserArgs;
use crate::settings::Settings;
use crate::{agents, extension, project};

/// Check the settings, the browser, the log, the daemon and the agents, and say how to mend what is wrong
///
/// Example: reverie doctor
#[derive(clap::Args)]
pub struct Args {}

#[derive(Serialize)]
struct Diagnosis {
    ok: bool,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    detail: String,
    hint: Option<String>,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        let Client { home, caller } = client;
        let project = project::root(&caller.cwd);
        let settings = Settings::load(caller, &project);
        let settings = || settings.as_ref().map_err(Error::clone);
        let valid =
            settings().and_then(|settings| BrowserArgs::default().resolve(settings, true, &mut Default::default()));
        let log = reverie_store::verify(&home.log()).map_err(log_error);
        let results = [
            ("settings", valid.map(|_| format!("for the project {}", project.display()))),
            ("browser", settings().and_then(|settings| try_browser(client, settings))),
            ("log", log.map(|log| format!("{} events in {}", log.records, home.log().display()))),
            ("daemon", client.connect_or_start().map(|daemon| format!("process {}", daemon.greeting.pid))),
        ];
        let results = results.into_iter().chain(agents::diagnose(client)).chain(extension::diagnose(client));
        let checks = results.map(|(name, result)| match result {
            Ok(detail) => Check { name, ok: true, detail, hint: None },
            Err(error) => Check { name, ok: false, detail: error.message, hint: Some(error.hint) },
        });
        let checks: Vec<_> = checks.collect();
        Ok(Diagnosis { ok: checks.iter().all(|check| check.ok), checks }.render(caller.json))
    }
}

/// Starts it and reads a page, as finding the program proves little.
fn try_browser(Client { caller, .. }: &Client, settings: &Settings) -> Result<String> {
    let program = find_browser(settings.browser()?, caller.var("PATH"), caller.var("HOME"), &caller.cwd)?;
    let scratch = tempfile::tempdir().map_err(cannot("use", &std::env::temp_dir()))?;
    let (scratch, environment) = (scratch.path().to_owned(), caller.env.clone());
    let launch = Launch { program, headless: true, scratch, profile: None, proxy: None, environment };
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(cannot("run", &launch.program))?;
    runtime.block_on(async {
        let browser = Browser::launch(&launch).await?;
        let read = async {
            let window = browser
                .open_window(WindowOptions { download_dir: launch.scratch.clone(), ..Default::default() })
                .await?;
            window.page(None, Duration::from_secs(20)).await?.read(&Query::text()).await
        };
        let read = read.await;
        browser.close().await;
        read.map(|_| format!("{} starts and can be driven", launch.program.display()))
    })
}

reverie_core::texts!(Diagnosis { ; ok, checks });

impl Reply for Diagnosis {
    fn exit_code(&self) -> u8 {
        u8::from(!self.ok)
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = |Check { name, detail, hint, .. }: &Check| match hint {
            Some(hint) => format!("FAIL {name}: {detail}\n     next: {hint}"),
            None => format!("ok   {name}: {detail}"),
        };
        lines(f, self.checks.iter().map(line), "")
    }
}
