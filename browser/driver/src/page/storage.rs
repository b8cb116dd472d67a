//! Saving and restoring what keeps a user logged in: cookies and web storage.

use reverie_core::Result;
use reverie_core::policy::Tier;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Page;
use super::act::Doing;
use crate::browser::intercept;
use crate::cdp::{fetch, page, storage};
use crate::trouble::{Attempt, Trouble};
use crate::wire::ROOT;

const COOKIE_FIELDS: [&str; 9] =
    ["name", "value", "domain", "path", "expires", "httpOnly", "secure", "sameSite", "partitionKey"];

#[derive(Default, Serialize, Deserialize)]
pub struct SavedState {
    pub cookies: Vec<Map<String, Value>>,
    #[serde(default)]
    pub origins: Vec<Origin>,
    /// The site policy kept some of it out.
    #[serde(skip)]
    pub is_partial: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Value>,
    #[serde(default)]
    session_storage: Vec<Value>,
}

impl Page<'_> {
    pub async fn save_state(&self) -> Result<SavedState> {
        let context = self.tab(|tab| tab.context.clone())?;
        let get = storage::GetCookiesParams { browser_context_id: context.clone().map(Into::into) };
        let mut state: SavedState = self.shared().call(&get).await?.parse()?;
        state.cookies.iter_mut().for_each(|cookie| cookie.retain(|field, _| COOKIE_FIELDS.contains(&field.as_str())));

        match self.run(&self.top().await?, "saveStorage", json!([])).await {
            Ok(own) => state.origins.push(own),
            // A blank or error page has no storage.
            Err(Trouble::Protocol(_)) => {}
            Err(trouble) => return Err(trouble.into()),
        }
        let mut others = self.window.with(|window| window.origins.clone());
        others.retain(|other| state.origins.iter().all(|own| own.origin != *other));
        let (policy, count) = (self.window.policy(), state.cookies.len() + state.origins.len() + others.len());
        let domain_of = |cookie: &Map<String, Value>| Some(cookie.get("domain")?.as_str()?.to_owned());
        state.cookies.retain(|cookie| policy.shares_cookie(&domain_of(cookie).unwrap_or_default()));
        state.origins.retain(|own| policy.tier_of(&own.origin) == Tier::Full);
        others.retain(|other| policy.tier_of(other) == Tier::Full);
        state.is_partial = state.cookies.len() + state.origins.len() + others.len() < count;
        if !others.is_empty() {
            let scratch = Page::new(self.window, self.window.open_blank_tab(context, true).await?, self.patience);
            let calls = others.iter().map(|origin| (origin.as_str(), "saveStorage", json!([])));
            let saved = scratch.in_blank_pages(calls.collect()).await;
            self.window.close_tab(&scratch.target).await?;
            state.origins.extend(saved?.into_iter().flatten());
        }
        state.origins.retain(|each| !each.local_storage.is_empty() || !each.session_storage.is_empty());
        Ok(state)
    }

    /// For a tab that has not yet been anywhere.
    pub async fn restore_state(&self, state: &SavedState) -> Result<()> {
        let mut cookies = state.cookies.clone();
        // A session cookie is saved with an expiry of -1, which would be taken for a date in the past.
        let is_past = |field: &str, value: &Value| field == "expires" && value.as_f64().is_some_and(|time| time < 0.0);
        cookies.iter_mut().for_each(|cookie| cookie.retain(|field, value| !is_past(field, value)));
        let mut params = json!({ "cookies": cookies });
        if let Some(context) = self.tab(|tab| tab.context.clone())? {
            params["browserContextId"] = context.into();
        }
        self.answer(self.shared().wire.send_raw(ROOT, storage::SetCookiesParams::IDENTIFIER, &params)).await?;
        if !state.origins.is_empty() {
            let calls = state.origins.iter().map(|each| (each.origin.as_str(), "restoreStorage", json!([each])));
            self.in_blank_pages(calls.collect()).await?;
        }
        Ok(())
    }

    /// Calls a function in each origin, on an empty page that its server never hears of.
    async fn in_blank_pages(&self, calls: Vec<(&str, &str, Value)>) -> Attempt<Vec<Option<Origin>>> {
        let session = self.tab(|tab| {
            tab.serves_blanks = true;
            tab.session.clone()
        })?;
        self.answer(intercept::enable(&self.shared().wire, &session)).await?;
        let mut results = Vec::new();
        for (origin, function, arguments) in calls {
            Doing::new(self.given(self.patience), false).load(origin).await?;
            results.push(self.run(&self.top().await?, function, arguments).await?);
        }
        Doing::new(self.given(self.patience), false).load("about:blank").await?;
        self.call(&page::ResetNavigationHistoryParams::default()).await?;
        self.tab(|tab| (tab.serves_blanks, tab.history) = Default::default())?;
        let window = self.window.with(|window| window.clone());
        if !self.tab(|tab| intercept::is_needed(&window, tab))? {
            self.call(&fetch::DisableParams::default()).await?;
        }
        Ok(results)
    }
}
