//! Telling browsers how to start the host, and which extensions may speak to it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use reverie_core::text::counted;
use reverie_core::{Error, Result};
use serde_json::json;

use super::{ID, folder, listed};
use crate::client::Client;
use crate::files::{self, cannot};
use crate::home::Home;
use crate::protocol;

const HOST_NAME: &str = "reverie.host";
const ALLOWED: &str = "allowed";
const WRITTEN: &str = "manifests";

/// Each browser's folder on Linux and on macOS, and the program that shows it is installed before it has one.
const BROWSERS: [(&str, &str, &str); 8] = [
    ("chromium", "Chromium", "chromium"),
    ("google-chrome", "Google/Chrome", "google-chrome"),
    ("google-chrome-beta", "Google/Chrome Beta", "google-chrome-beta"),
    ("google-chrome-unstable", "Google/Chrome Dev", "google-chrome-unstable"),
    ("google-chrome-canary", "Google/Chrome Canary", "google-chrome-canary"),
    ("BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", "brave-browser"),
    ("microsoft-edge", "Microsoft Edge", "microsoft-edge"),
    ("vivaldi", "Vivaldi", "vivaldi"),
];

#[derive(clap::Args)]
pub struct ProfileFlags {
    /// Also for a browser that is started with this --user-data-dir; repeatable
    #[arg(long = "user-data-dir", value_name = "DIR")]
    folders: Vec<PathBuf>,
}

/// A manifest can give a program no arguments and no environment, so it names this script.
pub fn launcher(home: &Home) -> PathBuf {
    folder(home).join("host")
}

pub fn origin_of(id: &str) -> String {
    format!("chrome-extension://{id}/")
}

pub fn allowed_ids(home: &Home) -> Vec<String> {
    [ID.to_owned()].into_iter().chain(listed(home, ALLOWED)).collect()
}

pub fn allow(home: &Home, id: &str) -> Result<()> {
    home.create()?;
    let mut ids = listed(home, ALLOWED);
    ids.extend((!allowed_ids(home).iter().any(|allowed| allowed == id)).then(|| id.to_owned()));
    files::write_private(&folder(home).join(ALLOWED), ids.join("\n").as_bytes())
}

/// The manifests that were written for this home, and that another has not since replaced.
pub fn written(home: &Home) -> Vec<PathBuf> {
    let is_ours = |path: &PathBuf| {
        let manifest = fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
        manifest.is_some_and(|manifest| manifest["path"].as_str() == launcher(home).to_str())
    };
    listed(home, WRITTEN).into_iter().map(PathBuf::from).filter(is_ours).collect()
}

fn installed_browsers(Client { caller, .. }: &Client) -> Vec<PathBuf> {
    let root = match cfg!(target_os = "macos") {
        true => caller.var("HOME").map(|home| Path::new(home).join("Library/Application Support")),
        false => caller.config_home(),
    };
    let find = |(linux, macos, program): (&str, &str, &str)| {
        let folder = root.as_ref()?.join(if cfg!(target_os = "macos") { macos } else { linux });
        (folder.is_dir() || which::which_in(program, caller.var("PATH"), &caller.cwd).is_ok()).then_some(folder)
    };
    BROWSERS.into_iter().filter_map(find).collect()
}

fn launcher_script(home: &Home, program: &Path) -> String {
    let quoted = |path: &Path| shlex::try_quote(&path.to_string_lossy()).expect("a path has no NUL").into_owned();
    format!("#!/bin/sh\nREVERIE_HOME={} exec {} native-host \"$@\"\n", quoted(&home.0), quoted(program))
}

/// By whatever path, as the link that it names may be on no `PATH` now.
fn launches_this(home: &Home) -> bool {
    let script = fs::read_to_string(launcher(home)).unwrap_or_default();
    let program = shlex::split(&script).into_iter().flatten().skip_while(|word| word != "exec").nth(1);
    program.map(PathBuf::from).is_some_and(|path| protocol::is_program(&path) && script == launcher_script(home, &path))
}

/// Returns the manifests.
pub fn write(client: &Client, ProfileFlags { folders }: &ProfileFlags) -> Result<Vec<PathBuf>> {
    let (home, launcher) = (&client.home, launcher(&client.home));
    let named = folders.iter().map(|folder| files::absolute(&client.caller.cwd, folder));
    let in_profile = |profile: PathBuf| profile.join(format!("NativeMessagingHosts/{HOST_NAME}.json"));
    let mut paths: Vec<_> = installed_browsers(client).into_iter().chain(named).map(in_profile).collect();
    paths.extend(written(home));
    paths.sort();
    paths.dedup();
    if paths.is_empty() {
        let message = "no Chromium, Chrome, Brave, Edge or Vivaldi was found";
        return Err(Error::refused(message, "start your browser once, or name its folder with --user-data-dir"));
    }
    home.create()?;
    files::write_private(&launcher, launcher_script(home, &protocol::lasting_program(&client.caller)?).as_bytes())?;
    fs::set_permissions(&launcher, Permissions::from_mode(0o700)).map_err(cannot("write", &launcher))?;
    let list: String = paths.iter().map(|path| format!("{}\n", path.display())).collect();
    files::write_private(&folder(home).join(WRITTEN), list.as_bytes())?;
    let manifest = json!({
        "name": HOST_NAME,
        "description": "Connects the Reverie extension to reverie",
        "path": launcher,
        "type": "stdio",
        "allowed_origins": allowed_ids(home).iter().map(|id| origin_of(id)).collect::<Vec<_>>(),
    });
    paths.iter().try_for_each(|path| files::replace(path, &format!("{manifest:#}\n")))?;
    Ok(paths)
}

/// Whether a browser that asked for the host would get this program.
pub fn check(home: &Home) -> Result<String> {
    let broken = |what: &str| Err(Error::failed(what, "reverie extension"));
    match written(home).len() {
        0 => broken("no browser has a manifest that names it"),
        _ if !launches_this(home) => broken("browsers would start another copy of reverie"),
        count => Ok(format!("named in {}", counted(count, "manifest"))),
    }
}
