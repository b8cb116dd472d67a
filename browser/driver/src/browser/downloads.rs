//! Files that pages save. The browser names each by a random id, and we give it a safe name when it is whole.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::state::State;

#[derive(Clone, Serialize, Deserialize)]
pub struct Download {
    id: String,
    pub name: String,
    pub progress: Progress,
    pub was_reported: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Progress {
    Running,
    Saved(PathBuf),
    Failed,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Fields {
    guid: String,
    frame_id: String,
    suggested_filename: String,
    state: String,
    file_path: PathBuf,
}

pub fn begin(state: &mut State, Fields { guid: id, frame_id, suggested_filename, .. }: Fields) -> Option<()> {
    let has_frame = |(target, tab): &(&String, &super::state::Tab)| {
        **target == frame_id || tab.documents.contains_key(&frame_id) || tab.loading_frames.contains(&frame_id)
    };
    // A tab that opened only to start a download may already have closed.
    let only_window = state.windows.keys().next().filter(|_| state.windows.len() == 1 && !state.is_remote);
    let window = state.tabs.iter().find(has_frame).map(|(_, tab)| tab.window).or(only_window.copied())?;
    let name = Path::new(&suggested_filename).file_name().map_or("download".into(), |name| name.to_string_lossy());
    let download = Download { id, name: name.into_owned(), progress: Progress::Running, was_reported: false };
    state.windows.get_mut(&window)?.downloads.push(download);
    Some(())
}

pub fn progress(state: &mut State, fields: &Fields) -> Option<()> {
    let is_personal = state.is_personal;
    let (folder, download) = state.windows.values_mut().find_map(|window| {
        let download = window.downloads.iter_mut().find(|download| download.id == fields.guid)?;
        Some((&window.options.download_dir, download))
    })?;
    download.progress = match fields.state.as_str() {
        // A person's browser saves it where they have said.
        "completed" if is_personal => Progress::Saved(fields.file_path.clone()),
        "completed" => {
            let path = free_path(folder, &download.name);
            fs::rename(folder.join(&download.id), &path).map_or(Progress::Failed, |()| Progress::Saved(path))
        }
        "canceled" => Progress::Failed,
        _ => Progress::Running,
    };
    Some(())
}

/// `report.csv`, or `report-2.csv` if that is taken.
fn free_path(folder: &Path, name: &str) -> PathBuf {
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    let names = [name.to_owned()].into_iter().chain((2..).map(|n| format!("{stem}-{n}{extension}")));
    names.map(|name| folder.join(name)).find(|path| path.symlink_metadata().is_err()).expect("names never run out")
}
