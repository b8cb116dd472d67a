//! What the pilot learns about a site, as conclusions like any other.

use reverie_core::Result;

use crate::cmd::memory::capture::Claim;
use crate::daemon::Context;
use crate::memory::{self, Place};

const KIND: &str = "lesson";
const SHOWN: usize = 8;

fn opening(url: &str) -> String {
    format!("On {}: ", url::Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default())
}

/// The newest of those that are served here.
pub fn lessons_for(cx: &Context, url: &str) -> Result<Vec<String>> {
    memory::turn(cx, |desk| {
        if desk.enabled_place(cx).is_err() {
            return Ok(Vec::new());
        }
        let (place, opening) = (desk.place(cx)?, opening(url));
        let served = desk.memory.served_at(Place::viewpoint(place.as_ref()));
        let lessons = served
            .iter()
            .rev()
            .map(|at| &desk.memory.conclusions[*at])
            .filter(|each| each.kind.as_deref() == Some(KIND));
        Ok(lessons.filter_map(|each| each.now.text.strip_prefix(&opening)).take(SHOWN).map(str::to_owned).collect())
    })
}

/// Where memory is off, they are dropped.
pub fn keep_lessons(cx: &Context, url: &str, mut lessons: Vec<String>) -> Result<()> {
    if lessons.is_empty() {
        return Ok(());
    }
    cx.redact(&mut lessons);
    memory::turn(cx, |desk| {
        let Ok((checkout, repo)) = desk.enabled_place(cx) else { return Ok(()) };
        let claim = |lesson| Claim {
            text: format!("{}{lesson}", opening(url)),
            kind: Some(KIND.to_owned()),
            ..Claim::default()
        };
        let claims =
            lessons.iter().filter_map(|lesson| claim(lesson).ground(cx, &checkout, &desk.memory.repos[repo].id).ok());
        let (_, events) = desk.memory.capture(claims.collect());
        desk.record(cx, events)
    })
}
