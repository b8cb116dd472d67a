//! Hosts in one spelling, and the patterns that name them.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::text::{clip, quoted};
use crate::{Error, Result};

const WEB_SCHEMES: [&str; 4] = ["http", "https", "ws", "wss"];

/// One host, or with `*.` that host and everything under it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    pub(super) host: String,
    pub(super) is_wildcard: bool,
}

impl Pattern {
    pub fn covers_host(&self, host: &str) -> bool {
        host.strip_suffix(&self.host).is_some_and(|rest| rest.is_empty() || self.is_wildcard && rest.ends_with('.'))
    }

    /// Whether it covers every host that the other does.
    pub fn covers(&self, other: &Self) -> bool {
        self.covers_host(&other.host) && (self.is_wildcard || !other.is_wildcard)
    }

    /// Of two patterns that cover one host, the one that ranks higher decides.
    pub(super) fn rank(&self) -> (bool, usize) {
        (!self.is_wildcard, self.host.len())
    }
}

impl FromStr for Pattern {
    type Err = Error;

    /// Takes a host, or a whole address as it is pasted from a browser.
    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let address = match text.parse::<Ipv6Addr>() {
            Ok(address) => format!("http://[{address}]"),
            Err(_) if text.contains("://") => text.to_owned(),
            Err(_) => format!("http://{text}"),
        };
        // An address parser passes over line breaks and leading slashes, which would join or invent a host.
        let is_one_word = !text.contains(char::is_whitespace) && !text.starts_with(['/', '\\']);
        let pattern = Url::parse(&address).ok().as_ref().and_then(web_host).filter(|_| is_one_word).map(|host| {
            let under = host.strip_prefix("*.");
            Self { is_wildcard: under.is_some(), host: under.unwrap_or(&host).to_owned() }
        });
        let is_label = |label: &str| {
            !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
        };
        pattern.filter(|it| it.host.starts_with('[') || it.host.split('.').all(is_label)).ok_or_else(|| {
            Error::refused(
                format!("{} is not a host", quoted(&clip(text, 80))),
                "name one host, as bank.example, or a host and all under it, as '*.bank.example'",
            )
        })
    }
}

impl TryFrom<String> for Pattern {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.to_string()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.is_wildcard { "*." } else { "" }, self.host)
    }
}

/// The host that an address belongs to: lower case, in punycode, with no port or trailing dot. `None` off the web.
pub fn host_of(address: &str) -> Option<String> {
    // These hold another address, whose content they show. A page can nest them without end, so the depth is limited.
    const WRAPPERS: [&str; 3] = ["blob", "filesystem", "view-source"];
    let inner = |url: &Url| Url::parse(url.path()).ok().filter(|_| WRAPPERS.contains(&url.scheme()));
    std::iter::successors(Url::parse(address).ok(), inner).take(WRAPPERS.len() + 1).find_map(|url| web_host(&url))
}

fn web_host(url: &Url) -> Option<String> {
    let written = url.host_str().filter(|_| WEB_SCHEMES.contains(&url.scheme()))?;
    let host = Host::parse(written.trim_end_matches('.')).ok()?;
    let mapped = if let Host::Ipv6(address) = host { address.to_ipv4_mapped() } else { None };
    Some(mapped.map_or(host, Host::Ipv4).to_string())
}

pub(super) fn is_loopback(host: &str) -> bool {
    matches!(host, "localhost" | "[::1]")
        || host.ends_with(".localhost")
        || host.parse::<Ipv4Addr>().is_ok_and(|address| address.is_loopback())
}
