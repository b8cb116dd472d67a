//! The folder that holds the user's log, and the daemon's files beside it.

use std::fs::{self, DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use reverie_core::{Error, Result};

use crate::files::cannot;
use crate::protocol::Caller;

/// macOS allows 104 bytes, and Linux 108.
const MAX_SOCKET_PATH: usize = 100;
const DAMAGED_LOG: &str = "log-damaged-";

#[derive(Clone)]
pub struct Home(pub PathBuf);

impl Home {
    pub fn locate(caller: &Caller) -> Result<Self> {
        let named = caller.var("REVERIE_HOME").map(|path| caller.cwd.join(path).components().collect());
        let path = named.or_else(|| Some(directories::BaseDirs::new()?.data_dir().join("reverie")));
        path.map(Self)
            .ok_or_else(|| Error::failed("there is no home folder", "set REVERIE_HOME to a folder for reverie's data"))
    }

    pub fn create(&self) -> Result<()> {
        let is_empty = |folder: &Path| fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
        for folder in [&self.0, self.socket().parent().expect("the socket is in a folder")] {
            DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(cannot("create", folder))?;
            // A folder with other things in it is the user's to set the mode of. Ours inside it are private anyway.
            if is_empty(folder) {
                fs::set_permissions(folder, Permissions::from_mode(0o700)).map_err(cannot("protect", folder))?;
            }
        }
        [self.log(), self.blobs(), self.scratch(), self.vectors()].iter().try_for_each(|folder| {
            DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(cannot("create", folder))
        })
    }

    pub fn log(&self) -> PathBuf {
        self.0.join("log")
    }

    pub fn blobs(&self) -> PathBuf {
        self.0.join("blobs")
    }

    pub fn views(&self) -> PathBuf {
        self.0.join("sled")
    }

    pub fn outlines(&self) -> PathBuf {
        self.0.join("outlines")
    }

    pub fn vectors(&self) -> PathBuf {
        self.0.join("vectors")
    }

    pub fn model(&self) -> PathBuf {
        self.0.join("models/all-MiniLM-L6-v2")
    }

    pub fn backups(&self) -> PathBuf {
        self.0.join("backups")
    }

    /// Where a repair keeps the log that it replaces.
    pub fn damaged_log(&self, time_ms: i64) -> PathBuf {
        self.0.join(format!("{DAMAGED_LOG}{time_ms}"))
    }

    pub fn is_damaged_log(path: &Path) -> bool {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DAMAGED_LOG))
    }

    /// Holds a folder for each running browser, and other files that the next daemon may clear away.
    pub fn scratch(&self) -> PathBuf {
        self.0.join("browsers")
    }

    /// Captures that a hook could not hand over in time.
    pub fn spool(&self) -> PathBuf {
        self.0.join("hooks/spool")
    }

    /// The last fault of each hook that has not worked since.
    pub fn hook_faults(&self) -> PathBuf {
        self.0.join("hooks/faults")
    }

    /// A file for each session of an MCP server, which holds its lock for as long as it runs.
    pub fn leases(&self) -> PathBuf {
        self.0.join("leases")
    }

    pub fn daemon_log(&self) -> PathBuf {
        self.0.join("daemon.log")
    }

    /// Held by whoever may write to the log.
    pub fn writer_lock(&self) -> Result<File> {
        self.lock_file("daemon.lock")
    }

    /// Held by the one client that is starting or replacing the daemon.
    pub fn hold_start_lock(&self) -> Result<File> {
        let file = self.lock_file("start.lock")?;
        file.lock().map_err(cannot("lock", &self.0))?;
        Ok(file)
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        self.create()?;
        let path = self.0.join(name);
        File::create(&path).map_err(cannot("create", &path))
    }

    pub fn socket(&self) -> PathBuf {
        let beside_log = self.0.join("daemon.sock");
        if beside_log.as_os_str().len() <= MAX_SOCKET_PATH {
            return beside_log;
        }
        let name = blake3::hash(self.0.as_os_str().as_encoded_bytes()).to_hex();
        format!("/tmp/reverie-{}/{}.sock", rustix::process::geteuid().as_raw(), &name[..24]).into()
    }

    /// A request carries the environment, so it must never go to a socket that another user put there.
    pub fn check_socket_owner(&self) -> Result<()> {
        match self.socket().symlink_metadata() {
            Ok(socket) if socket.uid() != rustix::process::geteuid().as_raw() => Err(Error::failed(
                format!("{} belongs to another user", self.socket().display()),
                "set REVERIE_HOME to a folder of your own",
            )),
            _ => Ok(()),
        }
    }
}
