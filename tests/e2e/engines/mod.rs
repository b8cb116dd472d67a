//! No hosted model can be had in a test, so `Model` is a scripted server. `laya-serve` is the real one, with its fake backend.

mod capture;
mod guards;
mod loops;
mod pilot;
mod services;

use std::collections::VecDeque;
use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::Env;

#[derive(Clone)]
enum Line {
    /// System One: for each question, the option whose key or description has one of these in it, with this probability.
    Picks(&'static [&'static str], f64),
    /// Chat. Text such as `@Save` becomes the id of the element with that name.
    Says(Value),
    Raw(u16, &'static str),
    Silence,
}

#[derive(Default)]
struct Script {
    lines: VecDeque<Line>,
    /// Each with its `authorization` header added.
    requests: Vec<Value>,
}

struct Model {
    url: String,
    script: Arc<Mutex<Script>>,
    runtime: Option<tokio::runtime::Runtime>,
}

impl Model {
    fn new() -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (url, script) = (format!("http://{}", listener.local_addr().unwrap()), Arc::<Mutex<Script>>::default());
        runtime.spawn(
            axum::serve(listener, axum::Router::new().fallback(answer).with_state(script.clone())).into_future(),
        );
        Self { url, script, runtime: Some(runtime) }
    }

    fn will(&self, lines: impl IntoIterator<Item = Line>) {
        let mut script = self.script.lock();
        assert!(script.lines.is_empty(), "{} lines were never asked for", script.lines.len());
        script.lines.extend(lines);
    }

    /// Those since the last call.
    fn requests(&self) -> Vec<Value> {
        std::mem::take(&mut self.script.lock().requests)
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_background();
    }
}

/// The context that a chat request has as its user's message.
fn context_of(request: &Value) -> Value {
    let content = &request["messages"][1]["content"];
    serde_json::from_str(content.as_str().or(content[0]["text"].as_str()).unwrap()).unwrap()
}

async fn answer(State(script): State<Arc<Mutex<Script>>>, headers: HeaderMap, body: String) -> Response {
    let mut request: Value = serde_json::from_str(&body).unwrap();
    request["authorization"] = headers.get("authorization").map(|value| value.to_str().unwrap()).into();
    script.lock().requests.push(request.clone());
    let line = script.lock().lines.pop_front().unwrap_or(Line::Raw(404, "the script has ended"));
    let reply = match line {
        Line::Raw(status, body) => {
            return (StatusCode::from_u16(status).unwrap(), [("retry-after", "1")], body).into_response();
        }
        Line::Silence => std::future::pending().await,
        Line::Says(mut said) => {
            for value in said.as_object_mut().unwrap().values_mut() {
                if let Some(name) =
                    value.as_str().and_then(|text| text.strip_prefix('@')).map(|name| format!("\"{name}\""))
                {
                    let context = context_of(&request);
                    let mut elements = context["elements"]
                        .as_array()
                        .unwrap()
                        .iter()
                        .filter_map(|each| each.as_str().or(each[0].as_str()));
                    *value = elements.find(|element| element.contains(&name)).unwrap().split(' ').next().into();
                }
            }
            json!({ "choices": [{ "message": { "content": said.to_string() } }], "usage": { "prompt_tokens": 9, "cost": 0.25 } })
        }
        Line::Picks(wanted, probability) => {
            let pick = |question: &Value| {
                let Some(options) = question["criteria"].as_object() else { return json!({ "noul": probability }) };
                let fits = |(key, text): &(&String, &Value)| {
                    wanted.iter().any(|word| {
                        key == word
                            || text.as_str().unwrap().contains(&format!("\"{word}"))
                            || text.as_str().unwrap().ends_with(word)
                    })
                };
                let (choice, rest) = (
                    options.iter().find(fits).or(options.iter().next_back()).unwrap().0,
                    (1.0 - probability) / (options.len() - 1) as f64,
                );
                json!({ "choice": choice, "probabilities": options.keys().map(|key| (key.clone(), if key == choice { probability } else { rest })).collect::<Value>() })
            };
            let answers: Value = request["questions"]
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, question)| (name.clone(), pick(question)))
                .collect();
            json!({ "answers": answers, "usage": { "input_tokens": 1000, "output_tokens": 0 } })
        }
    };
    reply.to_string().into_response()
}

/// A session on this page, in a project whose settings name these models.
fn session(html: &str, jev: Option<&Model>, chat: Option<&Model>) -> Env {
    let env = Env::new();
    let jev = jev.map(|model| format!("TYPESAFE_BASE_URL={}\nTYPESAFE_API_KEY=test-key\n", model.url));
    let chat = chat.map(|model| format!("TEXT_MODEL_BASE_URL={}\n", model.url));
    env.write(
        ".env",
        format!(
            "{}{}REVERIE_MODEL_TIMEOUT=2\nREVERIE_UI_REVIEW=0\n",
            jev.unwrap_or_default(),
            chat.unwrap_or_default()
        ),
    );
    env.ok(&format!("start --headless --url {}", env.site.page("/", html)));
    env
}

fn chooses(choice: &str, text: Option<&str>) -> Line {
    Line::Says(json!({ "choice": choice, "text": text, "confidence": 0.9 }))
}

const DONE: Line = Line::Picks(&["done"], 0.95);
const SHOP: &str = "<label>Coupon <input oninput=hit(this.value)></label><label>Size <select onchange=hit(this.value)><option>Small<option>Large</select></label>\
    <button onclick=\"hit('add'); out.innerText = 'Basket has tea'\">Add tea</button><button onclick=\"hit('pay'); out.innerText = 'Paid'\">Pay now</button><p id=out>";
