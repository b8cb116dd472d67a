//! One JSON request to a model, retried as its service asks.

use std::time::{Duration, Instant};

use reqwest::header::HeaderMap;
use reverie_core::event::Called;
use reverie_core::text::{clip, one_line};
use reverie_core::{Error, ErrorKind, Result};
use serde_json::Value;

const TRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A service that asks for longer is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub struct Endpoint {
    pub client: reqwest::Client,
    pub url: String,
    pub key: Option<String>,
    pub model: String,
    /// For a service that does not state the cost of each call.
    pub usd_per_input_token: Option<f64>,
}

pub struct Answer {
    /// A request that the service will never take as it is gives [`ErrorKind::Refused`].
    pub body: Result<Value>,
    pub call: Called,
}

struct Failure {
    /// `None` if no whole reply came.
    status: Option<u64>,
    message: String,
    retry_after: Option<Duration>,
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let seconds = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    let until =
        || httpdate::parse_http_date(text("retry-after")?).ok()?.duration_since(std::time::SystemTime::now()).ok();
    seconds("retry-after-ms", 0.001).or(seconds("retry-after", 1.0)).or_else(until)
}

impl Endpoint {
    pub async fn post(&self, request: &Value) -> Answer {
        let (began, mut call) = (Instant::now(), Called { model: self.model.clone(), ..Called::default() });
        let body = loop {
            call.tries += 1;
            let failure = match self.try_once(request).await {
                Ok(body) => break Ok(body),
                Err(failure) => failure,
            };
            let may_pass = matches!(failure.status, None | Some(408 | 429 | 500..))
                || (failure.status == Some(402) && failure.retry_after.is_some());
            let wait = failure.retry_after.unwrap_or(FIRST_WAIT * call.tries);
            if !may_pass || call.tries == TRIES || wait > LONGEST_WAIT {
                break Err(self.explain(failure));
            }
            tokio::time::sleep(wait).await;
        };
        let usage = body.as_ref().map_or(&Value::Null, |body| &body["usage"]);
        let count = |names: [&str; 2]| names.iter().find_map(|name| usage[name].as_u64()).unwrap_or_default();
        (call.input_tokens, call.output_tokens) =
            (count(["input_tokens", "prompt_tokens"]), count(["output_tokens", "completion_tokens"]));
        call.cost_usd =
            usage["cost"].as_f64().or(self.usd_per_input_token.map(|price| price * call.input_tokens as f64));
        call.error = body.as_ref().err().map(|error| error.message.clone());
        Answer { body, call: Called { ms: began.elapsed().as_millis() as u64, ..call } }
    }

    async fn try_once(&self, request: &Value) -> Result<Value, Failure> {
        let no_reply = |message: &str| Failure { status: None, message: message.to_owned(), retry_after: None };
        let lost = |error: reqwest::Error| {
            no_reply(if error.is_timeout() { "no answer in time" } else { "it cannot be reached" })
        };
        let post = self.key.iter().fold(self.client.post(&self.url).json(request), |post, key| post.bearer_auth(key));
        let (mut response, mut bytes) = (post.send().await.map_err(lost)?, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(lost)?.filter(|_| bytes.len() < MAX_REPLY_BYTES) {
            bytes.extend(chunk);
        }
        let status = match serde_json::from_slice::<Value>(&bytes) {
            _ if !response.status().is_success() => response.status().as_u16().into(),
            Ok(body) if body["error"].is_null() => return Ok(body),
            // A router that has already sent its 200 can only say so in the body.
            Ok(body) => body["error"]["code"].as_u64().unwrap_or(500),
            Err(_) => return Err(no_reply("its reply is not JSON")),
        };
        let message = format!("HTTP {status}: {}", String::from_utf8_lossy(&bytes));
        Err(Failure { status: Some(status), message, retry_after: retry_after(response.headers()) })
    }

    fn explain(&self, Failure { status, message, retry_after }: Failure) -> Error {
        let message = self.key.iter().fold(message, |message, key| message.replace(key, "[key]"));
        let (kind, hint) = match (status, retry_after) {
            (Some(401 | 403), _) => (ErrorKind::Error, KEY_HINT.to_owned()),
            (Some(400 | 413 | 422), _) => (ErrorKind::Refused, "check the model's name in the settings".to_owned()),
            (_, Some(wait)) => (ErrorKind::Error, format!("try again in {} seconds", wait.as_secs())),
            _ => (ErrorKind::Error, "check the service's address in the settings, and try again".to_owned()),
        };
        Error::new(kind, format!("{} failed: {}", self.model, clip(&one_line(&message), 240)), hint)
    }
}

const KEY_HINT: &str = "reverie key status";

impl Answer {
    pub fn is_key_refused(&self) -> bool {
        self.body.as_ref().is_err_and(|error| error.hint == KEY_HINT)
    }
}
