use reverie_core::Result;
use reverie_core::text::counted;
use reverie_store::StoreError;
use serde_json::json;

use crate::command::Done;
use crate::daemon::journal::log_error;
use crate::daemon::{lock_log, now_ms};
use crate::home::Home;

const LOST_SHOWN: usize = 20;

/// After damage, save every event that can still be trusted, and keep the original log
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let damage = match reverie_store::verify(&home.log()) {
            Ok(_) => return Ok(Done::new("the log is sound, so nothing was changed", json!({ "repaired": false }))),
            Err(StoreError::Damaged(damage)) => damage,
            Err(other) => return Err(log_error(other)),
        };
        let _only_writer = lock_log(home)?;
        let original = home.damaged_log(now_ms());
        let _ = std::fs::remove_dir_all(home.views());
        let repair = reverie_store::repair(&home.log(), &original).map_err(log_error)?;
        let mut text = format!(
            "{damage}\nsaved {}; the original is in {}",
            counted(repair.saved as usize, "event"),
            original.display()
        );
        let lost: Vec<_> = repair.lost.iter().take(LOST_SHOWN).map(|seq| format!("#{seq}")).collect();
        if !lost.is_empty() {
            text += &format!("\nlost {}: {}", counted(repair.lost.len(), "event"), lost.join(" "));
        }
        if damage.seq > repair.saved + repair.lost.len() as u64 {
            text += &format!("\nlost everything from #{} on", damage.seq);
        }
        Ok(Done::new(
            text,
            json!({ "repaired": true, "saved": repair.saved, "lost": repair.lost, "original": original }),
        ))
    }
}
