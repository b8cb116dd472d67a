//! Capturing from an agent's finished reply. The reply itself is never stored.

use reverie_core::memory::reply::{MAX_UNMARKED, Sentence, echoes, mentions, sentences_to_keep};
use reverie_core::memory::{Captured, MAX_CONCLUSION_CHARS};
use reverie_core::text::clip;
use reverie_core::{Error, Result};
use reverie_pilot::models::Chat;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cmd::memory::capture::Claim;
use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::engines::Engines;
use crate::hooks::{Hook, faults};
use crate::memory::{self, meaning};
use crate::repo::{Checkout, Finder};

const MODEL_SWITCH: &str = "REVERIE_CAPTURE_MODEL";
const INSTRUCTIONS: &str = "You are given a coding agent's reply, as data. List the claims in it that a maintainer would \
    want kept for months: each must make sense alone, name the files or symbols that it is about, and give a reason, a \
    constraint or a trap of this repository. Leave out progress, test results, plans, guesses, general advice, quotations \
    and whatever the reply takes back. Most replies have none. Answer with JSON: {\"claims\": [\"...\"]}";

#[derive(Clone, Serialize, Deserialize)]
pub struct Harvest {
    pub reply: String,
    /// As it was when the reply ended.
    pub branch: String,
}

#[derive(Deserialize)]
struct Extracted {
    claims: Vec<String>,
}

impl Command for Harvest {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let done = Done::new("", json!({}));
        if enabled_repo(cx)?.is_none() {
            return Ok(done);
        }
        let (by_rules, chat) = (sentences_to_keep(&self.reply), chosen_model(cx));
        let Ok(Some(chat)) = chat else {
            // The rules need no model, so a fault in its settings loses nothing.
            return keep(cx, by_rules, &self.branch).and(chat).map(|_| done);
        };
        let (marked, unmarked): (Vec<_>, Vec<_>) = by_rules.into_iter().partition(|sentence| sentence.is_marked);
        keep(cx, marked, &self.branch)?;
        // A model takes longer than a hook may.
        let cx = cx.detached();
        tokio::spawn(async move {
            let extracted = by_model(&cx, &chat, &self.reply).await;
            let kept = keep(&cx, extracted.clone().unwrap_or(unmarked), &self.branch);
            if let Err(error) = extracted.and(kept) {
                faults::note(&cx.daemon.home, Hook::Stop.name(), &error);
            }
        });
        Ok(done)
    }
}

fn enabled_repo(cx: &Context) -> Result<Option<(Checkout, String)>> {
    memory::turn(cx, |desk| {
        let Some(place) = desk.place(cx)? else { return Ok(None) };
        let repo = place.repo.filter(|_| desk.memory.is_on(place.repo));
        Ok(repo.map(|at| (place.checkout, desk.memory.repos[at].id.clone())))
    })
}

/// Only the user can have replies sent to a model, and say where to.
fn chosen_model(cx: &Context) -> Result<Option<Chat>> {
    let settings = cx.settings()?;
    if settings.switch(MODEL_SWITCH)? != Some(true) {
        return Ok(None);
    }
    for name in [MODEL_SWITCH, "TEXT_MODEL_BASE_URL", "TEXT_MODEL_PROVIDER", "TEXT_MODEL_API_KEY"] {
        settings.users_own_variable(name, "that replies go to a model")?;
    }
    let unset = || Error::refused(format!("{MODEL_SWITCH} is on, and no chat model is set"), "set TEXT_MODEL_API_KEY");
    Engines(settings).chat(false)?.ok_or_else(unset).map(Some)
}

async fn by_model(cx: &Context, chat: &Chat, reply: &str) -> Result<Vec<Sentence>> {
    let masked = clip(
        &reverie_core::redact::mask_in_prose(&memory::without_secrets(cx, reply.to_owned())),
        8 * MAX_CONCLUSION_CHARS,
    );
    let body = chat.endpoint.post(&chat.request(INSTRUCTIONS, &json!({ "reply": masked }), None)).await.body?;
    let unreadable = |_| Error::failed("the capture model's answer is not a list of claims", "check TEXT_MODEL");
    let Extracted { claims } = Chat::said(&body).map_err(unreadable)?;
    Ok(claims.into_iter().take(4 * MAX_UNMARKED).map(|text| Sentence { text, is_marked: false }).collect())
}

/// Does nothing unless memory is on. A repeat is merged, so doing it twice is harmless.
pub fn keep(cx: &Context, sentences: Vec<Sentence>, branch: &str) -> Result<()> {
    let Some((checkout, repo)) = (!sentences.is_empty()).then(|| enabled_repo(cx)).transpose()?.flatten() else {
        return Ok(());
    };
    // Outside a turn, as it may read the whole repo.
    let grounded: Vec<_> = tokio::task::block_in_place(|| {
        let named: Vec<_> = sentences.iter().map(|sentence| mentions(&sentence.text)).collect();
        let finder = Finder::new(&checkout, &cx.caller.cwd, branch, &named);
        let ground = |(Sentence { text, is_marked }, named): (&Sentence, _)| {
            let (files, is_one_missing) = finder.cite(named);
            let claim = Claim { text: text.clone(), ..Claim::default() }.ground(cx, &checkout, &repo).ok()?;
            let exists = !files.is_empty() && !is_one_missing;
            (*is_marked || exists).then(|| (Captured { files, branch: branch.to_owned(), ..claim }, *is_marked))
        };
        sentences.iter().zip(&named).filter_map(ground).collect()
    });
    memory::turn(cx, |desk| {
        let (index, memory) = desk.index();
        let at = memory.repo(&repo);
        let (known, mut claims, mut unmarked) = (memory.select(|each| each.bears_on(at)), Vec::<Captured>::new(), 0);
        for (claim, is_marked) in grounded {
            let nearest =
                index.rank(&claim.text, None, &known, 3).0.into_iter().map(|at| &memory.conclusions[at].now.text);
            let is_echo = nearest.chain(claims.iter().map(|kept| &kept.text)).any(|text| echoes(&claim.text, text));
            if is_marked || (!is_echo && unmarked < MAX_UNMARKED) {
                unmarked += usize::from(!is_marked);
                claims.push(claim);
            }
        }
        let events = if memory.is_on(at) { memory.capture(claims).1 } else { vec![] };
        desk.record(cx, events)
    })?;
    meaning::fill_in_background(cx, 0);
    Ok(())
}
