//! The user's own browsers, reached through the extension.

use std::path::PathBuf;

use reverie_core::Result;

use crate::client::Client;

#[derive(Default)]
pub struct Browsers {}

impl Browsers {
    /// Whether the daemon must stay for them.
    pub fn is_in_use(&self) -> bool {
        false
    }
}

/// What `doctor` says of the extension, if it has been staged.
pub fn diagnose(_: &Client) -> Vec<(&'static str, Result<String>)> {
    vec![]
}

/// The files and folders that `extension` and `allow` have written, for `uninstall` to remove.
#[allow(dead_code)]
pub fn installed_paths(_: &Client) -> Vec<PathBuf> {
    vec![]
}
