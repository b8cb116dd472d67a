use serde_json::Value;

use super::{Env, Ran};

/// A browser in which reverie itself uses the dashboard. It is of another project, so it is not among the runs.
pub struct Viewer<'e>(&'e Env);

impl Env {
    /// The address that a command such as `ui` prints, on a port of this test's own.
    #[track_caller]
    pub fn dashboard(&self, line: &str) -> String {
        let mut command = self.command(&format!("--json {line} --print-only"));
        Ran::of(command.env("REVERIE_UI_PORT", "0")).exits(0).json()["url"].as_str().unwrap().to_owned()
    }
}

impl<'e> Viewer<'e> {
    #[track_caller]
    pub fn at(env: &'e Env, url: &str) -> Self {
        std::fs::create_dir_all(env.root.join("viewer")).unwrap();
        let viewer = Self(env);
        viewer.ok(&format!("start --headless --viewport 1400x900 --url '{url}'"));
        viewer
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        Ran::of(self.0.command(&format!("--session viewer {line}")).current_dir(self.0.root.join("viewer"))).exits(0)
    }

    #[track_caller]
    pub fn sees(&self, text: &str) {
        self.ok(&format!("check --timeout 60 --text {}", shlex::try_quote(text).unwrap()));
    }

    #[track_caller]
    pub fn eval(&self, script: &str) -> Value {
        self.ok(&format!("--json eval --timeout 60 {}", shlex::try_quote(script).unwrap())).json()["value"].take()
    }

    /// Waits until the script's value is true.
    #[track_caller]
    pub fn until(&self, script: &str) {
        super::eventually(script, || self.eval(&format!("!!({script})")) == true);
    }
}
