//! Chat completions in JSON mode, on any OpenAI-compatible endpoint.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Endpoint;

#[derive(Clone)]
pub struct Chat {
    pub endpoint: Endpoint,
    /// Fields that every request has, as each provider spells reasoning its own way.
    pub options: Value,
}

impl Chat {
    pub fn request(&self, system: &str, context: &Value, jpeg: Option<&[u8]>) -> Value {
        let content = match jpeg {
            Some(jpeg) => json!([
                { "type": "text", "text": context.to_string() },
                { "type": "image_url", "image_url": { "url": format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)) } },
            ]),
            None => context.to_string().into(),
        };
        let mut request = self.options.clone();
        request["model"] = self.endpoint.model.clone().into();
        request["temperature"] = 0.into();
        request["response_format"] = json!({ "type": "json_object" });
        request["messages"] = json!([{ "role": "system", "content": system }, { "role": "user", "content": content }]);
        request
    }

    /// What the model said, or what is wrong with it in words for the model.
    pub fn said<T: DeserializeOwned>(body: &Value) -> Result<T, String> {
        let content = body["choices"][0]["message"]["content"].as_str().unwrap_or_default();
        // Some models fence their JSON even in JSON mode.
        serde_json::from_str(content.trim().trim_start_matches("```json").trim_matches('`'))
            .map_err(|error| error.to_string())
    }
}
