//! The extension's files, which the binary carries.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use reverie_core::Result;

use crate::files;
use crate::home::Home;

/// What Chrome makes of the `key` in its manifest, wherever the folder is.
pub const ID: &str = "ldfjlonjfdpocbdaafkomfppajlfjbfi";

macro_rules! bundle {
    ($($file:literal),* $(,)?) => { &[$(($file, include_bytes!(concat!("../../../browser/extension/", $file)))),*] };
}

const FILES: &[(&str, &[u8])] = bundle![
    "manifest.json",
    "icon.png",
    "worker.js",
    "gate/commands.js",
    "gate/fence.js",
    "gate/frames.js",
    "gate/navigation.js",
    "gate/person.js",
    "gate/popups.js",
    "gate/refusal.js",
    "gate/rules.js",
    "gate/scripts.js",
    "policy/match.js",
    "policy/store.js",
    "popup/popup.css",
    "popup/popup.html",
    "popup/popup.js",
    "relay/attach.js",
    "relay/browser.js",
    "relay/downloads.js",
    "relay/events.js",
    "relay/groups.js",
    "relay/link.js",
    "relay/numbers.js",
    "relay/tab.js",
];
const DRIVER_FILE: &str = "driver.json";

/// Tells this extension, and the driver's scripts that it trusts, from any other version.
pub static BUILD: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = blake3::Hasher::new();
    FILES.iter().for_each(|(_, content)| _ = hasher.update(content));
    hasher.update(reverie_driver::page_scripts().to_string().as_bytes()).finalize().to_hex()[..16].to_owned()
});

fn unpacked(home: &Home) -> PathBuf {
    super::folder(home).join("unpacked")
}

fn contents() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let mut driver = reverie_driver::page_scripts();
    driver["build"] = BUILD.as_str().into();
    FILES.iter().map(|(name, content)| (*name, content.to_vec())).chain([(DRIVER_FILE, driver.to_string().into())])
}

/// Returns the folder to load. It stays the same, as the browser remembers it.
pub fn stage(home: &Home) -> Result<PathBuf> {
    home.create()?;
    let folder = unpacked(home);
    contents().try_for_each(|(name, content)| files::write_private(&folder.join(name), &content))?;
    Ok(folder)
}

pub fn is_stale(home: &Home) -> bool {
    let folder = unpacked(home);
    folder.exists() && contents().any(|(name, content)| fs::read(folder.join(name)).ok() != Some(content))
}
