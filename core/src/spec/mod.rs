//! Reading a Markdown spec into a plan.

mod markdown;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use markdown::{Document, Kind, Line};
use regex::{Regex, regex};

use crate::event::{PlanLoaded, Setup};
use crate::plan::is_admin;
use crate::text::{clip, fold, one_line, quoted};
use crate::{Error, Result};

pub const MAX_SPEC_BYTES: u64 = 1 << 20;
/// With all that it includes, each as often as it is included.
pub const MAX_INCLUDED_BYTES: usize = 4 << 20;
const MAX_STEPS: usize = 1000;
const MAX_STEP_CHARS: usize = 10_000;

const NOTE_SECTIONS: [&str; 5] = ["Goal", "Fixtures", "Evidence", "Guidance", "Walkthrough"];
const TEARDOWN: &str = "Teardown";
const STEPS_HINT: &str =
    "put a numbered list under a '## Steps' heading, such as: 1. Click Save. Check that the page shows 'Saved'.";

#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    /// The page to start on.
    pub url: Option<String>,
    pub plan: PlanLoaded,
    pub setup: Setup,
    /// The longest that it may take, as written.
    pub timeout: Option<String>,
    /// The heading and list items of each section that means nothing to reverie.
    pub unread: Vec<(String, Vec<String>)>,
}

impl Spec {
    pub fn parse(source: &str) -> Result<Self> {
        let document = Document::parse(source);
        let sections = |name: &'static str| {
            let named = document.headings().filter(move |(_, heading)| is_named(heading, name));
            named.map(|(level, heading)| document.under(level, heading))
        };

        let steps_under = |name| {
            let (mut steps, mut read_up_to) = (Vec::new(), 0);
            for section in sections(name) {
                // A heading inside another of the same name has been read with it.
                if section.last().is_some_and(|last| last.number > read_up_to) {
                    let lines = if name == TEARDOWN { section.iter().collect() } else { without_teardown(section) };
                    steps.extend(list_items(&lines, true)?);
                    read_up_to = section[section.len() - 1].number;
                }
            }
            Ok::<_, Error>(steps)
        };
        let (steps, teardown) = (steps_under("Steps")?, steps_under(TEARDOWN)?);
        if steps.is_empty() {
            return Err(Error::refused(why_no_steps(&document, sections("Steps").next().is_some()), STEPS_HINT));
        }

        let notes = NOTE_SECTIONS.iter().filter_map(|name| {
            let lines: Vec<_> = sections(name).flatten().map(|line| line.text.as_str()).collect();
            Some(one_line(&lines.join(" "))).filter(|text| !text.is_empty()).map(|text| format!("{name}: {text}"))
        });
        let id = document.setting("id");
        let heading = document.headings().find(|(level, heading)| *level == 1 && !is_named(heading, "Steps"));
        let title = heading.map(|(_, heading)| one_line(&heading.text)).or(id.clone()).unwrap_or("Test".to_owned());
        let spec_id = id.or_else(|| id_in(&title));
        let (teardown, steps) = (teardown.len(), within_limit([steps, teardown].concat())?);
        let plan = PlanLoaded { title, spec_id, source: None, steps, notes: notes.collect(), teardown };
        let [url, timeout, viewport, locale, timezone, dialogs, state] =
            ["url", "timeout", "viewport", "locale", "timezone", "dialogs", "state"].map(|key| document.setting(key));
        Ok(Self {
            url,
            plan,
            setup: Setup { viewport, locale, timezone, dialogs, state },
            timeout,
            unread: unread_sections(&document),
        })
    }

    /// Puts the steps of each included spec in the place of the step that names it, and its teardown after this one's.
    pub fn include(&mut self, mut read: impl FnMut(&str) -> Result<Self>) -> Result<()> {
        static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
            let path = r#"[`'"‘“]?(?<path>[^`'"’”()\[\]]+\.(?:md|markdown))[`'"’”]?"#;
            Regex::new(&format!(r"(?i)^include:? +(?:\[[^\]]*\]\()?{path}\)?\.?$")).expect("a valid pattern")
        });
        let own_teardown = self.plan.steps.len() - self.plan.teardown;
        let (mut steps, mut teardown, mut last) = (Vec::new(), Vec::new(), Vec::new());
        for (index, step) in std::mem::take(&mut self.plan.steps).into_iter().enumerate() {
            let list = if index < own_teardown { &mut steps } else { &mut teardown };
            let Some(found) = INCLUDE.captures(&step) else {
                list.push(step);
                continue;
            };
            let mut other = read(&found["path"])?;
            last.splice(0..0, other.plan.steps.split_off(other.plan.steps.len() - other.plan.teardown));
            list.extend(other.plan.steps);
            *list = within_limit(std::mem::take(list))?;
            self.unread.extend(other.unread);
        }
        self.plan.teardown = teardown.len() + last.len();
        self.plan.steps = within_limit([steps, teardown, last].concat())?;
        Ok(())
    }
}

