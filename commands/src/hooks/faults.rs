//! A hook cannot report to anyone, so its last fault waits for `status` until it works again.

use std::fs;

use reverie_core::Error;
use reverie_core::redact::mask_in_prose;
use reverie_core::text::{clip, one_line};

use crate::files;
use crate::home::Home;

pub fn note(home: &Home, hook: &str, Error { message, hint, .. }: &Error) {
    let cause = clip(&one_line(&mask_in_prose(message)), 400);
    let line = format!("`hook {hook}` failed at {:.0}: {cause}; next: {hint}", jiff::Timestamp::now());
    let _ = home.create().and_then(|()| files::write_private(&home.hook_faults().join(hook), line.as_bytes()));
}

pub fn clear(home: &Home, hook: &str) {
    let _ = fs::remove_file(home.hook_faults().join(hook));
}

pub fn all(home: &Home) -> Vec<String> {
    let mut lines: Vec<_> =
        files::paths_in(&home.hook_faults()).filter_map(|path| fs::read_to_string(path).ok()).collect();
    lines.sort();
    lines
}
