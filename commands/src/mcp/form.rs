//! Elicitation: a form that the agent's program shows to its user, and that the model cannot fill in.

use reverie_core::text::digest;
use reverie_core::{Error, Result};
use rmcp::model::{
    ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, InputRequest, InputRequiredResult, JsonObject,
};
use serde_json::{Value, json};

use super::call::Call;
use crate::client::print;

pub enum Outcome {
    Filled(Value),
    Declined,
    Dismissed,
    /// The client shows the form, and then makes the call again with the answer.
    Pending(InputRequiredResult),
}

impl Call<'_> {
    pub fn can_show_forms(&self) -> bool {
        self.context.client_capabilities().and_then(|client| client.elicitation).is_some_and(|how| how.supports_form())
    }

    pub async fn show_form(&self, message: &str, fields: JsonObject) -> Result<Outcome> {
        let unusable =
            |cause: String| Error::failed(format!("the form failed: {cause}"), "ask the user to use a terminal");
        let schema = json!({ "type": "object", "properties": fields });
        let requested_schema = serde_json::from_value(schema).map_err(|error| unusable(error.to_string()))?;
        let form = ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: print::escaped(message),
            requested_schema,
        };
        // An answer counts only for the very words that were shown.
        let key = format!("{:032x}", digest(message));
        let answer: ElicitResult = match self.responses.get(&key) {
            Some(answer) => serde_json::from_value(answer.clone()).map_err(|error| unusable(error.to_string()))?,
            None if self.context.protocol_version().is_none_or(|version| version.has_initialize()) => {
                self.context.peer.create_elicitation(form).await.map_err(|error| unusable(error.to_string()))?
            }
            None => {
                let requests = [(key, InputRequest::Elicitation(ElicitRequest::new(form)))];
                return Ok(Outcome::Pending(InputRequiredResult::from_input_requests(requests.into())));
            }
        };
        Ok(match answer.action {
            ElicitationAction::Accept => Outcome::Filled(answer.content.unwrap_or_default()),
            ElicitationAction::Decline => Outcome::Declined,
            _ => Outcome::Dismissed,
        })
    }
}
