//! The flags that page commands share: which tab, how long to wait, and which element.

use std::time::Duration;

use reverie_core::event::Actor;
use reverie_core::page::{Control, Naming, Ref, Scope, ScopeKind, Target};
use reverie_core::variables::literal;

use super::prelude::*;
use crate::session::Gate;

const MAX_SECONDS: f64 = 86_400.0;

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds| (0.0..=MAX_SECONDS).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or(format!("give a number of seconds, up to {MAX_SECONDS}"))
}

#[derive(clap::Args, Clone, Default, Serialize, Deserialize)]
pub struct PageFlags {
    /// The tab to use, from `tabs` [default: the current one]
    #[arg(long, value_name = "ID", display_order = 100)]
    pub tab: Option<u32>,
    /// The longest wait [default: 5, or 30 for a navigation]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, display_order = 101)]
    pub timeout: Option<Duration>,
}

impl PageFlags {
    pub fn gate(&self, cx: &Context) -> Result<Gate> {
        Ok(Gate { tab: self.tab, timeout: self.timeout, ..Gate::new(cx.page_session()?, Actor::Orchestrator) })
    }

    /// Text from the command line is taken as it is: the shell has already filled in its variables.
    pub async fn act(&self, cx: &Context, action: Action) -> Result<ActionReport> {
        self.gate(cx)?.act(literal(action), Vec::new()).await
    }
}

/// For a command that is done to an element.
#[derive(clap::Args, Serialize, Deserialize)]
pub struct ActionFlags {
    /// Your own words for the action, kept with its event
    #[arg(long, value_name = "TEXT", display_order = 99)]
    say: Option<String>,
    #[command(flatten)]
    pub page: PageFlags,
}

impl ActionFlags {
    pub async fn act_on(
        &self,
        cx: &Context,
        action: Action,
        target: &TargetFlags,
        purpose: Purpose,
    ) -> Result<ActionReport> {
        let gate = Gate { caption: self.say.clone(), ..self.page.gate(cx)? };
        let control = target.require(&gate, purpose).await?;
        gate.act(literal(action), vec![control]).await
    }
}

#[derive(clap::Args, Clone, Default, Serialize, Deserialize)]
pub struct TargetFlags {
    /// The element's ref from `observe`, such as e5
    #[arg(value_name = "REF", group = "target")]
    pub positional: Option<Ref>,
    #[command(flatten)]
    pub named: NamingFlags,
    /// Not a flag here: it means something else to each command that has it.
    #[arg(skip)]
    pub value: Option<String>,
}

#[derive(clap::Args, Clone, Default, Serialize, Deserialize)]
pub struct NamingFlags {
    /// The element's ref, as a flag
    #[arg(long = "ref", value_name = "REF", group = "target")]
    pub id: Option<Ref>,
    /// The element with this name, or else the one whose name contains it
    #[arg(long, group = "target", allow_hyphen_values = true)]
    pub label: Option<String>,
    /// The element with this `name`, `id` or test id
    #[arg(long, group = "target")]
    pub hint: Option<String>,
    /// The element that matches this CSS selector
    #[arg(long, value_name = "CSS", group = "target")]
    pub selector: Option<String>,
    /// Look only in the row, section, form or dialog that this text names
    #[arg(long, value_name = "TEXT", alias = "in", alias = "row")]
    pub within: Option<String>,
}

impl NamingFlags {
    pub fn scope(&self) -> Option<Scope> {
        self.within.clone().map(|name| Scope { kind: ScopeKind::Any, name })
    }
}

impl From<NamingFlags> for TargetFlags {
    fn from(named: NamingFlags) -> Self {
        Self { named, ..Self::default() }
    }
}

impl TargetFlags {
    /// A ref, or else a label.
    pub fn from_word(word: &str, within: Option<String>) -> Self {
        let id = word.parse().ok();
        NamingFlags { id, label: id.is_none().then(|| word.to_owned()), within, ..NamingFlags::default() }.into()
    }

    pub fn is_given(&self) -> bool {
        let NamingFlags { label, hint, selector, within, .. } = &self.named;
        self.id().is_some() || [label, hint, selector, within].iter().any(|flag| flag.is_some())
    }

    fn id(&self) -> Option<Ref> {
        self.positional.or(self.named.id)
    }

    fn target(&self, purpose: Purpose) -> Result<Option<Target>> {
        let NamingFlags { label, hint, selector, within, .. } = self.named.clone();
        if [&label, &hint, &selector, &within].into_iter().flatten().any(|text| text.trim().is_empty()) {
            return Err(Error::refused("an empty name would fit any element", "reverie observe"));
        }
        let by_hint = hint.map(|hint| Naming::Hint { hint, value: self.value.clone() });
        let naming = label.map(Naming::Label).or(by_hint).or(selector.map(Naming::Selector));
        Ok(naming.map(|naming| Target { naming, purpose, within: self.named.scope() }))
    }

    /// For a check, which may be about an element that is gone.
    pub async fn describe(&self, gate: &Gate, purpose: Purpose) -> Result<Option<Target>> {
        match self.id() {
            Some(id) => gate.page().await?.describe(id, purpose).map(Some),
            None => self.target(purpose),
        }
    }

    /// `None` if no flag names an element.
    pub async fn find(&self, gate: &Gate, purpose: Purpose) -> Result<Option<Control>> {
        match (self.id(), self.target(purpose)?) {
            (None, Some(target)) => gate.page().await?.find(&target).await.map(Some),
            _ if self.named.within.is_some() => {
                Err(Error::refused("--within narrows a name, and there is none", "add --label, --hint or --selector"))
            }
            (Some(id), _) => gate.page().await?.resolve(id).await.map(Some),
            (None, None) => Ok(None),
        }
    }

    pub async fn require(&self, gate: &Gate, purpose: Purpose) -> Result<Control> {
        let unnamed =
            || Error::refused("no element is named", "give a ref such as e5, or --label, --hint or --selector");
        self.find(gate, purpose).await?.ok_or_else(unnamed)
    }

    /// Settles what `--value` means: with both `--hint` and another value it picks the element, and otherwise it is the value.
    pub fn take_value(&mut self, value: Option<String>, given: Option<String>) -> Result<Option<String>> {
        match (given, value) {
            (Some(_), Some(_)) if self.named.hint.is_none() => {
                Err(Error::refused("the value is given twice", "leave out --value"))
            }
            (Some(given), value) => {
                self.value = value;
                Ok(Some(given))
            }
            (None, value) => Ok(value),
        }
    }
}
