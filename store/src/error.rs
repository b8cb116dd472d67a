use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Damaged(#[from] Damage),
    #[error("{} is in log format {found}, and this reverie reads up to format {known}", path.display())]
    NewerFormat { path: PathBuf, found: u32, known: u32 },
    #[error("an event of {bytes} bytes is over the limit of {} bytes", crate::MAX_PAYLOAD_BYTES)]
    TooLarge { bytes: usize },
    #[error("the log has no event #{0}")]
    NoSuchRecord(u64),
}

/// Where the log stops being trustworthy, and why.
#[derive(Debug, thiserror::Error)]
#[error("the log is damaged at event #{seq} (byte {offset} of {}): {problem}", path.display())]
pub struct Damage {
    pub path: PathBuf,
    pub offset: usize,
    pub seq: u64,
    pub problem: &'static str,
}

/// Names the file in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> crate::Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> crate::Result<T> {
        self.map_err(|source| StoreError::Io { path: path.to_owned(), source })
    }
}
