//! Finding the specs, and refusing what is wrong with them before any browser starts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reverie_core::page::Action;
use reverie_core::plan::Step;
use reverie_core::recording::Move;
use reverie_core::redact::{Redactor, is_secret_name};
use reverie_core::run::session_name_from;
use reverie_core::spec::Spec;
use reverie_core::variables::{self, UNIQUE, Variables, names_within};
use reverie_core::{Error, Result};
use reverie_driver::resolve_url;
use reverie_pilot::step::{self, Clause, Instruction};

use super::{Args, recording};
use crate::cmd::page::parse_seconds;
use crate::cmd::plan::spec;
use crate::daemon::Context;
use crate::files::{self, cannot};
use crate::project;
use crate::runner::uploads::{check_upload, check_uploads_of};
use crate::runner::variables::{Given, saved_in};
use crate::runner::{How, Job, start_page};

const TIME_LIMIT: Duration = Duration::from_secs(300);

/// A step's clauses, if it is understood.
type Reading = Option<Vec<Clause>>;

pub struct Prepared {
    /// As the user would write it.
    pub path: PathBuf,
    /// Its own, and those that it includes.
    pub files: Vec<PathBuf>,
    pub job: Job,
}

impl Prepared {
    /// Another try must not trip over what the last one made.
    pub fn renew_unique(&mut self, cx: &Context, args: &Args) -> Result<()> {
        let variables = &mut self.job.variables;
        variables
            .0
            .remove(UNIQUE)
            .map_or(Ok(()), |_| Given::parse(&args.flags.variables)?.require(cx, UNIQUE, variables))
    }
}

pub fn roots(cx: &Context, args: &Args) -> Vec<PathBuf> {
    match &args.specs[..] {
        [] => vec![cx.project().join(project::FOLDER).join("specs")],
        named => named.iter().map(|root| files::absolute(&cx.caller.cwd, root)).collect(),
    }
}

pub fn all(cx: &Context, args: &Args) -> Result<Vec<Prepared>> {
    let (given, roots, mut paths) = (Given::parse(&args.flags.variables)?, roots(cx, args), Vec::new());
    for root in &roots {
        let before = paths.len();
        if root.is_dir() {
            collect(root, &mut paths)?;
        } else if !args.specs.is_empty() {
            paths.push(root.clone());
        }
        if paths.len() == before {
            return Err(Error::refused(format!("there is no spec in {}", root.display()), "reverie test <SPEC.md>"));
        }
    }
    let (mut specs, mut shared, mut seen) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for whole in paths.into_iter().filter(|path| seen.insert(path.clone())) {
        let (path, mut files) = (whole.strip_prefix(&cx.caller.cwd).unwrap_or(&whole).to_owned(), Vec::new());
        let spec = spec::read_including(cx, &path, &mut Vec::new(), &mut files)?;
        shared.extend(files.iter().cloned());
        files.push(whole);
        specs.push((path, files, spec));
    }
    // Steps that are there to be included are no spec by themselves, unless they say where to start or are named.
    specs.retain(|(_, files, spec)| {
        files.last().is_some_and(|own| !shared.contains(own) || spec.url.is_some() || roots.contains(own))
    });
    let (share, shares) = args.shard.unwrap_or((1, 1));
    let prepare = |(path, files, spec): (PathBuf, _, _)| {
        let named = |error: Error| Error { message: format!("{}: {}", path.display(), error.message), ..error };
        Ok(Prepared { job: job(cx, args, &path, spec, &given).map_err(named)?, files, path })
    };
    specs.into_iter().skip(share - 1).step_by(shares).map(prepare).collect()
}

pub fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ["md", "markdown"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

fn collect(folder: &Path, specs: &mut Vec<PathBuf>) -> Result<()> {
    let entries = std::fs::read_dir(folder).and_then(|entries| entries.collect::<std::io::Result<Vec<_>>>());
    let mut entries = entries.map_err(cannot("read", folder))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') || name == "readme.md" || name == "node_modules" {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            collect(&entry.path(), specs)?;
        } else if is_markdown(&entry.path()) {
            specs.push(entry.path());
        }
    }
    Ok(())
}

fn is_check(clause: &Clause) -> bool {
    matches!(clause.instruction, Instruction::Check(..))
}

