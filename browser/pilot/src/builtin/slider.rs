//! Moving a slider that a script draws, by its keys, until it shows the value.

use reverie_core::page::{Action, Control, Query, Reading, Target};
use reverie_core::text::{fold, quoted};

use super::find::phrase_of;
use super::{Engine, unsure};
use crate::{Halt, Page};

const MAX_PRESSES: usize = 200;

/// Its own value, or else each line of the page that is just a number.
fn figures(slider: &Control, reading: &Reading) -> Vec<f64> {
    let own = reading.controls.iter().find(|each| each.handle == slider.handle).and_then(|each| each.value.as_deref());
    own.unwrap_or(&reading.text).lines().filter_map(|line| line.trim().parse().ok()).collect()
}

impl<P: Page> Engine<'_, P> {
    /// The handle of "the slider", if the page has one and gives it no role.
    pub(super) async fn bare_slider(&mut self, field: &Target) -> Result<Option<Control>, Halt> {
        if fold(phrase_of(field)) != "slider" || field.within.is_some() || self.clause.which.is_some() {
            return Ok(None);
        }
        let selector = "[role=slider], input[type=range], [class*=slider i][tabindex='0']".to_owned();
        let mut found = self.read(&Query { selector: Some(selector.clone()), ..Query::controls() }).await?.controls;
        found.retain(|control| !control.hidden);
        let only = <[_; 1]>::try_from(found).ok().filter(|[only]| only.role != "slider");
        Ok(only.map(|[only]| Control { selector: Some(selector), ..only }))
    }

    pub(super) async fn slide(&mut self, slider: Control, value: &str) -> Result<(), Halt> {
        let stuck = || unsure(format!("cannot bring the slider to {}", quoted(value)), &[&slider]);
        // A recording has the presses, and so could not follow a variable.
        let wanted: f64 = value.parse().map_err(|_| stuck())?;
        let everything = Query { text: true, ..Query::controls() };
        let before = figures(&slider, &self.read(&everything).await?);
        // The first press shows which figure is the slider's, and how far a step is. At the top, only the second does.
        let mut readout = None;
        for key in ["ArrowRight", "ArrowLeft"] {
            self.act(Action::Press { key: key.to_owned() }, vec![slider.clone()]).await?;
            let after = figures(&slider, &self.read(&everything).await?);
            let moved: Vec<_> =
                (0..after.len()).filter(|at| before.len() == after.len() && before[*at] != after[*at]).collect();
            if let [at] = moved[..] {
                readout = Some((at, after[at], (after[at] - before[at]).abs()));
                break;
            }
        }
        let (at, mut now, step) = readout.ok_or_else(stuck)?;
        let mut leap = 10.0 * step;
        for _ in 0..MAX_PRESSES {
            let gap = (wanted - now).abs();
            if gap < step / 2.0 {
                break;
            }
            let leaps = gap > leap / 2.0 + step;
            let keys = if leaps { ["PageDown", "PageUp"] } else { ["ArrowLeft", "ArrowRight"] };
            self.act(Action::Press { key: keys[usize::from(wanted > now)].to_owned() }, vec![slider.clone()]).await?;
            let next = *figures(&slider, &self.read(&everything).await?).get(at).ok_or_else(stuck)?;
            match (leaps, next == now) {
                (false, true) => break,
                (true, true) => leap = f64::INFINITY,
                (true, false) if (wanted - next).abs() >= gap => leap = f64::INFINITY,
                (true, false) => leap = (next - now).abs(),
                (false, false) => {}
            }
            now = next;
        }
        if now == wanted { Ok(()) } else { Err(stuck()) }
    }
}
