//! A session's folder in its project: `trail.jsonl`, `run.json` and `frames/`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use reverie_core::event::{Event, Recorded};
use reverie_store::{Blobs, Reader};
use serde::Serialize;

use crate::{EventLine, Result, Run, Session, Views, decode};

pub const TRAIL: &str = "trail.jsonl";

pub fn root(project: &Path) -> PathBuf {
    project.join(".reverie/runs")
}

/// Makes the folder of all runs, which ignores itself so that no run is committed even where `init` never ran.
pub fn create_root(project: &Path) -> io::Result<PathBuf> {
    let root = root(project);
    fs::create_dir_all(&root)?;
    match File::create_new(root.join(".gitignore")) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        file => file?.write_all(b"*\n")?,
    }
    Ok(root)
}

pub struct RunFolder<'a> {
    pub session: &'a Session,
    pub views: &'a Views,
    pub log: &'a Reader,
    pub blobs: &'a Blobs,
}

#[derive(Serialize)]
struct Summary<'a> {
    format: u32,
    verdict: reverie_core::plan::Verdict,
    #[serde(flatten)]
    run: &'a Run,
}

impl RunFolder<'_> {
    /// Adds the session's newest events.
    pub fn extend(&self, events: &[Recorded]) -> Result<()> {
        match File::options().append(true).open(self.session.folder().join(TRAIL)) {
            Ok(mut trail) if !matches!(events[0].event, Event::Started(_)) => {
                trail.write_all(&self.lines_and_frames(events)?)?
            }
            _ => return self.rewrite(),
        }
        let is_news =
            |each: &Recorded| matches!(each.event, Event::PlanLoaded(_) | Event::Marked(_) | Event::Stopped(_));
        if events.iter().any(is_news) { self.write_summary() } else { Ok(()) }
    }

    /// Writes the folder from the log, unless its project is gone.
    pub fn rewrite(&self) -> Result<()> {
        let project = Path::new(&self.session.started.project);
        if !project.is_dir() {
            return Ok(());
        }
        create_root(project)?;
        fs::create_dir_all(self.session.folder().join("frames"))?;
        let records = self.log.pick(&self.views.seqs_of(&self.session.stream, 1..=u64::MAX)?)?;
        let events = records.into_iter().map(decode).collect::<Result<Vec<_>>>()?;
        self.replace(TRAIL, &self.lines_and_frames(&events)?)?;
        self.write_summary()
    }

    fn lines_and_frames(&self, events: &[Recorded]) -> Result<Vec<u8>> {
        let mut lines = Vec::new();
        for recorded in events {
            let line = EventLine::with_payload(recorded, self.session.started.utc_offset_seconds, &recorded.event);
            serde_json::to_writer(&mut lines, &line)?;
            lines.push(b'\n');
            // A picture that is gone must not cost the run its trail.
            if let Event::FrameTaken(frame) = &recorded.event
                && let Ok(jpeg) = self.blobs.get(&frame.blob)
            {
                fs::write(self.session.folder().join(frame.file(recorded.seq)), jpeg)?;
            }
        }
        Ok(lines)
    }

    fn write_summary(&self) -> Result<()> {
        let Some(detail) = self.views.newest_run_of(self.session)? else { return Ok(()) };
        let summary = Summary { format: 1, verdict: detail.run.result, run: &detail.run };
        self.replace("run.json", &serde_json::to_vec_pretty(&summary)?)
    }

    fn replace(&self, name: &str, content: &[u8]) -> Result<()> {
        let (folder, draft) = (self.session.folder(), format!(".{name}.new"));
        // Replacing a file sends it to the disk, which for a rebuild of every folder costs more than reading them.
        if fs::read(folder.join(name)).is_ok_and(|present| present == content) {
            return Ok(());
        }
        fs::write(folder.join(&draft), content)?;
        Ok(fs::rename(folder.join(draft), folder.join(name))?)
    }
}
