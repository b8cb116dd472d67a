//! Captions, speech and questions, for the person at the window.

mod programs;
mod question;
pub mod recap;
mod speaker;
mod voice;

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
pub use question::CONTINUE;
use reverie_core::Result;
use reverie_core::event::{Asked, Said};
use reverie_core::text::{clip, one_line};
use serde::{Deserialize, Serialize};
pub use speaker::{Speaker, Spoken};
use voice::{Voice, VoiceName};

use crate::daemon::Context;
use crate::session::Session;

const MAX_LINE_CHARS: usize = 500;

#[derive(clap::Args, Clone, Default, Serialize, Deserialize)]
pub struct VoiceFlags {
    /// What speaks the narration; `auto` is silent when headless
    #[arg(long, value_enum, default_value_t)]
    voice: VoiceName,
    /// Wake sleeping headphones before a spoken line
    #[arg(long)]
    bluetooth: bool,
}

#[derive(Default)]
pub struct Narrator {
    speaker: OnceLock<Speaker>,
    /// Held by the one command that is asking.
    ask_turn: tokio::sync::Mutex<()>,
    pending: Mutex<Option<question::Pending>>,
    /// The last event that a recap has covered.
    recapped: AtomicU64,
}

impl Narrator {
    /// Refuses a voice that cannot be had, before a browser starts.
    pub async fn choose(cx: &Context, flags: &VoiceFlags, headless: bool) -> Result<Self> {
        let name = if headless && flags.voice == VoiceName::Auto { VoiceName::Off } else { flags.voice };
        let speaker = Speaker::new(cx, Voice::find(cx, name).await?)?;
        if flags.bluetooth {
            speaker.set_bluetooth(Some(true), None)?;
        }
        Ok(Self { speaker: speaker.into(), ..Self::default() })
    }

    /// Takes on what [`Self::choose`] settled, once the session is on its first page.
    pub async fn begin(self, session: &Arc<Session>) {
        if let Some(speaker) = self.speaker.into_inner() {
            session.narrator.speaker.get_or_init(|| speaker).start("The session has ended.");
        }
        session.announce("The session has started.");
    }

    /// A session that was given no voice has a silent one.
    pub fn speaker(&self) -> &Speaker {
        self.speaker.get_or_init(Speaker::default)
    }

    /// The question that waits for a person.
    pub fn question(&self) -> Option<Asked> {
        self.pending.lock().as_ref().map(|pending| pending.asked.clone())
    }
}

impl Session {
    /// Records, captions and speaks a line. The speech is not waited for.
    pub async fn say(&self, text: String) -> Result<()> {
        self.say_aloud(text).await.map(drop)
    }

    /// As [`Self::say`], with a way to wait for the speech if there is a voice.
    pub async fn say_aloud(&self, text: String) -> Result<Option<Spoken>> {
        self.record(Said { text: text.clone() }).await?;
        Ok(self.announce(&text))
    }

    /// Captions and speaks a milestone that the log has in some other form.
    pub fn announce(&self, text: &str) -> Option<Spoken> {
        let line = self.line(text);
        self.caption(&line);
        self.narrator.speaker().speak(line)
    }

    /// Captions a small step, which only verbose narration speaks. With nobody to tell, `text` is never called.
    pub fn mention(&self, text: impl FnOnce() -> String) -> Option<String> {
        let speaker = self.narrator.speaker.get().filter(|speaker| speaker.is_verbose());
        if self.headless && speaker.is_none() {
            return None;
        }
        let line = self.line(&text());
        self.caption(&line);
        speaker.map(|speaker| speaker.speak(line.clone()));
        Some(line)
    }

    /// `line` has been redacted.
    pub fn caption(&self, line: &str) {
        if !self.headless {
            self.window.caption(line);
        }
    }

    /// All that is shown or spoken passes here. It is redacted first, as reshaping could disguise a secret.
    fn line(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.redactor.lock().redact(&mut text);
        clip(&one_line(&text.replace(char::is_control, " ")), MAX_LINE_CHARS)
    }
}
