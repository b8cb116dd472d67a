//! The append-only log and the blob store. Nothing here knows what an event means.

mod acknowledged;
mod blobs;
mod erasure;
mod error;
mod files;
mod outline;
mod reader;
mod record;
mod repair;
mod segment;
mod verify;
mod writer;

#[cfg(test)]
mod tests;

pub use blobs::Blobs;
pub use erasure::ERASE_KIND;
pub use error::{Damage, StoreError};
pub use reader::Reader;
pub use record::{Draft, MAX_PAYLOAD_BYTES, Record};
pub use repair::{LOST_KIND, Repair, repair};
pub use verify::{Verified, verify};
pub use writer::{Log, TornTail};

type Result<T, E = StoreError> = std::result::Result<T, E>;
