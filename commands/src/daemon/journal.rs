//! The way into the log and out of its views: redact, append with group commit, fold, and tell the followers.

mod writer;

use std::collections::HashSet;
use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use parking_lot::{Mutex, RwLock};
use reverie_core::event::{Entry, Event, MEMORY_STREAM, Recorded, StopReason};
use reverie_core::redact::Redactor;
use reverie_core::{Error, Result};
use reverie_projections::run_folder::RunFolder;
use reverie_projections::{Session, ViewError, Views, decode, encode};
use reverie_store::{Blobs, Draft, Log, MAX_PAYLOAD_BYTES, Reader, StoreError};
use tokio::sync::{oneshot, watch};

use super::{now_ms, report};
use crate::files::FULL_DISK_HINT;
use crate::home::Home;

pub struct Journal {
    reader: Reader,
    pub blobs: Blobs,
    /// `None` while they are unusable. The next reader rebuilds them.
    views: RwLock<Option<Views>>,
    views_folder: PathBuf,
    /// The streams whose run folders have missed events, as on a full disk.
    behind: Mutex<HashSet<String>>,
    jobs: Mutex<Option<(mpsc::Sender<Job>, std::thread::JoinHandle<()>)>>,
    /// The newest event that is durable and folded.
    pub newest: watch::Sender<u64>,
    /// What recovery found, for `status` to say.
    pub notices: Vec<String>,
}

/// One atomic append.
struct Job {
    events: Vec<Event>,
    drafts: Vec<Draft>,
    /// The events that it erases.
    erases: Vec<u64>,
    done: oneshot::Sender<Result<u64>>,
}

pub fn log_error(error: StoreError) -> Error {
    let hint = match &error {
        StoreError::Damaged(_) => "reverie log repair",
        StoreError::NewerFormat { .. } => "upgrade reverie",
        StoreError::Io { source, .. } if source.kind() == ErrorKind::StorageFull => FULL_DISK_HINT,
        StoreError::Io { .. } => "check that the disk has room and the folder can be written, then run it again",
        StoreError::TooLarge { .. } | StoreError::NoSuchRecord(_) => "send less at once",
    };
    Error::failed(error.to_string(), hint)
}

fn view_error(error: ViewError) -> Error {
    match error {
        ViewError::Log(error) => log_error(error),
        ViewError::Undecodable { .. } => Error::failed(error.to_string(), "upgrade reverie"),
        ViewError::Broken(_) => {
            Error::failed(error.to_string(), "check that the disk has room, then: reverie log rebuild")
        }
    }
}

/// An event that does not read back, such as JSON nested past the parser's limit, would stop every later fold.
fn check(Draft { stream, kind, version, payload, .. }: &Draft) -> Result<()> {
    if payload.len() > MAX_PAYLOAD_BYTES {
        return Err(log_error(StoreError::TooLarge { bytes: payload.len() }));
    }
    // Memory's events hold no JSON of the user's and no fractions, and may come 100,000 at once.
    let unreadable = (stream != MEMORY_STREAM).then(|| Event::decode(kind, *version, payload).err()).flatten();
    unreadable.map_or(Ok(()), |error| {
        Err(Error::failed(format!("this {kind} event was not recorded, as {error}"), "give it simpler values"))
    })
}

/// Sled answers some damage with a panic.
fn guarded<T>(work: impl FnOnce() -> Result<T, ViewError>) -> Result<T, ViewError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(ViewError::Broken("sled panicked".to_owned())))
}

