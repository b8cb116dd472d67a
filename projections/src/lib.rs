//! Everything that is folded from the log. Any of it can be deleted and made again.

pub mod archive;
pub mod audit;
mod codec;
pub mod diff;
mod hidden;
pub mod history;
mod lanes;
pub mod playwright;
pub mod run_folder;
mod runs;
pub mod search;
mod streams;
mod table;
pub mod timeline;
pub mod trail;
mod views;
pub mod walkthrough;

#[cfg(test)]
mod tests;

pub use codec::{EventLine, decode, encode, timestamp};
pub use lanes::read_ahead;
pub use runs::{Run, RunDetail, Session, runs_of};
pub use views::Views;

#[derive(Debug, thiserror::Error)]
pub enum ViewError {
    #[error(transparent)]
    Log(#[from] reverie_store::StoreError),
    /// Skipping it could bring back what a later event undid, so folding stops here.
    #[error("event #{seq} cannot be used: {source}")]
    Undecodable { seq: u64, source: reverie_core::event::DecodeError },
    /// The cure for this one is a rebuild.
    #[error("the views are unusable: {0}")]
    Broken(String),
}

type Result<T, E = ViewError> = std::result::Result<T, E>;

macro_rules! breaks_views {
    ($($error:ty),*) => {$(
        impl From<$error> for ViewError {
            fn from(error: $error) -> Self {
                Self::Broken(error.to_string())
            }
        }
    )*};
}
breaks_views!(sled::Error, serde_json::Error, std::io::Error);
