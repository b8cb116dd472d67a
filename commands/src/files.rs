//! Reading and writing the user's files, with errors that name them.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use reverie_core::{Error, Result};

pub const FULL_DISK_HINT: &str = "free some space on that disk, then run it again";
const TOO_LARGE_HINT: &str = "split it, or check that it is the right file";

pub fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| {
        let message = format!("cannot {verb} {}: {error}", path.display());
        match error.kind() {
            ErrorKind::InvalidData => Error::refused(message, "save it as UTF-8"),
            ErrorKind::NotFound | ErrorKind::IsADirectory => Error::refused(message, "check the path"),
            ErrorKind::FileTooLarge => Error::refused(message, TOO_LARGE_HINT),
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Error::failed(message, FULL_DISK_HINT),
            _ => Error::failed(message, "check its permissions, and that the disk has room"),
        }
    }
}

/// Without `..` or links in its folder, if that exists, so that it can be recorded and shown.
pub fn absolute(cwd: &Path, path: &Path) -> PathBuf {
    let joined = cwd.join(path);
    let in_real_folder = || Some(joined.parent()?.canonicalize().ok()?.join(joined.file_name()?));
    in_real_folder().unwrap_or(joined)
}

/// Through every link, even to a file that does not exist yet. What is past the last part that exists stays as written.
pub fn real_path(path: &Path) -> PathBuf {
    let resolved = |known: &Path| {
        let mut real = match known.canonicalize() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                real_path(&known.with_file_name(known.read_link().ok()?))
            }
            found => found.ok()?,
        };
        real.extend(path.strip_prefix(known).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolved).unwrap_or(path.to_owned())
}

/// In no order. A folder that is missing or cannot be read has none.
pub fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Not a pipe or a device: opening or reading one might never end, and would hold up the daemon.
fn open(path: &Path, max_bytes: u64) -> Result<File> {
    match path.metadata().map_err(cannot("read", path))? {
        found if found.is_dir() => Err(cannot("read", path)(ErrorKind::IsADirectory.into())),
        found if !found.is_file() => {
            Err(Error::refused(format!("cannot read {}: it is not a file", path.display()), "save it as a file first"))
        }
        found if found.len() > max_bytes => Err(too_large(path, max_bytes)),
        _ => File::open(path).map_err(cannot("read", path)),
    }
}

fn too_large(name: &Path, max_bytes: u64) -> Error {
    Error::refused(format!("{} is over the limit of {} MiB", name.display(), max_bytes >> 20), TOO_LARGE_HINT)
}

/// Without a byte order mark.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    text_of(read_bytes(path, max_bytes)?, path)
}

/// With its byte order mark, for a file that is to be edited and written back.
pub fn read_verbatim(path: &Path, max_bytes: u64) -> Result<String> {
    io::read_to_string(&read_bytes(path, max_bytes)?[..]).map_err(cannot("read", path))
}

pub fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    read_into(Vec::new(), open(path, max_bytes)?, path, max_bytes)
}

fn read_into(mut bytes: Vec<u8>, source: impl Read, name: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    source.take(max_bytes + 1).read_to_end(&mut bytes).map_err(cannot("read", name))?;
    if bytes.len() as u64 > max_bytes {
        return Err(too_large(name, max_bytes));
    }
    Ok(bytes)
}

fn text_of(bytes: Vec<u8>, name: &Path) -> Result<String> {
    // UTF-16 with no mark passes for UTF-8, and would read as nothing at all.
    let text = String::from_utf8(bytes).ok().filter(|text| !text.bytes().take(2).any(|byte| byte == 0));
    let mut text =
        text.ok_or_else(|| cannot("read", name)(io::Error::new(ErrorKind::InvalidData, "it is not UTF-8 text")))?;
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(text)
}

/// The whole path of a file that can be read.
pub fn readable(from: &Path, file: &Path) -> Result<String> {
    let path = absolute(from, file);
    open(&path, u64::MAX).map(|_| path.display().to_string())
}

/// Replaces a file of the project whole. It keeps its permissions, and a link to it stays a link.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let path = path.canonicalize().unwrap_or(path.to_owned());
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
        path.metadata().map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_data()?;
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(cannot("write", path))
}

/// A file or a pipe, or standard input for `-`. Only a client may wait for those.
pub fn read_input(path: &Path, max_bytes: u64) -> Result<String> {
    let (source, name): (Box<dyn Read>, _) = match path == Path::new("-") {
        true => (Box::new(io::stdin()), Path::new("standard input")),
        false => (Box::new(File::open(path).map_err(cannot("read", path))?), path),
    };
    // Room that is never written costs nothing, where growing to the limit would take four times as much.
    text_of(read_into(Vec::with_capacity(max_bytes as usize + 1), source, name, max_bytes)?, name)
}

/// Replaces the file whole, with one that only the user can read.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(cannot("write", path))
}

/// From a hidden prompt, or with no terminal from standard input.
pub fn read_secret(caller: &crate::protocol::Caller, prompt: &str) -> Result<String> {
    let stdin = Path::new("-");
    if caller.has_terminal {
        return rpassword::prompt_password(prompt).map_err(cannot("read", stdin));
    }
    Ok(read_input(stdin, 1 << 20)?.trim_end_matches(['\r', '\n']).to_owned())
}
