//! Commands about reverie itself.

pub mod daemon;
pub mod doctor;
pub mod init;
pub mod kill;
pub mod logs;
pub mod restart;
pub mod status;
