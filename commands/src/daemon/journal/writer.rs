//! The one thread that writes the log.

use std::sync::Weak;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use reverie_core::event::{Event, Recorded, StopReason, Stopped};
use reverie_projections::encode;
use reverie_store::{Log, Record};
use tokio::sync::oneshot;

use super::{Job, Journal, guarded, log_error};
use crate::daemon::now_ms;

/// How often what a full disk held up is tried again.
const RETRY: Duration = Duration::from_secs(2);

/// Whatever has queued up during one sync goes into the next together.
pub(super) fn write_forever(mut log: Log, queue: &Receiver<Job>, journal: &Weak<Journal>) {
    // The streams of sessions that have ended, though the log could not be told.
    let (mut unstopped, mut last_retry) = (Vec::new(), Instant::now());
    loop {
        let first = queue.recv_timeout(RETRY);
        let Some(journal) = journal.upgrade() else { return };
        let is_closing = matches!(first, Err(RecvTimeoutError::Disconnected));
        let jobs = unstopped.drain(..).map(late_stop).chain(first.ok()).chain(queue.try_iter());
        let (appends, erasures): (Vec<_>, Vec<_>) = jobs.partition(|job| job.erases.is_empty());
        if !appends.is_empty() {
            unstopped = append_together(&mut log, appends, &journal);
        }
        for Job { drafts, erases, done, .. } in erasures {
            let erased = log.erase(&erases, drafts, now_ms()).map_err(log_error);
            // Even a failed erasure may have been recorded.
            journal.views.write().take_if(|views| guarded(|| views.catch_up(&journal.reader)).is_err());
            journal.newest.send_replace(journal.reader.last_seq());
            let _ = done.send(erased.map(|()| journal.reader.last_seq()));
        }
        if !journal.behind.lock().is_empty() && (is_closing || last_retry.elapsed() >= RETRY) {
            journal.mend_folders();
            last_retry = Instant::now();
        }
        if is_closing {
            return;
        }
    }
}

/// Other events of the session may be missing too, so its run must not count as whole.
fn late_stop(stream: String) -> Job {
    let event = Stopped { reason: StopReason::Unrecorded }.into();
    Job {
        drafts: vec![encode(&event, &stream, now_ms())],
        events: vec![event],
        erases: vec![],
        done: oneshot::channel().0,
    }
}

/// Returns the streams whose stops it failed to write.
fn append_together(log: &mut Log, mut jobs: Vec<Job>, journal: &Journal) -> Vec<String> {
    let mut last_seq = journal.reader.last_seq();
    let counts: Vec<_> = jobs.iter().map(|job| job.events.len() as u64).collect();
    let is_stop = |job: &&Job| matches!(job.events[..], [Event::Stopped(_)]);
    let stops = jobs.iter().filter(is_stop).map(|job| job.drafts[0].stream.clone()).collect();
    let written = log.append(jobs.iter_mut().map(|job| std::mem::take(&mut job.drafts)).collect()).map_err(log_error);
    let outcome = written.map(|records| {
        let events = jobs.iter_mut().flat_map(|job| job.events.drain(..));
        let recorded = |(Record { seq, id, time_ms, stream, .. }, event)| Recorded { seq, id, time_ms, stream, event };
        journal.fold(&records.into_iter().zip(events).map(recorded).collect::<Vec<_>>());
        journal.newest.send_replace(journal.reader.last_seq());
    });
    for (job, count) in jobs.into_iter().zip(counts) {
        last_seq += count;
        let _ = job.done.send(outcome.clone().map(|()| last_seq));
    }
    if outcome.is_ok() { Vec::new() } else { stops }
}
