//! The lines of the Python edition's trails, as events. Any field may be missing.

use reverie_core::checkpoint::{Raised, Resolved};
use reverie_core::event::*;
use reverie_core::page::{Action, Condition, Finding, Fingerprint, Matcher, Subject};
use reverie_core::redact::MASK;
use reverie_core::spec::id_in;
use reverie_core::variables::{literal, reference};
use serde::de::DeserializeOwned;
use serde_json::Value;

struct Line<'a>(&'a Value);

impl Line<'_> {
    fn get<T: DeserializeOwned>(&self, field: &str) -> Option<T> {
        T::deserialize(&self.0[field]).ok()
    }

    fn text(&self, field: &str) -> String {
        self.get(field).unwrap_or_default()
    }

    /// A tool that rewrote the trail may have made `1.0` or `"1"` of it.
    fn step(&self) -> Option<usize> {
        self.0["step"].to_string().trim_matches('"').trim_end_matches(".0").parse().ok()
    }
}

/// What has no kind of its own here is kept whole. A picture is an event after the line that names it.
pub fn events_of(line: Value) -> Vec<Event> {
    let file = if line["event"] == "frame" { &line["file"] } else { &line["frame"] };
    let file = file.as_str().filter(|name| !name.contains('/') && name.ends_with(".jpg"));
    let frame = file.map(|name| FrameTaken { blob: format!("frames/{name}"), ..FrameTaken::default() }.into());
    if line["event"] == "frame" && frame.is_some() {
        return Vec::from_iter(frame);
    }
    [convert(&Line(&line)).unwrap_or_else(|| Legacy { line }.into())].into_iter().chain(frame).collect()
}

fn convert(line: &Line) -> Option<Event> {
    Some(match line.0["event"].as_str()? {
        "start" => Started { url: line.text("url"), engine: line.text("engine"), ..Started::default() }.into(),
        "stop" => Stopped { reason: StopReason::Requested }.into(),
        "plan" => {
            let title = line.get("title").unwrap_or("Test".to_owned());
            PlanLoaded {
                spec_id: id_in(&title),
                title,
                source: line.get("source"),
                steps: line.get("steps")?,
                ..PlanLoaded::default()
            }
            .into()
        }
        "mark" => Marked { step: line.step()?, status: line.get("status")?, note: line.text("note") }.into(),
        "note" => Noted { text: line.get("text")? }.into(),
        "act" => act(line)?,
        "goto" => acted(line, Action::Goto { url: literal(line.get("url")?) }, vec![], String::new()).into(),
        "back" => acted(line, Action::Back, vec![], line.text("previous")).into(),
        "check" => {
            let finding = |result: &Value| Finding {
                check: Line(result).text("check"),
                pass: result["pass"] == true,
                seen: None,
            };
            let results: Vec<_> = line.0["results"].as_array()?.iter().map(finding).collect();
            let conditions =
                results.iter().map(|result| condition(&result.check)).collect::<Option<_>>().unwrap_or_default();
            let (passed, url) = (line.get("passed")?, line.text("url"));
            Checked {
                conditions: literal(conditions),
                results,
                passed,
                by: Actor::Orchestrator,
                url,
                tab: None,
                timeout_ms: None,
            }
            .into()
        }
        "checkpoint" => {
            let (title, source) = (line.text("title"), line.text("source"));
            Raised { checkpoint: line.get("id")?, title, command: line.get("command"), step: line.step(), source }
                .into()
        }
        "resolve" => {
            let (exit_code, note) = (line.get("exit_code"), line.text("note"));
            Resolved {
                checkpoint: line.get("id")?,
                status: line.get("status")?,
                exit_code,
                output: String::new(),
                note,
            }
            .into()
        }
        _ => return None,
    })
}

fn acted(line: &Line, action: Action, targets: Vec<Fingerprint>, url: String) -> Acted {
    let by = match line.0["by"].as_str() {
        Some("decision" | "laya" | "jev" | "liquid") => Actor::Decision,
        Some("escalation" | "mercury") => Actor::Escalation,
        Some("pilot") => Actor::Pilot,
        _ => Actor::Orchestrator,
    };
    let (caption, target_box, effect, traffic, error, timeout_ms) = Default::default();
    Acted {
        action,
        by,
        caption,
        tab: 1,
        url,
        targets,
        target_box,
        effect,
        traffic,
        error,
        input_sent: true,
        secret: false,
        timeout_ms,
    }
}

fn act(line: &Line) -> Option<Event> {
    let (kind, label) = (line.0["kind"].as_str()?, literal(line.get::<String>("label")?));
    let secret = kind == "secret" || line.text("text") == MASK;
    let (action, name) = match kind {
        "fill" | "secret" => (
            Action::Fill { text: if secret { reference("SECRET_1") } else { literal(line.text("text")) } },
            Some(label),
        ),
        "click" => (Action::CLICK, Some(label)),
        "hover" => (Action::Hover, Some(label)),
        "select" => label
            .split_once(" → ")
            .map(|(name, option)| (Action::Select { options: vec![option.to_owned()] }, Some(name.to_owned())))?,
        "key" => (Action::Press { key: label }, None),
        _ => return None,
    };
    let target = name.map(|name| Fingerprint { name, field: line.get("hint"), ..Fingerprint::default() });
    Some(Acted { secret, ..acted(line, action, Vec::from_iter(target), line.text("url")) }.into())
}

/// From a label such as `text contains 'X'`.
fn condition(label: &str) -> Option<Condition> {
    let (what, rest) = label.split_once(" '")?;
    let wanted = || Some(Matcher::Contains(rest.strip_suffix('\'')?.to_owned()));
    Some(match what {
        "text contains" | "text lacks" => Subject::text(wanted()?, None).holds(what == "text contains"),
        "url contains" => Subject::Url { url: wanted()? }.holds(true),
        "link" => {
            let (text, more) = rest.rsplit_once("' exists")?;
            let href = more.strip_circumfix(" and its target contains '", '\'');
            Subject::Link { text: text.to_owned(), href: href.map(str::to_owned) }.holds(true)
        }
        _ => return None,
    })
}
