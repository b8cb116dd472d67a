use std::fmt;

use reverie_core::event::Actor;
use reverie_core::policy::{Denial, Pattern, Policy, Rule, Tier, host_of};
use reverie_core::{Error, ErrorKind, Result};
use reverie_driver::TabInfo;
use serde::{Deserialize, Serialize};

use crate::command::{Command, Reply};
use crate::daemon::Context;
use crate::extension::session_name;
use crate::session::Session;
use crate::session::policy::Asked;

/// Show which sites may be used, or close one further
///
/// A site is full, read (it can be opened, scrolled and read, but not changed) or denied. A rule given here lasts for the
/// session, and can only tighten. Standing rules go under [policy] in config.toml. With --browser, a rule lasts until it is
/// changed in the extension's popup.
///
/// Example: reverie policy deny '*.bank.example'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The rule to add [default: show the rules]
    #[arg(value_enum, requires = "pattern")]
    change: Option<Change>,
    /// A host, or `*.host` for it and all under it
    pattern: Option<String>,
}

#[derive(clap::ValueEnum, Clone, Copy, Serialize, Deserialize)]
enum Change {
    /// Load nothing from it, and show nothing of it
    Deny,
    /// Let it be read, but not changed
    #[value(alias = "read")]
    Readonly,
    /// Always refused: it says where a person can grant it
    Allow,
}

#[derive(Serialize)]
pub struct Shown {
    #[serde(flatten)]
    policy: Policy,
    /// `None` if none is running, so that these are the rules that one would start with.
    session: Option<String>,
    /// The tabs that are not denied.
    tabs: Vec<OpenTab>,
    blocked_tabs: usize,
}

#[derive(Serialize)]
struct OpenTab {
    id: u32,
    host: Option<String>,
    tier: Tier,
}

impl Command for Args {
    type Reply = Shown;

    async fn run(self, cx: &Context) -> Result<Shown> {
        let pattern = self.pattern.as_deref().map(str::parse::<Pattern>).transpose();
        let in_browser = cx.key_in_use()?.browser().map(str::to_owned);
        if let Some(id) = in_browser.as_ref().filter(|_| self.change.is_none()) {
            return Shown::of_browser(cx, id).await;
        }
        let session = match cx.page_session() {
            Err(error) if error.kind != ErrorKind::NoSession => return Err(error),
            session => session,
        };
        let tier = match self.change {
            Some(Change::Allow) => return Err(refuse_grant(cx, session.ok().as_deref(), pattern.ok().flatten()).await?),
            Some(Change::Deny) => Some(Tier::Deny),
            Some(Change::Readonly) => Some(Tier::Read),
            None => None,
        };
        match (session, pattern?.zip(tier)) {
            (Ok(session), None) => Ok(Shown::of(&session, session.window.policy()).await),
            (Ok(session), Some((pattern, tier))) => {
                let policy = session.tighten(Rule { pattern, tier }).await?;
                match in_browser {
                    Some(id) => Shown::of_browser(cx, &id).await,
                    None => Ok(Shown::of(&session, policy).await),
                }
            }
            (Err(_), None) if cx.named_session()?.is_none() => {
                Ok(Shown { policy: cx.settings()?.policy.clone(), session: None, tabs: Vec::new(), blocked_tabs: 0 })
            }
            (Err(missing), _) if in_browser.is_some() => Err(missing),
            (Err(missing), _) => {
                let hint = format!("{} (a rule for every session goes under [policy] in config.toml)", missing.hint);
                Err(Error { hint, ..missing })
            }
        }
    }
}

/// The attempt is recorded, as a person may want to know of it.
async fn refuse_grant(cx: &Context, session: Option<&Session>, pattern: Option<Pattern>) -> Result<Error> {
    let hint = format!(
        "a person grants sites of their own browser in the popup of reverie's extension; for other browsers they edit \
         [policy] in {} or .reverie/config.toml, and start a new session",
        cx.settings()?.user_config.display()
    );
    let error = Error::refused("the site policy cannot be loosened from the shell", hint);
    if let Some(session) = session {
        let host = pattern.map(String::from);
        let what = format!("policy allow {}", host.as_deref().unwrap_or_default());
        let asked = Asked { method: "policy", what, by: Actor::Orchestrator };
        session.record(asked.denied(&Denial { host, error: error.clone() }, None)).await?;
    }
    Ok(error)
}

impl Shown {
    async fn of(session: &Session, policy: Policy) -> Self {
        Self::with(session.name.clone(), policy, session.window.tabs().await)
    }

    async fn of_browser(cx: &Context, id: &str) -> Result<Self> {
        let link = cx.daemon.browsers.get(&cx.daemon.home, id).await?;
        let tabs = link.tabs(cx).await?.into_iter().map(|each| each.tab).collect();
        Ok(Self::with(session_name(id), link.browser.personal_policy().await?, tabs))
    }

    fn with(session: String, policy: Policy, tabs: Vec<TabInfo>) -> Self {
        let (blocked, open): (Vec<_>, Vec<_>) = tabs.into_iter().partition(|tab| tab.blocked);
        let tabs =
            open.iter().map(|tab| OpenTab { id: tab.id, host: host_of(&tab.url), tier: policy.tier_of(&tab.url) });
        Self { tabs: tabs.collect(), blocked_tabs: blocked.len(), session: Some(session), policy }
    }
}

reverie_core::texts!(Shown { ; policy, session, tabs, blocked_tabs });

impl Reply for Shown {}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.policy.default {
            Some(tier) => write!(f, "default {tier}")?,
            None => f.write_str("default not picked yet: loopback is full, and all else is denied")?,
        }
        self.policy.by_precedence().iter().try_for_each(|rule| write!(f, "\n{} {}", rule.tier, rule.pattern))?;
        for OpenTab { id, host, tier } in &self.tabs {
            write!(f, "\ntab {id} {} is {tier}", host.as_deref().unwrap_or("(no host)"))?;
        }
        if self.blocked_tabs > 0 {
            write!(f, "\n{} denied", reverie_core::text::counted(self.blocked_tabs, "tab"))?;
        }
        if self.session.is_none() {
            f.write_str("\nno session is running; these are the rules that one starts with")?;
        }
        Ok(())
    }
}
