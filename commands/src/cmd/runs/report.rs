use std::collections::BTreeMap;
use std::path::PathBuf;

use base64::prelude::*;
use reverie_core::event::Event;
use reverie_core::text::counted;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::Done;
use crate::daemon::Context;
use crate::dashboard::assets;
use crate::dashboard::runs::Viewed;
use crate::files;
use crate::shelf::Shelf;

/// Write a run as one HTML file that needs nothing else, for a pull request or a CI artifact
///
/// It shows all that the run's frames show.
///
/// Example: reverie runs report last --out report.html
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A run's id, or `last`
    run: String,
    /// The HTML file [default: the run's name, here]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file even if it is not a report
    #[arg(long)]
    force: bool,
}

/// The start of every report.
const SIGNATURE: &[u8] = b"<!doctype html>\n<!-- A report of reverie -->";

impl Args {
    pub fn run(self, cx: &Context, shelf: &Shelf) -> Result<Done> {
        let stored = shelf.open(&self.run)?;
        let id = &stored.detail.run.id;
        let path =
            files::absolute(&cx.caller.cwd, &self.out.unwrap_or(format!("{}.html", id.replace('~', "-")).into()));
        let is_replaceable = |old: Vec<u8>| old.is_empty() || old.starts_with(SIGNATURE);
        if !self.force && path.exists() && !(path.is_file() && std::fs::read(&path).is_ok_and(is_replaceable)) {
            let message = format!("{} exists already, and is not a report", path.display());
            return Err(Error::refused(message, "give another --out, or add --force"));
        }
        let mut frames = BTreeMap::new();
        for each in &stored.events {
            if let Event::FrameTaken(frame) = &each.event
                && !frames.contains_key(frame.blob.as_str())
                && let Some(jpeg) = shelf.frame(&stored.started.folder, &frame.blob)
            {
                frames.insert(frame.blob.as_str(), BASE64_STANDARD.encode(jpeg));
            }
        }
        let page = assets::report(&Viewed::new(&stored), &frames);
        files::replace(&path, &page)?;
        let text = format!("wrote {} ({}, {} KB)", path.display(), counted(frames.len(), "frame"), page.len() / 1000);
        Ok(Done::new(text, json!({ "path": path, "run": id, "frames": frames.len(), "bytes": page.len() })))
    }
}
