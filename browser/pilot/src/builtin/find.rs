//! Finding the controls that a clause means: by name, then by kind or count, and last by meaning or out of sight.

use reverie_core::page::{Control, Miss, Naming, Purpose, Query, Reading, ScopeKind, Target, commits};
use reverie_core::text::{even, fold, quoted};
use tokio::time::{Instant, sleep};

use super::kinds::{Kind, kind_of};
use super::{Engine, unsure};
use crate::common::LOOK_AGAIN_AFTER;
use crate::step::{Count, FOCUSED_FIELD};
use crate::{Halt, Page};

pub const ANY: Kind = |_| true;

/// A target as a template, and what else its control must be.
pub type Way = (Target, Kind);

pub fn phrase_of(target: &Target) -> &str {
    let (Naming::Label(name) | Naming::Phrase(name) | Naming::Selector(name) | Naming::Hint { hint: name, .. }) =
        &target.naming;
    name
}

fn renamed(target: &Target, phrase: &str) -> Target {
    Target { naming: Naming::Phrase(phrase.to_owned()), ..target.clone() }
}

/// A reading with every control that could be in the target's place.
pub fn whole_page(target: &Target) -> Query {
    Query { named: None, ..target.query() }
}

/// The usable controls in the target's place, whatever they are called.
pub fn pool<'a>(target: &Target, reading: &'a Reading) -> Vec<&'a Control> {
    let usable = reading.controls.iter().filter(|each| target.purpose.admits(each) && !each.behind_modal).collect();
    match &target.within {
        Some(scope) => scope.controls(usable, &reading.regions),
        None => usable,
    }
}

/// To the letter, in case and punctuation too.
pub fn is_spelled_as(control: &Control, target: &Target) -> bool {
    let phrase = even(phrase_of(target));
    control.names().map(even).any(|name| name == phrase || name == Target::name_in(&phrase))
}

/// The controls that have the target's name. More than one is a tie.
pub fn named<'a>(target: &Target, reading: &'a Reading) -> Vec<&'a Control> {
    let mut found = match target.find(reading) {
        Ok(control) => return vec![control],
        Err(Miss::Tie(tied)) => tied,
        Err(Miss::None) => return reworded(target, reading),
    };
    // Case tells "ok" from "OK" side by side, but not one row's "delete" from another's "Delete".
    let is_one_place = found.iter().all(|each| each.groups == found[0].groups && !each.in_table);
    if is_one_place && found.iter().any(|control| is_spelled_as(control, target)) {
        found.retain(|control| is_spelled_as(control, target));
    }
    match found[..] {
        [outer, inner] | [inner, outer] if wraps(outer, inner) => {
            vec![inner]
        }
        _ => found,
    }
}

/// A tab and the link inside it are one thing to press, as are a menu's item and the element around it.
fn wraps(outer: &Control, inner: &Control) -> bool {
    let nests = matches!(
        (outer.role.as_str(), inner.role.as_str()),
        ("tab", "link") | ("clickable", "menuitem" | "option" | "tab" | "treeitem")
    );
    nests && inner.order == outer.order + 1 && inner.groups == outer.groups
}

/// Other ways to say the same name.
fn reworded<'a>(target: &Target, reading: &'a Reading) -> Vec<&'a Control> {
    let phrase = phrase_of(target);
    let (name, mut ways) = (Target::name_in(phrase), Vec::<Way>::new());
    if fold(&phrase[name.len()..]) == "link" && !name.is_empty() {
        ways.push((renamed(target, name), |control| control.role == "clickable"));
    }
    if let Some((noun, name)) = phrase.split_once(' ')
        && let Some(kind) = kind_of(noun).filter(|_| ["button", "link", "checkbox", "tab"].contains(&noun))
    {
        ways.push((renamed(target, name), kind));
    }
    if let Some(name) = phrase.strip_suffix(" section") {
        ways.push((renamed(target, name), super::kinds::is_disclosure));
    }
    if CROSSES.contains(&fold(name).as_str()) {
        ways.extend(CROSSES.map(|cross| (renamed(target, cross), (|control| !control.is_toggle()) as Kind)));
        // Outside a dialog, a cross as often removes something.
        ways.retain(|_| target.within.as_ref().is_some_and(|scope| scope.kind == ScopeKind::Dialog));
    }
    let found = ways.iter().map(|(way, kind)| way.matches(reading).into_iter().filter(|each| kind(each)).collect());
    found.into_iter().find(|found: &Vec<_>| !found.is_empty()).unwrap_or_default()
}

