use reverie_core::event::{Event, Recorded};
use reverie_core::plan::Plan;
use reverie_core::text::{clip, quoted};
use reverie_core::{Error, Result};
use reverie_projections::EventLine;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cmd::run::events::parse_ref;
use crate::command::Done;
use crate::daemon::Context;
use crate::shelf::{Shelf, Stored};

const EVENTS_SHOWN: usize = 40;

/// Show a run's page, plan, frame and events: at its end, or as of any event
///
/// Example: reverie runs show last --at 12
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A run's id, or `last`
    run: String,
    /// An event of the run, such as #12
    #[arg(long, value_name = "REF", value_parser = parse_ref)]
    at: Option<u64>,
}

impl Args {
    pub fn run(self, cx: &Context, shelf: &Shelf) -> Result<Done> {
        let Stored { detail, started, events, folder, .. } = shelf.open(&self.run)?;
        let (first, last) = (events[0].seq, events[events.len() - 1].seq);
        let at = self.at.unwrap_or(last);
        if !(first..=last).contains(&at) {
            let message = format!("#{at} is not in {}, which goes from #{first} to #{last}", detail.run.id);
            return Err(Error::refused(message, format!("reverie runs show {}", detail.run.id)));
        }
        let (mut url, mut title, mut plan, mut frame) = (started.url.clone(), String::new(), None::<Plan>, None);
        let mut last_action = first;
        for Recorded { seq, event, .. } in &events {
            // A frame is recorded a little later than the event that it shows.
            if let Event::FrameTaken(taken) = event
                && !taken.leads
                && (if taken.after == 0 { last_action } else { taken.after }) <= at
            {
                frame = Some(folder.join(taken.file(*seq))).filter(|file| file.is_file()).or(frame);
            }
            last_action = if matches!(event, Event::Acted(_) | Event::Checked(_)) { *seq } else { last_action };
            match event {
                _ if *seq > at => {}
                Event::PlanLoaded(loaded) => plan = Some(Plan::new(loaded)),
                Event::Marked(marked) => plan.iter_mut().for_each(|plan| plan.fold(marked)),
                Event::Acted(acted) => match &acted.effect {
                    Some(effect) => {
                        (url, title) = (
                            effect.url.clone(),
                            Some(&effect.title).filter(|title| !title.is_empty()).unwrap_or(&title).clone(),
                        )
                    }
                    None if !acted.url.is_empty() => url.clone_from(&acted.url),
                    None => {}
                },
                Event::Checked(checked) if checked.url != url => (url, title) = (checked.url.clone(), String::new()),
                _ => {}
            }
        }
        let plan = if at == last { detail.plan } else { plan };
        let told = events.iter().filter(|each| each.seq <= at && !matches!(each.event, Event::FrameTaken(_)));
        let told: Vec<_> = told.map(|each| EventLine::new(each, cx.utc_offset())).collect();

        let as_of = self.at.map_or_default(|at| format!(", as of #{at}"));
        let mut lines = vec![
            format!("run {}: {}{as_of}", detail.run.id, detail.run.result),
            format!("page {} {}", clip(&url, 200), quoted(&clip(&title, 80))),
        ];
        lines.extend(
            frame.iter().map(|file| format!("frame {}", file.display())).chain(plan.iter().map(Plan::to_string)),
        );
        let earlier = told.len().saturating_sub(EVENTS_SHOWN);
        lines.extend((earlier > 0).then(|| format!("+{earlier} earlier events; use --at or --json")));
        lines.extend(told[earlier..].iter().map(EventLine::to_string));
        let run = detail.run;
        let facts = json!({ "run": run.id, "result": run.result, "summary": run, "at": at, "url": url, "title": title, "frame": frame, "plan": plan, "events": told });
        Ok(Done::new(lines.join("\n"), facts))
    }
}
