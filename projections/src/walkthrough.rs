//! A run as click-by-click Markdown, for a person or a model to follow.

use reverie_core::event::{Acted, Event, Recorded};
use reverie_core::page::{Action, Fingerprint};
use reverie_core::plan::Status;
use reverie_core::recording::parts;
use reverie_core::text::{clip, one_line};

use crate::RunDetail;

/// So that text from a page stays text, and on its line.
pub fn escaped(text: &str) -> String {
    one_line(text).chars().flat_map(|c| "\\`*[]<>".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn named(target: &Fingerprint) -> String {
    let name = [&target.name].into_iter().chain(&target.field).chain(&target.selector).find(|name| !name.is_empty());
    let place = target.in_row.first().or(target.inside.as_ref()).map(|place| format!(" in '{}'", escaped(place)));
    format!("**{}**{}", escaped(name.unwrap_or(&target.role)), place.unwrap_or_default())
}

fn instruction(acted: &Acted) -> Option<String> {
    let targets: Vec<_> = acted.targets.iter().map(named).collect();
    let target = targets.first().map_or("", String::as_str);
    let sentence = match &acted.action {
        Action::Hover | Action::Scroll { .. } => return None,
        Action::Fill { text } | Action::Type { text } if acted.secret => {
            format!("Type the secret {} into {target}", escaped(text))
        }
        Action::Fill { text } if text.is_empty() => format!("Clear {target}"),
        Action::Fill { text } | Action::Type { text } => format!("Type '{}' into {target}", escaped(text)),
        Action::Select { options } => format!("In {target}, choose **{}**", escaped(&options.join(", "))),
        Action::Goto { url } => format!("Open {}", escaped(url)),
        action => {
            // The action's own text is escaped, and the targets have been already.
            let marks: Vec<_> = (0..targets.len()).map(|index| format!("\u{e000}{index}")).collect();
            let words = marks
                .iter()
                .zip(&targets)
                .fold(escaped(&action.describe(&marks)), |words, (mark, target)| words.replace(mark, target));
            words[..1].to_uppercase() + &words[1..]
        }
    };
    let Some(first) = acted.targets.first() else { return Some(sentence) };
    let path = acted.url.split(['?', '#']).next().unwrap_or_default();
    let page = path.split('/').skip(3).filter(|segment| !segment.is_empty()).last().unwrap_or("/");
    let field = first.field.as_ref().map(|field| format!(", field `{}`", one_line(field).replace('`', "")));
    Some(format!("{sentence}  _(on {}{})_", escaped(page), field.unwrap_or_default()))
}

pub fn render(detail: &RunDetail, events: &[Recorded]) -> String {
    let run = &detail.run;
    let mut lines = vec![format!(
        "From run {} ({}), started {}.",
        escaped(&run.id),
        run.result,
        run.started.get(..19).unwrap_or_default().replace('T', " ")
    )];
    for part in parts(events) {
        let step = part.step.and_then(|n| detail.plan.as_ref()?.steps.get(n.checked_sub(1)?));
        let (mut list, mut number, mut last) = (Vec::new(), 0, None);
        for recorded in part.events {
            match &recorded.event {
                Event::Acted(acted) if acted.error.is_none() => {
                    let Some(line) = instruction(acted) else { continue };
                    // The same text typed again changes nothing, but a second click or key may.
                    let adds_up =
                        matches!(acted.action, Action::Click { .. } | Action::Press { .. } | Action::Type { .. });
                    if adds_up || last.as_ref() != Some(&line) {
                        number += 1;
                        list.push(format!("{number}. {}", last.insert(line)));
                    }
                }
                Event::Checked(checked) if checked.passed => {
                    let indent = if number > 0 { "   " } else { "" };
                    list.extend(
                        checked.results.iter().map(|result| format!("{indent}- Proof: {}", escaped(&result.check))),
                    );
                }
                _ => {}
            }
        }
        let heading = match step {
            Some(step) => {
                let outcome =
                    if step.status == Status::Pass { String::new() } else { format!(" _(last run: {})_", step.status) };
                Some(format!("### Step {}: {}{outcome}", step.n, escaped(&clip(&step.title, 90))))
            }
            None if list.is_empty() => continue,
            None => detail
                .plan
                .as_ref()
                .map(|_| if lines.len() == 1 { "### Before the steps" } else { "### Outside any step" }.to_owned()),
        };
        lines.extend([String::new()].into_iter().chain(heading).chain(list));
    }
    lines.join("\n")
}
