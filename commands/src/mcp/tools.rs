//! The tools, as an agent reads of them. Every byte here is paid for in each of its conversations.

use reverie_core::{Error, Result};
use rmcp::model::{JsonObject, MetaObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::json;

/// Drive a real browser. Give command lines, quoted as in a shell; they run in order and stop at the first failure.
/// An action waits for its target, checks that it landed, and replies with what changed and new refs, so send several at once and seldom observe again.
/// TARGET is a ref such as e5, --label 'Name' [--within 'row text'], or --selector CSS. An ambiguous one is refused with the candidates.
/// start --url URL [--headless] (first) | goto URL | back | reload | stop
/// observe [--grep WORDS] (controls with refs) | text [TARGET] | console | network
/// click TARGET | fill TARGET --text T | select TARGET --option O | press KEY | hover TARGET | scroll TARGET | upload TARGET --file F | dialog accept
/// secret --env NAME (types a password from the environment or .env, unseen)
/// check --text T | check --absent T | check --url PART | wait --text T
/// do 'intent' [--fill name=value] (several actions at once) | eval JS (the rest of the line)
/// tabs | open URL | switch N | close | policy (which sites are closed)
/// Only web pages open, and only the project's files that are not hidden can be named.
/// `COMMAND --help` gives every flag.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Browser {
    pub commands: Vec<String>,
    /// A name for a further browser, with its own cookies
    pub session: Option<String>,
}

/// A picture of the browser's page. `observe` and `text` cost far less unless the look matters.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Screenshot {
    /// The whole page
    pub full: Option<bool>,
    pub session: Option<String>,
}

/// Run Markdown specs to a verdict, and replay or inspect recorded runs, with no model. Give one command line:
/// test [SPEC or DIR] [--url U] [--var K=V] [--update] (default .reverie/specs; --update saves a recording)
/// replay RUN [--url U] [--set OLD=NEW] (RUN is an id or `last`; any browser session is a run)
/// runs list | runs show RUN | runs diff A B | runs export RUN (writes it as a spec)
/// A spec is front matter with `url:`, a title, and a numbered list under `## Steps`, such as "Type 'ada' into Username, then click Log in." or "Check that the page shows 'Welcome'."
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Specs {
    pub command: String,
}

/// Search what earlier work learned about this repo and branch: reasons, constraints and traps. `unreviewed` means that no person has checked it, and STALE that the cited code has changed since.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recall {
    /// A question, names or paths; none lists the newest
    pub query: Option<String>,
    pub limit: Option<u32>,
}

/// Keep one lasting claim about this repo: a reason, constraint or trap that makes sense by itself. Not progress, to-dos or what the code plainly says. It holds on this branch at once, and everywhere once a person accepts it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Capture {
    pub text: String,
    /// Code that it rests on, as PATH or PATH:FIRST-LAST
    pub files: Option<Vec<String>>,
    /// Such as decision or constraint
    pub kind: Option<String>,
    /// It is true of every repo
    pub global: Option<bool>,
}

/// Propose new words for a conclusion that the code contradicts. The old words hold until a person accepts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Revise {
    pub id: String,
    pub text: String,
    /// Code that shows it, as PATH or PATH:FIRST-LAST
    pub files: Vec<String>,
}

/// Show the user a form to accept or reject this repo's waiting conclusions. Only the user decides; call it when they ask to review.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Review {
    /// Only this conclusion
    pub id: Option<String>,
}

/// Record the user's answer to whether memory should be on in this repo. Ask them first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Enable {
    pub on: bool,
}

macro_rules! tools {
    ($($name:literal => $arguments:ident: $effect:ident,)*) => {
        pub const NAMES: &[&str] = &[$($name),*];

        pub enum Use { $($arguments($arguments),)* }

        impl Use {
            pub fn parse(name: &str, arguments: JsonObject) -> Result<Self> {
                let parsed = match name {
                    $($name => serde_json::from_value(arguments.into()).map(Self::$arguments),)*
                    _ => unreachable!("the name has been checked"),
                };
                parsed.map_err(|error| Error::refused(error.to_string(), "call it again as its schema says"))
            }
        }

        pub fn list() -> Vec<Tool> {
            vec![$(describe::<$arguments>($name, Effect::$effect)),*]
        }
    };
}

tools! {
    "browser" => Browser: ActsOnSites,
    "screenshot" => Screenshot: Reads,
    "specs" => Specs: ActsOnSites,
    "recall" => Recall: Reads,
    "capture" => Capture: Adds,
    "revise" => Revise: Adds,
    "review" => Review: Adds,
    "enable" => Enable: NeedsTheUser,
}

enum Effect {
    Reads,
    Adds,
    ActsOnSites,
    NeedsTheUser,
}

fn describe<T: JsonSchema>(name: &'static str, effect: Effect) -> Tool {
    let settings = SchemaSettings::default().with(|settings| settings.meta_schema = None);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let description = schema.remove("description").and_then(|text| text.as_str().map(str::to_owned));
    schema.remove("title");
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    if let Some(properties) = schema["properties"].as_object_mut() {
        for property in properties.values_mut().filter_map(|property| property.as_object_mut()) {
            // Several model providers refuse a list of types, or a format that they do not know.
            property["type"] = property["type"].get(0).unwrap_or(&property["type"]).clone();
            property.remove("format");
        }
        properties.insert("repo_path".into(), json!({ "type": "string", "description": "Default: the workspace" }));
    }
    let tool = Tool::new(name, description.unwrap_or_default(), schema);
    let local = ToolAnnotations::new().open_world(false);
    match effect {
        Effect::Reads => tool.annotate(local.read_only(true)),
        Effect::Adds => tool.annotate(local.destructive(false)),
        Effect::ActsOnSites => tool,
        Effect::NeedsTheUser => tool
            .annotate(local.destructive(false))
            .with_meta(MetaObject(JsonObject::from_iter([("anthropic/requiresUserInteraction".into(), true.into())]))),
    }
}
