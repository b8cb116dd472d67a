//! The engines that the settings name, and a session's place at the wheel.

pub mod keys;
mod lessons;
mod seat;

use std::time::Duration;

pub use lessons::{keep_lessons, lessons_for};
use reverie_core::{Error, Result};
use reverie_pilot::drive::Stack;
use reverie_pilot::models::{Chat, Endpoint, SystemOne};
use reverie_pilot::pilot::Pilot;
pub use seat::{Driving, Seat};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::files;
use crate::settings::{Settings, parse_switch};

const OPENROUTER: &str = "https://openrouter.ai/api/v1";
const JEV_USD_PER_TOKEN: f64 = 0.042e-6;

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Builtin,
    Jev,
    Laya,
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Choice {
    #[default]
    Stack,
    #[value(alias = "mercury")]
    Escalation,
    Builtin,
    Jev,
    Laya,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}

pub struct Engines<'a>(pub &'a Settings);

fn is_loopback(url: &str) -> bool {
    match url::Url::parse(url).as_ref().ok().and_then(url::Url::host) {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(url::Host::Domain("localhost")),
    }
}

impl Engines<'_> {
    /// `REVERIE_<name>`, or the Python edition's name for it.
    fn setting(&self, name: &str) -> Option<&str> {
        let older = [("DECISION_ENGINE", "ENGINE"), ("DECISION_MIN_CONFIDENCE", "LAYA_MIN"), ("ESCALATION", "MERCURY")];
        let old = older.iter().find(|(new, _)| *new == name).map_or(name, |(_, old)| old);
        self.0.variable(&format!("REVERIE_{name}")).or(self.0.variable(&format!("LAYA_AGENT_{old}")))
    }

    /// These are on unless they are set.
    pub fn is_on(&self, name: &str) -> Result<bool> {
        self.setting(name).map_or(Ok(true), |text| parse_switch(&format!("REVERIE_{name}"), text))
    }

    pub fn number(&self, name: &str, usual: f64) -> Result<f64> {
        let Some(text) = self.setting(name).or(self.0.variable(name)) else { return Ok(usual) };
        let number = text.parse().ok().filter(|number| (0.0..=86_400.0).contains(number));
        number.ok_or_else(|| {
            Error::refused(
                format!("the setting {name} is not a number"),
                format!("unset it, or give one such as {usual}"),
            )
        })
    }

    /// The engine that is named, here or in the settings; or else Jev if it has a key.
    pub fn kind(&self, named: Option<Kind>) -> Result<Kind> {
        let unknown = |_| Error::refused("REVERIE_DECISION_ENGINE names no engine", "set it to builtin, jev or laya");
        let set = self.setting("DECISION_ENGINE").map(crate::cli::by_name).transpose().map_err(unknown)?;
        match named.or(set) {
            Some(kind) => self.decision(kind).map(|_| kind),
            None => Ok(if self.jev()?.is_some() { Kind::Jev } else { Kind::Builtin }),
        }
    }

    fn endpoint(&self, base: &str, path: &str, key: Option<&str>, model: &str, seconds: f64) -> Result<Endpoint> {
        let unusable = |error: reqwest::Error| {
            Error::refused(
                format!("{model} cannot be set up: {}", error.without_url()),
                "check its address, and LAYA_TLS_CA",
            )
        };
        // A redirect would take the page's text to a host that nobody named.
        let mut client = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(Duration::from_secs_f64(self.number("MODEL_TIMEOUT", seconds)?));
        if is_loopback(base) {
            client = client.no_proxy();
        }
        if base.starts_with("http://") {
            client = client.tls_certs_only([]);
        } else if let Some(file) =
            self.0.variable("LAYA_TLS_CA").filter(|_| Some(base) == self.0.variable("LAYA_BASE_URL"))
        {
            client = client.tls_certs_merge(
                reqwest::Certificate::from_pem_bundle(&files::read_bytes(file.as_ref(), 1 << 20)?).map_err(unusable)?,
            );
        }
        if let Some(Ok(session)) =
            base.contains("opencode.ai").then(|| self.setting("MODEL_SESSION").unwrap_or("reverie").parse())
        {
            client = client.default_headers(
                [(reqwest::header::HeaderName::from_static("x-opencode-session"), session)].into_iter().collect(),
            );
        }
        let (url, key) = (format!("{}{path}", base.trim_end_matches('/')), key.map(str::to_owned));
        Ok(Endpoint {
            client: client.build().map_err(unusable)?,
            url,
            key,
            model: model.to_owned(),
            usd_per_input_token: None,
        })
    }

    /// With `key`, whether or not it is the one in the settings.
    pub fn jev_at(&self, service: keys::Service, key: &str) -> Result<SystemOne> {
        let (base, path, variable, model) = match service {
            keys::Service::Typesafe => (
                self.0.variable("TYPESAFE_BASE_URL").unwrap_or("https://api.typesafe.ai"),
                "/v1/systemone",
                "TYPESAFE_DEFAULT_MODEL",
                "jev-latest",
            ),
            keys::Service::Openrouter => (
                self.0.variable("OPENROUTER_BASE_URL").unwrap_or(OPENROUTER),
                "/systemone",
                "REMOTE_DECISION_MODEL",
                "typesafe/jev-1.13",
            ),
        };
        let endpoint = self.endpoint(base, path, Some(key), self.0.variable(variable).unwrap_or(model), 10.0)?;
        Ok(SystemOne::jev(Endpoint { usd_per_input_token: Some(JEV_USD_PER_TOKEN), ..endpoint }))
    }

    fn jev(&self) -> Result<Option<SystemOne>> {
        for service in keys::SERVICES {
            let text_key = (service == keys::Service::Openrouter
                && self.0.variable("TEXT_MODEL_BASE_URL") == Some(OPENROUTER))
            .then_some("TEXT_MODEL_API_KEY");
            let names: Vec<_> = [service.key_variable()].into_iter().chain(text_key).collect();
            if let (_, Some(key)) = self.0.endpoint(service.url_variable(), &names)? {
                return self.jev_at(service, key).map(Some);
            }
        }
        Ok(None)
    }

    fn decision(&self, kind: Kind) -> Result<Option<SystemOne>> {
        match kind {
            Kind::Builtin => Ok(None),
            Kind::Jev => self.jev()?.map(Some).ok_or_else(|| {
                Error::refused("jev needs a key, and none is set", "reverie key set (or use --engine builtin or laya)")
            }),
            Kind::Laya => {
                let (base, key) = self.0.endpoint("LAYA_BASE_URL", &["LAYA_API_KEY"])?;
                let (model, seconds) = (
                    self.0.variable("LOCAL_DECISION_MODEL").unwrap_or("laya-latest"),
                    self.number("LAYA_HTTP_TIMEOUT", 30.0)?,
                );
                let endpoint =
                    self.endpoint(base.unwrap_or("http://127.0.0.1:8080"), "/v1/systemone", key, model, seconds)?;
                Ok(Some(SystemOne::laya(Endpoint { usd_per_input_token: Some(0.0), ..endpoint })))
            }
        }
    }

    /// `None` unless a provider or an address is set with a key, or the address is on this machine.
    pub fn chat(&self, is_pilot: bool) -> Result<Option<Chat>> {
        let own = |part: &str| {
            Some(format!("REVERIE_PILOT_{part}")).filter(|name| is_pilot && self.0.variable(name).is_some())
        };
        // A key or an address goes with the provider that it was set for.
        let is_apart = own("PROVIDER").or(own("BASE_URL")).is_some();
        let name = |part: &str| {
            own(part).unwrap_or(format!("{}_{part}", if is_apart { "REVERIE_PILOT" } else { "TEXT_MODEL" }))
        };
        let (preset, provider_key) = match self.0.variable(&name("PROVIDER")).map(str::to_lowercase).as_deref() {
            Some("openrouter") => (OPENROUTER, "OPENROUTER_API_KEY"),
            Some("opencode-go") => ("https://opencode.ai/zen/go/v1", "OPENCODE_GO_API_KEY"),
            Some("deepseek") | None => ("https://api.deepseek.com/v1", ""),
            Some(_) => {
                return Err(Error::refused(
                    format!("{} names no provider", name("PROVIDER")),
                    "set it to openrouter, deepseek or opencode-go",
                ));
            }
        };
        let (base, key) = self.0.endpoint(&name("BASE_URL"), &[&name("API_KEY"), provider_key])?;
        if base.is_none() {
            self.0.endpoint(&name("PROVIDER"), &[&name("API_KEY"), provider_key])?;
        }
        let base = base.unwrap_or(preset);
        if key.is_none() && !is_loopback(base) {
            return Ok(None);
        }
        let usual = match base == OPENROUTER {
            true if is_pilot => "z-ai/glm-5.3-flash",
            true => "deepseek/deepseek-chat",
            false => "deepseek-chat",
        };
        let model = self
            .setting("PILOT_MODEL")
            .filter(|_| is_pilot)
            .or(self.0.variable("TEXT_MODEL").filter(|_| !is_apart))
            .unwrap_or(usual);
        let (effort, is_off) = (
            self.0.variable("TEXT_MODEL_EFFORT").unwrap_or("low"),
            self.0.variable("TEXT_MODEL_REASONING") == Some("none"),
        );
        let mut options = match base {
            _ if base.contains("deepseek.com") => json!({ "thinking": { "type": "disabled" } }),
            OPENROUTER => {
                json!({ "reasoning": if is_off { json!({ "enabled": false }) } else { json!({ "effort": effort }) } })
            }
            _ if is_off => json!({ "reasoning_effort": "none" }),
            _ if base.contains("opencode.ai") => json!({ "reasoning_effort": effort }),
            _ => json!({}),
        };
        options["max_tokens"] = if is_pilot { 4096 } else { 1024 }.into();
        Ok(Some(Chat { endpoint: self.endpoint(base, "/chat/completions", key, model, 25.0)?, options }))
    }

    pub fn stack(&self, sessions: Kind, choice: Choice) -> Result<Stack> {
        let (kind, escalation) = match choice {
            Choice::Stack => (sessions, if self.is_on("ESCALATION")? { self.chat(false)? } else { None }),
            Choice::Escalation => (
                Kind::Builtin,
                Some(self.chat(false)?.ok_or_else(|| {
                    Error::refused("no chat model is set", "set TEXT_MODEL_BASE_URL, TEXT_MODEL and TEXT_MODEL_API_KEY")
                })?),
            ),
            Choice::Builtin => (Kind::Builtin, None),
            Choice::Jev => (Kind::Jev, None),
            Choice::Laya => (Kind::Laya, None),
        };
        let (skips_builtin, min_confidence) =
            (!matches!(choice, Choice::Stack | Choice::Builtin), self.number("DECISION_MIN_CONFIDENCE", 0.6)?);
        Ok(Stack { skips_builtin, decision: self.decision(kind)?, escalation, min_confidence })
    }

    pub fn pilot(&self) -> Result<Pilot> {
        let (step_ceiling, stuck_at) =
            (self.number("STEP_CEILING", 25.0)? as usize, self.number("PILOT_STUCK", 12.0)? as usize);
        Ok(Pilot { chat: self.chat(true)?, has_vision: self.is_on("PILOT_VISION")?, step_ceiling, stuck_at })
    }
}
