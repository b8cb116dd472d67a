//! Where a caller is, and telling the log what git has done there meanwhile.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reverie_core::event::Event;
use reverie_core::memory::{Rename, Repo, Viewpoint, Witness, id_from, identify};
use reverie_core::{Error, Result};

use super::Desk;
use crate::daemon::{Context, now_ms};
use crate::repo::Checkout;

/// Some file systems keep times no finer than this.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

pub struct Place {
    pub checkout: Checkout,
    /// `None` for a repo that memory has never heard of.
    pub repo: Option<usize>,
}

impl Place {
    pub fn viewpoint(place: Option<&Self>) -> Viewpoint<'_> {
        place.map_or_default(|place| Viewpoint { repo: place.repo, branch: &place.checkout.branch })
    }
}

impl Desk {
    /// For a command that only reads. `None` outside any repo.
    pub fn place(&mut self, cx: &Context) -> Result<Option<Place>> {
        Checkout::around(&cx.caller.cwd).map(|checkout| self.settle(cx, checkout, false)).transpose()
    }

    /// For a command that needs a repo.
    fn repo_place(&mut self, cx: &Context) -> Result<Place> {
        self.settle(cx, Checkout::require(&cx.caller.cwd)?, true)
    }

    /// The checkout and its repo, which must have memory on.
    pub fn enabled_place(&mut self, cx: &Context) -> Result<(Checkout, usize)> {
        let Place { checkout, repo } = self.repo_place(cx)?;
        match repo.filter(|_| self.memory.is_on(repo)) {
            Some(repo) => Ok((checkout, repo)),
            None => Err(Error::refused(format!("memory is not on for {}", checkout.root.display()), "reverie enable")),
        }
    }

    /// The caller's repo, which memory must know of.
    pub fn known_repo(&mut self, cx: &Context) -> Result<usize> {
        let Place { checkout, repo } = self.repo_place(cx)?;
        repo.ok_or_else(|| Error::refused(format!("{} has no memory", checkout.root.display()), "reverie repos"))
    }

    /// The caller's repo, which memory learns of if it is new.
    pub fn adopt(&mut self, cx: &Context) -> Result<(Checkout, usize)> {
        let Place { checkout, repo } = self.repo_place(cx)?;
        if repo.is_none() {
            let news = self.news(&Repo { id: id_from(fastrand::u128(..)), ..Repo::default() }, &checkout, true);
            self.record(cx, news)?;
        }
        Ok((checkout, repo.unwrap_or(self.memory.repos.len().saturating_sub(1))))
    }

    pub fn settle(&mut self, cx: &Context, checkout: Checkout, is_thorough: bool) -> Result<Place> {
        let (repo, began) = (identify(&self.memory.repos, &checkout), SystemTime::now());
        if let Some(repo) = repo {
            self.record(cx, self.news(&self.memory.repos[repo], &checkout, is_thorough))?;
            self.scanned.insert(checkout.site().git_dir.clone(), began - CLOCK_GRAIN);
        }
        Ok(Place { checkout, repo })
    }

    fn news(&self, known: &Repo, checkout: &Checkout, is_thorough: bool) -> Vec<Event> {
        let (site, at) = (checkout.site(), self.memory.repo(&known.id));
        let is_new_site = !known.sites.contains(site);
        // The clock may have been set back since.
        let scanned = self.scanned.get(&site.git_dir).filter(|then| !is_new_site && then.elapsed().is_ok());
        let renames = checkout.renames(scanned.copied().unwrap_or(UNIX_EPOCH));
        let mut seen = Repo { name: checkout.name(), sites: vec![site.clone()], renames, ..Repo::default() };
        if is_new_site || known.commits.is_empty() || (is_thorough && !known.has_history_in(checkout)) {
            seen.commits.extend(checkout.root_commit());
        }
        if is_new_site || is_thorough {
            seen.remotes = checkout.remotes().to_vec();
        }
        let news = known.news(&seen);
        let mut renames = news.as_ref().map_or_default(|news| news.renames.clone());
        if known.commits.is_empty() && !is_new_site {
            renames.extend(self.unborn_renames(at, checkout));
        }
        let moves = at.filter(|_| !renames.is_empty()).map(|repo| self.memory.follow(repo, &renames, now_ms()));
        news.map(Event::from).into_iter().chain(moves.into_iter().flatten()).collect()
    }

    /// Before the first commit there is one branch, and git keeps no log of the names that it has had.
    fn unborn_renames(&self, repo: Option<usize>, checkout: &Checkout) -> Vec<Rename> {
        let of_repo = self.memory.conclusions.iter().filter(|conclusion| Some(conclusion.repo) == repo);
        let names: BTreeSet<_> = of_repo.flat_map(|conclusion| &conclusion.branches).map(|(name, _)| name).collect();
        let rename =
            |from: &String| Rename { from: from.clone(), to: checkout.branch.clone(), at_seconds: now_ms() / 1000 };
        names.into_iter().filter(|name| !checkout.has_branch(name)).map(rename).collect()
    }

    /// Follows what git has done in every repo that can be reached.
    pub fn settle_all(&mut self, cx: &Context) -> Result<()> {
        let sites: Vec<_> = self.memory.repos.iter().flat_map(|repo| repo.sites.clone()).collect();
        let mut checkouts = sites.chunks(1).filter_map(|site| Checkout::all_at(site).into_iter().next());
        checkouts.try_for_each(|checkout| self.settle(cx, checkout, true).map(drop))
    }
}
