//! Finding the specs, and refusing what is wrong with them before any browser starts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use reverie_core::event::PlanLoaded;
use reverie_core::page::Action;
use reverie_core::plan::Step;
use reverie_core::redact::{Redactor, is_secret_name};
use reverie_core::run::session_name_from;
use reverie_core::variables::{self, Variables};
use reverie_core::{Error, Result};
use reverie_driver::resolve_url;
use reverie_pilot::step::{self, Instruction};

use super::Args;
use crate::cmd::plan::spec;
use crate::daemon::Context;
use crate::files::cannot;
use crate::project;

pub struct Prepared {
    /// As the user would write it.
    pub path: PathBuf,
    pub session_name: String,
    pub plan: PlanLoaded,
    pub url: url::Url,
    pub variables: Variables,
}

impl Prepared {
    /// A variable that is named like a secret is masked from the start, wherever it is typed.
    pub fn learn_secrets(&self, redactor: &mut Redactor) {
        for (name, value) in self.variables.0.iter().filter(|(name, _)| is_secret_name(name)) {
            redactor.learn(Some(name), value);
        }
    }
}

pub fn all(cx: &Context, args: &Args) -> Result<Vec<Prepared>> {
    let assignment = |text: &String| match text.split_once('=') {
        Some((name, value)) if variables::is_name(name) => Ok((name.to_owned(), value.to_owned())),
        _ => Err(Error::refused("a --var is not NAME=VALUE", "write it as --var USER=ada")),
    };
    let given = args.variables.iter().map(assignment).collect::<Result<_>>()?;
    let default = [cx.project().join(project::FOLDER).join("specs")];
    let (roots, mut paths) = (if args.specs.is_empty() { &default[..] } else { &args.specs }, Vec::new());
    for root in roots {
        let (path, before) = (cx.caller.cwd.join(root), paths.len());
        if path.is_dir() {
            collect(&path, &mut paths)?;
        } else if !args.specs.is_empty() {
            paths.push(path);
        }
        if paths.len() == before {
            return Err(Error::refused(format!("there is no spec in {}", root.display()), "reverie test <SPEC.md>"));
        }
    }
    paths.iter().map(|path| one(cx, args, path.strip_prefix(&cx.caller.cwd).unwrap_or(path), &given)).collect()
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
        } else if name.ends_with(".md") || name.ends_with(".markdown") {
            specs.push(entry.path());
        }
    }
    Ok(())
}

fn one(cx: &Context, args: &Args, path: &Path, given: &BTreeMap<String, String>) -> Result<Prepared> {
    let refuse = |problem: &str, hint: &str| Error::refused(format!("{}: {problem}", path.display()), hint);
    let spec = spec::read(cx, path)?;
    let steps: Vec<_> = spec.plan.steps.iter().filter(|text| !Step::new(0, text).admin).collect();

    // Expectations that are written down and never checked would make a pass mean less than it seems to.
    let is_check = |clause: &step::Clause| matches!(clause.instruction, Instruction::Check(_));
    for (heading, items) in &spec.unread {
        let has_check = items.iter().any(|item| step::parse(item).is_ok_and(|clauses| clauses.iter().any(is_check)));
        if has_check || ["expect", "assert"].iter().any(|word| heading.to_lowercase().starts_with(word)) {
            let problem = format!("the section '{heading}' lists expectations, and only Steps is run");
            return Err(refuse(
                &problem,
                "move them under '## Steps', or under '## Evidence' if they are only for people",
            ));
        }
    }

    let spec_url = spec.url.as_ref().filter(|_| args.url.is_none());
    let mut values = BTreeMap::new();
    for name in steps.iter().copied().chain(spec_url).flat_map(|text| variables::names_in(text)) {
        let fresh = || (name == "UNIQUE").then(|| std::iter::repeat_with(fastrand::lowercase).take(10).collect());
        let value = given.get(name).cloned().or_else(fresh).or(cx.settings()?.variable(name).map(str::to_owned));
        let unset = || {
            refuse(
                &format!("{} has no value", variables::reference(name)),
                &format!("set {name} in the environment, or add --var {name}=VALUE"),
            )
        };
        values.insert(name.to_owned(), value.ok_or_else(unset)?);
    }
    let variables = Variables(values);

    // A step that is not understood may be the one that checks. It stops the run by itself when it is reached.
    let readings: Vec<_> = steps.iter().map(|text| step::parse(text).ok()).collect();
    if !readings.iter().any(|clauses| clauses.as_ref().is_none_or(|clauses| clauses.iter().any(is_check))) {
        return Err(refuse(
            "the spec checks nothing, so it could not fail",
            "end a step with: Check that the page shows '...'",
        ));
    }

    let opens_first = || match &readings.first()?.as_ref()?.first()?.instruction {
        Instruction::Act { action: Action::Goto { url }, .. } => {
            Some(variables.expand(url)).filter(|url| url.contains("://"))
        }
        _ => None,
    };
    let url = args.url.clone().or(spec_url.map(|url| variables.expand(url))).or_else(opens_first);
    let url = url.ok_or_else(|| {
        refuse("the spec does not say where to start", "add --url <URL>, or `url:` to its front matter")
    })?;
    let session_name = session_name_from(&path.file_stem().unwrap_or_default().to_string_lossy());
    Ok(Prepared { path: path.to_owned(), session_name, plan: spec.plan, url: resolve_url(&url, "")?, variables })
}
