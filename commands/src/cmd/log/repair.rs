use reverie_core::Result;
use reverie_core::text::counted;
use reverie_store::{Blobs, StoreError};
use serde_json::json;

use crate::command::Done;
use crate::daemon::journal::log_error;
use crate::daemon::{lock_log, now_ms};
use crate::home::Home;

const LOST_SHOWN: usize = 20;

/// After damage, save every event that can still be trusted, and keep the original log
///
/// Example: reverie log repair
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let damage = match reverie_store::verify(&home.log()) {
            Ok(_) => None,
            Err(StoreError::Damaged(damage)) => Some(damage),
            Err(other) => return Err(log_error(other)),
        };
        let _only_writer = damage.as_ref().map(|_| lock_log(home)).transpose()?;
        let frames = Blobs::new(&home.blobs()).set_damaged_aside().map_err(log_error)?;
        let of_frames = (!frames.is_empty())
            .then(|| format!("set aside {} in {}", counted(frames.len(), "damaged frame"), home.blobs().display()));
        let Some(damage) = damage else {
            let text = of_frames.unwrap_or("the log is sound, so nothing was changed".to_owned());
            return Ok(Done::new(text, json!({ "repaired": !frames.is_empty(), "frames": frames })));
        };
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
            text += if repair.lost.len() > LOST_SHOWN { " and more, which --json lists" } else { "" };
        }
        if damage.seq > repair.saved + repair.lost.len() as u64 {
            text += &format!("\nlost everything from #{} on", damage.seq);
        }
        text.extend(of_frames.map(|line| format!("\n{line}")));
        Ok(Done::new(
            text,
            json!({ "repaired": true, "saved": repair.saved, "lost": repair.lost, "original": original, "frames": frames }),
        ))
    }
}
