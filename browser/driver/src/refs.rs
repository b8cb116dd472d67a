//! The refs that have been shown, and what each meant when it last was.

use std::collections::{BTreeMap, HashMap};

use reverie_core::page::{Control, Fingerprint, Handle, Item, Ref};

/// Enough for many large pages. Older refs are refused, never reused.
const REFS_KEPT: usize = 20_000;

#[derive(Default)]
pub struct Refs {
    pub last: u32,
    by_handle: HashMap<Handle, Ref>,
    known: BTreeMap<Ref, Known>,
}

#[derive(Clone)]
pub struct Known {
    pub handle: Handle,
    pub fingerprint: Fingerprint,
    /// The newest ref when it was last shown. Elements with refs up to this one existed beside it.
    pub contemporaries: Ref,
}

impl Refs {
    pub fn after(last: u32) -> Self {
        Self { last, ..Self::default() }
    }

    pub fn show<'a>(&mut self, controls: impl IntoIterator<Item = &'a Control>) -> Vec<Item> {
        let assign = |control: &'a Control| {
            let id = *self.by_handle.entry(control.handle).or_insert_with(|| {
                self.last += 1;
                Ref(self.last)
            });
            (id, control)
        };
        let shown: Vec<_> = controls.into_iter().map(assign).collect();
        for (id, control) in &shown {
            let known =
                Known { handle: control.handle, fingerprint: Fingerprint::of(control), contemporaries: Ref(self.last) };
            self.known.insert(*id, known);
        }
        while self.known.len() > REFS_KEPT {
            self.known.pop_first().map(|(_, oldest)| self.by_handle.remove(&oldest.handle));
        }
        shown.into_iter().map(|(id, control)| control.to_item(Some(id))).collect()
    }

    pub fn get(&self, id: Ref) -> Option<&Known> {
        self.known.get(&id)
    }

    pub fn of(&self, handle: Handle) -> Option<Ref> {
        self.by_handle.get(&handle).copied()
    }
}
