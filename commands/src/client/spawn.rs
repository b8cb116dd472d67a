//! Starting the daemon in the background.

use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::Path;
use std::process::{Command, Stdio};

use reverie_core::{Error, Result};

use super::connection::receive;
use crate::files::cannot;
use crate::home::Home;

const MAX_DAEMON_LOG_BYTES: u64 = 1 << 20;

/// The daemon keeps nothing of its starter's environment but where the user's git configuration is.
pub fn daemon_command(program: &Path, home: &Home) -> Command {
    let mut command = Command::new(program);
    command.arg("daemon").current_dir("/").env_clear().env("REVERIE_HOME", &home.0);
    command.envs(["HOME", "XDG_CONFIG_HOME"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command
}

/// Returns when it is listening or has died, or with its reason for not starting.
pub fn daemon(home: &Home) -> Result<()> {
    let path = home.daemon_log();
    if path.metadata().is_ok_and(|log| log.len() > MAX_DAEMON_LOG_BYTES) {
        std::fs::rename(&path, path.with_extension("old.log")).map_err(cannot("rotate", &path))?;
    }
    let log = File::options().create(true).append(true).open(&path).map_err(cannot("write", &path))?;
    let program = crate::protocol::program()?;
    let mut command = daemon_command(program, home);
    let spawned = command.arg("--detached").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log).spawn();
    let mut child = spawned.map_err(cannot("run", program))?;
    match receive::<Result<()>>(&mut BufReader::new(child.stdout.take().expect("it is piped"))) {
        Ok(started) => started,
        // Killed as it started. Another try costs nothing, but a crash would only repeat.
        Err(error)
            if error.kind() == ErrorKind::UnexpectedEof && child.wait().is_ok_and(|status| status.code().is_none()) =>
        {
            Ok(())
        }
        Err(error) => Err(Error::failed(format!("the daemon did not start: {error}"), "reverie logs")),
    }
}
