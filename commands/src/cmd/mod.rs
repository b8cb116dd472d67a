//! One file for each command: its flags, its help, its work and its reply.

pub mod admin;
pub mod agent;
pub mod checkpoint;
pub mod dashboard;
pub mod drive;
pub mod extension;
pub mod log;
pub mod memory;
pub mod page;
pub mod plan;
pub mod policy;
pub mod run;
pub mod runs;
pub mod voice;
