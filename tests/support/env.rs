use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::Site;

/// A home, a project and a site of one test's own. The daemon and its browsers end with it.
pub struct Env {
    pub root: PathBuf,
    pub project: PathBuf,
    pub site: Site,
    _folder: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    /// Standard output, then standard error.
    pub text: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Self { code: output.status.code().unwrap_or(-1), text }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "the output was:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn has(self, part: &str) -> Self {
        assert!(self.text.contains(part), "{part:?} is not in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn lacks(self, part: &str) -> Self {
        assert!(!self.text.contains(part), "{part:?} is in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|error| panic!("{error} in:\n{}", self.text))
    }

    /// The ref on the first line that has all of these parts.
    #[track_caller]
    pub fn ref_of(&self, parts: &[&str]) -> String {
        self.find_ref(parts).unwrap_or_else(|| panic!("no control has {parts:?} in:\n{}", self.text))
    }

    pub fn find_ref(&self, parts: &[&str]) -> Option<String> {
        let lines = self.text.lines().filter(|line| parts.iter().all(|part| line.contains(part)));
        let mut words = lines.filter_map(|line| line.split_whitespace().next());
        words.find(|word| word.strip_prefix('e').is_some_and(|number| number.parse::<u32>().is_ok())).map(str::to_owned)
    }
}

impl Env {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let project = root.join("project");
        fs::create_dir(&project).unwrap();
        Self { root, project, site: Site::new(), _folder: folder }
    }

    /// With a session open on this markup, in which `hit(value)` tells the site what really happened.
    pub fn with_page(html: &str) -> Self {
        let env = Self::new();
        env.ok(&format!("start --headless --url {}", env.site.page("/", html)));
        env
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("data")
    }

    pub fn browser(&self) -> PathBuf {
        let [named, path] = ["REVERIE_BROWSER", "PATH"].map(|name| std::env::var(name).ok());
        reverie_driver::find_browser(named.as_deref(), path.as_deref(), None, &self.root).unwrap()
    }

    /// A program that sees only this test's folders.
    pub fn program(&self, program: impl AsRef<Path>, line: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(shlex::split(line).unwrap()).current_dir(&self.project).stdin(Stdio::null()).env_clear();
        command.envs(["PATH", "REVERIE_BROWSER"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("HOME", &self.root).env("REVERIE_HOME", self.home());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_reverie"), line)
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        self.run(line).exits(0)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.ok(&format!("--json {line}")).json()
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> Ran {
        Ran::of(&mut self.program("git", &format!("-c user.name=Test -c user.email=test@example.test {line}"))).exits(0)
    }

    /// Puts the search model where `model fetch` would.
    pub fn use_model(&self) {
        fs::create_dir_all(self.home().join("models")).unwrap();
        std::os::unix::fs::symlink(super::test_app("model"), self.home().join("models/all-MiniLM-L6-v2")).unwrap();
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }
}

impl Drop for Env {
    fn drop(&mut self) {
        let _ = self.command("kill --force").current_dir(&self.root).output();
    }
}
