//! What the tests and the benchmark share: a scratch home for the real binary, and sites for it to drive.

mod django;
mod env;
mod person;
mod playwright;
mod site;
mod viewer;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub use django::Django;
pub use env::{Env, Ran};
pub use person::Person;
pub use playwright::playwright;
pub use site::Site;
pub use viewer::Viewer;

pub fn in_repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// Something that `scripts/test` installs.
pub fn test_app(path: &str) -> PathBuf {
    let path = in_repo("target/test-apps").join(path);
    assert!(path.exists(), "{} is missing: run scripts/test once, which installs it", path.display());
    path
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A display of the command's own, which lasts until what is returned is dropped. macOS always has one.
pub fn give_display(command: &mut Command) -> Option<Owned> {
    cfg!(target_os = "linux").then(|| {
        let mut server = Command::new("Xvfb");
        let mut server = server.args(["-displayfd", "1"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        command.env("DISPLAY", format!(":{number}"));
        Owned(server)
    })
}

/// A process that ends with the test that started it.
pub struct Owned(pub std::process::Child);

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
