//! Commands that make runs and read them back.

pub mod demo;
pub mod events;
pub mod history;
pub mod replay;
pub mod start;
pub mod stop;
pub mod test;
