//! Running specs again as they are saved.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use notify::{EventKind, RecursiveMode, Watcher};
use reverie_core::{Error, Result};
use serde_json::json;
use tokio::sync::mpsc;

use super::suite::Suite;
use super::{Args, prepare};
use crate::client::print;
use crate::command::Done;
use crate::daemon::Context;

/// An editor saves a file in several steps.
const QUIET_FOR: Duration = Duration::from_millis(100);

/// Returns when the client leaves.
pub async fn run(cx: &Context, args: &Args) -> Result<Suite> {
    let failed = |error: notify::Error| Error::failed(format!("cannot watch the specs: {error}"), "leave out --watch");
    let (saved, mut changes) = mpsc::unbounded_channel();
    let tell = move |event: notify::Result<notify::Event>| {
        let paths =
            event.into_iter().filter(|event| !matches!(event.kind, EventKind::Access(_))).flat_map(|event| event.paths);
        paths.filter(|path| prepare::is_markdown(path)).for_each(|path| drop(saved.send(path)));
    };
    let (mut watcher, mut watched) = (notify::recommended_watcher(tell).map_err(failed)?, BTreeSet::new());
    let (mut changed, mut last) = (None::<BTreeSet<PathBuf>>, Suite::new(Vec::new()));
    loop {
        let mut specs = prepare::all(cx, args);
        // A file is watched by its folder, as many editors save by replacing it.
        let read = specs
            .iter()
            .flatten()
            .flat_map(|spec| &spec.files)
            .map(|file| (file.with_file_name(""), RecursiveMode::NonRecursive));
        let named = prepare::roots(cx, args).into_iter().map(|root| {
            if root.is_dir() {
                (root, RecursiveMode::Recursive)
            } else {
                (root.with_file_name(""), RecursiveMode::NonRecursive)
            }
        });
        for (folder, mode) in named.chain(read).filter(|(folder, _)| watched.insert(folder.clone())) {
            watcher.watch(&folder, mode).map_err(failed)?;
        }
        if let (Ok(specs), Some(changed)) = (&mut specs, &changed) {
            specs.retain(|spec| spec.files.iter().any(|file| changed.contains(file)));
        }
        let outcome = match specs {
            Ok(specs) if specs.is_empty() => None,
            Ok(specs) => Some(args.run_specs(cx, specs).await),
            Err(error) => Some(Err(error)),
        };
        match outcome {
            Some(Ok(suite)) => {
                cx.emit(Suite::new(suite.specs.clone())).await;
                (last, changed) = (suite, Some(BTreeSet::new()));
            }
            // What was saved meanwhile is still to be run, once this is mended.
            Some(Err(error)) => {
                let error = args.reported(cx, error);
                cx.emit(Done::new(print::describe(&error), json!({ "error": error }))).await;
            }
            None => {}
        }
        cx.show_progress("watching the specs; press Ctrl-C to stop".to_owned());
        let mut next = tokio::select! {
            path = changes.recv() => path,
            () = cx.interrupted() => return Ok(last),
        };
        while let Some(path) = next {
            if let Some(changed) = &mut changed {
                changed.insert(path);
            }
            next = tokio::time::timeout(QUIET_FOR, changes.recv()).await.ok().flatten();
        }
    }
}
