//! Citing code, and finding cited code again.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use git2::Commit;
use reverie_core::memory::{Citation, Source};
use reverie_core::redact::mask_in_prose;
use reverie_core::text::clip;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Checkout;
use crate::files::{self, cannot};

const MAX_CITED_BYTES: u64 = 8 << 20;
const MAX_EXCERPT_LINES: usize = 30;
const MAX_EXCERPT_WIDTH: usize = 200;

#[derive(Default)]
pub(super) struct Seen {
    sources: RefCell<HashMap<String, Result<Rc<Source>>>>,
    head: OnceCell<Option<String>>,
    /// Those since the last commit.
    pub renames: OnceCell<HashMap<String, String>>,
}

/// Cited lines, for a person to read.
#[derive(Serialize, Deserialize)]
pub struct Excerpt {
    /// The citation, and where the lines were read unless that was a working tree that still has them.
    pub title: String,
    pub first_line: usize,
    pub lines: Vec<String>,
    pub omitted: usize,
}

impl Excerpt {
    fn new(citation: &Citation, origin: &str, bytes: &[u8]) -> Self {
        let text = if bytes.contains(&0) { "(not text)".into() } else { String::from_utf8_lossy(bytes) };
        let (first_line, last) = citation.lines.unwrap_or((1, usize::MAX));
        let cited: Vec<_> = text.trim_start_matches('\u{feff}').lines().take(last).skip(first_line - 1).collect();
        let shown = mask_in_prose(&cited[..cited.len().min(MAX_EXCERPT_LINES)].join("\n"));
        let lines = shown.lines().map(|line| clip(&line.replace('\t', "    "), MAX_EXCERPT_WIDTH)).collect();
        Self {
            title: format!("{citation}{origin}"),
            first_line,
            lines,
            omitted: cited.len().saturating_sub(MAX_EXCERPT_LINES),
        }
    }
}

impl Checkout {
    /// Fingerprints `PATH[:LINES]`, where the path starts from `cwd` or else from the root.
    pub fn cite(&self, cwd: &Path, argument: &str) -> Result<Citation> {
        let (typed, lines) = Citation::split(argument);
        let real = cwd.join(typed).canonicalize().or_else(|_| self.root.join(typed).canonicalize());
        let real = real.map_err(cannot("cite", Path::new(typed))).map_err(|error| match typed.contains(':') {
            true => Error { hint: "check the path, and give any lines as PATH:FIRST-LAST".to_owned(), ..error },
            false => error,
        })?;
        let outside =
            || Error::refused(format!("{typed} is not a file of this repo's working tree"), "cite one that is");
        let path = real.strip_prefix(&self.root).ok().and_then(Path::to_str).ok_or_else(outside)?;
        let commit = self.seen.head.get_or_init(|| self.head().map(|head| head.id().to_string())).clone();
        Some(Citation::new(path.to_owned(), lines, &*self.source(path)?, commit)?)
            .filter(Citation::is_sound)
            .ok_or_else(outside)
    }

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        let real = self.root.join(path).canonicalize().map_err(cannot("read", Path::new(path)))?;
        // A link may lead anywhere, and reading a pipe would never end.
        if !real.starts_with(&self.root) || !real.is_file() {
            return Err(Error::refused(format!("{} is not a file", real.display()), "cite a file of this repo"));
        }
        files::read_bytes(&real, MAX_CITED_BYTES)
    }

    fn source(&self, path: &str) -> Result<Rc<Source>> {
        let mut sources = self.seen.sources.borrow_mut();
        sources.entry(path.to_owned()).or_insert_with(|| Ok(Rc::new(Source::new(&self.read(path)?)))).clone()
    }

    /// Where the cited code is in the working tree now, or why the citation is stale.
    pub fn locate(&self, citation: &Citation) -> Result<Citation, String> {
        let (path, source) = match self.source(&citation.path) {
            Ok(source) => (citation.path.clone(), source),
            Err(error) if self.root.join(&citation.path).exists() => {
                return citation.hash.as_ref().map_or(Ok(citation.clone()), |_| Err(error.message));
            }
            Err(_) => {
                let renamed = self.renamed(citation).and_then(|path| Some((self.source(&path).ok()?, path)));
                renamed
                    .map(|(source, path)| (path, source))
                    .ok_or_else(|| format!("{} is gone", Citation { lines: None, ..citation.clone() }))?
            }
        };
        let moved = Citation { path, ..citation.clone() };
        moved.found_in(&source).ok_or_else(|| format!("{moved} changed"))
    }

    fn blob(&self, commit: &Commit, path: &str) -> Option<git2::Blob<'_>> {
        self.repository.find_blob(commit.tree().ok()?.get_path(Path::new(path)).ok()?.id()).ok()
    }

    /// Fingerprints a file as it is at the tip of another branch.
    pub(super) fn cite_on(&self, branch: &str, path: &str) -> Option<Citation> {
        let tip = self.tip(branch)?;
        Citation::new(path.to_owned(), None, &Source::new(self.blob(&tip, path)?.content()), Some(tip.id().to_string()))
            .ok()
    }

    fn in_commit(&self, commit: &Commit, citation: &Citation, origin: &str) -> Option<Excerpt> {
        let blob = self.blob(commit, &citation.path)?;
        Some(Excerpt::new(&citation.found_in(&Source::new(blob.content()))?, origin, blob.content()))
    }

    /// The cited code at the tip of a branch, if it is unchanged there.
    pub fn on_branch(&self, citation: &Citation, branch: &str) -> Option<Excerpt> {
        self.in_commit(&self.tip(branch)?, citation, &format!(", on {branch}"))
    }

    /// The code in the working tree. If it has changed there: as it was cited, where git has that, and as it is.
    pub fn excerpts(&self, citation: &Citation) -> Vec<Excerpt> {
        let here = |citation: &Citation, origin| Some(Excerpt::new(citation, origin, &self.read(&citation.path).ok()?));
        match self.locate(citation) {
            Ok(found) => here(&found, "").into_iter().collect(),
            Err(_) => {
                let then = self
                    .cited_commit(citation)
                    .and_then(|commit| self.in_commit(&commit, citation, ", as it was cited"));
                then.into_iter().chain(here(citation, ", as it is now")).collect()
            }
        }
    }
}
