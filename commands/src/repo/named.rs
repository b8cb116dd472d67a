//! Finding the files and symbols that a sentence names.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use git2::StatusOptions;
use regex::Regex;
use reverie_core::memory::Citation;
use reverie_core::memory::reply::Mentions;

use super::Checkout;
use crate::files;

const MAX_CITED: usize = 4;
/// Larger files are data or generated.
const MAX_SOURCE_BYTES: u64 = 1 << 20;
const MAX_SEARCHED_BYTES: usize = 256 << 20;

static DECLARES: LazyLock<Regex> = LazyLock::new(|| {
    let keyword = "def|fn|func|fun|function|class|struct|enum|interface|type|trait|const|let|var|val|static|mod|module|table|exists|define|func \\([^)]*\\)";
    Regex::new(&format!(r"(?i-u:\b)(?i:{keyword})\*? +(mut )?$")).expect("a valid pattern")
});

/// Where a symbol is, and how sure it is that this is its definition.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Sighting {
    strength: Strength,
    path: String,
    line: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Declared,
    /// A key, a field, a method or an assignment.
    Bound,
    /// A name in capitals, such as a variable of the environment, which nothing declares.
    Used,
}

fn strength(before: &str, symbol: &str, after: &str) -> Option<Strength> {
    let after = after.trim_start_matches(['"', '\'', '?', ' ']).trim_end();
    let is_method = after.starts_with('(') && after.ends_with('{') && before.chars().all(|c| !"=(.".contains(c));
    if DECLARES.is_match(before) {
        Some(Strength::Declared)
    } else if is_method || (after.starts_with([':', '=']) && !before.contains(char::is_alphanumeric)) {
        Some(Strength::Bound)
    } else {
        (!symbol.contains(char::is_lowercase) && symbol.contains('_')).then_some(Strength::Used)
    }
}

/// For the sentences of one reply. The repo is read once, and only if a symbol has to be found.
pub struct Finder<'a> {
    checkout: &'a Checkout,
    cwd: &'a Path,
    /// Where the reply was given, which may not be the branch that is checked out now.
    branch: &'a str,
    symbols: Vec<&'a str>,
    paths: OnceCell<Vec<String>>,
    sightings: OnceCell<HashMap<String, Vec<Sighting>>>,
}

impl<'a> Finder<'a> {
    pub fn new(checkout: &'a Checkout, cwd: &'a Path, branch: &'a str, all: &[Mentions<'a>]) -> Self {
        let symbols = all.iter().flat_map(|mentions| &mentions.symbols).copied().collect();
        Self { checkout, cwd, branch, symbols, paths: OnceCell::new(), sightings: OnceCell::new() }
    }

    /// The code that they name, and whether one of them is a path that the repo lacks.
    pub fn cite(&self, mentions: &Mentions) -> (Vec<Citation>, bool) {
        let (mut cited, mut is_one_missing, mut stems) = (Vec::new(), false, Vec::new());
        for path in &mentions.paths {
            match self.file(path) {
                Some(file) => {
                    cited.push(file);
                    stems.extend(Citation::split(path).0.split('.'));
                }
                None => is_one_missing |= path.contains('/') && !path.starts_with('/'),
            }
        }
        for symbol in mentions.symbols.iter().filter(|symbol| !stems.contains(symbol)) {
            let Some(seen) = self.sightings.get_or_init(|| self.search()).get(*symbol) else { continue };
            let in_cited = seen.iter().find(|each| cited.iter().any(|file| file.path == each.path));
            // A name that is defined twice says nothing of which is meant.
            let only = || seen.first().filter(|best| seen.get(1).is_none_or(|next| next.strength > best.strength));
            let Some(Sighting { path, line, .. }) = in_cited.or_else(only) else { continue };
            // The line of a symbol outlasts an edit elsewhere in its file.
            cited.retain(|file| file.path != *path || file.lines.is_some());
            cited.extend(self.checkout.cite(&self.checkout.root, &format!("{path}:{line}")));
        }
        cited.dedup();
        cited.truncate(MAX_CITED);
        (cited, is_one_missing)
    }

    fn file(&self, named: &str) -> Option<Citation> {
        let (path, _) = Citation::split(named);
        let cite = |path: &str, lines: &str| self.checkout.cite(self.cwd, &format!("{path}{lines}")).ok();
        let with_or_without_lines = |whole: &str| cite(whole, &named[path.len()..]).or_else(|| cite(whole, ""));
        let by_its_end = || {
            let mut fitting = self.paths().iter().filter(|whole| Path::new(whole).ends_with(path));
            fitting.next().filter(|_| fitting.next().is_none()).and_then(|whole| with_or_without_lines(whole))
        };
        let on_branch = || (self.branch != self.checkout.branch).then(|| self.checkout.cite_on(self.branch, path))?;
        on_branch().or_else(|| with_or_without_lines(path)).or_else(by_its_end)
    }

    /// Those that git tracks, and new ones that it does not ignore.
    fn paths(&self) -> &[String] {
        self.paths.get_or_init(|| {
            let mut options = StatusOptions::new();
            options
                .include_untracked(true)
                .recurse_untracked_dirs(true)
                .include_unmodified(true)
                .exclude_submodules(true);
            let statuses = self.checkout.repository.statuses(Some(&mut options));
            let all = statuses.iter().flat_map(|statuses| statuses.iter());
            all.filter_map(|entry| Some(entry.path().ok()?.to_owned())).collect()
        })
    }

    fn search(&self) -> HashMap<String, Vec<Sighting>> {
        let names: Vec<_> = self.symbols.iter().map(|symbol| regex::escape(symbol)).collect();
        let (mut found, mut searched) = (HashMap::<_, Vec<_>>::new(), 0);
        let Ok(any) = Regex::new(&format!(r"(?-u:\b)({})(?-u:\b)", names.join("|"))) else { return found };
        for path in self.paths().iter().filter(|path| !path.ends_with(".md")) {
            let whole = self.checkout.root.join(path);
            let is_source = whole.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_SOURCE_BYTES);
            let Some(Ok(text)) = is_source.then(|| files::read_text(&whole, MAX_SOURCE_BYTES)) else { continue };
            searched += text.len();
            if searched > MAX_SEARCHED_BYTES {
                break;
            }
            let lines = any.is_match(&text).then(|| text.lines().zip(1..)).into_iter().flatten();
            for (code, line) in lines.filter(|(code, _)| code.len() < 500) {
                for name in any.find_iter(code) {
                    let strength = strength(&code[..name.start()], name.as_str(), &code[name.end()..]);
                    let sighting = strength.map(|strength| Sighting { strength, path: path.clone(), line });
                    found.entry(name.as_str().to_owned()).or_default().extend(sighting);
                }
            }
        }
        found.values_mut().for_each(|seen| seen.sort());
        found
    }
}
