//! Choosing: in lists of every make, among checkboxes, and through menus.

use std::time::Duration;

use reverie_core::page::{Action, Control, Naming, Purpose, Query, Reading, Scope, ScopeKind, Target, commits};
use reverie_core::text::{fold, quoted};
use tokio::time::{Instant, sleep};

use super::find::{ANY, Way, named, phrase_of, tie, whole_page};
use super::{Engine, dates, unsure};
use crate::common::LOOK_AGAIN_AFTER;
use crate::step::Names;
use crate::{Halt, Page};

/// Menus wait a moment before they open under the pointer.
const HOVER_DELAY: Duration = Duration::from_millis(700);

fn has_option(list: &Control, name: &str) -> bool {
    list.options.iter().any(|option| fold(option) == fold(name))
}

fn toggle(name: &str, within: Option<Scope>) -> Target {
    Target { naming: Naming::Phrase(name.to_owned()), purpose: Purpose::Toggle, within }
}

impl<P: Page> Engine<'_, P> {
    /// Gives a value to a list, a field, or a group of radio buttons with that name.
    pub(super) async fn set(&mut self, value: &str, field: &Target) -> Result<(), Halt> {
        if let Some(handle) = self.bare_slider(field).await? {
            return self.slide(handle, value).await;
        }
        let mut ways: Vec<Way> = vec![(field.clone(), ANY)];
        if field.within.is_none() {
            ways.push((toggle(value, Some(Scope { kind: ScopeKind::Any, name: phrase_of(field).to_owned() })), ANY));
        }
        ways.push((Target { purpose: Purpose::Value, ..field.clone() }, ANY));
        ways.push((Target { purpose: Purpose::Click, ..field.clone() }, |control| {
            (control.role == "clickable" || control.expanded.is_some()) && !commits(&control.role, &control.name)
        }));
        match self.one_of(&ways).await? {
            (index, control) if ways[index].0.purpose == Purpose::Toggle => {
                self.act(Action::Toggle { checked: true }, vec![control]).await
            }
            (_, control) => self.give(control, value, field.purpose == Purpose::Choose).await,
        }
    }

    /// `is_choice` says that the value must be one that the page offers.
    pub(super) async fn give(&mut self, control: Control, value: &str, is_choice: bool) -> Result<(), Halt> {
        let is_free_text = ["textbox", "searchbox"].contains(&control.role.as_str());
        let is_figure = dates::is_date(value) || value.starts_with(|c: char| c.is_ascii_digit() || c == '-');
        if control.role == "slider" && !control.editable {
            self.slide(control, value).await
        } else if control.editable
            && (!is_choice || is_figure && is_free_text || !is_free_text && control.role != "combobox")
        {
            self.type_into(control, value).await
        } else if Purpose::Choose.admits(&control) {
            self.act(Action::Select { options: vec![value.to_owned()] }, vec![control]).await
        } else {
            self.choose_from_popup(control, value).await
        }
    }

    /// For an autocomplete or a dropdown with no roles: the option is whatever appears with that name.
    async fn choose_from_popup(&mut self, control: Control, value: &str) -> Result<(), Halt> {
        let template = Target::new(Naming::Phrase(value.to_owned()), Purpose::Click);
        let option = self.page.variables().expand(&template);
        let mut before = Vec::new();
        if control.expanded != Some(true) {
            before = self.read(&option.query()).await?.controls;
            let types = control.editable && !control.readonly;
            self.act(
                if types { Action::Fill { text: value.to_owned() } } else { Action::CLICK },
                vec![control.clone()],
            )
            .await?;
        }
        let deadline = Instant::now() + self.patience;
        loop {
            let mut reading = self.read(&option.query()).await?;
            reading
                .controls
                .retain(|each| each.handle != control.handle && before.iter().all(|old| old.handle != each.handle));
            match named(&option, &reading)[..] {
                [only] => return self.take(template.claim(only)).await,
                [] if Instant::now() < deadline => sleep(LOOK_AGAIN_AFTER).await,
                [] => return Err(Halt::unsure(format!("{control} offers no {}", quoted(value)))),
                ref tied => return Err(tie(&template, tied)),
            }
        }
    }

    async fn take(&mut self, option: Control) -> Result<(), Halt> {
        self.act(if option.is_toggle() { Action::Toggle { checked: true } } else { Action::CLICK }, vec![option]).await
    }

    /// Chooses a radio button, an option that is on show, or that option of the one list that has it.
    pub(super) async fn pick(&mut self, option: &Target) -> Result<(), Halt> {
        let wanted = self.page.variables().expand(option);
        let reading = self.read(&whole_page(&wanted)).await?;
        let mut lists = super::find::pool(&wanted, &reading);
        lists.retain(|list| has_option(list, phrase_of(&wanted)) && named(&wanted, &reading).is_empty());
        match lists[..] {
            [] => {
                // A cell under an open list may say just what one of its options does.
                if let Some((_, found)) =
                    self.look(&[(option.clone(), |each| each.role == "option" || each.is_toggle())]).await?
                    && let [only] = &found[..]
                    && only.role == "option"
                {
                    return self.take(only.clone()).await;
                }
                for control in self.ground(&[(option.clone(), ANY)]).await?.1 {
                    if !control.is_toggle() {
                        // "All" is for boxes. Of things to press there must be one.
                        let only = self.one(option).await?;
                        return self.take(only).await;
                    }
                    self.take(control).await?;
                }
                Ok(())
            }
            [list] => {
                self.act(Action::Select { options: vec![phrase_of(option).to_owned()] }, vec![list.clone()]).await
            }
            _ => Err(tie(option, &lists)),
        }
    }

    /// Every name is found before any is ticked.
    pub(super) async fn several(
        &mut self,
        names: &Names,
        field: Option<&Target>,
        within: Option<&Scope>,
        checked: bool,
    ) -> Result<(), Halt> {
        let group = field.map(|field| Scope { kind: ScopeKind::Any, name: phrase_of(field).to_owned() });
        let within = within.cloned().or(group);
        let place = self.page.variables().expand(&toggle("", within.clone()));
        let deadline = Instant::now() + self.patience;
        loop {
            let reading = self.read(&whole_page(&place)).await?;
            let missing = match self.boxes(names, within.as_ref(), &reading)? {
                Ok(boxes) => {
                    for control in boxes {
                        self.act(Action::Toggle { checked }, vec![control]).await?;
                    }
                    return Ok(());
                }
                Err(missing) => missing,
            };
            let lists = match field {
                Some(field) => self.look(&[(field.clone(), ANY)]).await?.map_or_default(|(_, lists)| lists),
                None => super::find::pool(&Target { purpose: Purpose::Choose, ..place.clone() }, &reading)
                    .into_iter()
                    .cloned()
                    .collect(),
            };
            let options_in = |list: &Control| {
                // A drawn list shows no options until it is opened.
                let is_drawn = field.is_some() && list.options.is_empty();
                names.cut(|name| is_drawn || has_option(list, &self.page.variables().expand(&name.to_owned()))).ok()
            };
            let fitting: Vec<_> =
                lists.iter().filter(|_| checked).filter_map(|list| Some((list, options_in(list)?))).collect();
            let candidates: Vec<_> =
                reading.controls.iter().filter(|each| each.is_toggle() || !each.options.is_empty()).collect();
            match &fitting[..] {
                [(list, options)] => {
                    return self.act(Action::Select { options: options.clone() }, vec![(*list).clone()]).await;
                }
                [] if Instant::now() < deadline => sleep(LOOK_AGAIN_AFTER).await,
                [] => {
                    let text = quoted(&self.clause.text);
                    let reason =
                        format!("cannot tell what {text} means: no checkbox '{missing}', and no list with them all");
                    return Err(unsure(reason, &candidates));
                }
                _ => return Err(unsure(format!("{} lists have those options", fitting.len()), &candidates)),
            }
        }
    }

    /// The checkbox for each name, or the first name that has none.
    fn boxes(
        &self,
        names: &Names,
        within: Option<&Scope>,
        reading: &Reading,
    ) -> Result<Result<Vec<Control>, String>, Halt> {
        let find = |name: &str| named(&self.page.variables().expand(&toggle(name, within.cloned())), reading);
        let names = match names.cut(|name| !find(name).is_empty()) {
            Ok(names) => names,
            Err(missing) => return Ok(Err(missing)),
        };
        let mut boxes: Vec<Control> = Vec::new();
        for name in names {
            let (template, found) = (toggle(&name, within.cloned()), find(&name));
            let [only] = found[..] else { return Err(tie(&template, &found)) };
            let is_rival =
                |other: &&Control| only.role == "radio" && other.role == "radio" && other.field == only.field;
            if let Some(rival) = boxes.iter().find(is_rival) {
                return Err(unsure("only one radio button of a group can be chosen".to_owned(), &[rival, only]));
            }
            boxes.push(template.claim(only));
        }
        Ok(Ok(boxes))
    }

    pub(super) async fn nothing(&mut self) -> Result<(), Halt> {
        let word = if fold(&self.clause.text).ends_with("none") { "none" } else { "nothing" };
        let option = Target::new(Naming::Phrase(word.to_owned()), Purpose::Click);
        let reading = self.read(&Query::controls()).await?;
        if !named(&option, &reading).is_empty() || reading.controls.iter().any(|list| has_option(list, word)) {
            return self.pick(&option).await;
        }
        let boxes: Vec<_> = reading.controls.iter().filter(|control| control.is_toggle()).collect();
        if boxes.is_empty() || boxes.iter().any(|control| control.is_checked() != Some(false)) {
            return Err(unsure(format!("cannot tell what {} means here", quoted(&self.clause.text)), &boxes));
        }
        Ok(())
    }

    /// Points at each item before it presses it, as pressing one that has a submenu may choose it.
    pub(super) async fn follow(&mut self, whole: &Target, items: &[Target]) -> Result<(), Halt> {
        if let Some((_, control)) = self.look(&[(whole.clone(), ANY)]).await? {
            return self.act(Action::CLICK, control).await;
        }
        let mut item = self.one(&items[0]).await?;
        for template in &items[1..] {
            let next = self.page.variables().expand(template);
            let is_open = item.expanded == Some(true);
            let before = if is_open { Vec::new() } else { self.read(&next.query()).await?.controls };
            self.act(Action::Hover, vec![item.clone()]).await?;
            let (mut deadline, mut is_pressed) = (Instant::now() + HOVER_DELAY, is_open);
            item = loop {
                let mut reading = self.read(&next.query()).await?;
                // What was on show already is not in this item's menu.
                reading.controls.retain(|each| before.iter().all(|old| old.handle != each.handle));
                match named(&next, &reading)[..] {
                    [only] => break template.claim(only),
                    [] if Instant::now() < deadline => sleep(LOOK_AGAIN_AFTER).await,
                    [] if !is_pressed && !commits(&item.role, &item.name) => {
                        self.act(Action::CLICK, vec![item.clone()]).await?;
                        (deadline, is_pressed) = (Instant::now() + self.patience, true);
                    }
                    [] => return Err(Halt::failed(format!("{template} under {item}"), "none")),
                    ref tied => return Err(tie(template, tied)),
                }
            };
        }
        self.take(item).await
    }
}
