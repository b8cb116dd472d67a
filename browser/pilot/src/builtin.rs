//! The engine with no model. It does exactly what a step says, or stops and says why.

mod choose;
mod dates;
mod find;
mod form;
mod kinds;
mod meaning;
mod seek;
mod slider;

use std::time::Duration;

use reverie_core::page::{Action, Control, Naming, Purpose, Query, Reading, Target};
use reverie_core::text::{fold, quoted};
use reverie_core::{Error, ErrorKind};

use crate::common;
use crate::step::{self, Clause, Instruction};
use crate::{Halt, Page};

/// Carries out every clause of a step, waiting up to `patience` for each target to appear.
pub async fn run_step(page: &mut impl Page, text: &str, patience: Duration) -> Result<(), Halt> {
    // Reading comes first, so that half of a step is never done on a misreading of the rest.
    let clauses = match step::parse(text) {
        Ok(clauses) => clauses,
        Err(clause) => {
            let reading = page.read(&Query::controls()).await.unwrap_or_default();
            let guess = Target::new(Naming::Phrase(page.variables().expand(&clause)), Purpose::Any);
            let mut candidates = guess.nearest(&reading);
            if candidates.is_empty() {
                candidates.extend(reading.controls.iter().filter(|control| !control.is_passive()));
            }
            return Err(unsure(format!("cannot understand {}", quoted(&clause)), &candidates));
        }
    };
    for clause in &clauses {
        carry_out(page, clause, patience).await?;
    }
    Ok(())
}

/// The clauses of an intent, or the words that are not understood. `fills` are names of fields, with a template for each.
pub fn read_intent(text: &str, fills: &[(String, String)]) -> Result<Vec<Clause>, String> {
    step::read_intent(text, fills)
}

pub async fn carry_out(page: &mut impl Page, clause: &Clause, patience: Duration) -> Result<(), Halt> {
    Engine { page, clause, patience }.carry_out().await
}

fn unsure(reason: String, candidates: &[&Control]) -> Halt {
    Halt::Unsure { reason, candidates: common::listed(candidates) }
}

struct Engine<'a, P> {
    page: &'a mut P,
    clause: &'a Clause,
    patience: Duration,
}

impl<P: Page> Engine<'_, P> {
    async fn carry_out(&mut self) -> Result<(), Halt> {
        // A page behind a dialog cannot be read.
        let answers_dialog = matches!(self.clause.instruction, Instruction::Act { action: Action::Dialog { .. }, .. });
        if !answers_dialog && let Some(control) = self.named_by_the_intent().await? {
            return self.act(Action::CLICK, vec![control]).await;
        }
        match &self.clause.instruction {
            Instruction::Act { action, targets } => self.act_on(action, targets).await,
            Instruction::Set { value, field } => self.set(value, field).await,
            Instruction::Pick { option } => self.pick(option).await,
            Instruction::Several { names, field, within, checked } => {
                self.several(names, field.as_ref(), within.as_ref(), *checked).await
            }
            Instruction::Nothing => self.nothing().await,
            Instruction::Path { whole, items } => self.follow(whole, items).await,
            Instruction::Disclose { section, open } => self.disclose(section, *open).await,
            Instruction::Form { values, button } => self.fill_form(values, button.as_ref()).await,
            Instruction::Search { text, field } => {
                let control = self.one(field).await?;
                self.act(Action::Fill { text: text.clone() }, vec![control.clone()]).await?;
                self.act(Action::Press { key: "Enter".to_owned() }, vec![control]).await
            }
            Instruction::Check(conditions, waits) => {
                common::check(self.page, conditions.clone(), *waits).await.map_err(|error| self.halt(error))?
            }
            Instruction::Pause(duration) => common::pause(self.page, *duration).await.map_err(|error| self.halt(error)),
            Instruction::Save { name, source } => {
                common::save(self.page, name, source, self.patience).await.map_err(|error| self.halt(error))?
            }
        }
    }

    async fn act_on(&mut self, action: &Action, targets: &[Target]) -> Result<(), Halt> {
        if let ([target], Action::Fill { .. } | Action::Toggle { .. }) = (targets, action) {
            for control in self.ground(&[(target.clone(), find::ANY)]).await?.1 {
                match action {
                    Action::Fill { text } => self.type_into(control, text).await?,
                    _ => self.act(action.clone(), vec![control]).await?,
                }
            }
            return Ok(());
        }
        let mut controls = Vec::new();
        for target in targets {
            controls.push(self.one(target).await?);
        }
        self.act(action.clone(), controls).await
    }

    /// "Check out" and "Clear filters" read as commands, but are the whole names of buttons too.
    async fn named_by_the_intent(&mut self) -> Result<Option<Control>, Halt> {
        let Clause { text, instruction, is_intent, .. } = self.clause;
        if !is_intent || text.contains('\'') || matches!(instruction, Instruction::Form { .. }) {
            return Ok(None);
        }
        let whole = Target::new(Naming::Phrase(text.clone()), Purpose::Click);
        let reading = self.read(&whole.query()).await?;
        let is_button =
            |control: &&Control| !control.editable && !control.is_toggle() && fold(&control.name) == fold(text);
        Ok(whole.find(&reading).ok().filter(is_button).cloned())
    }

    async fn act(&mut self, action: Action, controls: Vec<Control>) -> Result<(), Halt> {
        let effect = self.page.act(action, controls).await.map_err(|error| self.halt(error))?;
        // A tester's next step is about the tab that has just come to the front.
        if !effect.tabs.is_empty() {
            self.page.act(Action::SwitchTab { tab: None }, Vec::new()).await.map_err(|error| self.halt(error))?;
        }
        Ok(())
    }

    async fn read(&mut self, query: &Query) -> Result<Reading, Halt> {
        self.page.read(query).await.map_err(|error| self.halt(error))
    }

    fn halt(&self, error: Error) -> Halt {
        match error.kind {
            ErrorKind::Refused => Halt::unsure(error.message),
            _ => Halt::failed(&self.clause.text, error.message),
        }
    }
}
