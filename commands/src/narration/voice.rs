//! The voices: which can be had, and how each turns a line into sound.

use std::time::Duration;

use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::programs::{MPV, PLAYERS, Program};
use crate::daemon::Context;
use crate::settings::Settings;

const HEALTH_PATIENCE: Duration = Duration::from_secs(2);
const MAX_AUDIO_BYTES: usize = 32 << 20;

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VoiceName {
    #[default]
    Auto,
    Kitten,
    Kokoro,
    Fish,
    Espeak,
    Spd,
    Off,
}

pub struct Voice {
    pub name: VoiceName,
    /// The synthesiser, or the player of what a server sends.
    program: Program,
    source: Source,
}

enum Source {
    Espeak { rate: String },
    Spd,
    Server(Server),
}

struct Server {
    client: reqwest::Client,
    url: String,
    key: Option<String>,
    model: Option<String>,
    /// The request, but for the line itself, which goes in `text_field`.
    body: Value,
    text_field: &'static str,
}

impl std::fmt::Display for VoiceName {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Voice {
    /// `None` is silence.
    pub async fn find(cx: &Context, name: VoiceName) -> Result<Option<Self>> {
        if name != VoiceName::Auto {
            return Self::named(cx, name).await;
        }
        let others = [VoiceName::Fish, VoiceName::Espeak, VoiceName::Spd];
        for name in chosen_servers(cx.settings()?).into_iter().chain(others) {
            if let Ok(voice) = Self::named(cx, name).await {
                return Ok(voice);
            }
        }
        Ok(None)
    }

    async fn named(cx: &Context, name: VoiceName) -> Result<Option<Self>> {
        let settings = cx.settings()?;
        let program = |candidates| Program::find(&cx.caller, candidates);
        let (program, source) = match name {
            VoiceName::Auto | VoiceName::Off => return Ok(None),
            VoiceName::Kitten => (program(PLAYERS)?, Source::Server(Server::kitten(settings).await?)),
            VoiceName::Kokoro => (program(PLAYERS)?, Source::Server(Server::kokoro(settings).await?)),
            VoiceName::Fish => (program(&[MPV])?, Source::Server(Server::fish(settings)?)),
            VoiceName::Spd => (program(&[&["spd-say", "-w"]])?, Source::Spd),
            VoiceName::Espeak => {
                let rate = super::speaker::number(settings, "REVERIE_SPEECH_RATE", 185.0)?;
                let espeak = program(&[&["espeak-ng", "--stdin"], &["espeak", "--stdin"]])?;
                (espeak, Source::Espeak { rate: format!("{rate:.0}") })
            }
        };
        Ok(Some(Self { name, program, source }))
    }

    /// `just_before` runs once the sound is ready to play. The line is never where it could be read as a flag.
    pub async fn speak(&self, line: &str, just_before: impl Future<Output = ()>) -> Result<()> {
        let (arguments, input) = match &self.source {
            Source::Espeak { rate } => (vec!["-s", rate], line.into()),
            Source::Spd => (vec!["--", line], Vec::new()),
            Source::Server(server) => (Vec::new(), server.synthesize(line).await?),
        };
        just_before.await;
        self.program.run(&arguments, &input).await
    }
}

/// Any program may be listening on a default port, so `auto` tries only the servers that a setting points to.
fn chosen_servers(settings: &Settings) -> Vec<VoiceName> {
    let servers = [(VoiceName::Kokoro, "KOKORO_BASE_URL"), (VoiceName::Kitten, "KITTEN_BASE_URL")];
    let is_chosen = |(name, url): &(VoiceName, &str)| match settings.variable("SPEECH_PROVIDER") {
        Some(provider) => provider.eq_ignore_ascii_case(&name.to_string()),
        None => settings.variable(url).is_some(),
    };
    servers.into_iter().filter(is_chosen).map(|(name, _)| name).collect()
}

impl Server {
    async fn kitten(settings: &Settings) -> Result<Self> {
        let body = json!({ "voice": settings.variable("KITTEN_VOICE").unwrap_or("Jasper") });
        Self::if_healthy(settings, "KITTEN_BASE_URL", "http://127.0.0.1:8890", &[], body).await
    }

