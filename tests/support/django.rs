use std::process::{Command, Stdio};

use super::{Env, Owned, Ran, eventually, free_port, in_repo, test_app};

/// Django's admin with 300 users, of whom `root` is the superuser.
pub struct Django {
    pub url: String,
    _server: Owned,
    folder: tempfile::TempDir,
}

fn script(folder: &tempfile::TempDir, action: &str, argument: &str) -> Command {
    let mut command = Command::new(test_app("python/bin/python"));
    command.arg(in_repo("tests/sites/django/admin_site.py")).arg(folder.path().join("db")).args([action, argument]);
    command
}

impl Django {
    pub fn start(password: &str) -> Self {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let mut serve = script(&folder, "serve", &port.to_string());
        let server =
            Owned(serve.env("ADMIN_PASSWORD", password).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        eventually("Django to listen", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { url: format!("http://127.0.0.1:{port}/admin/"), _server: server, folder }
    }

    /// Logs in, then adds, finds, edits and deletes the user `newcomer`, a command at a time. The password is `$ADMIN_PASSWORD`.
    pub fn drive(&self, env: &Env) {
        let commands = [
            &format!("start --headless --url {}", self.url),
            "fill --label Username --text root",
            "secret --env ADMIN_PASSWORD",
            "click --label 'Log in'",
            "click --label Users",
            "click --label 'Add user'",
            "fill --label Username --text newcomer",
            "secret --field password1 --env ADMIN_PASSWORD",
            "secret --field password2 --env ADMIN_PASSWORD",
            "click --label Save",
            "check --text 'was added successfully'",
            "goto /admin/auth/user/",
            "fill --hint searchbar --text newcomer",
            "press Enter",
            "click --label newcomer",
            "fill --label 'Email address' --text newcomer@example.test",
            "click --label 'Staff status'",
            "click --label Save",
            "check --text newcomer@example.test",
            "click --label newcomer --within newcomer@example.test",
            "click --label Delete",
            "click --label 'Yes, I'",
            "check --text 'was deleted successfully'",
            "stop",
        ];
        commands.iter().for_each(|command| drop(env.ok(command)));
    }

    /// From now on each page takes a random time, up to this.
    pub fn slow_down(&self, seconds: f32) {
        std::fs::write(self.folder.path().join("db.slow"), seconds.to_string()).unwrap();
    }

    pub fn sql(&self, query: &str) -> serde_json::Value {
        Ran::of(&mut script(&self.folder, "sql", query)).exits(0).json()
    }
}