const CROSSES: [&str; 4] = ["close", "x", "×", "✕"];

/// Those of the kind that the phrase names, if that is all that it says.
fn of_kind<'a>(target: &Target, reading: &'a Reading) -> Option<Vec<&'a Control>> {
    let kind = kind_of(phrase_of(target))?;
    let mut found: Vec<_> = pool(target, reading).into_iter().filter(|each| kind(each)).collect();
    if phrase_of(target) == FOCUSED_FIELD && found.iter().any(|each| each.focused) {
        found.retain(|each| each.focused);
    }
    // With no rows, the text next to a field is what the field goes by.
    if let Some(scope) = target.within.as_ref().filter(|scope| found.is_empty() && scope.kind == ScopeKind::Row) {
        found = Target::new(Naming::Phrase(scope.name.clone()), target.purpose).matches(reading);
        found.retain(|each| kind(each) && (each.editable || each.is_toggle()));
    }
    Some(found)
}

pub fn tie(target: &Target, tied: &[&Control]) -> Halt {
    unsure(format!("{target} fits {} controls", tied.len()), tied)
}

impl<P: Page> Engine<'_, P> {
    pub(super) async fn one(&mut self, target: &Target) -> Result<Control, Halt> {
        Ok(self.one_of(&[(target.clone(), ANY)]).await?.1)
    }

    pub(super) async fn one_of(&mut self, ways: &[Way]) -> Result<(usize, Control), Halt> {
        let (index, controls) = self.ground(ways).await?;
        match <[_; 1]>::try_from(controls) {
            Ok([only]) => Ok((index, only)),
            Err(controls) => Err(tie(&ways[index].0, &controls.iter().collect::<Vec<_>>())),
        }
    }

    /// Waits for the first of these that is on the page, and says which it was. Only "both" and "all" give several controls.
    pub(super) async fn ground(&mut self, ways: &[Way]) -> Result<(usize, Vec<Control>), Halt> {
        let (template, target) = (&ways[0].0, self.page.variables().expand(&ways[0].0));
        if self.clause.seeks
            && let Some(found) = self.seek(ways).await?
        {
            return Ok(found);
        }
        let deadline = Instant::now() + self.patience;
        loop {
            let out_of_time = Instant::now() >= deadline;
            if let Some(found) = self.look(ways).await? {
                return Ok(found);
            }
            if out_of_time {
                break;
            }
            sleep(LOOK_AGAIN_AFTER).await;
        }
        let everything = self.read(&whole_page(&target)).await?;
        let is_counted = self.clause.which.as_ref().is_some_and(|which| matches!(which.count, Count::InRow(_)));
        let candidates: Vec<_> = pool(&target, &everything).into_iter().filter(|each| ways[0].1(each)).collect();
        // Another tab's Delete is not the one that has gone from this tab. To a spec, neither is its Edit.
        let may_seek = self.clause.is_intent && !self.clause.seeks && !is_counted && !commits("", phrase_of(&target));
        let meant = if is_counted { Vec::new() } else { self.meant(phrase_of(&target), &candidates) };
        if let [only] = meant[..] {
            return Ok((0, vec![template.claim(only)]));
        }
        if meant.len() > 1 {
            return Err(tie(template, &meant));
        }
        if may_seek && let Some(found) = self.seek(ways).await? {
            return Ok(found);
        }
        Err(self.explain_absence(template, &target, &everything))
    }

    /// The first of these that is on the page now.
    pub(super) async fn look(&mut self, ways: &[Way]) -> Result<Option<(usize, Vec<Control>)>, Halt> {
        for (index, (template, kind)) in ways.iter().enumerate() {
            let controls = self.look_for(template, *kind).await?;
            if !controls.is_empty() {
                return Ok(Some((index, controls.iter().map(|control| template.claim(control)).collect())));
            }
        }
        Ok(None)
    }

    async fn look_for(&mut self, template: &Target, kind: Kind) -> Result<Vec<Control>, Halt> {
        let target = self.page.variables().expand(template);
        let counted = self.clause.which.as_ref().and_then(|which| Some((which.count, which.counted(template)?)));
        let phrase = phrase_of(&target);
        let goes_by_name = counted.is_none()
            && kind_of(phrase).is_none()
            && !phrase.starts_with(char::is_lowercase)
            && !phrase.ends_with(" section")
            && !CROSSES.contains(&fold(Target::name_in(phrase)).as_str());
        let mut reading = self.read(&if goes_by_name { target.query() } else { whole_page(&target) }).await?;
        reading.controls.retain(kind);
        if let Some((Count::InRow(nth), _)) = counted {
            let row = nth.map_or("nth-last-child(1".to_owned(), |nth| format!("nth-child({nth}"));
            let selector = format!(":not(thead,tfoot) > tr:{row} of :has(td):not([hidden])) *");
            let inside = self.read(&Query { selector: Some(selector), ..Query::controls() }).await?.controls;
            reading.controls.retain(|control| inside.iter().any(|each| each.handle == control.handle));
        }

        let mut found = named(&target, &reading);
        let is_its_name =
            |control: &&Control| control.names().any(|name| fold(name).trim_end_matches(':') == fold(phrase));
        let is_just_a_noun = found.is_empty() || (Target::name_in(phrase).is_empty() && !found.iter().any(is_its_name));
        // A variable's value is a name, and never a word of the step.
        if is_just_a_noun && phrase == phrase_of(template) {
            found = of_kind(&target, &reading).filter(|all| !all.is_empty()).unwrap_or(found);
        }
        match (&found[..], counted) {
            ([], Some((count, counted))) if !matches!(count, Count::InRow(_)) => self.count(count, &counted, &reading),
            ([] | [_], _) => Ok(found.into_iter().cloned().collect()),
            _ => Err(tie(template, &found)),
        }
    }

    fn count(&self, count: Count, template: &Target, reading: &Reading) -> Result<Vec<Control>, Halt> {
        let mut target = self.page.variables().expand(template);
        if matches!(count, Count::Both | Count::Every) {
            let plural = phrase_of(&target).replace("boxes", "box").replace("switches", "switch");
            let singular = plural.strip_suffix('s').filter(|rest| Target::name_in(rest) != *rest);
            target = renamed(&target, singular.unwrap_or(&plural));
        }
        let by_kind = of_kind(&target, reading);
        let is_named = by_kind.is_none();
        let mut all = by_kind.unwrap_or_else(|| target.matches(reading));
        all.retain(|control| !control.behind_modal);
        all.sort_by_key(|control| control.order);
        // Frames have no order among themselves.
        if all.iter().any(|control| control.handle.document != all[0].handle.document) {
            return Err(tie(template, &all));
        }
        let chosen = match count {
            // A lone Name field is not what "the Last name field" means.
            Count::Nth(_) | Count::Last if is_named && all.len() == 1 && target.purpose != Purpose::Click => &[],
            Count::Nth(nth) => all.get(nth - 1..nth).unwrap_or_default(),
            Count::Last => &all[all.len().saturating_sub(1)..],
            Count::Any if all.len() > 1 && all.iter().any(|each| commits(&each.role, &each.name)) => {
                return Err(tie(template, &all));
            }
            Count::Any => &all[..all.len().min(1)],
            Count::Both if all.len() > 2 => return Err(tie(template, &all)),
            Count::Both if all.len() < 2 => &[],
            Count::Both | Count::Every | Count::InRow(_) => &all[..],
        };
        Ok(chosen.iter().copied().cloned().collect())
    }

    /// A control that is gone fails the step. One that the step may have misnamed is for a person to settle.
    fn explain_absence(&self, template: &Target, target: &Target, reading: &Reading) -> Halt {
        let nearest = target.nearest(reading);
        if self.clause.tentative || nearest.iter().any(|control| target.might_mean(control)) {
            return unsure(format!("cannot tell what {} means: no {template}", quoted(&self.clause.text)), &nearest);
        }
        let listed = |controls: &[&Control]| controls.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let in_dialog = reading.controls.iter().filter(|each| each.in_modal && target.purpose.admits(each));
        let seen = match (&nearest[..], &in_dialog.take(6).collect::<Vec<_>>()[..]) {
            ([], []) => "none".to_owned(),
            ([], in_dialog) => format!("none; the open dialog has: {}", listed(in_dialog)),
            (nearest, _) => format!("none; nearest: {}", listed(&nearest[..nearest.len().min(3)])),
        };
        Halt::failed(template.to_string(), reading.explained(seen))
    }
}
