//! The ids of browsers, and where their hosts listen. An id belongs to one profile for good.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::time::Duration;

use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::bundle::BUILD;
use super::{folder, listed};
use crate::files::cannot;
use crate::home::Home;

/// The profile of `b1` on the first line, and so on.
const PROFILES: &str = "profiles";
const GREETING_PATIENCE: Duration = Duration::from_secs(5);

/// The first message of the extension to its host, and of the host to each client.
#[derive(Clone, Serialize, Deserialize)]
pub struct Greeting {
    #[serde(default)]
    pub id: String,
    pub name: String,
    profile: String,
    build: String,
}

impl Greeting {
    pub fn is_current(&self) -> bool {
        self.build == *BUILD
    }

    pub fn require_current(&self) -> Result<()> {
        let message = format!("the extension in {} is from another version of reverie", self.id);
        self.is_current().ok_or_else(|| Error::refused(message, "reverie extension --reload"))
    }
}

/// Every browser that has ever connected.
pub fn ids(home: &Home) -> impl Iterator<Item = String> + use<> {
    (1..=listed(home, PROFILES).len()).map(|number| format!("b{number}"))
}

pub fn socket(home: &Home, id: &str) -> PathBuf {
    home.socket().with_extension(id)
}

/// Gives the browser its id, and begins to listen for it.
pub fn enrol(home: &Home, greeting: &mut Greeting) -> Result<UnixListener> {
    home.create()?;
    let path = folder(home).join(PROFILES);
    let mut list = File::options().create(true).append(true).open(&path).map_err(cannot("write", &path))?;
    list.lock().map_err(cannot("lock", &path))?;
    let (profile, known) = (blake3::hash(greeting.profile.as_bytes()).to_hex(), listed(home, PROFILES));
    // A copy of a profile, running beside the original, is another browser.
    let is_free = |id: &String| UnixStream::connect(socket(home, id)).is_err();
    greeting.id = match ids(home).zip(&known).find(|(id, other)| **other == *profile && is_free(id)) {
        Some((id, _)) => id,
        None => {
            writeln!(list, "{profile}").map(|()| format!("b{}", known.len() + 1)).map_err(cannot("write", &path))?
        }
    };
    let socket = socket(home, &greeting.id);
    let _ = std::fs::remove_file(&socket);
    UnixListener::bind(&socket).map_err(cannot("listen on", &socket))
}

/// `None` if that browser is not running. Only a client that goes on to speak displaces the one before it.
pub fn greet(home: &Home, id: &str) -> Option<(Greeting, UnixStream)> {
    let socket = socket(home, id);
    socket.symlink_metadata().ok().filter(|socket| socket.uid() == rustix::process::geteuid().as_raw())?;
    let stream = UnixStream::connect(socket).ok()?;
    stream.set_read_timeout(Some(GREETING_PATIENCE)).ok()?;
    // The host says no more until it is spoken to, so the buffer takes nothing else.
    let bytes = std::io::BufReader::new(&stream).bytes().map_while(Result::ok).take_while(|byte| *byte != 0);
    let greeting = serde_json::from_slice(&bytes.collect::<Vec<_>>()).ok()?;
    Some((greeting, stream))
}

pub fn greet_all(home: &Home) -> Vec<(Greeting, UnixStream)> {
    ids(home).filter_map(|id| greet(home, &id)).collect()
}
