//! Tabs and collapsed sections: opening one, and looking through them all for a control.

use reverie_core::page::{Action, Control, Query, Target, commits};

use super::find::{ANY, Way, is_spelled_as};
use super::kinds::is_disclosure;
use super::{Engine, unsure};
use crate::{Halt, Page};

const MAX_PANELS: usize = 12;

fn is_open(control: &Control) -> bool {
    control.expanded.or(control.selected) == Some(true)
}

/// Pressing it shows more of this page, and does nothing else.
fn is_panel(control: &Control) -> bool {
    let stays = control.href.as_ref().is_none_or(|href| href.contains('#'));
    (control.role == "tab" || is_disclosure(control))
        && stays
        && !control.has_popup
        && !(control.disabled || control.behind_modal || control.in_table || commits(&control.role, &control.name))
}

impl<P: Page> Engine<'_, P> {
    pub(super) async fn disclose(&mut self, section: &Target, open: bool) -> Result<(), Halt> {
        let (_, control) = self.one_of(&[(section.clone(), ANY)]).await?;
        if control.expanded == Some(open) {
            return Ok(());
        }
        self.act(Action::CLICK, vec![control]).await
    }

    /// Looks in every panel, as the first to have the name may not be the only one, and leaves the right one open.
    pub(super) async fn seek(&mut self, ways: &[Way]) -> Result<Option<(usize, Vec<Control>)>, Halt> {
        let target = self.page.variables().expand(&ways[0].0);
        let is_exact = |controls: &[Control]| controls.iter().all(|control| is_spelled_as(control, &target));
        let on_show = self.look(ways).await?;
        let mut panels = self.read(&Query::controls()).await?.controls;
        panels.retain(is_panel);
        panels.sort_by_key(|panel| panel.order);
        let (were_open, closed): (Vec<_>, Vec<_>) = panels.into_iter().partition(is_open);
        if on_show.as_ref().is_some_and(|(_, controls)| is_exact(controls)) || closed.len() > MAX_PANELS {
            return Ok(on_show);
        }

        let mut seen: Vec<_> = on_show.iter().map(|(_, controls)| controls[0].handle).collect();
        let mut holders = Vec::new();
        for panel in &closed {
            self.open(panel).await?;
            if let Some((_, controls)) = self.look(ways).await?
                && !seen.contains(&controls[0].handle)
            {
                seen.push(controls[0].handle);
                holders.push((is_exact(&controls), panel));
            }
        }
        if on_show.is_some() || holders.iter().any(|(is_exact, _)| *is_exact) {
            holders.retain(|(is_exact, _)| *is_exact);
        }
        let holders: Vec<_> = holders.into_iter().map(|(_, panel)| panel).collect();
        let to_open = match holders[..] {
            [] => were_open.iter().filter(|_| !closed.is_empty()).collect(),
            [_] => holders,
            _ => return Err(unsure(format!("{} is in {} tabs or sections", ways[0].0, holders.len()), &holders)),
        };
        for panel in to_open {
            self.open(panel).await?;
        }
        self.look(ways).await
    }

    async fn open(&mut self, panel: &Control) -> Result<(), Halt> {
        let now = self.read(&Query { named: Some(panel.name.clone()), ..Query::controls() }).await?.controls;
        let is_redrawn = |each: &&Control| !each.has_twins && each.role == panel.role && each.name == panel.name;
        match now.iter().find(|each| each.handle == panel.handle).or_else(|| now.iter().find(is_redrawn)) {
            Some(panel) if !is_open(panel) => self.act(Action::CLICK, vec![panel.clone()]).await,
            _ => Ok(()),
        }
    }
}
