//! The tools whose outcome is a person's to decide.

use reverie_core::memory::{Channel, Decision};
use reverie_core::text::{clip, one_line};
use reverie_core::{Error, Result};
use rmcp::model::CallToolResponse;
use serde_json::{Value, json};

use super::call::{Call, request};
use super::form::Outcome;
use crate::cli::Request;
use crate::client::print;
use crate::cmd::memory::review::{self, Review};
use crate::memory::card::Card;
use crate::protocol::Caller;

const CARDS_PER_FORM: usize = 5;

impl Call<'_> {
    pub async fn review(&self, id: Option<String>) -> Result<CallToolResponse> {
        let words = format!("review --repo --limit={CARDS_PER_FORM} --");
        let Review { conclusions, omitted, .. } = self.ask(request(words.split(' ').chain(id.as_deref()))?).await?;
        let cards = conclusions.unwrap_or_default();
        if cards.is_empty() {
            return Ok(self.result("no conclusion of this repo waits for review", false).into());
        }
        if !self.can_show_forms() {
            return Err(Error::refused(
                "only a person can review, and this program cannot show them a form",
                "ask the user to run `reverie review` in a terminal, or `reverie ui`",
            ));
        }
        let field = |card: &Card| {
            let title = print::escaped(&format!("{} {}", card.id, clip(&one_line(&card.text), 80)));
            (card.id.clone(), json!({ "type": "string", "title": title, "enum": ["accept", "reject", "skip"] }))
        };
        let shown: Vec<_> = cards.iter().map(Card::for_review).collect();
        let message = format!("Which of these should reverie keep, on every branch?\n\n{}", shown.join("\n\n"));
        let answers = match self.show_form(&message, cards.iter().map(field).collect()).await? {
            Outcome::Filled(answers) => answers,
            Outcome::Pending(form) => return Ok(form.into()),
            Outcome::Declined | Outcome::Dismissed => Value::Null,
        };
        let mut lines = Vec::new();
        for card in &cards {
            let decision = match answers[&card.id].as_str() {
                Some("accept") => Decision::Accept,
                Some("reject") => Decision::Reject,
                _ => {
                    lines.push(format!("{}: the user left it as it is", card.id));
                    continue;
                }
            };
            let person = Caller { person: Some(Channel::Elicitation), ..self.client.caller.clone() };
            let args = review::Args::of_card(card.id.clone(), card.version, Some(decision), None);
            let decided = self.send_as(person, Request::Review(args)).await;
            lines.push(decided.map_or_else(|error| error.message, |output| output.body));
        }
        lines.extend((omitted > 0).then(|| format!("{omitted} more wait")));
        Ok(self.result(&lines.join("\n"), false).into())
    }

    /// Where there are no forms the agent relays the answer, but it cannot overturn a no.
    pub async fn enable(&self, mut on: bool) -> Result<CallToolResponse> {
        let status: Value = self.ask(request(["status"])?).await?;
        let repo = &status["repo"];
        if on && repo["enabled"] == false && self.can_show_forms() {
            let question = format!(
                "Turn reverie's memory on for {}? It keeps what your agent learns there on this machine, for you to review.",
                repo["root"].as_str().unwrap_or_default()
            );
            match self.show_form(&question, Default::default()).await? {
                Outcome::Filled(_) => {}
                Outcome::Declined => on = false,
                Outcome::Dismissed => {
                    return Ok(self.result("the user did not answer, so memory stays off", false).into());
                }
                Outcome::Pending(form) => return Ok(form.into()),
            }
        } else if on && repo["state"] == crate::cmd::memory::repos::state_of(Some(false)) {
            return Err(Error::refused(
                "memory was turned off here",
                "ask the user to run `reverie enable` themselves",
            ));
        }
        let output = self.send(request([if on { "enable" } else { "disable" }])?).await?;
        Ok(self.result(&output.body, false).into())
    }
}
