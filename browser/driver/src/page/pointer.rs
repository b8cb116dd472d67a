//! Real mouse input, at a point that is known to reach its target.

use std::time::Duration;

use reverie_core::Error;
use reverie_core::page::{Button, Control, Fingerprint, Rect, Ref, Scroll};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::Instant;

use super::act::Doing;
use crate::browser::state::Document;
use crate::cdp::input::{self, DispatchMouseEventType as Mouse, MouseButton};
use crate::trouble::{Attempt, Trouble};
use crate::wire::Reply;

/// A press that slips did reach the page, so it is repeated only once.
const MAX_SLIPS: u32 = 1;
const DRAG_STEPS: u32 = 8;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Point {
    x: f64,
    y: f64,
}

/// What an element must be for an action.
#[derive(Clone, Copy, Serialize)]
pub struct Needs {
    pub enabled: bool,
    pub writable: bool,
    pub pointer: bool,
    /// Give it the focus too, with `all` of its text selected, the caret at the `end`, or to `keep` the selection.
    pub focus: Option<&'static str>,
    pub attempt: u32,
}

impl Needs {
    pub const CLICK: Self = Self { enabled: true, writable: false, pointer: true, focus: None, attempt: 0 };
    pub const HOVER: Self = Self { enabled: false, ..Self::CLICK };
    pub const KEYS: Self = Self { pointer: false, ..Self::CLICK };
    pub const WRITE: Self = Self { writable: true, ..Self::KEYS };
}

