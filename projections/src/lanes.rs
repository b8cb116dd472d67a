//! Checking and decoding records costs more than folding them, so that runs ahead on other threads.

use std::sync::mpsc;

const LANES: usize = 2;

/// Gives `fold` what `read` makes of each batch, in order, until either fails.
pub fn read_ahead<Batch, Read: Send, E: Send>(
    batches: impl Iterator<Item = Batch> + Clone + Send,
    read: impl Fn(Batch) -> Result<Read, E> + Sync,
    mut fold: impl FnMut(Read) -> Result<(), E>,
) -> Result<(), E> {
    if batches.clone().nth(1).is_none() {
        return batches.into_iter().try_for_each(|only| fold(read(only)?));
    }
    std::thread::scope(|scope| {
        let lanes: [_; LANES] = std::array::from_fn(|lane| {
            let ((sender, results), read) = (mpsc::sync_channel(1), &read);
            let mut own = batches.clone().skip(lane).step_by(LANES);
            scope.spawn(move || own.all(|batch| sender.send(read(batch)).is_ok()));
            results
        });
        lanes.iter().cycle().map_while(|lane| lane.recv().ok()).try_for_each(|result| fold(result?))
    })
}
