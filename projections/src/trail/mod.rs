//! Reading a run's folder back into events: one that reverie wrote, or one of its Python edition.

mod legacy;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use reverie_core::event::{Event, Legacy, Recorded, Started, StopReason, Stopped};
use reverie_core::text::digest;
use reverie_store::MAX_PAYLOAD_BYTES;
use serde_json::Value;

use crate::run_folder::TRAIL;

const MAX_TRAIL_BYTES: u64 = 256 << 20;
/// An event takes far more memory than a short line does.
const MAX_LINES: usize = 1_000_000;
/// An event nests its line further, and one too deep for the JSON parser would stop every fold of the log.
const MAX_DEPTH: usize = 64;
const MAX_HIDDEN_LIST_BYTES: u64 = 16 << 20;
pub const HIDDEN_LIST: &str = "hidden-runs.json";

pub struct Trail {
    /// They begin with a start, and end with a stop even if the session never made one.
    pub events: Vec<Recorded>,
    /// How many lines could not be read. Each is kept as an event.
    pub unreadable: usize,
}

impl Trail {
    pub fn started(&self) -> &Started {
        let Event::Started(started) = &self.events[0].event else { unreachable!("a trail begins with a start") };
        started
    }
}

/// The ids that a folder of runs lists as hidden.
pub fn hidden_in(root: &Path) -> Vec<String> {
    let bytes = read_within(&root.join(HIDDEN_LIST), MAX_HIDDEN_LIST_BYTES).unwrap_or_default();
    serde_json::from_str(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')).unwrap_or_default()
}

fn over(limit: String) -> io::Error {
    io::Error::new(ErrorKind::FileTooLarge, format!("it is over the limit of {limit}"))
}

fn read_within(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    match path.metadata()? {
        file if !file.is_file() => Err(ErrorKind::NotFound.into()),
        file if file.len() > max_bytes => Err(over(format!("{} MiB", max_bytes >> 20))),
        _ => fs::read(path),
    }
}

/// The lines that are not blank. Files that were joined may each have brought a byte order mark.
fn lines_of(text: &str) -> io::Result<Vec<&str>> {
    let lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}').trim_end_matches(','));
    let lines: Vec<_> = lines.filter(|line| !line.trim().is_empty()).take(MAX_LINES + 1).collect();
    if lines.len() > MAX_LINES {
        Err(over(format!("{MAX_LINES} lines")))
    } else if lines.iter().any(|line| line.len() > MAX_PAYLOAD_BYTES) {
        Err(over(format!("{} MiB a line", MAX_PAYLOAD_BYTES >> 20)))
    } else {
        Ok(lines)
    }
}

/// A time with no zone is taken to be `utc_offset_seconds` east of UTC.
pub fn read(folder: &Path, utc_offset_seconds: i32) -> io::Result<Trail> {
    let bytes = read_within(&folder.join(TRAIL), MAX_TRAIL_BYTES)?;
    let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let offset = jiff::tz::Offset::from_seconds(utc_offset_seconds).unwrap_or(jiff::tz::Offset::UTC);
    let time_of = |line: &Value| {
        let text = line["t"].as_str()?;
        text.parse().ok().or_else(|| offset.to_timestamp(text.parse().ok()?).ok()).map(jiff::Timestamp::as_millisecond)
    };
    let (mut events, mut unreadable) = (Vec::<Recorded>::new(), 0);
    for text in lines_of(&String::from_utf8_lossy(&bytes))? {
        let line = serde_json::from_str(text)
            .ok()
            .filter(|line: &Value| (line["event"].is_string() || line["kind"].is_string()) && depth(line) <= MAX_DEPTH);
        let line = line.unwrap_or_else(|| text.into());
        unreadable += usize::from(line.is_string());
        let time_ms = time_of(&line).or(events.last().map(|last| last.time_ms)).unwrap_or_default();
        let (own_seq, own_kind) = (line["ref"].as_u64(), line["kind"].as_str().filter(|_| !line["event"].is_string()));
        let version = line["version"].as_u64().and_then(|version| version.try_into().ok()).unwrap_or(1);
        let read = match own_kind.map(|kind| Event::decode(kind, version, text.as_bytes())) {
            Some(Ok(event)) if is_of_a_session(&event) => vec![event],
            Some(_) => vec![Legacy { line }.into()],
            None => legacy::events_of(line),
        };
        for mut event in read {
            let seq = events.last().map_or(2, |last| last.seq + 1).max(own_seq.unwrap_or(0).min(u64::MAX / 2));
            if let Event::FrameTaken(frame) = &mut event {
                frame.blob = frame.file(own_seq.unwrap_or(seq).clamp(1, u64::MAX / 2));
                // A reference means the same event only while the lines keep their numbers.
                frame.after = if own_seq == Some(seq) { frame.after } else { 0 };
            }
            events.push(Recorded { seq, id: 0, time_ms, stream: String::new(), event });
        }
    }
    begin_and_end(&mut events, name, utc_offset_seconds, format!("{:032x}", digest(&bytes)));
    Ok(Trail { events, unreadable })
}

fn depth(value: &Value) -> usize {
    let inside =
        value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|map| map.values()));
    inside.map(|inner| depth(inner) + 1).max().unwrap_or(0)
}

/// A trail is a file of the project, so it must not be able to speak of memory or of other runs.
fn is_of_a_session(event: &Event) -> bool {
    let kinds = "start stop plan mark note act check screenshot frame heal pause save route checkpoint exec resolve \
        goal suggest reject call yield finding say ask answer policy denied legacy gap";
    kinds.split(' ').any(|kind| kind == event.kind().0)
}

fn begin_and_end(events: &mut Vec<Recorded>, folder: String, utc_offset_seconds: i32, digest: String) {
    let is_start = |recorded: &Recorded| matches!(recorded.event, Event::Started(_));
    let first = events.iter().position(is_start).map(|at| events.remove(at));
    events.retain(|recorded| !is_start(recorded));
    let time_ms = first.as_ref().or(events.first()).map_or(0, |first| first.time_ms);
    let seq = first.as_ref().map_or(1, |first| first.seq).min(events.first().map_or(1, |next| next.seq - 1));
    let mut started =
        if let Some(Recorded { event: Event::Started(started), .. }) = first { *started } else { Started::default() };
    if started.session.is_empty() {
        // The folder's name ends in a date and a time, and the session's may have dashes of its own.
        (started.session, started.utc_offset_seconds) =
            (folder.rsplitn(3, '-').last().unwrap_or_default().to_owned(), utc_offset_seconds);
    }
    started.utc_offset_seconds =
        jiff::tz::Offset::from_seconds(started.utc_offset_seconds).map_or(0, |valid| valid.seconds());
    let event = Started { folder, trail_dir: None, imported: Some(digest), ..started }.into();
    events.insert(0, Recorded { seq, id: 0, time_ms, stream: String::new(), event });
    if !events.iter().any(|recorded| matches!(recorded.event, Event::Stopped(_))) {
        let last = &events[events.len() - 1];
        events.push(Recorded {
            seq: last.seq + 1,
            event: Stopped { reason: StopReason::DaemonDied }.into(),
            ..last.clone()
        });
    }
}