#[derive(Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
enum Readiness {
    Gone,
    Blocked { reason: String },
    Unfocused { thief: String },
    Ready { point: Point, r#box: Rect },
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Landing {
    Nowhere,
    Landed,
    Strayed,
    Slipped,
    /// The first of several clicks landed, and the rest were stopped.
    Split,
}

/// An element that is ready for input.
pub struct Aim {
    pub control: Control,
    pub point: Point,
    /// Its document, and then each one around that.
    pub documents: Vec<Document>,
}

impl Doing<'_> {
    /// Waits until the control is there, visible, still, enabled and uncovered. A timeout names the last obstacle.
    pub async fn aim(&mut self, control: &Control, mut needs: Needs) -> Attempt<Aim> {
        let (fingerprint, mut control) = (Fingerprint::of(control), control.clone());
        self.final_reading = None;
        let contemporaries = Ref(self.page.window.refs.lock().last);
        loop {
            let is_last_try = self.page.is_out_of_time();
            if self.page.tab(|tab| std::mem::take(&mut tab.doubts_target))? || needs.attempt > 0 {
                // While we waited, it may have been drawn anew or have come to mean something else.
                let now = self.page.current_form(control.handle, &fingerprint, contemporaries).await?;
                let changed = || Error::refused(format!("{control} changed or left the page"), "reverie observe");
                control = now.filter(|now| fingerprint.still_describes(now)).ok_or_else(changed)?;
            }
            match self.try_aim(&control, needs).await? {
                Ok(aim) => return Ok(aim),
                Err(obstacle) if is_last_try && needs.attempt >= 2 => {
                    return Err(Error::failed(format!("{control} {obstacle}"), "reverie observe").into());
                }
                Err(_) => self.page.back_off(needs.attempt).await,
            }
            needs.attempt += 1;
        }
    }

    async fn try_aim(&mut self, control: &Control, needs: Needs) -> Attempt<Result<Aim, String>> {
        let mut documents = vec![self.page.document(control.handle.document)?];
        let mut readiness = self.page.run(&documents[0], "prepare", json!([control.handle.node, needs])).await?;
        let mut own_box = None;
        loop {
            let (point, inner) = match readiness {
                Readiness::Gone => return Ok(Err("left the page".to_owned())),
                Readiness::Blocked { reason } => return Ok(Err(reason)),
                Readiness::Unfocused { thief } => {
                    let message = format!("{control} did not take the focus; {thief} has it");
                    return Err(Error::failed(message, "reverie observe").into());
                }
                Readiness::Ready { point, r#box } => (point, *own_box.get_or_insert((r#box, point))),
            };
            let Some((owner, _)) = documents[documents.len() - 1].owner else {
                // The browser routes input between frames by where they were last drawn.
                if needs.pointer
                    && self.page.tab(|tab| tab.documents.values().any(|each| each.session != tab.session))?
                {
                    self.page.run::<()>(&documents[documents.len() - 1], "drawn", json!([])).await?;
                }
                let (own, at) = inner;
                self.target_box = Some(Rect { x: own.x + point.x - at.x, y: own.y + point.y - at.y, ..own });
                self.document = Some(control.handle.document);
                return Ok(Ok(Aim { control: control.clone(), point, documents }));
            };
            let parent = self.page.document(owner.document)?;
            readiness = self.page.run(&parent, "throughFrame", json!([owner.node, point, needs.pointer])).await?;
            documents.push(parent);
        }
    }

    /// Ends the guards that aiming set, and says where the input went.
    async fn landing(&self, aim: &Aim) -> Attempt<Landing> {
        let mut replies: Vec<_> =
            aim.documents.iter().map(|document| self.page.ask(document, "landing", json!([]))).collect();
        match self.page.hear(replies.remove(0)).await {
            // Only input that landed can have taken the document away.
            Err(Trouble::Stale | Trouble::StillLoading(_)) => Ok(Landing::Landed),
            landing => landing,
        }
    }

    /// Both are asked for in one round trip.
    pub async fn landing_and_reading(&mut self, aim: &Aim) -> Attempt<Landing> {
        let (landing, reading) = futures_util::future::join(self.landing(aim), self.read_if_at_rest()).await;
        self.final_reading = reading;
        landing
    }

    fn mouse(&self, kind: Mouse, point: Point, button: MouseButton, click_count: u8) -> Attempt<Reply> {
        let held = match (&kind, &button) {
            (Mouse::MouseReleased, _) | (_, MouseButton::None) => 0,
            (_, MouseButton::Right) => 2,
            (_, MouseButton::Middle) => 4,
            _ => 1,
        };
        self.page.send(&input::DispatchMouseEventParams {
            button: Some(button),
            buttons: Some(held),
            click_count: Some(click_count.into()),
            ..input::DispatchMouseEventParams::new(kind, point.x, point.y)
        })
    }

    pub async fn click(&mut self, control: &Control, button: Button, count: u8) -> Attempt<()> {
        self.expects_tab = button == Button::Middle && control.href.is_some();
        let should_flip = control.checked == Some(false) || (control.is_toggle() && !control.role.ends_with("radio"));
        self.toggled = (should_flip && button == Button::Left && count == 1).then_some(control.handle);
        self.press_on(control, button, count).await?;
        self.settle().await
    }

    pub async fn press_on(&mut self, control: &Control, button: Button, count: u8) -> Attempt<()> {
        let button = match button {
            Button::Left => MouseButton::Left,
            Button::Middle => MouseButton::Middle,
            Button::Right => MouseButton::Right,
        };
        let mut slips = 0;
        for attempt in 0.. {
            let aim = self.aim(control, Needs { attempt, ..Needs::CLICK }).await?;
            let was_sent = std::mem::replace(&mut self.input_sent, true);
            // Sent together, these take a quarter of the time that they take one by one.
            let mut replies = vec![self.mouse(Mouse::MouseMoved, aim.point, MouseButton::None, 0)?];
            for nth in 1..=count {
                replies.push(self.mouse(Mouse::MousePressed, aim.point, button.clone(), nth)?);
                let held = self.let_field_save(&mut replies).await;
                replies.push(self.mouse(Mouse::MouseReleased, aim.point, button.clone(), nth)?);
                held?;
            }
            self.all_answered(replies).await?;
            match self.landing_and_reading(&aim).await? {
                Landing::Landed => return Ok(()),
                Landing::Slipped if slips < MAX_SLIPS => {
                    slips += 1;
                    self.remarks.push("it moved between press and release, so it was clicked again".to_owned());
                }
                Landing::Split => {
                    let message = format!("{control} moved after the first click, so it was clicked only once");
                    return Err(Error::failed(message, "reverie observe").into());
                }
                Landing::Strayed if !self.page.is_out_of_time() => self.input_sent = was_sent,
                // The browser gave it to the frame outside, whose guard stopped it.
                Landing::Nowhere if aim.documents.len() > 1 && !self.page.is_out_of_time() => {}
                _ => break,
            }
        }
        Err(Error::failed(
            format!("the click did not land on {control}, which keeps moving or being covered"),
            "reverie observe",
        )
        .into())
    }

    /// Input that makes its own document go away gets no proper reply.
    pub async fn all_answered(&self, replies: Vec<Reply>) -> Attempt<()> {
        for reply in replies {
            match self.page.answer(reply).await {
                Ok(_) | Err(Trouble::Stale) => {}
                Err(trouble) => return Err(trouble),
            }
        }
        Ok(())
    }

    /// A point on the control, with no guard left in place.
    async fn point_on(&mut self, control: &Control) -> Attempt<Point> {
        let aim = self.aim(control, Needs::HOVER).await?;
        self.landing(&aim).await?;
        Ok(aim.point)
    }

    pub async fn hover(&mut self, control: &Control) -> Attempt<()> {
        let point = self.point_on(control).await?;
        self.input_sent = true;
        self.page.answer(self.mouse(Mouse::MouseMoved, point, MouseButton::None, 0)?).await?;
        self.settle().await
    }

    pub async fn drag(&mut self, from: &Control, to: &Control) -> Attempt<()> {
        // Nothing is picked up unless there is somewhere to put it.
        self.point_on(to).await?;
        let start = self.point_on(from).await?;
        self.page.tab(|tab| tab.drag = None)?;
        self.page.call(&input::SetInterceptDragsParams::new(true)).await?;
        self.input_sent = true;
        self.page.answer(self.mouse(Mouse::MouseMoved, start, MouseButton::None, 0)?).await?;
        self.page.answer(self.mouse(Mouse::MousePressed, start, MouseButton::Left, 1)?).await?;
        let carried = self.carry(start, to).await;
        let end = *carried.as_ref().unwrap_or(&start);
        let release = vec![
            self.mouse(Mouse::MouseReleased, end, MouseButton::Left, 1)?,
            self.page.send(&input::SetInterceptDragsParams::new(false))?,
        ];
        self.all_answered(release).await?;
        carried?;
        self.settle().await
    }

    /// Moves the held mouse to the target, and drops there if the browser took it for a native drag.
    async fn carry(&mut self, start: Point, to: &Control) -> Attempt<Point> {
        let nudged = Point { x: start.x + 6.0, y: start.y + 6.0 };
        self.page.answer(self.mouse(Mouse::MouseMoved, nudged, MouseButton::Left, 0)?).await?;
        let end = self.point_on(to).await?;
        let native = |state: &mut crate::browser::state::State| state.tabs.get(&self.page.target)?.drag.clone();
        for step in 1..=DRAG_STEPS {
            if native(&mut self.page.shared().state.lock()).is_some() {
                break;
            }
            let part = f64::from(step) / f64::from(DRAG_STEPS);
            let point = Point { x: nudged.x + (end.x - nudged.x) * part, y: nudged.y + (end.y - nudged.y) * part };
            self.page.answer(self.mouse(Mouse::MouseMoved, point, MouseButton::Left, 0)?).await?;
        }
        if let Some(data) = self.page.shared().until(Instant::now() + Duration::from_millis(20), native).await {
            let session = self.page.tab(|tab| tab.session.clone())?;
            for kind in ["dragEnter", "dragOver", "drop"] {
                let params = json!({"type": kind, "x": end.x, "y": end.y, "data": data});
                self.page
                    .answer(self.page.shared().wire.send_raw(
                        &session,
                        input::DispatchDragEventParams::IDENTIFIER,
                        &params,
                    ))
                    .await?;
            }
        }
        Ok(end)
    }

    pub async fn scroll(&mut self, control: Option<&Control>, scroll: Scroll) -> Attempt<()> {
        let document = match control {
            Some(control) => self.page.document(control.handle.document)?,
            None => self.page.top().await?,
        };
        (self.input_sent, self.document) = (true, Some(document.id));
        let position =
            self.page.run(&document, "scrollPane", json!([control.map(|control| control.handle.node), scroll])).await?;
        self.remarks.push(position);
        self.settle().await
    }
}
