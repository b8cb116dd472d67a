//! Reading a page, through its frames and into the places that a script cannot see by itself.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use reverie_core::page::{Control, Handle, Query, Reading};
use reverie_core::{Error, Result};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::Page;
use super::script::{RemoteObject, SCRATCH, object_argument, value_argument};
use crate::browser::state::Document;
use crate::cdp::{dom, dom_debugger};
use crate::runtime::{EvaluateParams, GetPropertiesParams};
use crate::trouble::{Attempt, Trouble};
use crate::wire::Reply;

const CLICK_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
const QUICK_READ: Duration = Duration::from_millis(10);
const NEW_LISTENERS_PER_READ: usize = 500;
/// How deeply closed shadow roots are followed into each other in one reading.
const ROUNDS_OF_SUSPECTS: usize = 4;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Local {
    #[serde(default)]
    has_suspects: bool,
    #[serde(default)]
    frames: Vec<ChildFrame>,
    #[serde(default)]
    reading: Reading,
}

#[derive(Deserialize)]
struct ChildFrame {
    id: String,
    owner: Control,
}

#[derive(Deserialize)]
struct Listeners {
    listeners: Vec<Node>,
}

#[derive(Deserialize)]
struct Properties {
    result: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Option<RemoteObject>,
}

#[derive(Deserialize)]
struct Described {
    node: Node,
}

#[derive(Deserialize)]
struct Resolved {
    object: RemoteObject,
}

/// A node, or a listener on one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    r#type: String,
    backend_node_id: i64,
    frame_id: Option<String>,
    shadow_roots: Vec<Node>,
    shadow_root_type: String,
}

