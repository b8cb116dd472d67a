//! Between events, the records that store them, and the JSON lines that show them.

use reverie_core::event::{Event, Gap, Recorded};
use reverie_core::run::local_time;
use reverie_store::{Draft, ERASE_KIND, LOST_KIND, Record};
use serde::{Deserialize, Serialize};

use crate::{Result, ViewError};

pub fn encode(event: &Event, stream: &str, time_ms: i64) -> Draft {
    let (kind, version) = event.kind();
    let payload = serde_json::to_vec(event).expect("an event serializes");
    Draft { id: None, time_ms, stream: stream.to_owned(), kind: kind.to_owned(), version, payload }
}

pub fn decode(record: Record) -> Result<Recorded> {
    let Record { seq, id, time_ms, stream, kind, version, payload } = record;
    let gap = |why: &str| Gap { why: why.to_owned(), was: None }.into();
    let event = match (kind.as_str(), payload) {
        (kind, None) => Gap { why: "erased".to_owned(), was: Some(kind.to_owned()) }.into(),
        (ERASE_KIND, _) => gap("earlier events were erased"),
        (LOST_KIND, _) => gap("lost to damage"),
        (kind, Some(payload)) => {
            Event::decode(kind, version, &payload).map_err(|source| ViewError::Undecodable { seq, source })?
        }
    };
    Ok(Recorded { seq, id, time_ms, stream, event })
}

/// One event as `events --json` prints it and `trail.jsonl` keeps it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EventLine<Payload = serde_json::Value> {
    #[serde(rename = "ref")]
    pub seq: u64,
    pub id: String,
    /// Local time, with its offset from UTC.
    pub t: String,
    pub kind: String,
    pub version: u16,
    pub summary: String,
    #[serde(flatten)]
    pub payload: Payload,
}

impl EventLine {
    pub fn new(recorded: &Recorded, utc_offset_seconds: i32) -> Self {
        let payload = serde_json::to_value(&recorded.event).expect("an event serializes");
        Self::with_payload(recorded, utc_offset_seconds, payload)
    }
}

impl<Payload> EventLine<Payload> {
    pub(crate) fn with_payload(recorded: &Recorded, utc_offset_seconds: i32, payload: Payload) -> Self {
        let (kind, version) = recorded.event.kind();
        Self {
            seq: recorded.seq,
            id: format!("{:032x}", recorded.id),
            t: timestamp(recorded.time_ms, utc_offset_seconds),
            kind: kind.to_owned(),
            version,
            summary: recorded.event.to_string(),
            payload,
        }
    }
}

impl std::fmt::Display for EventLine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "#{} {} {}", self.seq, self.t.get(11..19).unwrap_or_default(), self.summary)
    }
}

pub fn timestamp(time_ms: i64, utc_offset_seconds: i32) -> String {
    let (sign, minutes) = (if utc_offset_seconds < 0 { '-' } else { '+' }, utc_offset_seconds.abs() / 60);
    format!("{:.3}{sign}{:02}:{:02}", local_time(time_ms, utc_offset_seconds), minutes / 60, minutes % 60)
}
