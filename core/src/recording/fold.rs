//! From the events of a run, whoever drove it, to the moves that do it again.

use super::{Deed, Expected, Move, Origin, parts};
use crate::checkpoint::{self, Raised};
use crate::event::{Acted, Event, Recorded};
use crate::page::{Action, FIRST_PERSONAL_TAB, Fingerprint, Matcher, Subject};
use crate::plan::{Plan, Status};
use crate::redact::MASK;
use crate::text::Texts;

/// A stretch of the run that becomes one step of its replay.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    /// The step of the plan, if it is one.
    pub step: Option<usize>,
    pub moves: Vec<Move>,
    /// Work for a terminal that was asked for along the way, in place of moves.
    pub checkpoint: Option<Raised>,
    /// Why it cannot be done again.
    pub obstacle: Option<String>,
    /// Its last move is a check that did not hold.
    pub ends_in_failed_check: bool,
}

pub struct Folded {
    /// The first page, as it was asked for.
    pub start: String,
    pub stages: Vec<Stage>,
}

struct Folder {
    origin: Origin,
    /// The tab and address that the last action left behind.
    last: Option<(u32, String)>,
    /// The tab that the run began in, and the first that it opened. A later run of a session does not count from 1.
    first_tab: u32,
    first_new_tab: u32,
}

fn acted(recorded: &Recorded) -> Option<&Acted> {
    if let Event::Acted(acted) = &recorded.event { Some(acted) } else { None }
}

impl Folded {
    /// `session_url` is where the session began, for a run that does nothing.
    pub fn new(events: &[Recorded], plan: Option<&Plan>, session_url: &str) -> Self {
        let actions = || events.iter().filter_map(acted).filter(|acted| acted.input_sent || acted.error.is_none());
        let first = actions().find(|acted| acted.action != Action::CloseTab);
        let opening = first.filter(|first| {
            matches!(first.action, Action::Goto { .. }) && first.url == "about:blank" && first.error.is_none()
        });
        let first_url = events.iter().find_map(|recorded| match &recorded.event {
            Event::Acted(acted) if acted.action != Action::CloseTab => Some(&acted.url),
            Event::Checked(checked) => Some(&checked.url),
            _ => None,
        });
        let start = match opening.map(|opening| &opening.action) {
            Some(Action::Goto { url }) => url,
            _ => first_url.filter(|url| *url != "about:blank").map_or(session_url, |url| url),
        };
        let origin = Origin::of(start);
        let mut folder = Folder {
            last: Some((1, origin.shape(start))),
            first_tab: first.map_or(1, |first| first.tab),
            first_new_tab: actions().filter_map(|acted| acted.effect.as_ref()?.new_tabs().next()).next().unwrap_or(2),
            origin,
        };
        let was_skipped = |raised: &Raised| {
            let skips = |each: &Recorded| matches!(&each.event, Event::Resolved(end) if end.checkpoint == raised.checkpoint && end.status == checkpoint::Status::Skipped);
            events.iter().any(skips)
        };

        let mut stages: Vec<Stage> = Vec::new();
        for part in parts(events) {
            stages.push(Stage { step: part.step, ..Stage::default() });
            for recorded in
                part.events.iter().filter(|each| !acted(each).zip(opening).is_some_and(|(a, b)| std::ptr::eq(a, b)))
            {
                if let Event::Raised(raised) = &recorded.event {
                    stages.extend(
                        (!was_skipped(raised))
                            .then(|| Stage { checkpoint: Some((**raised).clone()), ..Stage::default() }),
                    );
                    continue;
                }
                let Some((next, obstacle)) = folder.moved(&recorded.event) else { continue };
                let open = stages.last().expect("the part opened one");
                if open.checkpoint.is_some() || (part.step.is_none() && open.is_complete_before(&next)) {
                    stages.push(Stage::default());
                }
                let open = stages.last_mut().expect("the part opened one");
                open.ends_in_failed_check = matches!(&recorded.event, Event::Checked(checked) if !checked.passed);
                open.obstacle = open.obstacle.take().or(obstacle);
                open.moves.push(next);
            }
        }
        stages.retain(|stage| stage.step.is_some() || stage.checkpoint.is_some() || !stage.moves.is_empty());
        plan.into_iter().for_each(|plan| add_unreached(&mut stages, plan));
        Self { start: start.to_owned(), stages }
    }
}

/// A replay must not pass for the whole plan if the run never came to the end of it.
fn add_unreached(stages: &mut Vec<Stage>, plan: &Plan) {
    if stages.iter().any(|stage| stage.step.is_some()) {
        for step in plan.steps.iter().filter(|step| step.status == Status::Pending) {
            if !stages.iter().any(|stage| stage.step == Some(step.n)) {
                let at = stages.iter().position(|stage| stage.step > Some(step.n)).unwrap_or(stages.len());
                stages.insert(at, Stage { step: Some(step.n), ..Stage::default() });
            }
        }
    }
}

impl Stage {
    /// With no plan to go by, a step ends with its checks, or on another page.
    fn is_complete_before(&self, next: &Move) -> bool {
        const MAX_MOVES: usize = 6;
        let follows_up = matches!(next, Move::Check { .. })
            || next.deed().is_some_and(|deed| matches!(deed.action, Action::Dialog { .. }));
        let has_ended =
            |last: &Move| matches!(last, Move::Check { .. }) || last.deed().is_some_and(|deed| deed.then.url.is_some());
        !follows_up && (self.moves.last().is_some_and(has_ended) || self.moves.len() >= MAX_MOVES)
    }
}

impl Folder {
    /// `None` for a tab that an earlier run had opened.
    fn tab(&self, number: u32) -> Option<u32> {
        if number == self.first_tab {
            Some(1)
        } else {
            let is_later = number > self.first_tab || self.first_tab >= FIRST_PERSONAL_TAB;
            is_later.then_some(number.checked_sub(self.first_new_tab)? + 2)
        }
    }

