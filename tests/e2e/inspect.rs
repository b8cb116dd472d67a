//! Looking at what a test left on disk and among the processes.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::{Env, Ran};

pub fn files_holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let holds = |bytes: Vec<u8>| {
        [text.as_bytes(), &wide].iter().any(|part| bytes.windows(part.len()).any(|each| each == *part))
    };
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => found.extend(files_holding(&entry.path(), text)),
            Ok(kind) if kind.is_file() && std::fs::read(entry.path()).is_ok_and(holds) => found.push(entry.path()),
            _ => {}
        }
    }
    found
}

/// How many processes have this test's folder on their command line, as its browsers do.
pub fn browser_processes(env: &Env) -> usize {
    let listing = Ran::of(Command::new("ps").args(["-A", "-ww", "-o", "args"])).exits(0).text;
    listing.lines().filter(|line| line.contains(env.root.to_str().unwrap())).count()
}

pub fn kill_9(pid: &Value) {
    let pid = rustix::process::Pid::from_raw(pid.as_i64().unwrap() as i32).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
}

/// One field of each item of a JSON list.
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}
