//! What a picture of the tab would show now, without taking one. See `page/pose.js`.

use reverie_core::Result;
use reverie_core::page::{Handle, Rect};
use serde::Deserialize;
use serde_json::json;

use super::Page;
use crate::browser::state::Document;

/// Poses with equal stamps look alike.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    pub stamp: String,
    /// Where the target is, in fractions of the view's width and height.
    pub mark: Option<Rect>,
}

#[derive(Deserialize)]
struct Placed {
    place: Rect,
    view: (f64, f64),
}

impl Page<'_> {
    /// The target is first brought into view. All of it takes one round trip.
    pub async fn strike_pose(&self, target: Option<Handle>) -> Result<Pose> {
        let top = self.top().await?;
        // The target, and then each frame around it.
        let mut chain: Vec<(Document, Handle)> = Vec::new();
        let mut next = target;
        while let Some(handle) = next {
            let document = self.document(handle.document)?;
            next = document.owner.as_ref().map(|(owner, _)| *owner);
            chain.push((document, handle));
        }
        if let Some((document, handle)) = chain.first() {
            self.ask(document, "reveal", json!([handle.node]));
        }
        let place = |(depth, (document, handle)): (usize, &(Document, Handle))| {
            self.ask(document, "placeOf", json!([handle.node, depth > 0]))
        };
        let places: Vec<_> = chain.iter().enumerate().map(place).collect();
        let inner = chain.iter().map(|(document, _)| document).filter(|document| document.id != top.id);
        let stamps: Vec<_> =
            inner.chain([&top]).map(|document| (document.id, self.ask(document, "sceneStamp", json!([])))).collect();

        let (mut stamp, mut placed) = (String::new(), Vec::new());
        for (id, reply) in stamps {
            stamp += &format!("{id}:{};", self.hear::<String>(reply).await?);
        }
        for reply in places {
            placed.push(self.hear::<Option<Placed>>(reply).await?);
        }
        Ok(Pose { stamp, mark: placed.into_iter().collect::<Option<Vec<_>>>().and_then(|placed| mark_of(&placed)) })
    }

    /// Time has passed since the next action's target was found, so aiming must make sure that it is still the same.
    pub fn doubt_target(&self) {
        let _ = self.tab(|tab| tab.doubts_target = true);
    }
}

fn mark_of(placed: &[Placed]) -> Option<Rect> {
    let (own, (width, height)) = (placed.first()?.place, placed.last()?.view);
    let (x, y) = placed.iter().fold((0.0, 0.0), |(x, y), each| (x + each.place.x, y + each.place.y));
    let share = |length: f64, whole: f64| (length / whole.max(1.0) * 1e4).round() / 1e4;
    Some(Rect {
        x: share(x, width),
        y: share(y, height),
        width: share(own.width, width),
        height: share(own.height, height),
    })
}
