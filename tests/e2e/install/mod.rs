//! `install`, `uninstall` and `doctor`, in a scratch home. Only `clients` runs the real agents.

mod clients;
mod data;
mod files;
mod lifecycle;
mod plugin;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::{Env, Ran};

const INSTALL: &str = "install --yes --no-model";
const ALL: &str = "install --yes --no-model --only claude,cursor,codex,opencode";

/// A user whose home is `env.root`, and whose `PATH` has none of this machine's agents.
struct User {
    env: Env,
    program: PathBuf,
}

impl User {
    fn new() -> Self {
        Self { env: Env::new(), program: Path::new(env!("CARGO_BIN_EXE_reverie")).canonicalize().unwrap() }
    }

    fn with(files: &[(&str, &str)]) -> Self {
        let user = Self::new();
        files.iter().for_each(|(path, text)| user.write(path, text));
        user
    }

    fn move_program(&mut self, to: &str) {
        let path = self.path(to);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // A file that this process writes may still be open in another test's child, and then cannot be run.
        if fs::hard_link(&self.program, &path).is_err() {
            Ran::of(Command::new("cp").args([&self.program, &path])).exits(0);
        }
        self.program = path;
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.env.program(&self.program, line);
        command.env("PATH", self.path("bin"));
        command
    }

    fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Ran {
        self.run(line).exits(0)
    }

    fn doctor(&self) -> Ran {
        Ran::of(self.command("doctor").env("REVERIE_BROWSER", self.env.browser()))
    }

    fn path(&self, path: &str) -> PathBuf {
        self.env.root.join(path)
    }

    fn write(&self, path: &str, text: &str) {
        self.env.write(self.path(path).to_str().unwrap(), text);
    }

    #[track_caller]
    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    fn json(&self, path: &str) -> Value {
        let text = self.read(path);
        let parsed =
            jsonc_parser::parse_to_ast(text.trim_start_matches('\u{feff}'), &Default::default(), &Default::default());
        parsed.unwrap().value.unwrap().into()
    }

    /// Every file, folder and link in the home, with its mode and content.
    fn snapshot(&self) -> BTreeMap<PathBuf, String> {
        let (mut seen, mut folders) = (BTreeMap::new(), vec![self.env.root.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let (path, found) = (entry.path(), entry.metadata().unwrap());
                let content = found.is_file().then(|| String::from_utf8_lossy_owned(fs::read(&path).unwrap()));
                folders.extend(found.is_dir().then(|| path.clone()));
                seen.insert(
                    path.clone(),
                    format!("{:o} {:?} {content:?}", found.permissions().mode(), path.read_link().ok()),
                );
            }
        }
        seen
    }

    /// Installs twice, lets `check` look, and uninstalls to exactly what there was.
    #[track_caller]
    fn round_trip(&self, check: impl FnOnce()) {
        let before = self.snapshot();
        self.ok(ALL).has("connected: Claude Code, Cursor, Codex, OpenCode");
        let installed = self.snapshot();
        self.ok(ALL).has("already connected");
        assert_eq!(self.snapshot(), installed);
        check();
        self.ok("uninstall --yes");
        assert_eq!(self.snapshot(), before);
    }
}
