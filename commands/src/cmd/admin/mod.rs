//! Commands about reverie itself.

pub mod completions;
pub mod daemon;
pub mod doctor;
pub mod init;
pub mod kill;
pub mod logs;
pub mod restart;
pub mod status;
