//! The user's own browsers, reached through the extension.
//!
//! Each browser starts a [`host`], which listens on a socket beside the daemon's. The daemon connects when it needs to, so
//! neither has to wait for the other, or notice that the other has restarted.

mod bundle;
pub mod host;
mod links;
pub mod manifests;
mod roster;
mod sessions;
pub mod tabs;

use std::path::PathBuf;

pub use bundle::{ID, stage};
pub use links::{Browsers, Link};
use reverie_core::{Error, Result};
pub use roster::{Greeting, greet_all};
pub use sessions::{fallback, note_own_session, open_session, session_name};

use crate::client::Client;
use crate::home::Home;

/// Holds the staged extension, the script that starts the host, and the lists that go with them.
fn folder(home: &Home) -> PathBuf {
    home.0.join("extension")
}

/// The lines of one of those lists.
fn listed(home: &Home, list: &str) -> Vec<String> {
    let text = crate::files::read_text(&folder(home).join(list), 1 << 20).unwrap_or_default();
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// What `doctor` says of the extension, if it has been staged.
pub fn diagnose(client: &Client) -> Vec<(&'static str, Result<String>)> {
    let home = &client.home;
    if !manifests::launcher(home).exists() {
        return Vec::new();
    }
    let describe = |(greeting, _): &(Greeting, _)| {
        greeting.require_current().map(|()| format!("{} ({}) is connected", greeting.id, greeting.name))
    };
    let connected: Result<Vec<_>> = greet_all(home).iter().map(describe).collect();
    // A browser that is closed is no fault.
    let connected = connected.map(|all| if all.is_empty() { "no browser is connected".into() } else { all.join(", ") });
    let stale = || Error::failed("the staged extension is not this reverie's", "reverie extension --reload");
    let staged = if bundle::is_stale(home) { Err(stale()) } else { connected };
    vec![("extension", staged), ("native host", manifests::check(home))]
}

/// The files and folders that `extension` and `allow` have written, for `uninstall` to remove.
pub fn installed_paths(client: &Client) -> Vec<PathBuf> {
    let paths = manifests::written(&client.home).into_iter().chain([folder(&client.home)]);
    paths.filter(|path| path.exists()).collect()
}
