//! Reading a run's pictures, and nothing else that a trail may name.

use std::path::{Component, Path};

use reverie_projections::run_folder::TRAIL;

use super::Shelf;
use crate::files;

const MAX_FRAME_BYTES: u64 = 16 << 20;
const JPEG_START: &[u8] = &[0xff, 0xd8];

/// A file of a run's folder, unless its name or a link leads out of that.
pub fn frame_in(folder: &Path, name: &str) -> Option<Vec<u8>> {
    let (folder, file) = (folder.canonicalize().ok()?, folder.join(name).canonicalize().ok()?);
    (file.starts_with(folder) && file.is_file()).then(|| files::read_bytes(&file, MAX_FRAME_BYTES).ok())?
}

impl Shelf<'_> {
    /// `blob` is what a frame's event has, and `folder` is the name of its run's folder.
    pub fn frame(&self, folder: &str, blob: &str) -> Option<Vec<u8>> {
        if !blob.starts_with("frames/") {
            return self.cx.daemon.journal.blobs.get(blob).ok();
        }
        let is_name = Path::new(folder).components().eq([Component::Normal(folder.as_ref())]);
        let runs = self.roots.iter().flat_map(|root| &root.folders).map(|parent| parent.join(folder));
        let mut runs = runs.filter(|run| is_name && run.join(TRAIL).is_file());
        runs.find_map(|run| frame_in(&run, blob)).filter(|bytes| bytes.starts_with(JPEG_START))
    }
}
