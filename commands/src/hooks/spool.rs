//! Claims that a hook could not hand over. They wait in a file, masked, until memory is next used.

use std::fs;
use std::path::PathBuf;

use reverie_core::Result;
use reverie_core::memory::reply::{Sentence, sentences_to_keep};
use reverie_core::redact::{Redactor, is_secret_name};
use reverie_core::text::digest;
use serde::{Deserialize, Serialize};

use crate::client::Client;
use crate::cmd::agent::harvest::{self, Harvest};
use crate::daemon::{Context, report};
use crate::files::{self, cannot};
use crate::protocol::Caller;

#[derive(Serialize, Deserialize)]
struct Spooled {
    cwd: PathBuf,
    branch: String,
    sentences: Vec<Sentence>,
}

pub fn add(Client { home, caller }: &Client, Harvest { mut reply, branch }: Harvest) -> Result<()> {
    // Only the daemon knows which passwords were typed, so any that the environment has are masked.
    let mut redactor = Redactor::default();
    for (name, value) in
        caller.env.iter().filter(|(name, value)| is_secret_name(name) && *name != "PWD" && value.len() >= 6)
    {
        redactor.learn(Some(name), value);
    }
    redactor.redact(&mut reply);
    let spooled = Spooled { cwd: caller.cwd.clone(), branch, sentences: sentences_to_keep(&reply) };
    if spooled.sentences.is_empty() {
        return Ok(());
    }
    let json = serde_json::to_vec(&spooled).expect("claims serialize");
    let path = home.spool().join(format!("{:032x}.json", digest(&json)));
    home.create().and_then(|()| files::write_private(&path, &json))?;
    fs::File::open(&path).and_then(|file| file.sync_all()).map_err(cannot("write", &path))
}

/// Before any turn at memory, so that a claim meets the repo as on or off as it was when it was made.
pub fn drain(cx: &Context) {
    let paths = files::paths_in(&cx.daemon.home.spool());
    for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")) {
        let Ok(json) = fs::read(&path) else { continue };
        // What a power cut left of one can never be read.
        let spooled = serde_json::from_slice(&json).ok();
        let kept = spooled.map_or(Ok(()), |Spooled { cwd, branch, sentences }| {
            let cx = Context::in_background(&cx.daemon, Caller { cwd, ..cx.caller.clone() });
            harvest::keep(&cx, sentences, &branch)
        });
        match kept {
            Ok(()) => drop(fs::remove_file(path)),
            Err(error) => report(error),
        }
    }
}
