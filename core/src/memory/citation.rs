//! The code that a conclusion rests on, and whether it is still there.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The first and last line, from 1.
pub type Lines = (usize, usize);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    /// Relative to the root of the working tree.
    pub path: String,
    /// `None` cites the whole file.
    pub lines: Option<Lines>,
    /// `None` if the code was never seen, so that only the file's being there can be checked.
    pub hash: Option<String>,
    /// How many times the file had these very lines.
    pub copies: usize,
    /// For a line or two, which other code may well have too: the lines just before and after.
    pub between: Option<String>,
    /// What was checked out at the time.
    pub commit: Option<String>,
}

/// A file, as a hash of each line. Line ends, trailing space and a byte order mark do not count.
pub struct Source(Vec<u64>);

/// Odd, so that multiplying by it loses nothing.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

impl Source {
    pub fn new(bytes: &[u8]) -> Self {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let hash = |line: &[u8]| crate::text::digest(line.trim_ascii_end()) as u64;
        Self(bytes.split_inclusive(|byte| *byte == b'\n').map(hash).collect())
    }

    fn hash_of(lines: &[u64]) -> u64 {
        lines.iter().fold(0, |hash, line| hash.wrapping_mul(BASE).wrapping_add(*line))
    }

    /// The hash of the two lines around `len` lines, unless the one before is blank.
    fn frame_of(&self, first: usize, len: usize) -> Option<String> {
        let before = *self.0.get(first.checked_sub(2)?).filter(|line| **line != crate::text::digest("") as u64)?;
        Some(format!("{:016x}", Self::hash_of(&[before, self.0.get(first - 1 + len).copied().unwrap_or(0)])))
    }

    /// The first line of each run of `len` lines with this hash. The hash rolls, so a long run costs no more.
    fn places(&self, hash: u64, len: usize) -> Vec<usize> {
        let Some(mut rolling) = self.0.get(..len).map(Self::hash_of) else { return vec![] };
        let (weight, mut places) = (BASE.wrapping_pow(len as u32), Vec::new());
        for start in 0..=self.0.len() - len {
            places.extend((rolling == hash).then_some(start + 1));
            if let Some(next) = self.0.get(start + len) {
                rolling =
                    rolling.wrapping_mul(BASE).wrapping_add(*next).wrapping_sub(self.0[start].wrapping_mul(weight));
            }
        }
        places
    }
}

impl Citation {
    /// Splits `src/a.rs:10-20` into its path and lines.
    pub fn split(argument: &str) -> (&str, Option<Lines>) {
        let with_lines = argument.rsplit_once(':').and_then(|(path, lines)| {
            let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
            let number = |text: &str| text.trim_start_matches('L').parse::<usize>().ok();
            let (first, last) = number(first).zip(number(last))?;
            Some((path, Some((first.min(last), first.max(last)))))
        });
        with_lines.unwrap_or((argument, None))
    }

    pub fn new(path: String, lines: Option<Lines>, source: &Source, commit: Option<String>) -> Result<Self> {
        let all = &source.0;
        let cited = match lines {
            None => &all[..],
            Some((first, last)) if 1 <= first && first <= last && last <= all.len() => &all[first - 1..last],
            Some((first, last)) => {
                let message = format!("{path} has {} lines, so {first}-{last} cannot be cited", all.len());
                return Err(Error::refused(message, "give the lines as PATH:FIRST-LAST"));
            }
        };
        let hash = Source::hash_of(cited);
        let copies = if lines.is_some() { source.places(hash, cited.len()).len() } else { 1 };
        let between = lines.filter(|_| cited.len() <= 2).and_then(|(first, _)| source.frame_of(first, cited.len()));
        Ok(Self { hash: Some(format!("{hash:016x}")), path, lines, copies, between, commit })
    }

    /// The citation with its lines where they are in `source`, or `None` if they have changed.
    pub fn found_in(&self, source: &Source) -> Option<Self> {
        let Some(hash) = &self.hash else { return Some(self.clone()) };
        let hash = u64::from_str_radix(hash, 16).ok()?;
        let Some((first, last)) = self.lines else { return (Source::hash_of(&source.0) == hash).then(|| self.clone()) };
        let len = last + 1 - first;
        let places = source.places(hash, len);
        let nearest = *places.iter().min_by_key(|place| place.abs_diff(first))?;
        // What is found elsewhere may be a look-alike, if there is a copy fewer or other lines stand in the old surroundings.
        let is_framed = |first: &usize| self.between.is_some() && source.frame_of(*first, len) == self.between;
        let was_replaced =
            || !places.iter().any(is_framed) && (1..=source.0.len() + 1 - len).any(|first| is_framed(&first));
        (nearest == first || (places.len() >= self.copies && !was_replaced()))
            .then(|| Self { lines: Some((nearest, nearest + last - first)), ..self.clone() })
    }

    /// Whether it cites some of the same place as an older one, and so brings that up to date.
    pub(super) fn renews(&self, older: &Self) -> bool {
        let overlaps = self.lines.zip(older.lines).is_none_or(|(new, old)| new.0 <= old.1 && old.0 <= new.1);
        self.path == older.path && (overlaps || self.hash == older.hash)
    }

    /// False for one that could not have been made here, such as one that leads out of the repo.
    pub fn is_sound(&self) -> bool {
        let is_plain = |part: &str| !["", ".", ".."].contains(&part) && !part.eq_ignore_ascii_case(".git");
        self.path.split('/').all(is_plain)
            && !self.path.contains('\0')
            && self.lines.is_none_or(|(first, last)| 1 <= first && first <= last && last <= u32::MAX as usize)
    }
}

impl fmt::Display for Citation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let path = self.path.replace('\n', " ");
        match self.lines {
            None => f.write_str(&path),
            Some((first, last)) if first == last => write!(f, "{path}:{first}"),
            Some((first, last)) => write!(f, "{path}:{first}-{last}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn now_at(cited: &str, then: &str, now: &str) -> Option<String> {
        let (path, lines) = Citation::split(cited);
        let citation = Citation::new(path.into(), lines, &Source::new(then.as_bytes()), None).unwrap();
        citation.found_in(&Source::new(now.as_bytes())).map(|found| found.to_string())
    }

    #[test]
    fn moved_lines_hold_and_changed_lines_do_not() {
        assert_eq!(now_at("f:2-3", "a\nb\nc\n", "new\r\na\r\nb \r\nc").as_deref(), Some("f:3-4"));
        assert_eq!(now_at("f:2-3", "a\nb\nc\n", "a\nb\nC\n"), None);
        assert_eq!(now_at("f:2-3", "a\nb\nc\n", "a\nc\nb\n"), None);
        assert_eq!(now_at("f:2-3", "a\nb\nc\n", "b"), None);
        assert_eq!(now_at("f", "a\nb\n", "\u{feff}a\r\nb\r\n").as_deref(), Some("f"));
        assert_eq!(now_at("f", "a\nb\n", "a\nb\nc\n"), None);
    }

    #[test]
    fn a_look_alike_does_not_stand_in_for_a_changed_line() {
        assert_eq!(now_at("f:2", "a:\nthree\nb:\nfive\n", "a:\nfive\nb:\nthree\n"), None);
        assert_eq!(now_at("f:1", "ten\nx\nten\n", "twenty\nx\nten\n"), None);
        assert_eq!(now_at("f:1", "ten\nx\nten\n", "ten\nx\ntwenty\n").as_deref(), Some("f:1"));
    }
}
