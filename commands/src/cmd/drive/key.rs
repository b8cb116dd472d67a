use std::path::Path;

use serde_json::json;

use super::prelude::*;
use crate::engines::Engines;
use crate::engines::keys::{SERVICES, Service};
use crate::files::{self, cannot};
use crate::protocol::Caller;

/// Save, show the state of, or remove the key that Jev is called with
///
/// `set` reads it from a hidden prompt or standard input, and tries it first. A key in the environment wins over a saved one.
///
/// Example: reverie key set openrouter
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// What to do
    #[arg(value_parser = ["set", "status", "clear"])]
    action: String,
    /// Whose key it is [default: typesafe, or for status both]
    #[arg(value_enum)]
    service: Option<Service>,
    #[arg(skip)]
    key: String,
}

impl Command for Args {
    type Reply = Done;

    fn prepare(&mut self, caller: &Caller) -> Result<()> {
        if self.action == "set" {
            self.key = files::read_secret(caller, "Key: ")?.trim().to_owned();
            if self.key.is_empty() || !self.key.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err(Error::refused("that is empty, or not a key", "give just the key, on one line"));
            }
        }
        Ok(())
    }

    async fn run(self, cx: &Context) -> Result<Done> {
        let (settings, service) = (cx.settings()?, self.service.unwrap_or(Service::Typesafe));
        let mut saved = settings.saved_keys.clone();
        match self.action.as_str() {
            "set" => {
                settings.users_own_variable(service.url_variable(), "where your key is sent")?;
                let answer = Engines(settings).jev_at(service, &self.key)?.ping().await;
                if answer.is_key_refused() {
                    return Err(Error::refused(
                        format!("{service} does not accept that key, so it was not saved"),
                        "copy it again, whole",
                    ));
                }
                saved.insert(service.key_variable().to_owned(), self.key);
                save(&settings.keys_file, &saved)?;
                let remark = answer.call.error.as_ref().map_or_default(|error| format!(", untried: {error}"));
                Ok(Done::new(
                    format!("saved the {service} key{remark}"),
                    json!({ "saved": true, "tried": remark.is_empty() }),
                ))
            }
            "clear" => {
                let was_saved = saved.remove(service.key_variable()).is_some();
                save(&settings.keys_file, &saved)?;
                Ok(Done::new(format!("no {service} key is saved now"), json!({ "cleared": was_saved })))
            }
            _ => {
                let state = |service: Service| match settings.variable(service.key_variable()) {
                    None => "not set",
                    key if key == saved.get(service.key_variable()).map(String::as_str) => "saved",
                    Some(_) => "set by a variable",
                };
                let asked = SERVICES.into_iter().filter(|each| self.service.is_none_or(|named| named == *each));
                let lines: Vec<_> = asked.clone().map(|service| format!("{service}: {}", state(service))).collect();
                Ok(Done::new(lines.join("\n"), asked.map(|service| (service.to_string(), state(service))).collect()))
            }
        }
    }
}

fn save(path: &Path, keys: &std::collections::BTreeMap<String, String>) -> Result<()> {
    std::fs::create_dir_all(path.with_file_name("")).map_err(cannot("create the folder of", path))?;
    files::write_private(
        path,
        keys.iter().map(|(name, key)| format!("{name}='{key}'\n")).collect::<String>().as_bytes(),
    )
}
