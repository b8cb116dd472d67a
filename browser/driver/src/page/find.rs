//! From a ref or a description to the one control that it means now.

use reverie_core::page::{Control, Fingerprint, Handle, Miss, Naming, Purpose, Query, Ref, Scope, ScopeKind, Target};
use reverie_core::{Error, Result};
use serde_json::json;

use super::Page;
use super::read::place;
use crate::refs::Known;
use crate::trouble::{Attempt, Trouble};

const CANDIDATES_SHOWN: usize = 8;
const OBSERVE: &str = "reverie observe";

impl Page<'_> {
    /// Waits for the target to appear. More than one match is refused at once, with the candidates.
    pub async fn find(&self, target: &Target) -> Result<Control> {
        for attempt in 0.. {
            let is_last_look = self.is_out_of_time();
            match target.find(&self.read_page(&target.query()).await?) {
                Ok(control) => return Ok(target.claim(control)),
                Err(Miss::Tie(tied)) => {
                    let message = format!("{target} fits {} elements:{}", tied.len(), self.list(&tied));
                    return Err(Error::refused(
                        message,
                        "run it again with one of these refs, or narrow it with --within",
                    ));
                }
                Err(Miss::None) if is_last_look => break,
                Err(Miss::None) => self.back_off(attempt).await,
            }
        }
        let everything = self.read_page(&Query::controls()).await?;
        let nearest = target.nearest(&everything);
        let others = if nearest.is_empty() { String::new() } else { format!("; nearest:{}", self.list(&nearest)) };
        Err(Error::refused(format!("the page has no {target}{others}"), OBSERVE))
    }

    fn list(&self, controls: &[&Control]) -> String {
        let items = self.window.refs.lock().show(controls.iter().take(CANDIDATES_SHOWN).copied());
        let more = controls.len().checked_sub(CANDIDATES_SHOWN + 1).map(|more| format!("and {} more", more + 1));
        items.iter().map(ToString::to_string).chain(more).map(|line| format!("\n  {line}")).collect()
    }

    /// The control that a ref was shown for, unless it has come to mean something else.
    pub async fn resolve(&self, id: Ref) -> Result<Control> {
        let known = self.known(id)?;
        let was = &known.fingerprint;
        match self.current_form(known.handle, was, known.contemporaries).await {
            Ok(Some(control)) if was.still_describes(&control) => Ok(control),
            Ok(Some(control)) => {
                Err(Error::refused(format!("{id} was {was}, and is now {}", Fingerprint::of(&control)), OBSERVE))
            }
            Ok(None) => Err(Error::refused(format!("{id} was {was}, which is no longer on the page"), OBSERVE)),
            Err(Trouble::Stale) => {
                Err(Error::refused(format!("{id} was {was}, on a page that this tab is not showing"), OBSERVE))
            }
            Err(trouble) => Err(trouble.into()),
        }
    }

    /// A description of what a ref was shown for. Unlike the ref, it can be checked for after its element is gone.
    pub fn describe(&self, id: Ref, purpose: Purpose) -> Result<Target> {
        let Fingerprint { name, field, test_id, row, group, needs_context, .. } = self.known(id)?.fingerprint;
        let scope = |kind, name| Scope { kind, name };
        let row = row.into_iter().find(|cell| *cell != name).map(|cell| scope(ScopeKind::Row, cell));
        let within = row.or(group.map(|group| scope(ScopeKind::Any, group))).filter(|_| needs_context);
        let naming = match test_id.or(field) {
            Some(hint) if name.is_empty() => Naming::Hint { hint, value: None },
            None if name.is_empty() => return Err(Error::refused(format!("{id} has no name"), "use --selector")),
            _ => Naming::Phrase(name),
        };
        Ok(Target { naming, purpose, within })
    }

    fn known(&self, id: Ref) -> Result<Known> {
        let known = self.window.refs.lock().get(id).cloned();
        known.ok_or_else(|| Error::refused(format!("{id} is not a ref that this session has shown"), OBSERVE))
    }

    /// The element as it is now or, if it was drawn anew, the one that has taken its place.
    pub(super) async fn current_form(
        &self,
        handle: Handle,
        was: &Fingerprint,
        contemporaries: Ref,
    ) -> Attempt<Option<Control>> {
        self.top().await?;
        if let Some(control) = self.read_one(handle.document, Some(handle.node)).await? {
            return Ok(Some(control));
        }
        for attempt in 0.. {
            let is_last_look = self.is_out_of_time();
            let reading = self.read_page(&Query { named: Some(was.name.clone()), ..Query::controls() }).await?;
            self.document(handle.document)?;
            let alike: Vec<_> = reading.controls.into_iter().filter(|control| was.is_replaced_by(control)).collect();
            // A twin that was there all along is not a replacement, and nor is one of twins that nothing told apart.
            let was_there =
                |control: &Control| self.window.refs.lock().of(control.handle).is_some_and(|id| id <= contemporaries);
            let had_identity =
                !was.needs_context || !was.row.is_empty() || was.group.is_some() || was.test_id.is_some();
            match &alike[..] {
                [only] if had_identity && !was_there(only) => return Ok(Some(only.clone())),
                [] if !is_last_look => self.back_off(attempt).await,
                _ => break,
            }
        }
        Ok(None)
    }

    /// The element that has the keyboard, in whichever frame.
    pub async fn focused(&self) -> Result<Option<Control>> {
        self.top().await?;
        for document in self.tab(|tab| tab.documents.values().map(|document| document.id).collect::<Vec<_>>())? {
            if let Ok(Some(control)) = self.given(Default::default()).read_one(document, None).await {
                return Ok(Some(control));
            }
        }
        Ok(None)
    }

    pub(super) async fn read_one(&self, document: u32, node: Option<u32>) -> Attempt<Option<Control>> {
        let document = self.document(document)?;
        self.permit_reading_of(&document)?;
        let mut control: Option<Control> = self.run(&document, "readOne", json!([node])).await?;
        control.iter_mut().for_each(|control| place(control, &document));
        Ok(control)
    }
}
