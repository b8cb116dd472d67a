//! Matching named values, such as `first_name`, to the fields of a form.

use reverie_core::page::{Action, Control, Naming, Purpose, Query, Reading, Scope, ScopeKind, Target};
use reverie_core::text::{fold, quoted};
use tokio::time::{Instant, sleep};

use super::find::{ANY, named};
use super::{Engine, unsure};
use crate::common::LOOK_AGAIN_AFTER;
use crate::{Halt, Page};

/// "firstName" and "first_name" are both "first name".
fn spaced(name: &str) -> String {
    let mut words = String::new();
    for c in name.chars() {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(if "_-[].".contains(c) { ' ' } else { c });
    }
    fold(&words)
}

fn is_field(control: &Control) -> bool {
    let holds_value = Purpose::Value.admits(control) || Purpose::Choose.admits(control) || control.is_toggle();
    holds_value && !control.behind_modal && control.role != "button"
}

/// The fields that the page itself calls by this name. Of radio buttons, that is the one with the value.
fn called<'a>(name: &str, value: &str, reading: &'a Reading) -> Vec<&'a Control> {
    let squashed = |text: &str| spaced(text).replace(' ', "");
    let is_hinted = |control: &Control| control.hints().any(|hint| squashed(hint) == squashed(name));
    let those = |test: &dyn Fn(&Control) -> bool| reading.controls.iter().filter(|each| test(each)).collect::<Vec<_>>();
    let mut by_label = named(&Target::new(Naming::Phrase(name.to_owned()), Purpose::Any), reading);
    by_label.retain(|control| control.role != "radio");
    let within = Some(Scope { kind: ScopeKind::Any, name: name.to_owned() });
    let mut in_group =
        named(&Target { naming: Naming::Phrase(value.to_owned()), purpose: Purpose::Toggle, within }, reading);
    in_group.retain(|control| control.role == "radio");
    let has_value =
        |control: &Control| control.names().chain(control.value.as_deref()).any(|each| fold(each) == fold(value));
    let tiers = [
        by_label,
        those(&|control| is_hinted(control) && (control.role != "radio" || has_value(control))),
        in_group,
        those(&|control| {
            control.role != "radio"
                && (control.is_synonym_of(name)
                    || (control.editable && control.name.split(" or ").any(|each| squashed(each) == squashed(name))))
        }),
    ];
    tiers.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

impl<P: Page> Engine<'_, P> {
    /// Fields are found in turn, as one may appear only when another has its value.
    pub(super) async fn fill_form(&mut self, values: &[(String, String)], button: Option<&Target>) -> Result<(), Halt> {
        let mut filled = Vec::new();
        for (name, value) in values {
            let field = self.field_for(name, value).await?;
            if filled.contains(&field.handle) {
                return Err(unsure(
                    format!("{} fits a field that has been given another value", quoted(name)),
                    &[&field],
                ));
            }
            filled.push(field.handle);
            if field.is_toggle() {
                let checked = match fold(&self.page.variables().expand(value)).as_str() {
                    _ if field.role == "radio" => true,
                    "true" | "yes" | "on" | "1" | "checked" => true,
                    "false" | "no" | "off" | "0" | "unchecked" => false,
                    _ => {
                        return Err(unsure(
                            format!("{} is a checkbox, so it takes yes or no", quoted(name)),
                            &[&field],
                        ));
                    }
                };
                self.act(Action::Toggle { checked }, vec![field]).await?;
            } else {
                let is_choice = field.role == "combobox";
                self.give(field, value, is_choice).await?;
            }
        }
        let Some(button) = button else { return Ok(()) };
        // A link of that name in the banner would leave the form behind.
        let is_pressed = |control: &Control| control.role == "button" || control.role == "clickable";
        let has_button = self
            .read(&Query::controls())
            .await?
            .controls
            .iter()
            .any(|each| each.role == "button" && each.is_synonym_of(super::find::phrase_of(button)));
        let ways = [(button.clone(), is_pressed as _), (button.clone(), ANY)];
        let (_, control) = self.one_of(&ways[..if has_button { 1 } else { 2 }]).await?;
        self.act(Action::CLICK, vec![control]).await
    }

    async fn field_for(&mut self, name: &str, value: &str) -> Result<Control, Halt> {
        let [words, value] = [name, value].map(|template| self.page.variables().expand(&template.to_owned()));
        let (words, deadline) = (spaced(&words), Instant::now() + self.patience);
        loop {
            let mut reading = self.read(&Query::controls()).await?;
            reading.controls.retain(is_field);
            let fields: Vec<_> = reading.controls.iter().filter(|control| control.role != "radio").collect();
            let mut found = called(&words, &value, &reading);
            if found.is_empty() && Instant::now() < deadline {
                sleep(LOOK_AGAIN_AFTER).await;
                continue;
            }
            if found.is_empty() {
                found = self.meant(&words, &fields);
            }
            if found.is_empty() {
                // A label would say more than a type does, as "Friend's email" is not one's own.
                found.extend(
                    fields.iter().filter(|field| field.name.is_empty() && field.input_type.as_ref() == Some(&words)),
                );
            }
            if found.is_empty() && self.clause.is_intent {
                let field = Target::new(Naming::Phrase(words.clone()), Purpose::Any);
                if let Some((_, mut unfolded)) =
                    self.seek(&[(field, |each| is_field(each) && each.role != "radio")]).await?
                {
                    return Ok(unfolded.remove(0));
                }
            }
            return match found[..] {
                [only] => Ok(only.clone()),
                [] => Err(unsure(format!("{} fits no field", quoted(name)), &fields)),
                _ => Err(unsure(format!("{} fits {} fields", quoted(name), found.len()), &found)),
            };
        }
    }
}
