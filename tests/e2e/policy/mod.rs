//! The site policy and the audit. Each test asserts on what the server was sent, and not only on what reverie said.

mod audit;
mod denied;
pub mod hosts;
mod read_only;
mod standing;
