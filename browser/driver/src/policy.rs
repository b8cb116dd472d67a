//! A window's site policy.

use reverie_core::policy::Policy;

use crate::Window;

impl Window {
    pub fn policy(&self) -> Policy {
        self.with(|window| window.policy.clone())
    }

    /// It holds in every tab and frame, from when this returns.
    pub async fn set_policy(&self, policy: Policy) {
        self.with(|window| window.policy = policy);
    }
}
