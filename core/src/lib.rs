//! Reverie's events and rules. Nothing here reads a clock, a file or a socket: all of it comes in as values.

pub mod checkpoint;
pub mod error;
pub mod event;
pub mod mandate;
pub mod memory;
pub mod page;
pub mod plan;
pub mod policy;
pub mod recording;
pub mod redact;
pub mod run;
pub mod spec;
pub mod text;
pub mod variables;

pub use error::{Error, ErrorKind, Result};
