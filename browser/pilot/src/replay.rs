//! Doing recorded moves again. Each waits for its page, finds its control by fingerprint, and waits for what it led to before.

use std::time::Duration;

use reverie_core::Result;
use reverie_core::event::Healed;
use reverie_core::page::{
    Action, Control, Effect, Fingerprint, Found, Naming, Purpose, Query, Situation, Target, commits,
};
use reverie_core::recording::{Deed, Expected, Move, Origin, is_alike};
use reverie_core::text::{clip, quoted};
use tokio::time::{Instant, sleep};

use crate::common::{self, LOOK_AGAIN_AFTER};
use crate::{Halt, Page};

/// How long the recorded control is waited for, while one that is almost surely it stands ready.
const GRACE: Duration = Duration::from_millis(1000);

pub struct Replay {
    /// That of the start page.
    pub origin: Origin,
    pub patience: Duration,
    /// Fail where a label would be healed.
    pub is_frozen: bool,
    /// The moves are being recorded anew, so an action may lead to something else than it did.
    pub is_updating: bool,
}

/// How far a step got.
#[derive(Default)]
pub struct Progress {
    pub heals: Vec<Healed>,
    /// Something was done or checked, or the step's words could now mean another control. It must not be decided again.
    pub has_begun: bool,
}

impl Replay {
    pub async fn run_step(&self, page: &mut impl Page, moves: &[Move], progress: &mut Progress) -> Result<(), Halt> {
        for (at, each) in moves.iter().enumerate() {
            progress.has_begun |= each.deed().is_none();
            let outcome = match each {
                Move::Act(deed) => {
                    let next = moves[at + 1..].iter().find_map(Move::deed).map(|next| &next.action);
                    let dismisses = matches!(next, Some(Action::Dialog { accept: false, .. }));
                    self.act(page, deed, dismisses, progress).await
                }
                Move::Check { that, in_tab, timeout_ms } => {
                    page.turn_to(*in_tab, None);
                    common::check(page, that.clone(), timeout_ms.map(Duration::from_millis)).await
                }
                Move::Pause { ms } => common::pause(page, Duration::from_millis(*ms)).await.map(Ok),
                Move::Save { name, source } => common::save(page, name, source, self.patience).await,
                Move::Route(routes) => page.mock(routes.clone()).await.map(Ok),
            };
            page.turn_to(None, None);
            outcome.map_err(|error| {
                Halt::failed(each.deed().map_or_else(|| crate::step::word(each), Deed::describe), error.message)
            })??;
        }
        Ok(())
    }

