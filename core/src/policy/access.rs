//! What each tier allows: which actions, requests, cookies and raw commands.

use serde_json::Value;

use super::{Pattern, Policy, Tier, host_of};
use crate::Error;
use crate::page::Action;

/// Raw commands that reach no further than the documents now in the tab, and that outlast them in nothing that matters.
/// It lists what is allowed, so that a command which a newer browser adds is refused.
const RAW_DOMAINS: [&str; 7] = ["Accessibility", "CSS", "DOM", "DOMSnapshot", "Emulation", "Input", "Performance"];
const RAW_METHODS: [&str; 16] = [
    "Browser.getVersion",
    "Network.deleteCookies",
    "Network.getCookies",
    "Network.setCacheDisabled",
    "Network.setCookie",
    "Network.setUserAgentOverride",
    "Page.bringToFront",
    "Page.captureScreenshot",
    "Page.getFrameTree",
    "Page.getLayoutMetrics",
    "Page.printToPDF",
    "Runtime.awaitPromise",
    "Runtime.callFunctionOn",
    "Runtime.evaluate",
    "Runtime.getProperties",
    "Runtime.releaseObject",
];
/// It would stop the script that keeps input out of other sites' frames.
const RAW_EXCEPTION: &str = "Emulation.setScriptExecutionDisabled";

/// A refusal by the policy.
#[derive(Clone, Debug, PartialEq)]
pub struct Denial {
    /// `None` if it is about no one host, or if naming it would tell what a denied tab shows.
    pub host: Option<String>,
    pub error: Error,
}

impl From<Denial> for Error {
    fn from(denial: Denial) -> Self {
        denial.error
    }
}

impl Policy {
    /// The tier that an action needs of the document that it is done in. One that opens an address needs `Read` of that too.
    pub fn needed_for(&self, action: &Action) -> Tier {
        match action {
            Action::OpenTab { .. } | Action::SwitchTab { .. } => Tier::Deny,
            // A denied tab of reverie's own can be left. A person's is not to be touched.
            Action::Goto { .. } | Action::Back | Action::Forward | Action::Dialog { accept: false, .. } => {
                if self.personal { Tier::Read } else { Tier::Deny }
            }
            Action::CloseTab if !self.personal => Tier::Deny,
            Action::Reload | Action::Scroll { .. } | Action::Resize { .. } => Tier::Read,
            Action::Click { .. }
            | Action::Hover
            | Action::Fill { .. }
            | Action::Type { .. }
            | Action::Select { .. }
            | Action::Toggle { .. }
            | Action::Press { .. }
            | Action::Upload { .. }
            | Action::Drag
            | Action::Dialog { accept: true, .. }
            | Action::Eval { .. }
            | Action::Cdp { .. }
            | Action::CloseTab => Tier::Full,
        }
    }

    /// For an address that the agent has given, or that a page which it may read has asked for.
    pub fn admit_address(&self, url: &str) -> Result<(), Denial> {
        if self.tier_of(url) > Tier::Deny {
            return Ok(());
        }
        let (host, scheme) = (host_of(url), url.split(':').next().unwrap_or_default());
        let named = host.clone().unwrap_or_else(|| format!("{scheme}: pages"));
        Err(self.denial(host, &format!("denies {named}")))
    }

    /// For a page that is already there. If it is denied it is called `place`, and not by its host.
    pub fn admit_page(&self, url: &str, needed: Tier, place: &str) -> Result<(), Denial> {
        match self.tier_of(url) {
            tier if tier >= needed => Ok(()),
            Tier::Deny => Err(self.denial(None, &format!("denies the site {place}"))),
            _ => {
                let host = host_of(url);
                let named = host.as_deref().unwrap_or("this page");
                Err(self.denial(host.clone(), &format!("lets {named} be read, but not changed")))
            }
        }
    }

    /// A `read` host takes no form, and takes other writes only from pages that the agent cannot drive, as many load their data so.
    pub fn admit_request(&self, method: &str, url: &str, is_document: bool, sender: &str) -> Result<(), Denial> {
        self.admit_address(url)?;
        let is_own_doing = !is_document && self.tier_of(sender) == Tier::Read && host_of(sender).is_some();
        if matches!(method, "GET" | "HEAD" | "OPTIONS") || is_own_doing {
            return Ok(());
        }
        self.admit_page(url, Tier::Full, "")
    }

    /// A cookie is as good as a login, so every host that it is sent to must be `full`.
    pub fn shares_cookie(&self, domain: &str) -> bool {
        let hosts = if domain.starts_with('.') { format!("*{domain}") } else { domain.to_owned() };
        let is_full = |hosts: Pattern| {
            let mut within = self.rules.iter().filter(|rule| hosts.covers(&rule.pattern));
            self.tier_under(&hosts) == Tier::Full && within.all(|rule| rule.tier == Tier::Full)
        };
        self.is_open() || hosts.parse().is_ok_and(is_full)
    }

    /// For a raw protocol command, to a tab in which every frame is `full`.
    pub fn admit_raw(&self, method: &str, params: &Value) -> Result<(), Denial> {
        let in_domain = method.split_once('.').is_some_and(|(domain, _)| RAW_DOMAINS.contains(&domain));
        if !(self.is_open() || (in_domain && method != RAW_EXCEPTION) || RAW_METHODS.contains(&method)) {
            let shown: String = method.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '.').take(80).collect();
            return Err(self.denial(None, &format!("rules out {shown}, which could reach past this page")));
        }
        let listed = params["urls"].as_array().into_iter().flatten();
        let urls = listed.chain([&params["url"]]).filter_map(Value::as_str);
        let mut domains =
            urls.map(|url| host_of(url).unwrap_or_default()).chain(params["domain"].as_str().map(Into::into));
        match domains.find(|domain| method.starts_with("Network.") && !self.shares_cookie(domain)) {
            Some(domain) => {
                let host = domain.trim_start_matches('.').parse::<Pattern>().ok().map(String::from);
                let named = host.as_deref().unwrap_or("that address");
                Err(self.denial(host.clone(), &format!("keeps the cookies of {named} out of reach")))
            }
            None => Ok(()),
        }
    }

    /// `what` follows the words "the site policy".
    pub fn denial(&self, host: Option<String>, what: &str) -> Denial {
        let hint = if self.personal {
            "ask the person to grant it in the popup of reverie's extension"
        } else {
            "reverie policy"
        };
        Denial { host, error: Error::refused(format!("the site policy {what}"), hint) }
    }
}
