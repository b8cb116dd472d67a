//! The code that a conclusion rests on, and whether it is still there.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    /// Relative to the root of the working tree.
    pub path: String,
    /// The first and last line, from 1. `None` cites the whole file.
    pub lines: Option<(usize, usize)>,
    pub hash: String,
}

impl Citation {
    /// Splits `src/a.rs:10-20` into its path and lines.
    pub fn split(argument: &str) -> (&str, Option<(usize, usize)>) {
        let with_lines = argument.rsplit_once(':').and_then(|(path, lines)| {
            let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
            Some((path, Some((first.parse().ok()?, last.parse().ok()?))))
        });
        with_lines.unwrap_or((argument, None))
    }

    pub fn new(path: String, lines: Option<(usize, usize)>, content: &str) -> Result<Self> {
        let all: Vec<_> = content.lines().collect();
        let cited = match lines {
            None => &all[..],
            Some((first, last)) if 1 <= first && first <= last && last <= all.len() => &all[first - 1..last],
            Some((first, last)) => {
                let message = format!("{path} has {} lines, so {first}-{last} cannot be cited", all.len());
                return Err(Error::refused(message, "give the lines as PATH:FIRST-LAST"));
            }
        };
        Ok(Self { hash: hash_of(cited), path, lines })
    }

    /// Why the citation no longer holds, given the file's content now. Lines that only moved still hold.
    pub fn staleness(&self, content: Option<&str>) -> Option<String> {
        let Some(content) = content else { return Some(format!("{} is gone", self.path)) };
        let all: Vec<_> = content.lines().collect();
        let holds = match self.lines {
            None => hash_of(&all) == self.hash,
            Some((first, last)) => {
                let in_place = all.get(first - 1..last).into_iter();
                in_place.chain(all.windows(last + 1 - first)).any(|lines| hash_of(lines) == self.hash)
            }
        };
        (!holds).then(|| format!("{self} changed"))
    }
}

fn hash_of(lines: &[&str]) -> String {
    let mut hasher = blake3::Hasher::new();
    for line in lines {
        hasher.update(line.trim_end().as_bytes()).update(b"\n");
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

impl fmt::Display for Citation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.lines {
            None => f.write_str(&self.path),
            Some((first, last)) if first == last => write!(f, "{}:{first}", self.path),
            Some((first, last)) => write!(f, "{}:{first}-{last}", self.path),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moved_lines_hold_and_changed_lines_do_not() {
        let citation = Citation::new("a.rs".into(), Citation::split("a.rs:2-3").1, "a\nb\nc\n").unwrap();
        assert_eq!(citation.staleness(Some("new\r\na\r\nb\r\nc\r\n")), None);
        assert_eq!(citation.staleness(Some("a\nb\nC\n")).as_deref(), Some("a.rs:2-3 changed"));
        assert_eq!(citation.staleness(None).as_deref(), Some("a.rs is gone"));
    }
}
