//! Clients of the two kinds of service: System One for choices, and chat completions.

mod chat;
mod endpoint;
mod system_one;

pub use chat::Chat;
pub use endpoint::{Answer, Endpoint};
pub use system_one::{Choice, SystemOne};
