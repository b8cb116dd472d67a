//! Loading the model on demand, and keeping the vectors level with the conclusions.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use reverie_core::Result;
use reverie_core::memory::Memory;
use rten::ThreadPool;

use super::model::{self, Files, Model};
use super::{Desk, Memories};
use crate::daemon::{Context, report};

/// The most that a search waits for, which takes some seconds. Beyond that it goes by their words until they are embedded.
pub const MAX_AWAITED: usize = 4096;
/// Fewer new conclusions than this are no reason to load the model ahead of a search.
const WORTH_LOADING_FOR: usize = 32;
const TEXTS_PER_STEP: usize = 32;

/// Conclusions that have no vector, with their texts.
pub type Backlog = Vec<(usize, String)>;

/// `None` if it has not been fetched.
pub fn model(cx: &Context) -> Result<Option<Arc<Model>>> {
    let files = Files::find(&model::folder(cx.settings()?, &cx.daemon.home)?);
    files.map(|files| cx.daemon.memories.load(files, &cx.daemon.home)).transpose()
}

/// Starts embedding whatever has no vector, after `added` conclusions came.
pub fn fill_in_background(cx: &Context, added: usize) {
    let daemon = cx.daemon.clone();
    let files = cx
        .settings()
        .and_then(|settings| model::folder(settings, &daemon.home))
        .ok()
        .and_then(|folder| Files::find(&folder));
    let Some(files) = files.filter(|_| added >= WORTH_LOADING_FOR || daemon.memories.is_model_loaded()) else { return };
    if daemon.memories.is_filling.swap(true, Ordering::SeqCst) {
        return;
    }
    std::thread::spawn(move || {
        let memories = &daemon.memories;
        let fill = || {
            let model = memories.load(files, &daemon.home)?;
            let backlog = {
                let mut desk = memories.desk.lock();
                let live = desk.memory.select(|conclusion| conclusion.is_live());
                let unembedded = desk.unembedded(&model, &live);
                backlog(&desk.memory, &unembedded)
            };
            // Half the cores are left to searches, and to the user.
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let threads =
                (backlog.len() > TEXTS_PER_STEP).then(|| Arc::new(ThreadPool::with_num_threads(cores.div_ceil(2))));
            // A search that is waiting starts from the other end.
            backlog
                .chunks(TEXTS_PER_STEP)
                .rev()
                .try_for_each(|step| memories.embed_step(&model, step, threads.as_ref()))
        };
        fill().unwrap_or_else(report);
        memories.is_filling.store(false, Ordering::SeqCst);
    });
}

/// Shortest first, so that texts of one length are run together.
pub fn backlog(memory: &Memory, unembedded: &[usize]) -> Backlog {
    let mut backlog: Backlog = unembedded.iter().map(|at| (*at, memory.conclusions[*at].now.text.clone())).collect();
    backlog.sort_by_key(|(_, text)| text.len());
    backlog
}

impl Desk {
    pub fn unembedded(&mut self, model: &Model, among: &[usize]) -> Vec<usize> {
        let (index, memory) = self.index();
        index.unembedded(memory, &model.cache, among)
    }

    /// False once it has been edited or erased. A vector must not outlive what was forgotten.
    fn still_has(&self, (at, text): &(usize, String)) -> bool {
        self.memory.conclusions.get(*at).is_some_and(|conclusion| conclusion.now.text == *text)
    }
}

impl Memories {
    pub fn is_model_loaded(&self) -> bool {
        self.model.try_lock().is_none_or(|model| model.is_some())
    }

    fn load(&self, files: Files, home: &crate::home::Home) -> Result<Arc<Model>> {
        let mut slot = self.model.lock();
        let loaded = slot.take().filter(|model| model.files == files);
        Ok(slot.insert(loaded.map_or_else(|| Model::load(files, home).map(Arc::new), Ok)?).clone())
    }

    /// Other requests go on meanwhile, so the caller must not be having its turn.
    pub fn embed(&self, model: &Model, backlog: &Backlog) -> Result<()> {
        backlog.chunks(TEXTS_PER_STEP).try_for_each(|step| self.embed_step(model, step, None))
    }

    fn embed_step(&self, model: &Model, step: &[(usize, String)], threads: Option<&Arc<ThreadPool>>) -> Result<()> {
        let wanted: Vec<_> = {
            let mut desk = self.desk.lock();
            step.iter().filter(|each| desk.still_has(each) && !desk.unembedded(model, &[each.0]).is_empty()).collect()
        };
        let vectors = model.embed(&wanted.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>(), threads)?;
        let mut desk = self.desk.lock();
        let embedded = wanted.into_iter().zip(vectors).filter(|(each, _)| desk.still_has(each));
        let embedded = embedded.map(|((_, text), vector)| (text.as_str(), vector)).collect();
        if let Err(error) = desk.index().0.add_vectors(&model.cache, embedded) {
            report(format_args!("cannot save vectors in {}: {error}", model.cache.display()));
        }
        Ok(())
    }
}
