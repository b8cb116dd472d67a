//! How a session's browser is set up, from flags and then settings.

use reverie_core::event::Setup;
use reverie_core::redact::{Redactor, is_secret_name};
use reverie_core::text::quoted;
use reverie_core::{Error, Result};
use reverie_driver::WindowOptions;
use serde::{Deserialize, Serialize};

use crate::settings::Settings;

pub(super) const HEADLESS_VIEWPORT: (u32, u32) = (1280, 800);
pub const MAX_VIEWPORT_SIDE: u32 = 10_000;

#[derive(clap::Args, Clone, Default, Serialize, Deserialize)]
#[command(next_help_heading = "Browser options")]
pub struct BrowserArgs {
    /// The size of the page [default when headless: 1280x800]
    #[arg(long, value_name = "WxH")]
    viewport: Option<String>,
    /// The language and region, such as de-DE
    #[arg(long)]
    locale: Option<String>,
    /// The time zone, such as Asia/Tokyo
    #[arg(long, alias = "time-zone", value_name = "ZONE")]
    timezone: Option<String>,
    /// Send every request through this proxy, such as http://user:password@host:3128
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    /// Credentials for the start page's origin, and no other
    #[arg(long, value_name = "USER:PASSWORD")]
    basic_auth: Option<String>,
    /// A header for the start page's origin, and no other; repeatable
    #[arg(long = "header", value_name = "NAME: VALUE")]
    headers: Vec<String>,
    /// Accept self-signed and other invalid certificates
    #[arg(long, alias = "ignore-https-errors")]
    insecure: bool,
    /// Start with the cookies and storage that `state save` wrote
    #[arg(long, value_name = "FILE")]
    pub state: Option<std::path::PathBuf>,
    /// Use a running browser at this http:// or ws:// address, in a new cookie jar
    #[arg(long, value_name = "URL")]
    pub cdp: Option<String>,
    #[arg(skip)]
    dialogs: Option<String>,
}

fn invalid(what: &str, value: &str, hint: &str) -> Error {
    Error::refused(format!("{} is not {what}", quoted(value)), hint)
}

pub fn parse_header(header: &str) -> Result<(String, String)> {
    let is_sound = |(name, value): &(&str, &str)| {
        reqwest::header::HeaderName::try_from(name.trim()).is_ok()
            && reqwest::header::HeaderValue::try_from(value.trim()).is_ok()
    };
    let (name, value) = header
        .split_once(':')
        .filter(is_sound)
        .ok_or_else(|| Error::refused("a header is malformed", "write it as 'Name: value'"))?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

impl BrowserArgs {
    /// With what a spec or a recorded run asks for, wherever no flag says otherwise.
    pub fn or(&self, setup: &Setup) -> Self {
        let (own, Setup { viewport, locale, timezone, dialogs, state }) = (self.clone(), setup.clone());
        let (viewport, locale, timezone) =
            (own.viewport.or(viewport), own.locale.or(locale), own.timezone.or(timezone));
        Self { viewport, locale, timezone, dialogs, state: own.state.or(state.map(Into::into)), ..own }
    }

    /// The first flag that asks for what an extension cannot do.
    pub(super) fn beyond_extension(&self) -> Option<&'static str> {
        let flags = [
            ("--cdp", self.cdp.is_some()),
            ("--state", self.state.is_some()),
            ("--proxy", self.proxy.is_some()),
            ("--insecure", self.insecure),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    /// Any credentials among them are taught to the redactor.
    pub fn resolve(&self, settings: &Settings, headless: bool, redactor: &mut Redactor) -> Result<WindowOptions> {
        let pick = |flag: &Option<String>, key| flag.clone().or(settings.get(key).map(str::to_owned));
        let mut options = WindowOptions {
            locale: pick(&self.locale, "locale"),
            time_zone: pick(&self.timezone, "timezone"),
            ..Default::default()
        };

        options.viewport = pick(&self.viewport, "viewport").map(|size| parse_viewport(&size)).transpose()?;
        options.viewport = options.viewport.or(headless.then_some(HEADLESS_VIEWPORT));
        if let Some(zone) = &mut options.time_zone {
            let known = jiff::tz::TimeZone::get(zone)
                .map_err(|_| invalid("a time zone", zone, "name one such as Europe/Paris"))?;
            *zone = known.iana_name().unwrap_or(zone).to_owned();
        }
        if let Some(locale) = &mut options.locale {
            *locale = locale.replace('_', "-");
            let mut parts = locale.split('-');
            let has_language = parts.next().is_some_and(|first| (2..=3).contains(&first.len()));
            if !has_language || !locale.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
                return Err(invalid("a locale", locale, "name one such as de-DE"));
            }
        }
        options.accept_invalid_certs = settings.switch("REVERIE_INSECURE")? == Some(true) || self.insecure;
        options.answer_dialogs = match pick(&self.dialogs, "dialogs").as_deref().map(str::to_lowercase).as_deref() {
            None => None,
            Some(answer @ ("accept" | "dismiss")) => Some(answer == "accept"),
            Some(other) => return Err(invalid("a value for `dialogs`", other, "set it to accept or dismiss")),
        };

        if let Some(credentials) = pick(&self.basic_auth, "basic_auth") {
            let malformed = || Error::refused("the basic auth has no colon", "write it as USER:PASSWORD");
            let (user, password) = credentials.split_once(':').ok_or_else(malformed)?;
            redactor.learn(Some("BASIC_AUTH_PASSWORD"), password);
            options.basic_auth = Some((user.to_owned(), password.to_owned()));
        }
        for header in settings.get("headers").unwrap_or_default().lines().chain(self.headers.iter().map(String::as_str))
        {
            let (name, value) = parse_header(header)?;
            if is_secret_name(&name) || ["authorization", "cookie"].contains(&name.to_lowercase().as_str()) {
                redactor.learn(None, value.rsplit(' ').next().unwrap_or_default());
            }
            options.headers.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(&name));
            options.headers.push((name, value));
        }
        if let Some(proxy) = pick(&self.proxy, "proxy") {
            let whole = if proxy.contains("://") { proxy } else { format!("http://{proxy}") };
            let url = url::Url::parse(&whole).ok().filter(url::Url::has_host);
            let url = url.ok_or_else(|| Error::refused("the proxy is not a URL", "write it as http://host:3128"))?;
            let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
            options.proxy_auth = url.password().map(|password| (decoded(url.username()), decoded(password)));
            options.proxy_auth.iter().for_each(|(_, password)| drop(redactor.learn(Some("PROXY_PASSWORD"), password)));
            options.proxy =
                Some(format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPort]));
        }
        Ok(options)
    }
}

fn parse_viewport(size: &str) -> Result<(u32, u32)> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_VIEWPORT_SIDE).contains(side));
    let parsed = size.split_once(['x', 'X', '×', ',']).and_then(|(width, height)| side(width).zip(side(height)));
    parsed.ok_or_else(|| {
        invalid("a viewport", size, &format!("write it as 1280x800, with no side over {MAX_VIEWPORT_SIDE}"))
    })
}
