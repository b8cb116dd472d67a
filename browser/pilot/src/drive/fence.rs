//! A page that lets through only what the mandate allows, or nothing at all.

use std::time::Duration;

use reverie_core::event::{Actor, Event, Stop};
use reverie_core::mandate::{Mandate, Refusal};
use reverie_core::page::{Action, Condition, Control, Effect, Finding, Mock, Query, Reading, Situation};
use reverie_core::text::Texts;
use reverie_core::variables::Variables;
use reverie_core::{Error, Result};

use crate::Page;

pub(super) struct Fence<'a, P> {
    page: &'a mut P,
    /// `None` for what a person's own words spell out.
    pub mandate: Option<&'a mut Mandate>,
    pub is_closed: bool,
    /// Each action that was asked for.
    pub asked: Vec<String>,
    pub refusal: Option<Refusal>,
    pub has_changed: bool,
    pub has_failed: bool,
    /// The last action pressed a button, or Enter.
    pub has_pressed: bool,
    /// That of the last action.
    pub effect: Option<Effect>,
}

impl<'a, P: Page> Fence<'a, P> {
    pub fn new(page: &'a mut P, mandate: Option<&'a mut Mandate>) -> Self {
        Self {
            page,
            mandate,
            is_closed: false,
            asked: Vec::new(),
            refusal: None,
            has_changed: false,
            has_failed: false,
            has_pressed: false,
            effect: None,
        }
    }
}

/// In words that are safe to record, even before the gate has seen that it types a password.
pub(crate) fn describe(page: &mut impl Page, action: &Action, targets: &[Control]) -> String {
    action
        .typed_text()
        .filter(|text| !text.is_empty() && targets.iter().any(Control::is_password))
        .into_iter()
        .for_each(|text| page.keep_secret(text));
    let mut shown = action.clone();
    page.redact(&mut shown);
    shown.describe(&targets.iter().map(Control::to_string).collect::<Vec<_>>())
}

/// A variable that stands for something other than a secret is judged by its value.
pub(super) fn judge(
    page: &impl Page,
    mandate: &mut Mandate,
    action: &Action,
    targets: &[Control],
) -> Result<(), Refusal> {
    let mut shown = page.variables().expand(action);
    page.redact(&mut shown);
    // A value that was given may have just turned out to be a password.
    page.redact(&mut mandate.values);
    page.redact(&mut mandate.words);
    mandate.admit(&shown, targets)
}

/// The page's address, if the mandate does not reach it. A redirect may take it where no link said it would.
pub(super) async fn stray_address(page: &mut impl Page, mandate: &Mandate) -> Result<Option<String>> {
    Ok(Some(page.situation().await?.url).filter(|url| !mandate.allows_address(url)))
}

impl<P: Page> Page for Fence<'_, P> {
    async fn act(&mut self, action: Action, targets: Vec<Control>) -> Result<Effect> {
        self.asked.push(describe(self.page, &action, &targets));
        self.refusal = self.mandate.as_mut().and_then(|mandate| judge(self.page, mandate, &action, &targets).err());
        if let Some(mandate) =
            self.mandate.as_ref().filter(|_| !action.is_navigation() && !matches!(action, Action::SwitchTab { .. }))
            && let Some(url) = stray_address(self.page, mandate).await?
        {
            let reason = format!("{url} is on a host that was not named");
            self.refusal = Some(Refusal { stop: Stop::LeftSite, reason, label: String::new() });
        }
        if self.is_closed || self.refusal.is_some() {
            return Err(Error::refused("the action was held back", "reverie accept"));
        }
        let sets_value = |control: &Control| match &action {
            Action::Fill { text } => control.value.as_ref() != Some(text) && !control.has_password,
            Action::Select { options } => control.value.as_ref() != options.first(),
            Action::Toggle { checked } => control.is_checked() != Some(*checked),
            _ => control.is_toggle(),
        };
        self.has_pressed = matches!(&action, Action::Press { key } if key == "Enter")
            || (action == Action::CLICK && targets.iter().any(|control| control.role == "button"));
        self.has_changed |= targets.iter().any(sets_value);
        let effect = self.page.act(action, targets).await.inspect_err(|_| self.has_failed = true)?;
        let news =
            effect.items.len() + effect.new_text.len() + effect.removed + effect.tabs.len() + effect.downloads.len();
        self.has_changed |= effect.page_changed || effect.dialog.is_some() || news > 0;
        Ok(self.effect.insert(effect).clone())
    }

    fn variables(&self) -> &Variables {
        self.page.variables()
    }

    fn set_variable(&mut self, name: &str, value: String) {
        self.page.set_variable(name, value);
    }

    fn keep_secret(&mut self, template: &str) {
        self.page.keep_secret(template);
    }

    fn redact(&self, value: &mut impl Texts) {
        self.page.redact(value);
    }

    fn act_as(&mut self, by: Actor) {
        self.page.act_as(by);
    }

    fn turn_to(&mut self, tab: Option<u32>, timeout: Option<Duration>) {
        self.page.turn_to(tab, timeout);
    }

    fn nearness(&self, wanted: &str, names: &[&str]) -> Option<Vec<f32>> {
        self.page.nearness(wanted, names)
    }

    async fn read(&mut self, query: &Query) -> Result<Reading> {
        self.page.read(query).await
    }

    async fn picture(&mut self) -> Result<Vec<u8>> {
        self.page.picture().await
    }

    async fn situation(&mut self) -> Result<Situation> {
        self.page.situation().await
    }

    async fn settle(&mut self) -> Result<()> {
        self.page.settle().await
    }

    async fn check(&mut self, conditions: Vec<Condition>, waits: Option<Duration>) -> Result<Vec<Finding>> {
        self.page.check(conditions, waits).await
    }

    async fn mock(&mut self, routes: Vec<Mock>) -> Result<()> {
        self.page.mock(routes).await
    }

    async fn record(&mut self, event: Event) -> Result<()> {
        self.page.record(event).await
    }
}
