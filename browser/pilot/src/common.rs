//! What every engine does the same way: stopping, checking, pausing and saving.

use std::time::Duration;

use reverie_core::Result;
use reverie_core::event::{Paused, Saved};
use reverie_core::page::{Condition, Control, Finding, Source};
use tokio::time::{Instant, sleep};

use crate::Page;

pub const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(40);

#[derive(Debug)]
pub enum Halt {
    /// The page is not as the step expects.
    Failed { expected: String, seen: String, candidates: Vec<String> },
    /// The step does not say one thing clearly, so nothing more was done.
    Unsure { reason: String, candidates: Vec<String> },
}

impl Halt {
    pub fn failed(expected: impl Into<String>, seen: impl Into<String>) -> Self {
        Self::Failed { expected: expected.into(), seen: seen.into(), candidates: Vec::new() }
    }

    pub fn unsure(reason: impl Into<String>) -> Self {
        Self::Unsure { reason: reason.into(), candidates: Vec::new() }
    }
}

pub fn listed(candidates: &[&Control]) -> Vec<String> {
    const SHOWN: usize = 8;
    let more = (candidates.len() > SHOWN).then(|| format!("and {} more", candidates.len() - SHOWN));
    candidates.iter().take(SHOWN).map(ToString::to_string).chain(more).collect()
}

pub async fn check(
    page: &mut impl Page,
    conditions: Vec<Condition>,
    waits: Option<Duration>,
) -> Result<Result<(), Halt>> {
    let failure = page.check(conditions, waits).await?.into_iter().find(|finding| !finding.pass);
    Ok(failure.map_or(Ok(()), |Finding { check, seen, .. }| Err(Halt::failed(check, seen.unwrap_or_default()))))
}

pub async fn pause(page: &mut impl Page, duration: Duration) -> Result<()> {
    sleep(duration).await;
    page.record(Paused { ms: duration.as_millis() as u64 }.into()).await
}

pub async fn save(page: &mut impl Page, name: &str, source: &Source, patience: Duration) -> Result<Result<(), Halt>> {
    let (expanded, deadline) = (page.variables().expand(source), Instant::now() + patience);
    // Unlike a check, this cannot tell a placeholder from the value that is about to replace it.
    page.settle().await?;
    loop {
        match expanded.take(&page.read(&expanded.query()).await?)? {
            Ok(value) => {
                page.set_variable(name, value.clone());
                return page
                    .record(Saved { name: name.to_owned(), source: source.clone(), value }.into())
                    .await
                    .map(Ok);
            }
            Err(seen) if Instant::now() >= deadline => {
                return Ok(Err(Halt::failed(format!("one value for {source}"), seen)));
            }
            Err(_) => sleep(LOOK_AGAIN_AFTER).await,
        }
    }
}
