//! An agent's own record of a conversation, for a hook that is not given the reply. Its format is not promised.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use reverie_core::Result;
use serde_json::Value;

use crate::files::cannot;

const TAIL_BYTES: u64 = 2 << 20;

/// What the agent has said since it last used a tool or was spoken to. A line that is cut short is passed over.
pub fn last_reply(path: &Path) -> Result<String> {
    let mut tail = Vec::new();
    let mut read = || {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        file.take(TAIL_BYTES).read_to_end(&mut tail)
    };
    read().map_err(cannot("read", path))?;
    let mut pieces = Vec::new();
    for line in tail.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok()) {
        // Claude Code and Cursor have a `message`, and Codex a `payload`.
        let message = if line["payload"].is_object() { &line["payload"] } else { &line["message"] };
        match message["role"].as_str().or(line["role"].as_str()).or(line["type"].as_str()) {
            _ if line["isMeta"] == true || line["isSidechain"] == true => {}
            Some("user") => break,
            Some("assistant") => {
                let blocks = message["content"].as_array().into_iter().flatten().rev();
                let texts = blocks.filter_map(|block| block["text"].as_str()).chain(message["content"].as_str());
                pieces.extend(texts.map(str::to_owned));
            }
            _ => {}
        }
    }
    pieces.reverse();
    Ok(pieces.join("\n\n"))
}
