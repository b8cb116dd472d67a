pub mod ask;
pub mod audio;
pub mod recap;
pub mod reply;
pub mod say;
