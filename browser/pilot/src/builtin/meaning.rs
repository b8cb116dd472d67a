//! When a control with another name is the one that was asked for.

use reverie_core::page::{Control, Target};

use super::Engine;
use crate::Page;

/// The model puts things of one sort, such as tea and coffee, a little below this.
const NEAR: f32 = 0.7;
const MARGIN: f32 = 0.15;
/// Each name costs a pass of the model, and among more than these a margin means little.
const MAX_NAMES: usize = 60;
/// "Company" and "Company name" are one field, but "Name" and "Company name" are not.
const IDLE_IN_A_FIELD: [&str; 3] = ["name", "full", "number"];

impl<P: Page> Engine<'_, P> {
    /// More than one is a tie. A spec gets only listed synonyms, so that nothing else stands in for a control that has gone.
    pub(super) fn meant<'c>(&self, phrase: &str, candidates: &[&'c Control]) -> Vec<&'c Control> {
        let name = Target::name_in(phrase);
        let those =
            |test: &dyn Fn(&Control) -> bool| candidates.iter().copied().filter(|each| test(each)).collect::<Vec<_>>();
        let synonyms = those(&|control| control.is_synonym_of(phrase) || control.is_synonym_of(name));
        if !synonyms.is_empty() || !self.clause.is_intent {
            return synonyms;
        }
        let but_for_idle_words = those(&|control| {
            let is_idle = |word: &String| control.editable && IDLE_IN_A_FIELD.contains(&word.as_str());
            control.differences_from(name).is_some_and(|[asked, own]| asked.is_empty() && own.iter().all(is_idle))
        });
        if but_for_idle_words.is_empty() {
            self.nearest(name, candidates).into_iter().collect()
        } else {
            but_for_idle_words
        }
    }

    fn nearest<'c>(&self, wanted: &str, candidates: &[&'c Control]) -> Option<&'c Control> {
        let named: Vec<_> = candidates.iter().copied().filter(|control| !control.name.is_empty()).collect();
        if named.len() > MAX_NAMES || named.iter().all(|control| control.differences_from(wanted).is_none()) {
            return None;
        }
        let names: Vec<_> = named.iter().map(|control| control.name.as_str()).collect();
        let mut ranked: Vec<_> = self.page.nearness(wanted, &names)?.into_iter().zip(named).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (nearness, best) = *ranked.first()?;
        let is_clear = nearness >= NEAR && ranked.get(1).is_none_or(|(next, _)| nearness - next >= MARGIN);
        // Options are values, and values of one sort are all near each other.
        let is_value = best.is_toggle() || best.in_table || best.role == "option";
        // Shared words make "Add tea" near "Add coffee", so the others must be near by themselves.
        let [asked, own] =
            best.differences_from(wanted).filter(|_| is_clear && !is_value)?.map(|words| words.join(" "));
        let is_reworded =
            !asked.is_empty() && !own.is_empty() && *self.page.nearness(&asked, &[&own])?.first()? >= NEAR;
        is_reworded.then_some(best)
    }
}