/// A plan from steps given one by one, followed by the lists of any Markdown, or of one section of it.
pub fn plan_from(title: Option<String>, given: &[String], source: &str, section: Option<&str>) -> Result<PlanLoaded> {
    let document = Document::parse(source);
    let (heading, lines) = match section {
        None => (document.headings().next().map(|(_, heading)| heading), &document.lines[..]),
        Some(section) => {
            let wanted = fold(section);
            let begins = |(_, heading): &(usize, &Line)| {
                crate::text::occurrences(&fold(&heading.text), &wanted).next() == Some(0)
            };
            let (level, heading) = document.headings().find(begins).ok_or_else(|| {
                let message = format!("no heading begins with {}{}", quoted(section), list_headings(&document));
                Error::refused(message, "give --section the start of one of the file's headings")
            })?;
            (Some(heading), document.under(level, heading))
        }
    };
    let given = given.iter().map(|step| step.trim().to_owned()).filter(|step| !step.is_empty());
    let steps: Vec<_> = given.chain(list_items(&Vec::from_iter(lines), false)?).collect();
    if steps.is_empty() {
        return Err(Error::refused(
            "the plan has no steps",
            "give --step TEXT, or a --file with a numbered or bulleted list",
        ));
    }
    let title = title.or(heading.map(|heading| heading.text.clone())).unwrap_or("Test".to_owned());
    Ok(PlanLoaded { spec_id: id_in(&title), title, steps: within_limit(steps)?, ..PlanLoaded::default() })
}

/// The spec with this section in the place of the one that it has, or else before Evidence, or else at the end.
/// Every other byte stays as it is.
pub fn with_section(source: &str, name: &str, body: &str) -> String {
    let (document, newline) = (Document::parse(source), if source.contains("\r\n") { "\r\n" } else { "\n" });
    let ends = source.match_indices(['\n', '\r']).filter(|(at, _)| !source[*at..].starts_with("\r\n"));
    let starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1));
    let starts: Vec<_> = starts.map(|at| if at == 0 && source.starts_with('\u{feff}') { 3 } else { at }).collect();
    let start_of = |line: &Line| starts.get(line.number - 1).copied().unwrap_or(source.len());
    let named = |name| document.headings().find(|(_, heading)| is_named(heading, name));
    let (from, to) = match (named(name), named("Evidence")) {
        (Some((level, heading)), _) => {
            let next = document.headings().find(|(other, line)| line.number > heading.number && *other <= level);
            (start_of(heading), next.map_or(source.len(), |(_, line)| start_of(line)))
        }
        (None, Some((_, evidence))) => (start_of(evidence), start_of(evidence)),
        (None, None) => (source.len(), source.len()),
    };
    let (before, after) = (&source[..from], &source[to..]);
    let gap_before = if from < source.len() {
        0
    } else {
        2usize.saturating_sub(before[before.trim_end().len()..].matches('\n').count())
    };
    let section =
        format!("{}## {name}\n\n{body}\n{}", "\n".repeat(gap_before), if after.is_empty() { "" } else { "\n" });
    [before, &section.replace('\n', newline), after].concat()
}

/// After a teardown that stands among them, the steps go on at the next heading that has no meaning of its own.
fn without_teardown(section: &[Line]) -> Vec<&Line> {
    let mut teardown_level = None;
    let is_own = |line: &&Line| {
        if let Kind::Heading(level) = line.kind {
            teardown_level.take_if(|teardown| level <= *teardown && (is_named(line, "Steps") || !is_known(line)));
            teardown_level = teardown_level.or(is_named(line, TEARDOWN).then_some(level));
        }
        teardown_level.is_none()
    };
    section.iter().filter(is_own).collect()
}

fn is_known(heading: &Line) -> bool {
    NOTE_SECTIONS.iter().chain(&["Steps", "Cleanup", TEARDOWN]).any(|name| is_named(heading, name))
}