impl Journal {
    pub fn open(home: &Home) -> Result<Arc<Self>> {
        let (log, torn) = Log::open(&home.log()).map_err(log_error)?;
        let (reader, mut notices) = (log.reader(), Vec::new());
        reader.keep_outlines_in(home.outlines());
        notices.extend(torn.map(|torn| {
            format!(
                "a torn write of {} bytes, never acknowledged, was set aside in {}",
                torn.bytes,
                torn.saved_to.display()
            )
        }));
        let mut was_sealed = false;
        let views = guarded(|| {
            let mut views = Views::open(&home.views())?;
            was_sealed = views.applied() == reader.last_seq();
            if !views.came_from(&reader)? {
                notices.push(format!(
                    "the log no longer has the event #{} that it once had: it was cut or replaced",
                    views.applied()
                ));
                return Ok(None);
            }
            views.catch_up(&reader)?;
            Ok(Some(views))
        });
        notices.iter().for_each(report);
        let journal = Arc::new(Self {
            newest: watch::Sender::new(reader.last_seq()),
            reader,
            blobs: Blobs::new(&home.blobs()),
            views: RwLock::new(views.unwrap_or_default()),
            views_folder: home.views(),
            behind: Mutex::default(),
            jobs: Mutex::new(None),
            notices,
        });
        // Damage is reported now, not by whichever command comes first.
        journal.view(|_| Ok(()))?;
        if !was_sealed {
            // The last daemon may have died between an append and its run folder.
            let last = journal.reader.last_seq();
            let newest = journal.reader.range(last.saturating_sub(1)..=last).map_err(log_error)?;
            journal.behind.lock().extend(newest.into_iter().map(|record| record.stream));
            journal.mend_folders();
        }
        let ((jobs, queue), weak) = (mpsc::channel(), Arc::downgrade(&journal));
        *journal.jobs.lock() = Some((jobs, std::thread::spawn(move || writer::write_forever(log, &queue, &weak))));
        Ok(journal)
    }

    /// Returns the last event's number once they are all on disk.
    pub fn append(
        &self,
        stream: &str,
        mut events: Vec<Event>,
        redactor: &Redactor,
    ) -> impl Future<Output = Result<u64>> + use<> {
        redactor.redact(&mut events);
        let time_ms = now_ms();
        let drafts = events.iter().map(|event| encode(event, stream, time_ms)).collect();
        self.submit(events, drafts, vec![])
    }

    /// Appends events of another log, under the ids and times that they had there.
    pub fn restore(&self, stream: &str, entries: Vec<Entry>) -> impl Future<Output = Result<u64>> + use<> {
        let prepare = |Entry { id, time_ms, mut event }| {
            Redactor::default().redact(&mut event);
            (Draft { id: Some(id), ..encode(&event, stream, time_ms) }, event)
        };
        let (drafts, events) = entries.into_iter().map(prepare).unzip();
        self.submit(events, drafts, vec![])
    }

    /// Blanks these events in the log, in one append with the event that says why.
    pub fn erase(&self, seqs: Vec<u64>, stream: &str, why: Event) -> impl Future<Output = Result<u64>> + use<> {
        let drafts = vec![encode(&why, stream, now_ms())];
        self.submit(vec![why], drafts, seqs)
    }

    fn submit(
        &self,
        events: Vec<Event>,
        drafts: Vec<Draft>,
        erases: Vec<u64>,
    ) -> impl Future<Output = Result<u64>> + use<> {
        let (done, outcome) = oneshot::channel();
        // Checked here, so that one caller's event cannot fail the others that are written with it.
        if let Err(error) = drafts.iter().try_for_each(check) {
            let _ = done.send(Err(error));
        } else if drafts.is_empty() {
            let _ = done.send(Ok(self.reader.last_seq()));
        } else if let Some((jobs, _)) = &*self.jobs.lock() {
            let _ = jobs.send(Job { events, drafts, erases, done });
        }
        async { outcome.await.unwrap_or_else(|_| Err(Error::failed("the daemon is exiting", "run the command again"))) }
    }

    pub fn view<T>(&self, read: impl Fn(&Views) -> Result<T, ViewError>) -> Result<T> {
        let attempt = || self.views.read().as_ref().map(|views| guarded(|| read(views)));
        match attempt() {
            None | Some(Err(ViewError::Broken(_))) => {
                self.rebuild()?;
                attempt().unwrap_or(Err(ViewError::Broken("they broke again at once".to_owned())))
            }
            Some(result) => result,
        }
        .map_err(view_error)
    }

    /// Drops the views and folds the whole log again. Returns how many events that was.
    pub fn rebuild(&self) -> Result<u64> {
        let mut slot = self.views.write();
        let rebuilt = guarded(|| {
            *slot = None;
            let mut views = Views::empty(&self.views_folder)?;
            views.catch_up(&self.reader)?;
            Ok(views)
        });
        Ok(slot.insert(rebuilt.map_err(view_error)?).applied())
    }