    /// `dismisses` says that a dialog which this opens will be dismissed, so that its words matter less.
    async fn act(
        &self,
        page: &mut impl Page,
        deed: &Deed,
        dismisses: bool,
        progress: &mut Progress,
    ) -> Result<Result<(), Halt>> {
        let timeout = deed.timeout_ms.map(Duration::from_millis);
        let patience = timeout.map_or(self.patience, |timeout| timeout.max(self.patience));
        let mut action = deed.action.clone();
        let is_in_a_tab = !matches!(action, Action::SwitchTab { .. } | Action::OpenTab { .. });
        page.turn_to(is_in_a_tab.then_some(deed.in_tab.unwrap_or(1)), timeout);
        let deadline = Instant::now() + patience;
        while let Some(shape) = &deed.at {
            let url = page.situation().await?.url;
            if is_alike(shape, &url, &self.origin, page.variables()) || (self.is_updating && Instant::now() >= deadline)
            {
                break;
            } else if Instant::now() >= deadline {
                return Ok(Err(Halt::failed(format!("the page {shape}, to {}", deed.describe()), url)));
            }
            sleep(LOOK_AGAIN_AFTER).await;
        }
        let mut controls = Vec::new();
        for template in &deed.on {
            match self.locate(page, template, patience, progress).await? {
                Ok(control) => controls.push(control),
                Err(halt) => return Ok(Err(halt)),
            }
        }
        if let Action::Goto { url } | Action::OpenTab { url, .. } = &mut action {
            *url = self.origin.absolute(url);
        }
        action.typed_text().filter(|_| deed.secret).into_iter().for_each(|template| page.keep_secret(template));
        let before = page.situation().await?;
        progress.has_begun = true;
        if let Some(checked) =
            deed.checked.filter(|_| controls.iter().all(|control| control.is_checked() == deed.checked))
        {
            return page.act(Action::Toggle { checked }, controls).await.map(|_| Ok(()));
        }
        let effect = page.act(action, controls).await?;
        if effect.moved_tab() {
            page.turn_to(None, timeout);
        }
        if effect.is_unfinished() && effect.dialog.is_none() && !deed.then.is_nothing() {
            page.settle().await?;
        }
        let expected = Expected { url: deed.then.url.clone(), ..page.variables().expand(&deed.then) };
        let deadline = Instant::now() + patience;
        loop {
            let is_last_look = Instant::now() >= deadline;
            let missing = self.missing(page, &expected, &effect, &before).await?;
            if let Some(recorded) = expected.dialog.as_ref().filter(|_| !dismisses) {
                let dialog = page.situation().await?.dialog.or_else(|| effect.dialog.clone());
                // Not even an update accepts another question.
                match dialog.filter(|dialog| dialog.kind != "alert") {
                    Some(dialog) if expected.is_question(&dialog.message) => return Ok(Ok(())),
                    Some(dialog) => {
                        let wanted = format!("the dialog {} after {}", quoted(recorded), deed.describe());
                        return Ok(Err(Halt::failed(wanted, dialog.to_string())));
                    }
                    None => {}
                }
            }
            match missing {
                Some((wanted, seen)) if is_last_look && !self.is_updating => {
                    return Ok(Err(Halt::failed(
                        format!("{wanted} after {}, as when it was recorded", deed.describe()),
                        seen,
                    )));
                }
                Some(_) if !is_last_look => sleep(LOOK_AGAIN_AFTER).await,
                _ => return Ok(Ok(())),
            }
        }
    }

    /// What is expected and has not come, with what is there instead.
    async fn missing(
        &self,
        page: &mut impl Page,
        expected: &Expected,
        effect: &Effect,
        before: &Situation,
    ) -> Result<Option<(String, String)>> {
        let now = page.situation().await?;
        let dialog = now.dialog.as_ref().or(effect.dialog.as_ref());
        match (&expected.dialog, dialog) {
            (Some(_), Some(dialog)) if expected.is_dialog(&dialog.message) => return Ok(None),
            (Some(sign), _) => {
                return Ok(Some((
                    format!("the dialog {}", quoted(sign)),
                    dialog.map_or("no dialog".to_owned(), ToString::to_string),
                )));
            }
            (None, Some(dialog)) => return Ok(Some(("no dialog".to_owned(), dialog.to_string()))),
            (None, None) => {}
        }
        let has_left = now.document != before.document || now.url != before.url;
        if let Some(shape) = &expected.url {
            let fits = |url: &str| is_alike(shape, url, &self.origin, page.variables());
            if !((effect.page_changed && fits(&effect.url)) || (has_left && fits(&now.url))) {
                return Ok(Some((
                    format!("the page {shape}"),
                    format!("{}{}", if has_left { "" } else { "still " }, now.url),
                )));
            }
        }
        if let Some(status) =
            now.http_status.filter(|status| *status >= 400 && now.document != before.document && !expected.http_error)
        {
            return Ok(Some(("a page with no error".to_owned(), format!("HTTP {status} at {}", now.url))));
        }
        let (tabs, downloads) =
            (now.tabs_opened - before.tabs_opened, (now.downloads - before.downloads).max(effect.downloads.len()));
        if tabs < expected.tabs || downloads < expected.downloads {
            return Ok(Some((
                expected.tabs_and_downloads(),
                Expected { tabs, downloads, ..Expected::default() }.tabs_and_downloads(),
            )));
        }
        if expected.is_among(effect) {
            return Ok(None);
        }
        let later = page.read(&Query { text: true, changes: true, limit: 200, ..Query::default() }).await?;
        let changes = Effect {
            items: effect
                .items
                .iter()
                .cloned()
                .chain(later.controls.iter().map(|control| control.to_item(None)))
                .collect(),
            new_text: effect.new_text.iter().cloned().chain(later.text.lines().map(str::to_owned)).collect(),
            removed: effect.removed + later.removed,
            ..Effect::default()
        };
        let news: Vec<_> = changes
            .new_text
            .iter()
            .chain(changes.items.iter().map(|item| &item.label))
            .take(3)
            .map(|line| quoted(&clip(line, 120)))
            .collect();
        let has_come = expected.is_among(&changes)
            || expected.is_shown_in(&page.read(&Query::text()).await?.text, !news.is_empty());
        Ok((!has_come)
            .then(|| (expected.change(), if news.is_empty() { "nothing new".to_owned() } else { news.join(", ") })))
    }