    async fn kokoro(settings: &Settings) -> Result<Self> {
        let prefix = settings.variable("KOKORO_VOICE_PREFIX").unwrap_or("kokoro-voice-");
        // An empty setting counts as unset, so it takes a word to ask for no prefix.
        let prefix = if prefix == "none" { "" } else { prefix };
        let voice = settings.variable("KOKORO_VOICE").unwrap_or("af_heart");
        let body = json!({ "voice": format!("{prefix}{voice}"), "response_format": "wav" });
        Self::if_healthy(settings, "KOKORO_BASE_URL", "http://127.0.0.1:8880", &["KOKORO_API_KEY"], body).await
    }

    fn fish(settings: &Settings) -> Result<Self> {
        let (base, key) = settings.endpoint("FISH_AUDIO_BASE_URL", &["FISH_AUDIO_API_TOKEN"])?;
        let (Some(key), Some(voice)) = (key, settings.variable("FISH_AUDIO_VOICE_ID")) else {
            let hint = "set FISH_AUDIO_API_TOKEN and FISH_AUDIO_VOICE_ID, or start with another --voice";
            return Err(Error::refused("the fish voice needs a token and a voice id", hint));
        };
        let latency = settings.variable("FISH_AUDIO_TTS_LATENCY").unwrap_or("balanced");
        Ok(Self {
            client: client()?,
            url: format!("{}/v1/tts", base.unwrap_or("https://api.fish.audio").trim_end_matches('/')),
            key: Some(key.to_owned()),
            model: Some(settings.variable("FISH_AUDIO_TTS_MODEL").unwrap_or("s2.1-pro-free").to_owned()),
            body: json!({ "reference_id": voice, "format": "mp3", "latency": latency }),
            text_field: "text",
        })
    }

    async fn if_healthy(settings: &Settings, setting: &str, usual: &str, keys: &[&str], body: Value) -> Result<Self> {
        let (base, key) = settings.endpoint(setting, keys)?;
        let (base, client) = (base.unwrap_or(usual).trim_end_matches('/'), client()?);
        let health = client.get(format!("{base}/health")).timeout(HEALTH_PATIENCE).send().await;
        if !health.is_ok_and(|response| !response.status().is_server_error()) {
            let hint = format!("start it, set {setting} to its address, or start with another --voice");
            return Err(Error::refused(format!("no working speech server answers at {base}"), hint));
        }
        let (url, key) = (format!("{base}/v1/audio/speech"), key.map(str::to_owned));
        Ok(Self { client, url, key, model: None, body, text_field: "input" })
    }

    async fn synthesize(&self, line: &str) -> Result<Vec<u8>> {
        let mut body = self.body.clone();
        body[self.text_field] = line.into();
        let mut request = self.client.post(&self.url).json(&body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        if let Some(model) = &self.model {
            request = request.header("model", model);
        }
        let (mut response, mut audio) = (request.send().await.map_err(unanswered)?, Vec::new());
        if !response.status().is_success() {
            return Err(server_failed(format!("it answered {}", response.status())));
        }
        while let Some(chunk) = response.chunk().await.map_err(unanswered)? {
            audio.extend_from_slice(&chunk);
            if audio.len() > MAX_AUDIO_BYTES {
                return Err(server_failed("it sent too much audio for one line".to_owned()));
            }
        }
        Ok(audio)
    }
}

/// A line goes to the address that was named, and to no other.
fn client() -> Result<reqwest::Client> {
    reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().map_err(unanswered)
}

fn unanswered(error: reqwest::Error) -> Error {
    server_failed(error.without_url().to_string())
}

fn server_failed(why: String) -> Error {
    Error::failed(format!("the speech server failed: {why}"), "check the server and the voice's settings")
}