    pub fn read(&self, seqs: &[u64]) -> Result<Vec<Recorded>> {
        self.reader
            .pick(seqs)
            .map_err(log_error)?
            .into_iter()
            .map(|record| decode(record).map_err(view_error))
            .collect()
    }

    /// The blobs that events other than these still name.
    pub fn blobs_in_use(&self, but_for: &[u64]) -> Result<HashSet<String>> {
        const AT_ONCE: u64 = 4096;
        let mut blobs = HashSet::new();
        for first in (1..=self.reader.last_seq()).step_by(AT_ONCE as usize) {
            let records = self.reader.range(first..=first + AT_ONCE - 1).map_err(log_error)?;
            for record in records
                .into_iter()
                .filter(|record| record.kind == "frame" && but_for.binary_search(&record.seq).is_err())
            {
                if let Event::FrameTaken(frame) = decode(record).map_err(view_error)?.event {
                    blobs.insert(frame.blob);
                }
            }
        }
        Ok(blobs)
    }

    /// Writes these sessions' folders anew. Appends wait meanwhile, so that no line is written twice.
    pub fn rewrite_folders(&self, sessions: &[Session]) -> Result<()> {
        const PER_THREAD: usize = 32;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        sessions.chunks(PER_THREAD * cores).try_for_each(|batch| {
            let views = self.views.write();
            let Some(views) = views.as_ref() else { return Ok(()) };
            let rewrite = |share: &[Session]| share.iter().try_for_each(|each| self.folder(each, views).rewrite());
            std::thread::scope(|scope| {
                let threads: Vec<_> =
                    batch.chunks(PER_THREAD).map(|share| scope.spawn(|| guarded(|| rewrite(share)))).collect();
                threads.into_iter().try_for_each(|thread| thread.join().expect("it is guarded")).map_err(view_error)
            })
        })
    }

    fn folder<'a>(&'a self, session: &'a Session, views: &'a Views) -> RunFolder<'a> {
        RunFolder { session, views, log: &self.reader, blobs: &self.blobs }
    }

    /// The events are durable whatever happens here, so nothing here fails their commands.
    fn fold(&self, events: &[Recorded]) {
        let mut slot = self.views.write();
        if let Some(Err(error)) = slot.as_mut().map(|views| guarded(|| views.apply(events))) {
            report(format_args!("{error}; they will be rebuilt"));
            *slot = None;
        }
        let mut behind = self.behind.lock();
        let Some(views) = slot.as_ref() else { return behind.extend(events.iter().map(|each| each.stream.clone())) };
        let mut rewritten = HashSet::new();
        for of_session in events.chunk_by(|a, b| a.stream == b.stream) {
            let Ok(Some(session)) = guarded(|| views.session(&of_session[0].stream)) else { continue };
            // A folder that was written anew has the rest of these events already.
            if rewritten.contains(&session.stream) {
                continue;
            }
            // A daemon that died may have left the trail short, or cut in the middle of a line.
            let is_short = behind.remove(&session.stream)
                || matches!(&of_session[0].event, Event::Stopped(stopped) if stopped.reason == StopReason::DaemonDied);
            rewritten.extend(is_short.then(|| session.stream.clone()));
            let folder = self.folder(&session, views);
            if let Err(error) = guarded(|| if is_short { folder.rewrite() } else { folder.extend(of_session) }) {
                report(format_args!("cannot write {}: {error}", session.folder().display()));
                behind.insert(session.stream);
            }
        }
    }

    /// Tries again to write the run folders that are behind.
    fn mend_folders(&self) {
        let views = self.views.write();
        let Some(views) = views.as_ref() else { return };
        let mend =
            |stream: &str| views.session(stream)?.map_or(Ok(()), |session| self.folder(&session, views).rewrite());
        self.behind.lock().retain(|stream| guarded(|| mend(stream)).is_err());
    }

    /// Finishes what is queued, and seals the views so that the next start need not rebuild them.
    pub fn close(&self) {
        let writer = self.jobs.lock().take().map(|(_, writer)| writer);
        let _ = writer.map(std::thread::JoinHandle::join);
        if let Some(Err(error)) = self.views.write().take().map(|views| guarded(|| views.seal())) {
            report(error);
        }
    }
}