    async fn locate(
        &self,
        page: &mut impl Page,
        template: &Fingerprint,
        patience: Duration,
        progress: &mut Progress,
    ) -> Result<Result<Control, Halt>> {
        let (print, began) = (page.variables().expand(template), Instant::now());
        let claim = |control: &Control| {
            let named = template.name.contains("${").then_some(&template.name);
            let asked_as =
                template.in_row.iter().take(1).filter(|_| template.in_row.len() == 1).chain(named).cloned().collect();
            Control {
                asked_as,
                selector: print.selector.clone(),
                by_first_line: print.by_first_line,
                ..control.clone()
            }
        };
        let (mut is_settled, mut has_tried_healing) = (false, false);
        loop {
            let (is_last_look, is_past_grace) = (began.elapsed() >= patience, began.elapsed() >= GRACE.min(patience));
            let reading = page.read(&print.query()).await?;
            match print.find(&reading.controls) {
                Found::Sure(control) => return Ok(Ok(claim(control))),
                Found::Moved(control) if is_settled => return Ok(Ok(claim(control))),
                Found::Changed(then, now) if is_last_look => {
                    progress.has_begun = true;
                    let seen = format!("one about {}, and it commits", quoted(&clip(&now, 160)));
                    return Ok(Err(Halt::failed(format!("{template} about {}", quoted(&clip(&then, 160))), seen)));
                }
                Found::Tie(tied) if is_last_look || is_settled => {
                    progress.has_begun |= print.has_lost_its_place(&reading.controls);
                    let seen = format!("{} that fit, and nothing to tell which", tied.len());
                    return Ok(Err(Halt::Failed {
                        expected: template.to_string(),
                        seen,
                        candidates: common::listed(&tied),
                    }));
                }
                Found::None if is_settled && (is_last_look || !has_tried_healing) => {
                    has_tried_healing = true;
                    let all = page.read(&Query::controls()).await?;
                    match print.heal(&all.controls).filter(|healing| healing.is_certain || is_last_look) {
                        // It may have come between the two readings.
                        _ if !matches!(print.find(&all.controls), Found::None) && !is_last_look => {}
                        Some(healing) if self.is_frozen => {
                            let seen =
                                format!("{}, which would heal if the recording were not frozen", healing.control);
                            return Ok(Err(Halt::failed(template.to_string(), seen)));
                        }
                        Some(healing) => {
                            let healed = Healed { from: template.to_string(), to: healing.control.to_string() };
                            page.record(healed.clone().into()).await?;
                            progress.heals.push(healed);
                            return Ok(Ok(claim(healing.control)));
                        }
                        None if is_last_look => {
                            progress.has_begun |= print.has_lost_its_place(&all.controls);
                            let mut near = Target::new(Naming::Phrase(print.name.clone()), Purpose::Any).nearest(&all);
                            if near.is_empty() {
                                near.extend(all.controls.iter().filter(|control| control.role == print.role));
                            }
                            let is_namesake = near.iter().any(|control| control.name == print.name);
                            let why = if commits(&print.role, &print.name) && !is_namesake {
                                "; a control that commits is never healed"
                            } else {
                                ""
                            };
                            return Ok(Err(Halt::Failed {
                                expected: template.to_string(),
                                seen: format!("none{why}"),
                                candidates: common::listed(&near),
                            }));
                        }
                        None => {}
                    }
                }
                _ if is_past_grace && !is_settled => {
                    page.settle().await?;
                    is_settled = true;
                    continue;
                }
                _ => {}
            }
            sleep(LOOK_AGAIN_AFTER).await;
        }
    }
}
