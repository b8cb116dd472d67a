//! Speaking lines in order, on a task of their own, so that no action waits for sound.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reverie_core::{Error, Result};
use tokio::sync::{mpsc, oneshot};

use super::programs::{PLAYERS, Program};
use super::voice::{Voice, VoiceName};
use crate::daemon::{Context, report};
use crate::settings::Settings;

/// Speech that is further behind than this is no longer narration.
const MAX_WAITING_LINES: usize = 64;
/// A stuck player or server must not silence the rest of the session.
const LINE_PATIENCE: Duration = Duration::from_secs(90);
const MAX_WAKE_SECONDS: f64 = 5.0;

/// Resolves when the line has been spoken.
pub type Spoken = oneshot::Receiver<Result<()>>;
type Line = (String, oneshot::Sender<Result<()>>);

#[derive(Clone, Copy)]
pub struct Bluetooth {
    pub is_on: bool,
    pub wake_seconds: f64,
    /// Headphones are taken to be asleep after this much quiet.
    pub idle_seconds: f64,
}

#[derive(Default)]
pub struct Speaker {
    sound: Option<Arc<Sound>>,
    bluetooth: Arc<Mutex<Bluetooth>>,
    is_verbose: bool,
    lines: OnceLock<mpsc::Sender<Line>>,
}

struct Sound {
    voice: Voice,
    /// Plays the noise that wakes headphones.
    player: Result<Program>,
}

impl Default for Bluetooth {
    fn default() -> Self {
        Self { is_on: false, wake_seconds: 1.2, idle_seconds: 4.0 }
    }
}

impl Speaker {
    pub(super) fn new(cx: &Context, voice: Option<Voice>) -> Result<Self> {
        let Some(voice) = voice else { return Ok(Self::default()) };
        let (settings, usual) = (cx.settings()?, Bluetooth::default());
        let player = Program::find(&cx.caller, PLAYERS);
        let is_wanted = settings.switch("REVERIE_BLUETOOTH_AUDIO")? == Some(true);
        let bluetooth = Bluetooth {
            is_on: is_wanted && player.is_ok(),
            wake_seconds: number(settings, "REVERIE_AUDIO_WAKE", usual.wake_seconds)?.min(MAX_WAKE_SECONDS),
            idle_seconds: number(settings, "REVERIE_AUDIO_WAKE_IDLE", usual.idle_seconds)?,
        };
        Ok(Self {
            sound: Some(Arc::new(Sound { voice, player })),
            bluetooth: Arc::new(Mutex::new(bluetooth)),
            is_verbose: settings.variable("REVERIE_NARRATION") == Some("verbose"),
            lines: OnceLock::new(),
        })
    }

    pub fn voice(&self) -> VoiceName {
        self.sound.as_ref().map_or(VoiceName::Off, |sound| sound.voice.name)
    }

    pub(super) fn is_verbose(&self) -> bool {
        self.is_verbose
    }

    /// Changes what is given, and returns how things then stand.
    pub fn set_bluetooth(&self, is_on: Option<bool>, wake_seconds: Option<f64>) -> Result<Bluetooth> {
        if let (Some(true), Some(Sound { player: Err(missing), .. })) = (is_on, self.sound.as_deref()) {
            return Err(Error::refused(missing.message.clone(), "install it, or leave Bluetooth mode off"));
        }
        let mut bluetooth = self.bluetooth.lock();
        bluetooth.is_on = is_on.unwrap_or(bluetooth.is_on);
        bluetooth.wake_seconds = wake_seconds.unwrap_or(bluetooth.wake_seconds).clamp(0.0, MAX_WAKE_SECONDS);
        Ok(*bluetooth)
    }

    /// Speaks from now until it is dropped, and then says `farewell`.
    pub(super) fn start(&self, farewell: &'static str) {
        let Some(sound) = self.sound.clone() else { return };
        let (bluetooth, (lines, mut waiting)) = (self.bluetooth.clone(), mpsc::channel::<Line>(MAX_WAITING_LINES));
        self.lines.get_or_init(|| lines);
        tokio::spawn(async move {
            let mut quiet_since = None;
            // What is still waiting when the session ends is of no more use.
            while let Some((line, spoken)) = waiting.recv().await.filter(|_| !waiting.is_closed()) {
                let _ = spoken.send(sound.speak(&line, &bluetooth, quiet_since).await);
                quiet_since = Some(Instant::now());
            }
            let _ = sound.speak(farewell, &bluetooth, quiet_since).await;
        });
    }

    /// `None` if there is no voice.
    pub(super) fn speak(&self, line: String) -> Option<Spoken> {
        let (done, spoken) = oneshot::channel();
        if let Err(full) = self.lines.get()?.try_send((line, done)) {
            let (_, done) = full.into_inner();
            let _ = done.send(Err(Error::failed("too many lines are waiting to be spoken", "say less")));
        }
        Some(spoken)
    }
}

impl Sound {
    async fn speak(&self, line: &str, bluetooth: &Mutex<Bluetooth>, quiet_since: Option<Instant>) -> Result<()> {
        let wake = async {
            let Bluetooth { is_on, wake_seconds, idle_seconds } = *bluetooth.lock();
            let is_asleep = quiet_since.is_none_or(|since| since.elapsed().as_secs_f64() >= idle_seconds);
            if let (true, Ok(player)) = (is_on && is_asleep && wake_seconds > 0.0, &self.player) {
                // The line is worth speaking even if its start may be lost.
                let _ = player.run(&[], &faint_noise(wake_seconds)).await;
            }
        };
        let spoken = tokio::time::timeout(LINE_PATIENCE, self.voice.speak(line, wake)).await;
        spoken
            .unwrap_or_else(|_| Err(Error::failed("the voice did not finish", "check the sound output")))
            .inspect_err(|error| report(format_args!("a line was not spoken: {error}")))
    }
}

/// A WAV file of noise at about -66 dBFS. Headphones sleep through true silence.
fn faint_noise(seconds: f64) -> Vec<u8> {
    const RATE: u32 = 24_000;
    const PEAK: i16 = 16;
    let samples = (seconds * f64::from(RATE)) as u32;
    let word = u32::to_le_bytes;
    // PCM in one channel, and later two bytes and sixteen bits to a sample.
    let format = [word(16), [1, 0, 1, 0], word(RATE), word(RATE * 2), [2, 0, 16, 0]];
    let header = [&[*b"RIFF", word(36 + samples * 2), *b"WAVE", *b"fmt "][..], &format, &[*b"data", word(samples * 2)]];
    let noise = (0..samples).flat_map(|_| fastrand::i16(-PEAK..=PEAK).to_le_bytes());
    header.concat().into_iter().flatten().chain(noise).collect()
}

pub(super) fn number(settings: &Settings, name: &str, usual: f64) -> Result<f64> {
    let Some(text) = settings.variable(name) else { return Ok(usual) };
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or_else(|| Error::refused(format!("{name} is not a number from 0 up"), format!("set it to {usual}, say")))
}