    /// A replay has a tab for the one that the run began in, and for no other of the person's or of an earlier run's.
    fn strays(&self, event: &Event) -> bool {
        let tab = match event {
            Event::Acted(acted) if acted.action != Action::CloseTab => Some(acted.tab),
            Event::Checked(checked) => checked.tab,
            _ => None,
        };
        let only_leaves = matches!(event, Event::Acted(acted) if matches!(acted.action, Action::SwitchTab { .. }));
        tab.is_some_and(|tab| {
            tab != self.first_tab && (tab >= FIRST_PERSONAL_TAB || (self.tab(tab).is_none() && !only_leaves))
        })
    }

    fn moved(&mut self, event: &Event) -> Option<(Move, Option<String>)> {
        let (mut next, obstacle) = match event {
            // What never reached the page is no part of the run.
            Event::Acted(acted) if acted.error.is_some() && !acted.input_sent => return None,
            _ if self.strays(event) => {
                (Move::Pause { ms: 0 }, Some("it used a second tab that was already open in the browser".to_owned()))
            }
            Event::Acted(acted) if acted.action == Action::CloseTab && acted.tab >= FIRST_PERSONAL_TAB => return None,
            Event::Acted(acted) => {
                let failure = acted
                    .error
                    .as_ref()
                    .map(|error| format!("{} failed after it had sent input: {error}", acted.describe()));
                (Move::Act(Box::new(self.deed(acted)?)), failure)
            }
            Event::Checked(checked) => {
                let mut that = checked.conditions.clone();
                for condition in &mut that {
                    if let Subject::Url { url: Matcher::Is(url) | Matcher::Contains(url) | Matcher::EndsWith(url) }
                    | Subject::Link { href: Some(url), .. } = &mut condition.subject
                    {
                        *url = self.origin.relative(url);
                    }
                }
                let unknown = that.is_empty().then(|| "one of its checks is of a kind that is not known".to_owned());
                (
                    Move::Check {
                        that,
                        in_tab: checked.tab.and_then(|tab| self.tab(tab)),
                        timeout_ms: checked.timeout_ms,
                    },
                    unknown,
                )
            }
            Event::Legacy(_) => {
                (Move::Pause { ms: 0 }, Some(format!("its old trail says too little to do this again: {event}")))
            }
            Event::Paused(paused) => (Move::Pause { ms: paused.ms }, None),
            Event::Saved(saved) => (Move::Save { name: saved.name.clone(), source: saved.source.clone() }, None),
            Event::Routed(routed) => {
                let lost = routed.routes.iter().find(|route| route.body.is_none());
                (
                    Move::Route(routed.routes.clone()),
                    lost.map(|route| format!("the response for {} was not text, or too long to keep", route.pattern)),
                )
            }
            _ => return None,
        };
        let mut is_masked = false;
        next.each_text(&mut |text| is_masked |= text.contains(MASK));
        let masked = is_masked.then(|| {
            "it used a credential that had no name, and so was not kept; type it with `secret --env`".to_owned()
        });
        Some((next, obstacle.or(masked)))
    }

    fn deed(&mut self, acted: &Acted) -> Option<Deed> {
        let (mut action, tab) = (acted.action.clone(), self.tab(acted.tab)?);
        let is_about_tabs = matches!(action, Action::OpenTab { .. } | Action::SwitchTab { .. } | Action::CloseTab);
        match &mut action {
            Action::Goto { url } | Action::OpenTab { url, .. } => {
                let from_elsewhere = Origin::of(&acted.url);
                *url = self.origin.relative(&if from_elsewhere == self.origin {
                    url.clone()
                } else {
                    from_elsewhere.absolute(url)
                });
            }
            Action::SwitchTab { tab: Some(number) } => *number = self.tab(*number)?,
            _ => {}
        }
        let here = (tab, self.origin.shape(&acted.url));
        let needs_page = !is_about_tabs && !matches!(action, Action::Goto { .. } | Action::Dialog { .. });
        let at = (needs_page && self.last.as_ref() != Some(&here)).then(|| here.1.clone());
        let then = acted.effect.as_ref().map_or_default(|effect| Expected::of(&action, effect, &self.origin));
        self.last = match &then.url {
            _ if is_about_tabs || acted.effect.as_ref().is_some_and(|effect| effect.moved_tab()) => None,
            Some(url) => Some((tab, url.clone())),
            None => Some(here),
        };
        let on = acted.targets.iter().cloned().map(Fingerprint::pared).collect();
        let was_checked = acted.targets.first().and_then(|target| target.was_checked);
        Some(Deed {
            checked: was_checked.filter(|_| action == Action::CLICK).map(|was| !was),
            action,
            on,
            in_tab: (tab != 1).then_some(tab),
            at,
            then,
            secret: acted.secret,
            timeout_ms: acted.timeout_ms,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[test]
    fn work_in_a_tab_of_an_earlier_run_is_an_obstacle() {
        let has_obstacle = |kind: &str| {
            let events = [(2, "click"), (1, kind), (2, "click")].map(|(tab, kind)| {
                let acted = serde_json::json!({
                    "action": {"kind": kind}, "by": "builtin", "tab": tab, "url": "http://a.test/", "input_sent": true,
                });
                let event = Acted::deserialize(acted).unwrap().into();
                Recorded { seq: 1, id: 0, time_ms: 0, stream: String::new(), event }
            });
            Folded::new(&events, None, "").stages.iter().any(|stage| stage.obstacle.is_some())
        };
        assert_eq!(["click", "switch_tab", "close_tab"].map(has_obstacle), [true, false, false]);
    }
}
