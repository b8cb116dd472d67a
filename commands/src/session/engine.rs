//! The gate, as an engine sees it.

use std::time::Duration;

use reverie_core::Result;
use reverie_core::event::{Actor, Event, Routed};
use reverie_core::page::{Action, Condition, Control, Effect, Finding, Mock, Query, Reading, Situation};
use reverie_core::redact::is_secret_name;
use reverie_core::text::Texts;
use reverie_core::variables::{Variables, literal};
use reverie_driver::{Picture, PictureFormat, Route};

use super::{Gate, Session, parse_header};

/// A longer body is not kept in the log, so its run cannot be replayed.
const MAX_RECORDED_BODY_BYTES: usize = 1 << 20;

impl reverie_pilot::Page for Gate {
    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn set_variable(&mut self, name: &str, value: String) {
        if is_secret_name(name) {
            self.session.redactor.lock().learn(Some(name), &value);
        }
        self.variables.0.insert(name.to_owned(), value);
    }

    fn keep_secret(&mut self, template: &str) {
        self.session.learn_secret(template, &self.variables.expand(&template.to_owned()));
    }

    fn redact(&self, value: &mut impl Texts) {
        self.session.redactor.lock().redact(value);
    }

    fn act_as(&mut self, by: Actor) {
        self.by = by;
    }

    async fn picture(&mut self) -> Result<Vec<u8>> {
        self.page()
            .await?
            .screenshot_without_overlay(Picture { format: PictureFormat::Jpeg { quality: 70 }, full: false })
            .await
    }

    fn turn_to(&mut self, tab: Option<u32>, timeout: Option<Duration>) {
        (self.tab, self.recorded_timeout) = (tab, timeout);
    }

    fn nearness(&self, wanted: &str, names: &[&str]) -> Option<Vec<f32>> {
        let model = self.model.as_ref()?;
        let vectors = tokio::task::block_in_place(|| model.embed(&[&[wanted], names].concat(), None)).ok()?;
        Some(vectors[1..].iter().map(|name| name.cosine(&vectors[0])).collect())
    }

    async fn read(&mut self, query: &Query) -> Result<Reading> {
        self.page().await?.read(query).await
    }

    async fn situation(&mut self) -> Result<Situation> {
        self.page().await?.situation()
    }

    async fn settle(&mut self) -> Result<()> {
        self.page().await?.wait_until_settled().await
    }

    async fn act(&mut self, action: Action, targets: Vec<Control>) -> Result<Effect> {
        // Whoever switches tabs means what follows for the new one.
        let leaves_tab = matches!(action, Action::SwitchTab { .. });
        let effect = Gate::act(self, action, targets).await?.effect;
        self.tab.take_if(|_| leaves_tab);
        Ok(effect)
    }

    async fn check(&mut self, conditions: Vec<Condition>, waits: Option<Duration>) -> Result<Vec<Finding>> {
        self.recorded_timeout = waits;
        let checked = Gate::check(self, conditions).await;
        self.recorded_timeout = None;
        Ok(checked?.results)
    }

    async fn mock(&mut self, routes: Vec<Mock>) -> Result<()> {
        let route = |Mock { pattern, status, headers, body }| {
            let headers = headers.iter().map(|header: &String| parse_header(header)).collect::<Result<_>>()?;
            Ok(Route { pattern, status, headers, body: body.unwrap_or_default().into_bytes() })
        };
        self.session.set_routes(self.variables.expand(&routes).into_iter().map(route).collect::<Result<_>>()?).await
    }

    async fn record(&mut self, event: Event) -> Result<()> {
        self.session.record(event).await.map(drop)
    }
}

impl Session {
    /// Whoever reads the run later must know that what the page showed was made up.
    pub async fn set_routes(&self, routes: Vec<Route>) -> Result<()> {
        let mock = |Route { pattern, status, headers, body }| {
            let headers = headers.into_iter().map(|(name, value)| format!("{name}: {value}")).collect();
            Mock {
                pattern,
                status,
                headers,
                body: String::from_utf8(body).ok().filter(|body| body.len() <= MAX_RECORDED_BODY_BYTES),
            }
        };
        self.record(literal(Routed { routes: routes.iter().cloned().map(mock).collect() })).await?;
        self.window.set_routes(routes).await;
        Ok(())
    }
}
