//! The recording that is kept beside a spec.

use std::path::{Path, PathBuf};

use reverie_core::event::Event;
use reverie_core::page::Action;
use reverie_core::recording::{Move, Passage, Recording};
use reverie_core::{Error, Result};

use crate::daemon::Context;
use crate::files;
use crate::shelf::Shelf;

const MAX_BYTES: u64 = 32 << 20;

pub fn path_beside(spec: &Path) -> PathBuf {
    spec.with_extension("recording.json")
}

pub fn read(cx: &Context, spec: &Path) -> Result<Recording> {
    let (shown, path) = (path_beside(spec), cx.caller.cwd.join(path_beside(spec)));
    if !path.exists() {
        return Ok(Recording::default());
    }
    Recording::parse(&files::read_text(&path, MAX_BYTES)?)
        .map_err(|error| Error { message: format!("{}: {}", shown.display(), error.message), ..error })
}

/// Writes what a run of the spec did. Returns the file, unless it had just that already.
pub fn update(cx: &Context, spec: &Path, run: &str) -> Result<Option<PathBuf>> {
    let stored = Shelf::of_project(cx).open(run)?;
    // As the log has them, and so with no password that the spec spells out.
    let texts = stored
        .events
        .iter()
        .find_map(|each| if let Event::PlanLoaded(plan) = &each.event { Some(&plan.steps) } else { None });
    let stages = stored.folded().stages.into_iter().filter(|stage| stage.obstacle.is_none() && !stage.moves.is_empty());
    let steps =
        stages.filter_map(|stage| Some(Passage { step: texts?.get(stage.step? - 1)?.clone(), moves: stage.moves }));
    let (text, path) = (Recording { steps: steps.collect() }.to_json(), cx.caller.cwd.join(path_beside(spec)));
    if files::read_text(&path, MAX_BYTES).is_ok_and(|old| old.replace("\r\n", "\n") == text) {
        return Ok(None);
    }
    files::replace(&path, &text).map(|()| Some(path_beside(spec)))
}

pub fn uploads(moves: &[Move]) -> impl Iterator<Item = &String> {
    moves
        .iter()
        .filter_map(|each| if let Action::Upload { files } = &each.deed()?.action { Some(files) } else { None })
        .flatten()
}
