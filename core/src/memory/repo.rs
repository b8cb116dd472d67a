//! What is known of a repo, and whether a checkout is that repo.

use serde::{Deserialize, Serialize};

use super::RepoId;

/// As an event, it holds only what was not known before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Repo {
    #[serde(rename = "repo")]
    pub id: RepoId,
    pub name: String,
    /// Commits that only its checkouts have: as a rule, its first.
    pub commits: Vec<String>,
    /// Where it was cloned from, as [`remote_name`] spells it or as the path of a git folder.
    pub remotes: Vec<String>,
    pub sites: Vec<Site>,
    /// The branch renames that have been followed.
    pub renames: Vec<Rename>,
    /// `None` until someone has decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// An agent has been told to ask whether to turn it on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub asked: bool,
}

/// A place where the repo was seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// The git folder that all worktrees share.
    pub git_dir: String,
    /// Stays the same when that folder moves, and differs for a new one in its place.
    pub marker: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rename {
    pub from: String,
    pub to: String,
    pub at_seconds: i64,
}

/// What git and the file system say of one checkout. The costlier questions are asked only when needed.
pub trait Witness {
    fn site(&self) -> &Site;
    fn remotes(&self) -> &[String];
    fn has_commit(&self, id: &str) -> bool;
    /// Whether one of its remotes, of any name, is this one. A fork has the original as `upstream`.
    fn fetches_from(&self, remote: &str) -> bool;
    /// The remotes that some other checkout has now, or `None` if it is no longer where it was seen.
    fn remotes_at(&self, site: &Site) -> Option<Vec<String>>;
}

crate::texts!(Repo { ; id, name, commits, remotes, sites, renames, enabled, asked });

fn is_path(remote: &str) -> bool {
    remote.starts_with('/')
}

pub(super) fn share<T: PartialEq>(ours: &[T], theirs: &[T]) -> bool {
    ours.iter().any(|each| theirs.contains(each))
}

fn beyond<T: Clone + PartialEq>(seen: &[T], known: &[T]) -> Vec<T> {
    seen.iter().filter(|each| !known.contains(each)).cloned().collect()
}

impl Repo {
    /// What `seen` adds to this, if anything.
    pub fn news(&self, seen: &Self) -> Option<Self> {
        let nothing = Self { id: self.id.clone(), ..Self::default() };
        let news = Self {
            name: if self.name.is_empty() { seen.name.clone() } else { String::new() },
            commits: beyond(&seen.commits, &self.commits),
            remotes: beyond(&seen.remotes, &self.remotes),
            sites: beyond(&seen.sites, &self.sites),
            renames: beyond(&seen.renames, &self.renames),
            enabled: seen.enabled.filter(|_| self.enabled.is_none()),
            ..nothing.clone()
        };
        (news != nothing).then_some(news)
    }

    pub(super) fn learn(&mut self, news: &Self) {
        self.name.push_str(if self.name.is_empty() { &news.name } else { "" });
        self.commits.extend_from_slice(&news.commits);
        self.remotes.extend_from_slice(&news.remotes);
        self.sites.extend_from_slice(&news.sites);
        self.renames.extend_from_slice(&news.renames);
        self.enabled = self.enabled.or(news.enabled);
        self.asked |= news.asked;
    }

    /// For someone else: without this machine's paths, or its user's choice to turn memory on.
    pub(super) fn portable(&self) -> Self {
        let remotes = self.hosted_remotes().cloned().collect();
        Self { remotes, sites: vec![], renames: vec![], enabled: None, asked: false, ..self.clone() }
    }

    pub fn hosted_remotes(&self) -> impl Iterator<Item = &String> {
        self.remotes.iter().filter(|remote| !is_path(remote))
    }

    /// Projects made from one template have one first commit, so history counts only if the two are not hosted apart.
    pub fn may_be_cloned_as(&self, checkout: &impl Witness) -> bool {
        let is_hosted =
            self.hosted_remotes().next().is_some() && checkout.remotes().iter().any(|remote| !is_path(remote));
        self.has_history_in(checkout)
            && (!is_hosted || self.hosted_remotes().any(|remote| checkout.fetches_from(remote)))
    }

    pub fn has_history_in(&self, checkout: &impl Witness) -> bool {
        self.commits.iter().any(|commit| checkout.has_commit(commit))
    }
}

/// Which of `repos` the checkout is, by the strongest evidence that there is.
pub fn identify(repos: &[Repo], checkout: &impl Witness) -> Option<usize> {
    let here = checkout.site();
    let same_folder = |repo: &Repo| here.marker.is_some() && repo.sites.iter().any(|site| site.marker == here.marker);
    let same_place = |repo: &Repo| {
        let mut sites = repo.sites.iter().filter(|site| site.git_dir == here.git_dir);
        sites.any(|site| {
            repo.has_history_in(checkout)
                || (site.marker.is_none() && (repo.commits.is_empty() || here.marker.is_some()))
        })
    };
    let stands = |site: &Site| checkout.remotes_at(site).is_some();
    let cloned = |repo: &Repo| {
        let is_origin =
            |site: &Site| checkout.remotes().contains(&site.git_dir) && (stands(site) || repo.has_history_in(checkout));
        let is_linked = |remotes: &[String]| {
            share(remotes, checkout.remotes()) || (remotes.contains(&here.git_dir) && repo.has_history_in(checkout))
        };
        // A project that was given another origin is no longer the starter kit that it was cloned from.
        let is_still_linked = || {
            let now: Vec<_> = repo.sites.iter().filter_map(|site| checkout.remotes_at(site)).collect();
            now.is_empty() || is_linked(&now.concat())
        };
        (is_linked(&repo.remotes) && is_still_linked()) || repo.sites.iter().any(is_origin)
    };
    let same_history = |repo: &Repo| repo.may_be_cloned_as(checkout) && !repo.sites.iter().any(stands);
    let tests: [&dyn Fn(&Repo) -> bool; 4] = [&same_folder, &same_place, &cloned, &same_history];
    tests.into_iter().find_map(|test| repos.iter().position(test))
}

/// `host/owner/name`, whatever the protocol and credentials. `None` for a path.
pub fn remote_name(address: &str) -> Option<String> {
    let parsed = match address.split_once(':') {
        Some((_, rest)) if rest.starts_with("//") => url::Url::parse(address),
        Some((host, path)) if !host.contains('/') => url::Url::parse(&format!("ssh://{host}/{path}")),
        _ => return None,
    };
    let url = parsed.ok()?;
    Some(format!("{}/{}", url.host_str()?, url.path().trim_matches('/').trim_end_matches(".git")).to_lowercase())
}
