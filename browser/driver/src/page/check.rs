//! Waiting for conditions to hold.

use std::io::Read;

use reverie_core::Result;
use reverie_core::page::{Condition, Dialog, Reading, Region, Subject, judge};

use super::Page;
use crate::browser::downloads::Progress;
use crate::trouble::{Attempt, Trouble};

const MAX_DOWNLOAD_BYTES: u64 = 16 << 20;

impl Page<'_> {
    /// For each condition, `None` if it holds, or what was seen instead. They must all hold in the same look.
    pub async fn check(&self, conditions: &[Condition]) -> Result<Vec<Option<String>>> {
        let needs_calm = conditions.iter().any(Condition::needs_settled_page);
        let mut attempt = 0;
        loop {
            let is_last_look = self.is_out_of_time();
            let activity = self.tab(|tab| tab.requests.activity)?;
            let unrest = if needs_calm { self.unrest(is_last_look).await? } else { None };
            // A page that failed to load lacks everything, so an absence alone says nothing about it.
            let only_absences = conditions.iter().all(|condition| condition.negated);
            let failure = self.tab(|tab| tab.load_failure())?.filter(|_| only_absences);
            let mut seen = Vec::new();
            for condition in conditions {
                let unrest = unrest.as_ref().filter(|_| condition.needs_settled_page());
                let unsettled = unrest.map(|why| format!("a page that has not settled: {why}"));
                let unsettled = unsettled.or(failure.as_ref().map(|why| format!("an error page ({why})")));
                seen.push(judge(condition, &self.read_for(condition).await?)?.or(unsettled));
            }
            let stayed_calm = !needs_calm || self.tab(|tab| tab.requests.activity)? == activity;
            if is_last_look || (stayed_calm && seen.iter().all(Option::is_none)) {
                return Ok(seen);
            }
            self.back_off(attempt).await;
            attempt += 1;
        }
    }

    async fn read_for(&self, condition: &Condition) -> Attempt<Reading> {
        if let Subject::Download { .. } = condition.subject {
            return Ok(Reading { download: self.newest_download(), ..Reading::default() });
        }
        match self.read_page(&condition.query()).await {
            // The page cannot be read behind a native dialog, but what the dialog says can.
            Err(Trouble::Dialog(Dialog { message, .. })) => {
                let dialog = Region { role: "dialog".to_owned(), text: message.clone(), ..Region::default() };
                let unread = vec!["behind the open dialog".to_owned()];
                Ok(Reading { url: self.url(), text: message, regions: vec![dialog], unread, ..Reading::default() })
            }
            reading => reading,
        }
    }

    fn newest_download(&self) -> Option<(String, String)> {
        let Progress::Saved(path) = self.window.with(|window| Some(window.downloads.last()?.progress.clone()))? else {
            return None;
        };
        let mut bytes = Vec::new();
        std::fs::File::open(&path).ok()?.take(MAX_DOWNLOAD_BYTES + 1).read_to_end(&mut bytes).ok()?;
        let name = path.file_name()?.to_string_lossy().into_owned();
        (bytes.len() as u64 <= MAX_DOWNLOAD_BYTES).then(|| (name, String::from_utf8_lossy_owned(bytes)))
    }
}
