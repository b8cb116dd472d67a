//! The dashboard's server.

#[derive(Default)]
pub struct Dashboard {}

impl Dashboard {
    /// Whether the daemon must stay for it.
    pub fn is_in_use(&self) -> bool {
        false
    }
}
