//! What is pushed to an open page: events after a reference, and the picture of a session.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::time::Duration;

use axum::Extension;
use axum::extract::Query;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use reverie_core::Result;
use reverie_projections::timeline::Row;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::task::block_in_place;

use super::access::{Site, Visit};
use super::routes::Answer;
use super::session;
use crate::daemon::Context;

const ROWS_AT_ONCE: usize = 1000;
/// A page that is further behind is told that anything may have changed.
const MAX_EVENTS_READ: u64 = 500;
/// How often what a session waits for is looked at. Not all of it is an event.
const TICK: Duration = Duration::from_millis(100);
const PICTURE_GAP: Duration = Duration::from_millis(66);
/// A folder is copied in many steps.
const FOLDER_QUIET: Duration = Duration::from_millis(150);

#[derive(Deserialize)]
pub struct Following {
    /// Left out, it is the newest event.
    since: Option<u64>,
    /// The session whose rows are wanted.
    stream: Option<String>,
}

/// Serves what `produce` sends, until the page leaves or the server ends.
fn push<F>(site: Site, produce: impl FnOnce(mpsc::Sender<Event>) -> F) -> impl IntoResponse
where
    F: Future<Output = Option<()>> + Send + 'static,
{
    let (page, mut sent) = mpsc::channel(1);
    let producing = produce(page.clone());
    tokio::spawn(async move {
        tokio::select! {
            biased;
            () = site.closed() => {}
            () = page.closed() => {}
            _ = producing => {}
        }
    });
    let events = futures_util::stream::poll_fn(move |cx| sent.poll_recv(cx).map(|next| next.map(Ok::<_, Infallible>)));
    Sse::new(events).keep_alive(KeepAlive::default())
}

/// Each message has the reference to resume from, the kinds of event since the last, and the rows of one session.
pub async fn events(
    Extension(visit): Extension<Visit>,
    Query(following): Query<Following>,
    headers: HeaderMap,
) -> impl IntoResponse + use<> {
    let resumed = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok());
    push(visit.site.clone(), move |page| async move {
        let (cx, stream) = (visit.context(), following.stream.as_deref());
        let mut newest = cx.daemon.journal.newest.subscribe();
        let mut since = resumed.or(following.since).unwrap_or(u64::MAX).min(*newest.borrow());
        let (copied, mut folders) = watch::channel(());
        let _watcher = stream.is_none().then(|| block_in_place(|| watch_folders(&visit, &cx, copied.clone())));
        let (mut told, mut has_folder_news) = (None::<Value>, false);
        loop {
            visit.site.note_use();
            let upto = *newest.borrow_and_update();
            let live = json!(stream.and_then(|stream| session::waiting(&cx, stream)));
            if upto > since || has_folder_news || told.as_ref() != Some(&live) {
                let (rows, mut kinds, next) = block_in_place(|| news(&cx, stream, since, upto)).ok()?;
                kinds.extend(std::mem::take(&mut has_folder_news).then_some("folder"));
                let message = json!({ "next": next, "kinds": kinds, "rows": rows, "live": live });
                page.send(Event::default().id(next.to_string()).data(message.to_string())).await.ok()?;
                (since, told) = (next, Some(live));
                continue;
            }
            let is_live = !live.is_null();
            tokio::select! {
                _ = newest.changed() => {}
                _ = folders.changed() => {
                    tokio::time::sleep(FOLDER_QUIET).await;
                    folders.mark_unchanged();
                    has_folder_news = true;
                }
                () = tokio::time::sleep(if is_live { TICK } else { TICK * 20 }) => {}
            }
        }
    })
}

fn news(cx: &Context, stream: Option<&str>, since: u64, upto: u64) -> Result<(Vec<Row>, BTreeSet<&'static str>, u64)> {
    let mut seqs = match stream {
        Some(stream) => cx.view(|views| views.seqs_of(stream, since + 1..=upto))?,
        None => Vec::new(),
    };
    let next = if seqs.len() > ROWS_AT_ONCE { seqs[ROWS_AT_ONCE - 1] } else { upto };
    seqs.truncate(ROWS_AT_ONCE);
    let rows = cx.daemon.journal.read(&seqs)?.iter().map(Row::new).collect();
    let kinds = match next - since {
        ..=MAX_EVENTS_READ => {
            let events = cx.daemon.journal.read(&Vec::from_iter(since + 1..=next))?;
            events.iter().map(|each| each.event.kind().0).collect()
        }
        _ => BTreeSet::from(["any"]),
    };
    Ok((rows, kinds, next))
}

/// Folders that the log does not write. With too few watches to be had, the page just misses their changes.
fn watch_folders(visit: &Visit, cx: &Context, copied: watch::Sender<()>) -> Option<RecommendedWatcher> {
    let folders = visit.space.shelf(cx).ok()?.folders();
    let tell = move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| !matches!(event.kind, EventKind::Access(_))) {
            copied.send_replace(());
        }
    };
    let mut watcher = notify::recommended_watcher(tell).ok()?;
    for (folder, is_logged) in folders {
        let _ = watcher.watch(&folder, if is_logged { RecursiveMode::NonRecursive } else { RecursiveMode::Recursive });
    }
    Some(watcher)
}

#[derive(Deserialize)]
pub struct Watched {
    stream: String,
}

/// Each message is a JPEG in base64, or `none` for a page that may not be shown.
pub async fn pictures(
    Extension(visit): Extension<Visit>,
    Query(watched): Query<Watched>,
) -> Answer<impl IntoResponse + use<>> {
    let cx = visit.context();
    let session = session::find(&cx, &watched.stream)?;
    Ok(push(visit.site, move |page| async move {
        let mut screencast = session.window.screencast();
        while session::find(&cx, &watched.stream).is_ok() {
            if let Ok(picture) = tokio::time::timeout(TICK * 10, screencast.next_picture()).await {
                page.send(Event::default().data(picture.as_deref().unwrap_or("none"))).await.ok()?;
                tokio::time::sleep(PICTURE_GAP).await;
            }
        }
        None
    }))
}