fn job(cx: &Context, args: &Args, path: &Path, mut spec: Spec, given: &Given) -> Result<Job> {
    check_sections(&spec)?;
    let folder = files::absolute(&cx.caller.cwd, path).with_file_name("");
    let readings: Vec<Reading> = spec.plan.steps.iter().map(|text| step::parse(text).ok()).collect();
    let mut variables = variables_of(cx, &spec, &readings, args, given)?;
    let how = how_of(cx, args, path, &spec, &readings, &variables)?;
    for name in how.iter().flat_map(How::moves).flat_map(names_within).filter(|name| name == UNIQUE) {
        given.require(cx, &name, &mut variables)?;
    }

    let own_steps = &spec.plan.steps[..spec.plan.steps.len() - spec.plan.teardown];

    let may_fail = |((text, clauses), how): ((&String, &Reading), &How)| match how {
        _ if Step::new(0, text).admin => false,
        How::Replay(moves) => moves.iter().any(|each| matches!(each, Move::Check { .. })),
        // A step that is not understood may be the one that checks. It stops the run by itself when it is reached.
        _ => clauses.as_ref().is_none_or(|clauses| clauses.iter().any(is_check)),
    };
    if !own_steps.iter().zip(&readings).zip(&how).any(may_fail) {
        return Err(Error::refused(
            "the spec checks nothing, so it could not fail",
            "end a step with: Check that the page shows '...'",
        ));
    }
    readings.iter().flatten().try_for_each(|clauses| check_uploads_of(cx, &folder, clauses, &variables))?;
    for file in how.iter().flat_map(|how| recording::uploads(how.moves())) {
        check_upload(cx, &folder, file, &variables)?;
    }

    let opens_first = || match &readings.first()?.as_ref()?.first()?.instruction {
        Instruction::Act { action: Action::Goto { url }, .. } => {
            Some(variables.expand(url)).filter(|url| url.contains("://"))
        }
        _ => None,
    };
    let own_url = spec.url.as_ref().map(|url| variables.expand(url)).or_else(opens_first);
    let url = match (&args.url, own_url) {
        (Some(url), own) => start_page(url, &own.unwrap_or_default())?,
        (None, Some(own)) => resolve_url(&own, "")?,
        (None, None) => {
            return Err(Error::refused(
                "the spec does not say where to start",
                "add --url <URL>, or `url:` to its front matter",
            ));
        }
    };
    let own_limit = spec
        .timeout
        .as_deref()
        .map(parse_seconds)
        .transpose()
        .map_err(|hint| Error::refused("its timeout is not a time", hint))?;
    spec.setup.state = spec.setup.state.map(|file| folder.join(file).display().to_string());
    Ok(Job {
        session_name: session_name_from(&path.file_stem().unwrap_or_default().to_string_lossy()),
        time_limit: args.spec_timeout.or(own_limit).unwrap_or(TIME_LIMIT),
        is_updating: args.update,
        files_from: folder,
        plan: spec.plan,
        setup: spec.setup,
        how,
        url,
        variables,
    })
}

/// Expectations that are written down and never checked would make a pass mean less than it seems to.
fn check_sections(spec: &Spec) -> Result<()> {
    for (heading, items) in &spec.unread {
        let has_check = items.iter().any(|item| step::parse(item).is_ok_and(|clauses| clauses.iter().any(is_check)));
        if has_check || ["expect", "assert"].iter().any(|word| heading.to_lowercase().starts_with(word)) {
            let problem = format!("the section '{heading}' lists expectations, and only Steps is run");
            return Err(Error::refused(
                problem,
                "move them under '## Steps', or under '## Evidence' if they are only for people",
            ));
        }
    }
    Ok(())
}

fn variables_of(cx: &Context, spec: &Spec, readings: &[Reading], args: &Args, given: &Given) -> Result<Variables> {
    let (mut variables, mut saved) = (Variables::default(), Vec::new());
    let url = spec.url.iter().filter(|_| args.url.is_none()).map(|url| (url, &None));
    for (text, reading) in url.chain(spec.plan.steps.iter().zip(readings)) {
        saved.extend(saved_in(reading.as_deref().unwrap_or_default()));
        for name in variables::names_in(text).filter(|name| !saved.iter().any(|saved| saved == name)) {
            // A command may have variables of its own.
            if !Step::new(0, text).admin || given.value(cx, name)?.is_some() {
                given.require(cx, name, &mut variables)?;
            }
        }
    }
    Ok(variables)
}

/// A step is replayed if the recording has its very words, and does not rest on anything that the spec no longer gives.
fn how_of(
    cx: &Context,
    args: &Args,
    path: &Path,
    spec: &Spec,
    readings: &[Reading],
    variables: &Variables,
) -> Result<Vec<How>> {
    // The recording knows a step as the log did, with its secrets masked.
    let (mut masked, mut redactor) = (spec.plan.steps.clone(), Redactor::default());
    crate::runner::learn_secrets(&mut redactor, &spec.plan, variables);
    redactor.redact(&mut masked);
    let saved: Vec<_> = readings.iter().flatten().flat_map(|clauses| saved_in(clauses)).collect();
    let mut how = Vec::new();
    for ((text, reading), moves) in masked.iter().zip(readings).zip(recording::read(cx, path)?.moves_for(&masked)) {
        let is_named = |name: &String| variables::names_in(text).any(|named| named == name);
        // A secret that the step does not name was masked by chance, as a password of "admin" is in "/admin/".
        let is_known = |name: String| {
            is_named(&name)
                || name == UNIQUE
                || saved.contains(&name)
                || (variables.0.contains_key(&name) && !is_secret_name(&name))
        };
        let has_checks = |moves: &Vec<Move>| {
            moves.iter().any(|each| matches!(each, Move::Check { .. })) || !reading.iter().flatten().any(is_check)
        };
        let moves = moves.filter(|moves| {
            !Step::new(0, text).admin && has_checks(moves) && names_within(moves).into_iter().all(is_known)
        });
        if !args.flags.allow_admin
            && moves.iter().flatten().filter_map(Move::deed).any(|deed| matches!(deed.action, Action::Cdp { .. }))
        {
            return Err(Error::refused(
                "its recording sends raw protocol commands, which reach beyond the page",
                "read it, then add --allow-admin",
            ));
        }
        how.push(moves.map_or(How::Decide, How::Replay));
    }
    Ok(how)
}
