use std::path::{Path, PathBuf};

use reverie_core::page::Action;
use reverie_core::plan::Step;
use reverie_core::recording::{Move, Passage, Recording};
use reverie_core::spec::Spec;
use reverie_core::text::{clip, one_line, quoted};
use reverie_core::{Error, Result};
use reverie_projections::playwright;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cmd::run::test::recording::path_beside;
use crate::command::Done;
use crate::daemon::Context;
use crate::shelf::{Retold, Shelf, Stored};
use crate::{files, project};

/// Turn a run into a spec with its recording, or into a Playwright test
///
/// Example: reverie runs export last --format playwright --out login.spec.ts
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A run's id, or `last`
    run: String,
    /// What to make of it
    #[arg(long, default_value = "spec", value_parser = ["spec", "playwright"])]
    format: String,
    /// A new file [default: the run's name, in .reverie/specs or for Playwright here]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The test's title [default: that of the run's plan, or else of its first page]
    #[arg(long)]
    title: Option<String>,
    /// Replace the file if it is there
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self, cx: &Context, shelf: &Shelf) -> Result<Done> {
        let stored = shelf.open(&self.run)?;
        let (mut retold, id, is_spec) = (stored.retell()?, &stored.detail.run.id, self.format == "spec");
        let refuse = |n: usize, text: &str, why: &str, hint: &str| {
            Error::refused(format!("{id} cannot be exported: step {n}, {}: {why}", quoted(&clip(text, 80))), hint)
        };
        if let Some((step, n)) = retold.steps.iter().zip(1..).find(|(step, _)| !step.is_whole) {
            return Err(refuse(n, &step.text, "the run did not get to the end of it", "export a run that did"));
        }
        retold.steps.retain(|step| !step.moves.is_empty() || Step::new(0, &step.text).admin);
        if retold.steps.is_empty() {
            return Err(Error::refused(format!("{id} did nothing on a page"), "reverie runs list"));
        }
        let name = id.replace('~', "-").trim_end_matches("-0").to_owned();
        let usual = if is_spec {
            cx.project().join(project::FOLDER).join(format!("specs/{name}.md"))
        } else {
            format!("{name}.spec.js").into()
        };
        let path = files::absolute(&cx.caller.cwd, &self.out.unwrap_or(usual));
        let first_page = stored.events.iter().find_map(|each| {
            if let reverie_core::event::Event::Acted(acted) = &each.event { acted.effect.as_ref() } else { None }
        });
        let known = stored
            .detail
            .plan
            .as_ref()
            .map(|plan| &plan.title)
            .or(first_page.map(|page| &page.title))
            .filter(|title| !title.is_empty());
        let title = one_line(self.title.as_ref().or(known).unwrap_or(&name));

        let written = if is_spec {
            let (spec, recording) = as_spec(&stored, retold, &title, &path)?;
            vec![(path.clone(), spec), (path_beside(&path), recording.to_json())]
        } else {
            if let Some((step, n)) = retold.steps.iter().zip(1..).find(|(step, _)| Step::new(0, &step.text).admin) {
                return Err(refuse(n, &step.text, "it is work for a terminal", "export it with --format spec"));
            }
            let passages: Vec<_> =
                retold.steps.into_iter().map(|step| Passage { step: step.text, moves: step.moves }).collect();
            let source = playwright::write(&title, &retold.start, &stored.started.setup, &passages);
            vec![(
                path.clone(),
                source.map_err(|(n, text)| {
                    refuse(n, &text, "Playwright has nothing for it", "export it with --format spec")
                })?,
            )]
        };
        if let Some((taken, _)) = written.iter().find(|(path, _)| !self.force && path.exists()) {
            return Err(Error::refused(
                format!("{} exists already", taken.display()),
                "give another --out, or add --force",
            ));
        }
        written.iter().try_for_each(|(path, text)| files::replace(path, text))?;
        let paths: Vec<_> = written.iter().map(|(path, _)| format!("wrote {}", path.display())).collect();
        let facts = json!({ "path": path, "recording": written.get(1).map(|(path, _)| path) });
        Ok(Done::new(paths.join("\n"), facts))
    }
}

fn as_spec(stored: &Stored, mut retold: Retold, title: &str, path: &Path) -> Result<(String, Recording)> {
    // A spec names a file from its own folder, so that it works in another checkout.
    let (folder, recorded_from) = (
        path.with_file_name(""),
        Path::new(stored.detail.run.source.as_deref().unwrap_or_default()).with_file_name(""),
    );
    let near = |file: &String| {
        pathdiff::diff_paths(recorded_from.join(file), &folder).map_or(file.clone(), |path| path.display().to_string())
    };
    for step in &mut retold.steps {
        for each in &mut step.moves {
            if let Move::Act(deed) = each
                && let Action::Upload { files } = &mut deed.action
            {
                *files = files.iter().map(near).collect();
            }
        }
        step.reword(&[]);
    }
    let setup = &stored.started.setup;
    let settings = [
        ("url", Some(retold.start)),
        ("viewport", setup.viewport.clone()),
        ("locale", setup.locale.clone()),
        ("timezone", setup.timezone.clone()),
        ("dialogs", setup.dialogs.clone()),
        ("state", setup.state.as_ref().map(near)),
    ];
    let front_matter: String =
        settings.iter().filter_map(|(key, value)| Some(format!("{key}: {}\n", one_line(value.as_ref()?)))).collect();
    let list = |steps: &[crate::shelf::RetoldStep]| {
        steps.iter().zip(1..).map(|(step, n)| format!("{n}. {}\n", step.text.replace('\n', " "))).collect::<String>()
    };
    let (own, teardown) = retold.steps.split_at(retold.steps.len().saturating_sub(retold.teardown));
    let teardown = if teardown.is_empty() { String::new() } else { format!("\n## Teardown\n{}", list(teardown)) };
    let spec = format!(
        "---\n{front_matter}---\n# {}\n\n## Steps\n{}{teardown}",
        reverie_projections::walkthrough::escaped(title),
        list(own)
    );
    // A step is found in the recording by its words as they read back.
    let passages = Spec::parse(&spec)?
        .plan
        .steps
        .into_iter()
        .zip(retold.steps)
        .map(|(step, retold)| Passage { step, moves: retold.moves });
    Ok((spec, Recording { steps: passages.filter(|passage| !passage.moves.is_empty()).collect() }))
}
