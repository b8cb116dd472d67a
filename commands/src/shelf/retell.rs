//! A run as steps with words and moves, to be replayed or exported.

use reverie_core::event::Event;
use reverie_core::plan::{Status, Step};
use reverie_core::recording::{Folded, Move, Stage};
use reverie_core::text::{clip, one_line, quoted};
use reverie_core::variables::swap_words;
use reverie_core::{Error, Result};
use reverie_pilot::step::{self, Instruction, word};

use super::Stored;

pub struct Retold {
    /// The first page, as a template.
    pub start: String,
    pub steps: Vec<RetoldStep>,
    /// How many of the last steps are the teardown.
    pub teardown: usize,
}

pub struct RetoldStep {
    pub text: String,
    pub moves: Vec<Move>,
    /// How the run left it.
    pub status: Status,
    /// The moves are all that the step asks for.
    pub is_whole: bool,
    /// Its words are the plan's, and not made from its moves.
    is_planned: bool,
}

fn words_for(moves: &[Move]) -> String {
    moves.iter().map(word).collect::<Vec<_>>().join(" ")
}

impl RetoldStep {
    /// After its moves have been given other values.
    pub fn reword(&mut self, swaps: &[(String, String)]) {
        match self.is_planned {
            // A value must not be pasted into a shell command.
            _ if Step::new(0, &self.text).admin => {}
            true => self.text = swap_words(&self.text, swaps, false),
            false => self.text = words_for(&self.moves),
        }
    }
}

impl Stored {
    /// Refuses a run that cannot be done again, and names the step.
    pub fn retell(&self) -> Result<Retold> {
        let loaded = self
            .events
            .iter()
            .find_map(|each| if let Event::PlanLoaded(plan) = &each.event { Some(plan) } else { None });
        let (Folded { start, stages }, mut steps, mut teardown) = (self.folded(), Vec::new(), 0);
        let last_of = |n| stages.iter().rposition(|stage| stage.step == n);
        for (index, stage) in stages.iter().enumerate() {
            let Stage { step, moves, checkpoint, obstacle, ends_in_failed_check } = stage;
            let at = step.and_then(|n| n.checked_sub(1));
            let planned =
                at.and_then(|at| Some((loaded?.steps.get(at)?, self.detail.plan.as_ref()?.steps.get(at)?.status)));
            let text = match (checkpoint, planned) {
                (Some(raised), _) => {
                    let command = raised.command.as_ref().filter(|command| !command.contains(['`', '\n']));
                    format!(
                        "[admin] {}{}",
                        one_line(&raised.title).replace('`', ""),
                        command.map_or_default(|command| format!(" `{command}`"))
                    )
                }
                (None, Some((text, _))) => text.clone(),
                (None, None) => words_for(moves),
            };
            if let Some(obstacle) = obstacle {
                let message = format!(
                    "{} cannot be replayed: step {}, {}: {obstacle}",
                    self.detail.run.id,
                    index + 1,
                    quoted(&clip(&text, 80))
                );
                return Err(Error::refused(message, "record the flow again"));
            }
            let status = planned.map_or(Status::Pass, |(_, status)| status);
            let ends_with_that_check =
                || match (step::parse(&text).ok().and_then(|mut clauses| clauses.pop()), moves.last()) {
                    (Some(last), Some(Move::Check { that, .. })) => {
                        matches!(last.instruction, Instruction::Check(conditions, _) if conditions == *that)
                    }
                    _ => true,
                };
            let is_whole = matches!(status, Status::Pass | Status::Skipped)
                || last_of(*step) != Some(index)
                || (*ends_in_failed_check && ends_with_that_check());
            let is_teardown = at.zip(loaded).is_some_and(|(at, plan)| at + plan.teardown >= plan.steps.len());
            teardown = if is_teardown { teardown + 1 } else { 0 };
            steps.push(RetoldStep { text, moves: moves.clone(), status, is_whole, is_planned: planned.is_some() });
        }
        Ok(Retold { start, steps, teardown })
    }
}