fn unread_sections(document: &Document) -> Vec<(String, Vec<String>)> {
    let mut sections: Vec<(String, Vec<String>)> = Vec::new();
    // The level of the known section that the line is in, subsections included.
    let mut known_level = None;
    for line in &document.lines {
        match line.kind {
            Kind::Heading(level) if known_level.is_none_or(|known| level <= known) => {
                known_level = is_known(line).then_some(level);
                sections.extend(known_level.is_none().then(|| (line.text.clone(), Vec::new())));
            }
            Kind::Item if known_level.is_none() => {
                sections.last_mut().into_iter().for_each(|(_, items)| items.push(line.text.clone()))
            }
            _ => {}
        }
    }
    sections.retain(|(_, items)| !items.is_empty());
    sections
}

fn is_named(heading: &Line, name: &str) -> bool {
    let text = fold(&heading.text);
    let text = text.trim_end_matches(':');
    text.trim_prefix("test ").eq_ignore_ascii_case(name)
}

/// With `keep_all`, no words are dropped: a stray line joins the step above, where an engine will have to account for it.
fn list_items(lines: &[&Line], keep_all: bool) -> Result<Vec<String>> {
    let mut items: Vec<String> = Vec::new();
    let mut open_indent = None;
    let (mut follows_item, mut follows_code) = (false, false);
    let has_items = lines.iter().any(|line| line.kind == Kind::Item);
    for line in lines {
        let is_inside = open_indent.is_some_and(|indent| line.indent > indent + usize::from(line.kind == Kind::Item));
        let joins = is_inside || keep_all || (follows_item && line.kind == Kind::Prose);
        match (line.kind, items.last_mut()) {
            (Kind::Blank, _) => {}
            (Kind::Heading(_), _) => open_indent = None,
            (Kind::Item, _) if !is_inside => {
                // Right-aligned numbers differ by one column, which is not nesting.
                open_indent = Some(line.indent);
                items.push(line.text.clone());
            }
            (Kind::Prose, _) if !is_inside && !follows_item && line.text.trim_end_matches('*').ends_with(':') => {}
            // Only the first code span is run, so the lines of a block are one.
            (Kind::Code, Some(item)) if joins && follows_code && is_admin(item) => {
                item.pop();
                *item += &format!("\n{}`", line.text);
            }
            (Kind::Code, Some(item)) if joins => *item += &format!(" `{}`", line.text),
            (Kind::Item, Some(item)) if !item.ends_with(['.', ':', ';', ',']) => *item += &format!(". {}", line.text),
            (_, Some(item)) if joins => *item += &format!(" {}", line.text),
            (_, None) if keep_all && has_items => {
                let message =
                    format!("line {} is under Steps but is not a step: {}", line.number, quoted(&clip(&line.text, 80)));
                return Err(Error::refused(message, "number it, or move it to a section such as '## Goal'"));
            }
            _ => open_indent = None,
        }
        follows_item = open_indent.is_some() && line.kind != Kind::Blank;
        follows_code = joins && line.kind == Kind::Code;
    }
    Ok(items)
}

fn within_limit(steps: Vec<String>) -> Result<Vec<String>> {
    if steps.len() > MAX_STEPS {
        let message = format!("there are {} steps, and the limit is {MAX_STEPS}", steps.len());
        return Err(Error::refused(message, "split it into several specs"));
    }
    if let Some(index) = steps.iter().position(|step| step.chars().count() > MAX_STEP_CHARS) {
        let message = format!("step {} is over the limit of {MAX_STEP_CHARS} characters", index + 1);
        return Err(Error::refused(message, "split it, or put a long value in a variable"));
    }
    Ok(steps)
}

/// A leading word such as `TEA-02`.
pub fn id_in(title: &str) -> Option<String> {
    let leading_id = regex!("^[A-Za-z][A-Za-z0-9]*-[0-9]+[A-Za-z0-9]*");
    leading_id.find(title).map(|id| id.as_str().to_owned())
}

fn why_no_steps(document: &Document, has_section: bool) -> String {
    if has_section {
        "the spec has no steps: its Steps section has no numbered or bulleted line".to_owned()
    } else if document.lines.is_empty() {
        "the spec has no steps: the file is empty".to_owned()
    } else {
        format!("the spec has no steps: it has no '## Steps' heading{}", list_headings(document))
    }
}

fn list_headings(document: &Document) -> String {
    let headings: Vec<_> = document.headings().take(12).map(|(_, line)| quoted(&clip(&line.text, 40))).collect();
    if headings.is_empty() { String::new() } else { format!(" (it has {})", headings.join(", ")) }
}
