use std::process::{Command, Stdio};

use super::{Owned, Ran, eventually, free_port, in_repo, test_app};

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

    pub fn sql(&self, query: &str) -> serde_json::Value {
        Ran::of(&mut script(&self.folder, "sql", query)).exits(0).json()
    }
}
