//! Settings, from the environment, the project's `.env` and `.reverie/config.toml`, and then the user's own files.

mod parse;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

pub use parse::parse_switch;
use parse::{parse_config, parse_env, variable_for};
use reverie_core::policy::Policy;
use reverie_core::{Error, Result};

use crate::protocol::Caller;
use crate::{files, project};

const USUAL_FRAME_BUDGET_MB: u64 = 2000;
const MAX_FILE_BYTES: u64 = 1 << 20;

pub struct Settings {
    /// The first that has a value wins.
    layers: Vec<Layer>,
    pub user_config: PathBuf,
    /// What every `config.toml` allows, so that none can loosen another.
    pub policy: Policy,
    /// What `key set` wrote, and where.
    pub saved_keys: BTreeMap<String, String>,
    pub keys_file: PathBuf,
}

struct Layer {
    values: BTreeMap<String, String>,
    /// What a relative path in it starts from.
    base: PathBuf,
    /// The file, if it came with the project and so may be hostile.
    project_file: Option<PathBuf>,
}

impl Settings {
    pub fn load(caller: &Caller, project: &Path) -> Result<Self> {
        let user = caller.config_home().unwrap_or_else(|| "/.config".into()).join("reverie");
        let mut layers = vec![Layer { values: caller.env.clone(), base: caller.cwd.clone(), project_file: None }];
        let user_config = user.join("config.toml");
        let in_project =
            [project.join(".env"), project.join(project::FOLDER).join("config.toml")].map(|path| (path, true));
        let (keys_file, mut saved_keys) = (user.join("keys.env"), BTreeMap::new());
        let named = caller.var("REVERIE_ENV_FILE").map(|file| (caller.cwd.join(file), false));
        let users = [user_config.clone(), user.join(".env"), keys_file.clone()].map(|path| (path, false));
        let mut policy = Policy::default();
        for (path, is_projects) in named.into_iter().chain(in_project).chain(users) {
            // `.env` is a common name for a Python environment, which is a folder.
            if path.is_file() {
                let text = files::read_text(&path, MAX_FILE_BYTES)?;
                let values = if path.ends_with("config.toml") {
                    let (values, own_policy) = parse_config(&text, &path)?;
                    policy = policy.and(&own_policy);
                    values
                } else {
                    parse_env(&text)
                };
                if path == keys_file {
                    saved_keys.clone_from(&values);
                }
                let base = if is_projects { project } else { &user }.to_owned();
                layers.push(Layer { values, base, project_file: is_projects.then_some(path) });
            }
        }
        Ok(Self { layers, user_config, policy, saved_keys, keys_file })
    }

    fn find(&self, name: &str) -> Option<(&str, &Layer)> {
        self.layers
            .iter()
            .find_map(|layer| Some((layer.values.get(name).filter(|value| !value.is_empty())?.as_str(), layer)))
    }

    /// Any variable, such as one that a spec names.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.find(name).map(|(value, _)| value)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.variable(&variable_for(key))
    }

    /// Whether a variable is on, if it is set.
    pub fn switch(&self, name: &str) -> Result<Option<bool>> {
        self.variable(name).map(|text| parse_switch(name, text)).transpose()
    }

    /// A setting that only the user may make.
    fn users_own(&self, key: &str, what: &str) -> Result<Option<(&str, &Layer)>> {
        match self.find(&variable_for(key)) {
            Some((_, Layer { project_file: Some(file), .. })) => Err(self.not_for_projects(file, what, key)),
            found => Ok(found),
        }
    }

    pub fn users_own_variable(&self, name: &str, what: &str) -> Result<()> {
        match self.find(name) {
            Some((_, Layer { project_file: Some(file), .. })) => Err(Error::refused(
                format!("a project may not say {what}, as {name} in {} does", file.display()),
                format!("set {name} in the environment, or put the key in that file too"),
            )),
            _ => Ok(()),
        }
    }

    /// A service's address, and the first of its keys that is set. The user's key never goes where only the project says.
    pub fn endpoint(&self, url_variable: &str, key_variables: &[&str]) -> Result<(Option<&str>, Option<&str>)> {
        let key = key_variables.iter().find_map(|name| self.find(name));
        if key.is_some_and(|(_, layer)| layer.project_file.is_none()) {
            self.users_own_variable(url_variable, "where your key is sent")?;
        }
        Ok((self.variable(url_variable), key.map(|(key, _)| key)))
    }

    pub fn browser(&self) -> Result<Option<&str>> {
        Ok(self.users_own("browser", "a program to run")?.map(|(program, _)| program))
    }

    pub fn model_dir(&self) -> Result<Option<PathBuf>> {
        Ok(self.users_own("model_dir", "a model to run")?.map(|(folder, layer)| layer.base.join(folder)))
    }

    /// In bytes.
    pub fn frame_budget(&self) -> Result<u64> {
        let megabytes = self.get("frame_budget_mb").map_or(Ok(USUAL_FRAME_BUDGET_MB), |text| text.trim().parse());
        let unusable = |_| Error::refused("frame_budget_mb is not a whole number", "give megabytes, such as 2000");
        megabytes.map(|megabytes: u64| megabytes.saturating_mul(1_000_000)).map_err(unusable)
    }

    pub fn download_dir(&self) -> Result<Option<PathBuf>> {
        let Some((folder, layer)) = self.find(&variable_for("download_dir")) else { return Ok(None) };
        let path = layer.base.join(folder);
        // A page picks the names of its downloads, so the folder decides what they can plant.
        let is_plain =
            |part: Component| part == Component::CurDir || matches!(part, Component::Normal(name) if name != ".git");
        let stays_inside = Path::new(folder).components().all(is_plain)
            && files::real_path(&path).starts_with(files::real_path(&layer.base));
        match &layer.project_file {
            Some(file) if !stays_inside => {
                Err(self.not_for_projects(file, "a download folder outside it", "download_dir"))
            }
            _ => Ok(Some(path)),
        }
    }

    fn not_for_projects(&self, file: &Path, what: &str, key: &str) -> Error {
        Error::refused(
            format!("a project may not name {what}, as {} does", file.display()),
            format!(
                "remove it there, and set {} in the environment or `{key}` in {}",
                variable_for(key),
                self.user_config.display()
            ),
        )
    }
}
