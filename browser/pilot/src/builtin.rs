//! The engine with no model. It does exactly what a step says, or stops and says why.

use std::time::Duration;

use reverie_core::page::{Action, Control, Miss, Naming, Purpose, Query, Reading, Scope, ScopeKind, Target};
use reverie_core::text::quoted;
use reverie_core::{Error, ErrorKind};
use tokio::time::{Instant, sleep};

use crate::common::{self, LOOK_AGAIN_AFTER};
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
pub fn read_intent(text: &str, _fills: &[(String, String)]) -> Result<Vec<Clause>, String> {
    step::parse(text)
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
        match &self.clause.instruction {
            Instruction::Act { action, targets } => {
                let mut controls = Vec::new();
                for target in targets {
                    controls.push(self.ground(std::slice::from_ref(target)).await?.1);
                }
                self.act(action.clone(), controls).await
            }
            Instruction::Set { value, field } => self.set(value, field).await,
            Instruction::Pick { option } => self.pick(option).await,
            Instruction::Search { text, field } => {
                let (_, control) = self.ground(std::slice::from_ref(field)).await?;
                self.act(Action::Fill { text: text.clone() }, vec![control.clone()]).await?;
                self.act(Action::Press { key: "Enter".to_owned() }, vec![control]).await
            }
            Instruction::Check(conditions) => {
                common::check(self.page, conditions.clone()).await.map_err(|error| self.halt(error))?
            }
            Instruction::Pause(duration) => common::pause(self.page, *duration).await.map_err(|error| self.halt(error)),
            Instruction::Save { name, source } => {
                common::save(self.page, name, source, self.patience).await.map_err(|error| self.halt(error))?
            }
        }
    }

    /// Gives a value to a list, a text field, or a group of radio buttons with that name.
    async fn set(&mut self, value: &str, field: &Target) -> Result<(), Halt> {
        let mut targets = vec![field.clone()];
        if let (Naming::Phrase(name), None) = (&field.naming, &field.within) {
            let within = Some(Scope { kind: ScopeKind::Any, name: name.clone() });
            targets.push(Target { naming: Naming::Phrase(value.to_owned()), purpose: Purpose::Toggle, within });
        }
        let (index, control) = self.ground(&targets).await?;
        let action = if index == 1 {
            Action::Toggle { checked: true }
        } else if control.editable && field.purpose == Purpose::Value {
            Action::Fill { text: value.to_owned() }
        } else {
            Action::Select { options: vec![value.to_owned()] }
        };
        self.act(action, vec![control]).await
    }

    /// Chooses a radio button, or an option that is on show.
    async fn pick(&mut self, option: &Target) -> Result<(), Halt> {
        let (_, control) = self.ground(std::slice::from_ref(option)).await?;
        if control.is_toggle() {
            return self.act(Action::Toggle { checked: true }, vec![control]).await;
        }
        self.act(Action::CLICK, vec![control]).await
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

    /// Waits for the first of these targets that is on the page, and returns which it was.
    async fn ground(&mut self, templates: &[Target]) -> Result<(usize, Control), Halt> {
        let targets = self.page.variables().expand(&templates.to_vec());
        let deadline = Instant::now() + self.patience;
        loop {
            let out_of_time = Instant::now() >= deadline;
            for (index, target) in targets.iter().enumerate() {
                let reading = self.read(&target.query()).await?;
                match target.find(&reading) {
                    Ok(control) => return Ok((index, templates[index].claim(control))),
                    Err(Miss::Tie(tied)) => {
                        return Err(unsure(format!("{} fits {} controls", templates[index], tied.len()), &tied));
                    }
                    Err(Miss::None) => {}
                }
            }
            if out_of_time {
                let everything = self.read(&Query { named: None, ..targets[0].query() }).await?;
                return Err(self.explain_absence(&templates[0], &targets[0], &everything));
            }
            sleep(LOOK_AGAIN_AFTER).await;
        }
    }

    /// A control that is gone fails the step. One that the step may have misnamed is for a person to settle.
    fn explain_absence(&self, template: &Target, target: &Target, reading: &Reading) -> Halt {
        let nearest = target.nearest(reading);
        if self.clause.tentative || nearest.iter().any(|control| target.might_mean(control)) {
            return unsure(format!("cannot tell what {} means: no {template}", quoted(&self.clause.text)), &nearest);
        }
        let nearest: Vec<_> = nearest.iter().take(3).map(ToString::to_string).collect();
        let seen =
            if nearest.is_empty() { "none".to_owned() } else { format!("none; nearest: {}", nearest.join(", ")) };
        Halt::failed(template.to_string(), seen)
    }

    fn halt(&self, error: Error) -> Halt {
        match error.kind {
            ErrorKind::Refused => Halt::unsure(error.message),
            _ => Halt::failed(&self.clause.text, error.message),
        }
    }
}
