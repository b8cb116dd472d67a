//! What an agent sends to a hook. All four add fields often, so only what is needed is looked for.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use reverie_core::text::parse_json;
use reverie_core::{Error, Result};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::transcript;
use crate::protocol::Caller;

const MAX_INPUT_BYTES: usize = 16 << 20;
/// The end of a longer reply is where its conclusions are.
const MAX_REPLY_BYTES: usize = 256 << 10;

pub struct Input(Value);

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::refused(format!("its input {cause}"), "reverie doctor")
}

impl Input {
    /// Reads one object, and does not wait for the end of the input.
    pub fn read() -> Result<Self> {
        let (mut stdin, mut bytes) = (std::io::stdin().lock(), Vec::new());
        let text = loop {
            let chunk = stdin.fill_buf().map_err(unusable)?.to_vec();
            stdin.consume(chunk.len());
            bytes.extend(&chunk);
            if bytes.len() > MAX_INPUT_BYTES {
                return Err(unusable("is over the limit of 16 MiB"));
            }
            let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
            let is_whole =
                || json.trim_ascii_end().ends_with(b"}") && serde_json::from_slice::<IgnoredAny>(json).is_ok();
            if chunk.is_empty() || is_whole() {
                break String::from_utf8_lossy(json).into_owned();
            }
        };
        match parse_json(&text) {
            Ok(object @ Value::Object(_)) => Ok(Self(object)),
            _ if text.trim().is_empty() => Err(unusable("is empty")),
            _ => Err(unusable("is not a JSON object")),
        }
    }

    fn text(&self, field: &str) -> Option<&str> {
        self.0[field].as_str().filter(|text| !text.is_empty())
    }

    pub fn is_cursor(&self) -> bool {
        self.text("cursor_version").is_some()
    }

    /// Cursor runs a user's hooks in its own folder, and names the workspace apart.
    pub fn folder(&self, caller: &Caller) -> Result<PathBuf> {
        let named = self.text("cwd").or(self.0["workspace_roots"][0].as_str()).or(caller.var("CURSOR_PROJECT_DIR"));
        let folder = caller.cwd.join(named.unwrap_or(".")).canonicalize().ok().filter(|path| path.to_str().is_some());
        folder.ok_or_else(|| unusable("names a folder that is not there"))
    }

    pub fn prompt(&self) -> Result<String> {
        self.0["prompt"].as_str().map(str::to_owned).ok_or_else(|| unusable("has no prompt"))
    }

    pub fn reply(&self) -> Result<Option<String>> {
        let reply = match (self.text("last_assistant_message").or(self.text("text")), self.text("transcript_path")) {
            (Some(reply), _) => reply.to_owned(),
            (None, Some(path)) => transcript::last_reply(Path::new(path))?,
            (None, None) => String::new(),
        };
        let kept = reply.ceil_char_boundary(reply.len().saturating_sub(MAX_REPLY_BYTES));
        Ok(Some(reply[kept..].to_owned()).filter(|reply| !reply.is_empty()))
    }
}
