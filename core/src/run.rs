//! The names of sessions and runs.

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use crate::{Error, Result};

pub const DEFAULT_SESSION: &str = "default";
const MAX_NAME_CHARS: usize = 64;

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}

/// A session's name becomes part of a folder's, so it is kept to characters that are safe there.
pub fn check_session_name(name: &str) -> Result<()> {
    if name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= MAX_NAME_CHARS
        && name.chars().all(is_name_char)
    {
        return Ok(());
    }
    let hint = format!("use up to {MAX_NAME_CHARS} letters, digits, dots, dashes and underscores");
    Err(Error::refused(format!("{} cannot name a session", crate::text::quoted(name)), hint))
}

/// The session name for running a spec file with this stem.
pub fn session_name_from(stem: &str) -> String {
    let name: String = stem.chars().map(|c| if is_name_char(c) { c } else { '-' }).take(MAX_NAME_CHARS).collect();
    let name = name.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    if name.is_empty() { "spec" } else { name }.to_owned()
}

/// A moment on the clock of the person who started the session.
pub fn local_time(time_ms: i64, utc_offset_seconds: i32) -> jiff::civil::DateTime {
    let offset = Offset::from_seconds(utc_offset_seconds).unwrap_or(Offset::UTC);
    offset.to_datetime(Timestamp::from_millisecond(time_ms).unwrap_or_default())
}

/// `<session>-<YYYYMMDD>-<HHMMSS>` for this second and then each later one, to be tried until one is free.
pub fn folder_names(session: &str, time_ms: i64, utc_offset_seconds: i32) -> impl Iterator<Item = String> {
    let start = local_time(time_ms, utc_offset_seconds);
    (0..)
        .map(move |later| format!("{session}-{}", (start + SignedDuration::from_secs(later)).strftime("%Y%m%d-%H%M%S")))
}

pub fn run_id(folder: &str, index: usize) -> String {
    format!("{folder}~{index}")
}
