//! Calling the functions of `page/*.js` in a document's isolated world.

use std::fmt;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Page;
use crate::browser::state::Document;
use crate::runtime::{CallArgument, CallFunctionOnParams, ReleaseObjectGroupParams};
use crate::trouble::{Attempt, Trouble};
use crate::wire::{Reply, parse};

/// One string crosses the protocol much faster than the tree of values that it spells. And Chrome drops the
/// nulls from a tree that an extension sends.
pub const CALL_FOR_JSON: &str =
    "async (name, args) => JSON.stringify((await globalThis[name](...JSON.parse(args))) ?? null)";
/// Holds the remote objects that are needed for a moment only.
pub const SCRATCH: &str = "scratch";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteObject {
    pub r#type: String,
    pub subtype: Option<String>,
    pub value: Option<Value>,
    pub description: Option<String>,
    pub object_id: Option<String>,
    preview: Option<Preview>,
}

#[derive(Deserialize)]
struct Preview {
    properties: Vec<PreviewProperty>,
}

#[derive(Deserialize)]
struct PreviewProperty {
    name: String,
    #[serde(default)]
    value: String,
}

#[derive(Deserialize)]
pub struct ExceptionDetails {
    text: String,
    exception: Option<RemoteObject>,
    #[serde(default, rename = "executionContextId")]
    pub context_id: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluated {
    pub result: RemoteObject,
    pub exception_details: Option<ExceptionDetails>,
}

impl fmt::Display for RemoteObject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.value, &self.preview, self.subtype.as_deref()) {
            (Some(Value::String(text)), ..) => f.write_str(text),
            (Some(value), ..) => write!(f, "{value}"),
            (_, Some(preview), None | Some("array")) => {
                // The browser cuts the middle out of long strings, which could leave the two ends of a secret.
                let whole = |value: &str| if value.contains('…') { "…" } else { value }.to_owned();
                let properties = preview.properties.iter().map(|each| format!("{}: {}", each.name, whole(&each.value)));
                write!(f, "{{{}}}", properties.collect::<Vec<_>>().join(", "))
            }
            _ => f.write_str(self.description.as_deref().or(self.subtype.as_deref()).unwrap_or(&self.r#type)),
        }
    }
}

/// The message, without the stack.
impl fmt::Display for ExceptionDetails {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let whole = self.exception.as_ref().map_or(self.text.clone(), RemoteObject::to_string);
        f.write_str(whole.split("\n    at ").next().unwrap_or_default())
    }
}

pub fn value_argument(value: Value) -> CallArgument {
    CallArgument { value: Some(value), ..CallArgument::default() }
}

pub fn object_argument(id: String) -> CallArgument {
    CallArgument { object_id: Some(id.into()), ..CallArgument::default() }
}

impl Page<'_> {
    pub(super) fn invoke(
        &self,
        document: &Document,
        function: &str,
        arguments: Vec<CallArgument>,
        group: Option<&str>,
    ) -> Reply {
        let call = CallFunctionOnParams {
            unique_context_id: Some(document.unique_id.clone()),
            arguments: Some(arguments),
            await_promise: Some(true),
            object_group: group.map(str::to_owned),
            ..CallFunctionOnParams::new(function)
        };
        self.shared().wire.send(&document.session, &call)
    }

    /// Starts a call. `arguments` is a JSON array.
    pub(super) fn ask(&self, document: &Document, function: &str, arguments: Value) -> Reply {
        let arguments = [function.into(), arguments.to_string().into()].map(value_argument);
        self.invoke(document, CALL_FOR_JSON, arguments.into(), None)
    }

    pub(super) async fn result_of(&self, reply: Reply) -> Attempt<RemoteObject> {
        match self.answer(reply).await?.parse()? {
            Evaluated { exception_details: Some(exception), .. } => Err(Trouble::Protocol(exception.to_string())),
            Evaluated { result, .. } => Ok(result),
        }
    }

    pub(super) async fn hear<T: DeserializeOwned>(&self, reply: Reply) -> Attempt<T> {
        parse(self.result_of(reply).await?.value.as_ref().and_then(Value::as_str).unwrap_or("null"))
    }

    pub(super) async fn run<T: DeserializeOwned>(
        &self,
        document: &Document,
        function: &str,
        arguments: Value,
    ) -> Attempt<T> {
        self.hear(self.ask(document, function, arguments)).await
    }

    pub(super) fn release_scratch(&self, session: &str) {
        self.shared().wire.send(session, &ReleaseObjectGroupParams::new(SCRATCH));
    }
}
