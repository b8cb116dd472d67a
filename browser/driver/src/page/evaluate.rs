//! The escape hatches: JavaScript in the page's own world, and raw protocol commands.

use reverie_core::Error;
use reverie_core::policy::Tier;
use serde_json::Value;

use super::act::Doing;
use super::script::{Evaluated, RemoteObject, SCRATCH};
use crate::browser::state::Tab;
use crate::runtime::{CallFunctionOnParams, EvaluateParams, TimeDelta};
use crate::trouble::{Attempt, Trouble};

impl Doing<'_> {
    pub async fn evaluate(&mut self, script: &str) -> Attempt<()> {
        self.begin_in_top_document().await?;
        let unique_context_id = self.permitted_context()?;
        // As in a console: `await` works at the top level, and `const` can be declared again.
        let evaluate = EvaluateParams {
            unique_context_id,
            repl_mode: Some(true),
            await_promise: Some(true),
            user_gesture: Some(true),
            object_group: Some(SCRATCH.to_owned()),
            timeout: Some(TimeDelta::new(self.page.patience.as_millis().max(1000) as f64)),
            ..EvaluateParams::new(script)
        };
        let value = async {
            let mut result = unless_thrown(self.page.call(&evaluate).await?.parse()?)?;
            let is_data = result.r#type == "object"
                && matches!(result.subtype.as_deref(), None | Some("array" | "promise" | "proxy"));
            if let Some(object) = result.object_id.clone().filter(|_| is_data) {
                let by_value = CallFunctionOnParams {
                    object_id: Some(object.into()),
                    return_by_value: Some(true),
                    await_promise: Some(true),
                    ..CallFunctionOnParams::new("function () { return this }")
                };
                match self.page.call(&by_value).await {
                    // An object with a cycle, such as `window`, is described instead.
                    Err(Trouble::Protocol(_)) => {}
                    answer => result = unless_thrown(answer?.parse()?)?,
                }
            }
            Ok(result.value.or(result.description.map(Value::String)).unwrap_or_default())
        };
        let value: Attempt<Value> = value.await;
        self.page.release_scratch(&self.page.tab(|tab| tab.session.clone())?);
        self.value = match value {
            // The browser ends a script that overruns, and calls that an internal error.
            Err(Trouble::Unresponsive | Trouble::Protocol(_)) if self.page.is_out_of_time() => {
                return Err(Error::failed(
                    format!("the script did not finish within {:?}", self.page.patience),
                    "give a longer --timeout",
                )
                .into());
            }
            value => value?,
        };
        // Only a navigation is waited for: a script that wants to wait for more can await it.
        if self.page.tab(|tab| tab.navigation().is_some())? { self.settle().await } else { Ok(()) }
    }

    /// Under a policy a script is tied to the document that was judged, so that it cannot run in the next.
    fn permitted_context(&self) -> Attempt<Option<String>> {
        if self.page.policy().is_none() {
            return Ok(None);
        }
        let judged =
            |tab: &mut Tab| tab.admit(None, Tier::Full).map(|()| tab.main_worlds.get(&self.page.target).cloned());
        self.page.tab(judged)?.map_err(|denial| self.page.refuse(denial))
    }

    pub async fn raw_command(&mut self, method: &str, params: &Value) -> Attempt<()> {
        let session = self.page.tab(|tab| tab.session.clone())?;
        self.input_sent = true;
        self.value = self.page.answer(self.page.shared().wire.send_raw(&session, method, params)).await?.parse()?;
        // A page is also sent the cookies that it shares with the other hosts of its domain.
        if let (Some(policy), Some(Value::Array(cookies))) = (self.page.policy(), self.value.get_mut("cookies")) {
            cookies.retain(|cookie| policy.shares_cookie(cookie["domain"].as_str().unwrap_or_default()));
        }
        Ok(())
    }
}

fn unless_thrown(evaluated: Evaluated) -> Attempt<RemoteObject> {
    match evaluated.exception_details {
        Some(exception) => {
            Err(Error::failed(format!("the script threw {exception}"), "fix the script and run it again").into())
        }
        None => Ok(evaluated.result),
    }
}