impl Page<'_> {
    pub async fn read(&self, query: &Query) -> Result<Reading> {
        Ok(self.read_page(query).await?)
    }

    /// The visible text of one element.
    pub async fn text_of(&self, control: &Control) -> Result<String> {
        let text: Option<String> =
            self.run(&self.document(control.handle.document)?, "textOf", json!([control.handle.node])).await?;
        Ok(text.ok_or(Trouble::Stale)?)
    }

    pub(super) async fn read_page(&self, query: &Query) -> Attempt<Reading> {
        let mut attempt = 0;
        let mut reading = loop {
            match self.read_document(self.top().await?, query).await {
                Err(Trouble::Stale) if attempt < 3 || !self.is_out_of_time() => self.back_off(attempt).await,
                Err(Trouble::Protocol(message)) if message.contains("is not a valid selector") => {
                    let message = format!("{} is not a CSS selector", query.selector.as_deref().unwrap_or_default());
                    return Err(Error::refused(message, "fix it, or name the element with --label").into());
                }
                reading => break reading?,
            }
            attempt += 1;
        };
        // An error page reports an address of the browser's own.
        reading.url = self.url();
        reading.controls.sort_by_key(|control| control.rank);
        reading.omitted += reading.controls.len().saturating_sub(query.limit);
        reading.controls.truncate(query.limit);
        Ok(reading)
    }

    pub(super) fn read_document<'a>(&'a self, document: Document, query: &'a Query) -> BoxFuture<'a, Attempt<Reading>> {
        Box::pin(async move {
            self.permit_reading_of(&document)?;
            let began = Instant::now();
            let start_reading = || self.ask(&document, "read", json!([query, true]));
            let listeners = if query.limit > 0 { self.ask_for_listeners(&document).await? } else { None };
            // A document that was read before seldom has new listeners, so it is read without waiting to hear.
            let mut early = (document.object.is_some() || listeners.is_none()).then(start_reading);
            if let Some(listeners) = listeners
                && self.note_listeners(&document, listeners).await?
            {
                early = None;
            }
            let mut local: Local = self.hear(early.unwrap_or_else(start_reading)).await?;
            for round in 1..=ROUNDS_OF_SUSPECTS {
                if !local.has_suspects {
                    break;
                }
                let may_hide_more = self.look_into_suspects(&document, query).await? && round < ROUNDS_OF_SUSPECTS;
                local = self.run(&document, "read", json!([query, may_hide_more])).await?;
            }
            self.tab(|tab| tab.is_quick_to_read = began.elapsed() < QUICK_READ)?;
            let Local { mut reading, frames, .. } = local;
            reading.controls.iter_mut().for_each(|control| place(control, &document));

            let children = join_all(frames.iter().map(|frame| self.read_frame(&document, frame, query))).await;
            for (frame, child) in frames.iter().zip(children) {
                match child {
                    Ok(Some(child)) => merge(&mut reading, child, &frame.owner),
                    Ok(None) => {}
                    Err(trouble @ Trouble::Dialog(_)) => return Err(trouble),
                    Err(_) => reading.unread.push(frame.owner.name.clone()),
                }
            }
            Ok(reading)
        })
    }

    /// `None` for a frame with no document yet and none on the way, such as a lazy one.
    async fn read_frame(&self, parent: &Document, frame: &ChildFrame, query: &Query) -> Attempt<Option<Reading>> {
        let owner = Handle { document: parent.id, node: frame.owner.handle.node };
        let (document, is_loading) = self.tab(|tab| {
            let document = tab.documents.get_mut(&frame.id).map(|document| {
                document.owner = Some((owner, frame.owner.name.clone()));
                document.clone()
            });
            (document, tab.loading_frames.contains(&frame.id))
        })?;
        match document {
            // One hung frame must not hold up the page around it.
            Some(document) => self.given(Duration::ZERO).read_document(document, query).await.map(Some),
            None if is_loading && !frame.owner.offscreen => Err(Trouble::Stale),
            None => Ok(None),
        }
    }

    async fn ask_for_listeners(&self, document: &Document) -> Attempt<Option<Reply>> {
        // Asked from an isolated world, Chromium 156 corrupts its heap and the tab crashes a little later.
        let object = match (&document.object, self.tab(|tab| tab.main_worlds.get(&document.frame).cloned())?) {
            (Some(object), _) => object.clone(),
            (None, None) => return Ok(None),
            (None, unique_context_id) => {
                let get = EvaluateParams { unique_context_id, ..EvaluateParams::new("document") };
                self.result_of(self.shared().wire.send(&document.session, &get))
                    .await?
                    .object_id
                    .ok_or(Trouble::Stale)?
            }
        };
        let everywhere = dom_debugger::GetEventListenersParams {
            object_id: object.clone().into(),
            depth: Some(-1),
            pierce: Some(true),
        };
        self.tab(|tab| {
            tab.documents
                .get_mut(&document.frame)
                .filter(|now| now.id == document.id)
                .map(|now| now.object = Some(object))
        })?;
        Ok(Some(self.shared().wire.send(&document.session, &everywhere)))
    }

    /// Tells the script which elements listen for clicks. Returns whether any was news to it.
    async fn note_listeners(&self, document: &Document, listeners: Reply) -> Attempt<bool> {
        let found: Listeners = self.answer(listeners).await?.parse()?;
        let clickable = found.listeners.iter().filter(|listener| CLICK_EVENTS.contains(&listener.r#type.as_str()));
        let nodes: BTreeSet<_> = clickable.map(|listener| listener.backend_node_id).collect();
        let unknown: Vec<_> = self.tab(|tab| {
            let known = tab.listeners.entry(document.id).or_default();
            nodes.into_iter().filter(|node| known.insert(*node)).take(NEW_LISTENERS_PER_READ).collect()
        })?;
        let is_news = !unknown.is_empty();
        self.hand_over(document, "noteListeners", unknown).await.map(|()| is_news)
    }

    /// Tells the script which suspects hold a frame or a closed shadow root. Returns whether any held a root.
    async fn look_into_suspects(&self, document: &Document, query: &Query) -> Attempt<bool> {
        let wire = &self.shared().wire;
        // Text that is read for a check, and not for a report, must be whole: the check may be for an absence.
        let all = value_argument((query.text && !query.remember).into());
        let list = self.result_of(self.invoke(document, "takeSuspects", vec![all], Some(SCRATCH))).await?;
        let own = GetPropertiesParams {
            own_properties: Some(true),
            ..GetPropertiesParams::new(list.object_id.unwrap_or_default())
        };
        let properties: Properties = self.answer(wire.send(&document.session, &own)).await?.parse()?;
        let elements = properties.result.into_iter().filter(|property| property.name.parse::<usize>().is_ok());
        let describe = |object: String| {
            let params = dom::DescribeNodeParams {
                object_id: Some(object.clone().into()),
                depth: Some(0),
                ..Default::default()
            };
            (object, wire.send(&document.session, &params))
        };
        let asked: Vec<_> = elements.filter_map(|property| property.value?.object_id).map(describe).collect();
        let mut roots = Vec::new();
        for (object, reply) in asked {
            let Described { node } = self.answer(reply).await?.parse()?;
            if let Some(frame_id) = node.frame_id {
                self.invoke(
                    document,
                    "noteFrame",
                    vec![object_argument(object), value_argument(frame_id.into())],
                    None,
                );
            }
            roots.extend(
                node.shadow_roots
                    .iter()
                    .filter(|root| root.shadow_root_type == "closed")
                    .map(|root| root.backend_node_id),
            );
        }
        self.release_scratch(&document.session);
        let found_roots = !roots.is_empty();
        self.hand_over(document, "noteRoots", roots).await?;
        Ok(found_roots)
    }

    /// Calls a function of the script with nodes that the protocol found.
    async fn hand_over(&self, document: &Document, function: &str, nodes: Vec<i64>) -> Attempt<()> {
        if nodes.is_empty() {
            return Ok(());
        }
        // The typed command lacks the field that picks our world.
        let resolve = |node| {
            let params =
                json!({"backendNodeId": node, "executionContextId": document.context_id, "objectGroup": SCRATCH});
            self.shared().wire.send_raw(&document.session, dom::ResolveNodeParams::IDENTIFIER, &params)
        };
        let mut arguments = Vec::new();
        for reply in nodes.into_iter().map(resolve).collect::<Vec<_>>() {
            match self.answer(reply).await {
                Ok(answer) => arguments.extend(answer.parse::<Resolved>()?.object.object_id.map(object_argument)),
                // It has left the page, or belongs to a frame of another origin.
                Err(Trouble::Protocol(_)) => {}
                Err(trouble) => return Err(trouble),
            }
        }
        self.invoke(document, function, arguments, None);
        self.release_scratch(&document.session);
        Ok(())
    }
}

/// Adds what the script cannot know: which document a control is in.
pub fn place(control: &mut Control, document: &Document) {
    control.handle.document = document.id;
    control.frame = document.owner.as_ref().map(|(_, name)| name.clone());
}

fn merge(parent: &mut Reading, child: Reading, owner: &Control) {
    parent.controls.extend(child.controls.into_iter().map(|control| Control {
        offscreen: control.offscreen || owner.offscreen,
        in_modal: control.in_modal || owner.in_modal,
        behind_modal: control.behind_modal || owner.behind_modal,
        rank: if owner.in_modal { 0 } else { control.rank.max(owner.rank) },
        outer_groups: [&control.outer_groups[..], &owner.groups].concat(),
        ..control
    }));
    if !child.text.is_empty() {
        parent.text = [&*parent.text, &child.text].join("\n").trim_start().to_owned();
    }
    parent.rows += child.rows;
    parent.omitted += child.omitted;
    parent.removed += child.removed;
    parent.regions.extend(child.regions);
    parent.unread.extend(child.unread);
}
