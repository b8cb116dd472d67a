//! `builtin` as an engine: it proposes the first action that the next clause would take.

use reverie_core::event::Actor;

use super::fence::Fence;
use super::{Driver, Engine, Next, Part, Pause, Proposal, Task};
use crate::step::Instruction;
use crate::{Halt, Page, builtin};

pub(super) struct Builtin;

impl Engine for Builtin {
    async fn propose<P: Page>(&self, driver: &mut Driver<'_, P>, task: &Task) -> Result<Proposal, Pause> {
        let sure = |next, what: String| {
            let mut proposal = Proposal::new(next, Actor::Builtin, 1.0, what);
            proposal.told.reason.clear();
            Ok(proposal)
        };
        let clause = match task.parts.front() {
            None => return sure(Next::Done, String::new()),
            Some(Part::Clause(clause)) => clause,
            Some(Part::Loose(words)) => {
                let unread = builtin::read_intent(words, &task.fills).err().unwrap_or(words.clone());
                return Err(Halt::unsure(format!("cannot understand {}", reverie_core::text::quoted(&unread))).into());
            }
        };
        if matches!(clause.instruction, Instruction::Check(..) | Instruction::Pause(_) | Instruction::Save { .. }) {
            return sure(Next::Clause, clause.text.clone());
        }
        let mut fence = Fence::new(driver.page, None);
        fence.is_closed = true;
        let outcome = builtin::carry_out(&mut fence, clause, driver.patience).await;
        match (fence.asked.into_iter().next(), outcome) {
            (None, Err(halt)) => Err(halt.into()),
            (first, _) => sure(Next::Clause, first.unwrap_or(clause.text.clone())),
        }
    }
}
