use reverie_core::text::counted;
use reverie_core::{Error, Result};
use reverie_store::Blobs;
use serde_json::json;

use crate::command::Done;
use crate::daemon::journal::log_error;
use crate::home::Home;

/// Check every event against the hash chain and every frame against its hash, and name the place of any damage
///
/// Example: reverie log verify
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    /// It reads the files itself, so it works when the log is too damaged for a daemon to start.
    pub fn run(self, home: &Home) -> Result<Done> {
        let log = reverie_store::verify(&home.log()).map_err(log_error)?;
        let frames = Blobs::new(&home.blobs()).damaged().map_err(log_error)?;
        if let Some(first) = frames.first() {
            let message = format!(
                "the events are sound, but damage has hit {}, as in {}",
                counted(frames.len(), "frame"),
                first.display()
            );
            return Err(Error::failed(message, "reverie log repair"));
        }
        let head = blake3::Hash::from(log.head).to_string();
        let mut text = format!(
            "ok: {} in {}, head {}",
            counted(log.records as usize, "event"),
            counted(log.segments, "segment"),
            &head[..16]
        );
        if log.unfinished_bytes > 0 {
            text += &format!(
                "\n{} bytes at the end are a torn or unfinished write, which was never acknowledged",
                log.unfinished_bytes
            );
        }
        let facts = json!({
            "ok": true,
            "events": log.records,
            "erased": log.erased,
            "segments": log.segments,
            "bytes": log.bytes,
            "unfinished_bytes": log.unfinished_bytes,
            "head": head,
        });
        Ok(Done::new(text, facts))
    }
}
