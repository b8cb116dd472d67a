//! Captions, speech and questions, for the person at the window.

use std::time::Duration;

use reverie_core::Result;
use reverie_core::event::{Answered, Asked, Said};
use serde::{Deserialize, Serialize};

use crate::daemon::Context;
use crate::session::Session;

#[derive(clap::Args, Clone, Default, Serialize, Deserialize)]
pub struct VoiceFlags {}

#[derive(Default)]
pub struct Narrator {}

impl Narrator {
    /// Refuses a voice that cannot be had, before a browser starts.
    pub async fn choose(_cx: &Context, _flags: &VoiceFlags, _headless: bool) -> Result<Self> {
        Ok(Self {})
    }

    /// Takes on what [`Self::choose`] settled, once the session is on its first page.
    pub async fn begin(self, _session: &std::sync::Arc<Session>) {}

    /// The question that waits for a person.
    pub fn question(&self) -> Option<Asked> {
        None
    }
}

impl Session {
    pub async fn say(&self, text: String) -> Result<()> {
        self.record(Said { text }).await.map(drop)
    }

    pub async fn ask(&self, _cx: &Context, asked: Asked, _allows_text: bool, _timeout: Duration) -> Result<Answered> {
        self.record(asked).await?;
        Ok(Answered { choice: None, text: String::new() })
    }
}
