//! Jev or Laya as an engine. They write no text, so every decision is a choice among what the page and the intent offer.

use reverie_core::event::{Actor, Stop};
use reverie_core::page::{Action, Control, Scroll};
use reverie_core::text::quoted;
use reverie_core::{Error, ErrorKind};
use serde_json::{Map, Value, json};

use super::by_chat::holds_a_search;
use super::view::{shortlist, words_of};
use super::{Driver, Engine, Next, Pause, Proposal, Task, View};
use crate::Page;
use crate::models::{Choice, SystemOne};

const NONE: &str = "none";

/// Its key, its description, and which controls it can be done to.
type Targeted = (&'static str, &'static str, fn(&Control) -> bool);

const ON_A_CONTROL: [Targeted; 4] = [
    ("click", "Click a control", |control| control.options.is_empty() && (!control.editable || control.readonly)),
    ("type", "Type a given value into a field", |control| control.editable && !control.readonly),
    ("select", "Choose an option in a list", |control| !control.options.is_empty()),
    ("search", "Submit the search that is typed", holds_a_search),
];
const ON_THE_PAGE: [(&str, &str); 4] = [
    ("scroll", "Scroll down to load more"),
    ("wait", "Wait for the page to load"),
    ("done", "The goal is met"),
    ("blocked", "The goal cannot be met here"),
];

fn question(instructions: Value, criteria: Map<String, Value>) -> Value {
    json!({ "type": "choice", "instructions": instructions, "criteria": criteria })
}

/// With a way out, so that a model is never sure of the only option.
fn open_question(instructions: Value, mut criteria: Map<String, Value>) -> Value {
    criteria.insert(NONE.to_owned(), "None of these".into());
    question(instructions, criteria)
}

impl SystemOne {
    fn choice(&self, questions: &Map<String, Value>, body: &Value, name: &str) -> Result<Choice, Error> {
        Choice::of(&questions[name], &body["answers"][name]).ok_or_else(|| {
            Error::failed(
                format!("{} gave an invalid answer for the {name}, so nothing was done", self.name),
                "try again",
            )
        })
    }

    /// Questions of one request are blind to each other, so what goes into a field is asked once the field is known.
    async fn pick_value<P: Page>(
        &self,
        driver: &mut Driver<'_, P>,
        goal: &Value,
        field: &str,
        values: &[(String, String)],
    ) -> Result<Option<(String, f64)>, Pause> {
        if values.is_empty() {
            return Ok(None);
        }
        let criteria = values.iter().zip(1..).map(|((label, _), n)| (format!("v{n}"), label.clone().into())).collect();
        let mut asked = open_question(json!(format!("Which value belongs in {field}?")), criteria);
        driver.page.redact(&mut asked);
        let questions = Map::from_iter([("value".to_owned(), asked)]);
        let body = driver.call(&self.endpoint, &self.request(goal, &questions)).await??;
        let Choice { key, confidence } = self.choice(&questions, &body, "value")?;
        Ok(values
            .iter()
            .zip(1..)
            .find(|(_, n)| key == format!("v{n}"))
            .map(|((_, value), _)| (value.clone(), confidence)))
    }
}

impl Engine for SystemOne {
    async fn propose<P: Page>(&self, driver: &mut Driver<'_, P>, task: &Task) -> Result<Proposal, Pause> {
        let brief = driver.masked(&task.brief());
        let (goal, mut share) = (&brief["goal"], 1);
        let (view, questions, body) = loop {
            let view = View::of(driver.page, &task.goal, self.controls / share, self.text_chars / share).await?;
            let (mut operations, mut questions) = (Map::new(), Map::new());
            for (name, what, test) in ON_A_CONTROL.into_iter().filter(|(.., test)| view.controls.iter().any(test)) {
                operations.insert(name.to_owned(), what.into());
                questions
                    .insert(name.to_owned(), open_question(json!({ "goal": goal, "next": what }), view.options(test)));
            }
            operations.extend(ON_THE_PAGE.map(|(name, what)| (name.to_owned(), what.into())));
            questions.insert(
                "operation".to_owned(),
                question(json!({ "goal": goal, "question": "What comes next?" }), operations),
            );
            let finished = json!({ "goal": goal, "question": "Does the page show that the goal is met?" });
            questions.insert("finished".to_owned(), json!({ "type": "noul", "instructions": finished }));
            let state = json!({ "task": brief, "page": view.page });
            match driver.call(&self.endpoint, &self.request(&state, &questions)).await? {
                // Tokens are counted only by the service, which refuses a request that has too many.
                Err(error) if error.kind == ErrorKind::Refused && share == 1 => share = 3,
                body => break (view, questions, body?),
            }
        };
        let operation = self.choice(&questions, &body, "operation")?;
        let propose = |next, confidence: f64| {
            Ok(Proposal::new(next, Actor::Decision, confidence.min(operation.confidence), String::new()))
        };
        let target = match operation.key.as_str() {
            "scroll" => return propose(Next::Act(Action::Scroll { scroll: Scroll::Bottom }, Vec::new()), 1.0),
            "wait" => return propose(Next::Wait, 1.0),
            "blocked" => return propose(Next::Blocked, 1.0),
            "done" => {
                return propose(
                    Next::Done,
                    body["answers"]["finished"]["noul"].as_f64().filter(|p| (0.0..=1.0).contains(p)).unwrap_or(0.0),
                );
            }
            name => self.choice(&questions, &body, name)?,
        };
        let Some(control) = view.control(&target.key) else { return propose(Next::Blocked, target.confidence) };
        let act = |action, confidence: f64| {
            propose(Next::Act(action, vec![control.clone()]), confidence.min(target.confidence))
        };
        let label = questions[&operation.key]["criteria"][&target.key].as_str().unwrap_or_default();
        match operation.key.as_str() {
            "click" => act(Action::CLICK, 1.0),
            "search" => act(Action::Press { key: "Enter".to_owned() }, 1.0),
            "select" => {
                let wanted = words_of(&format!("{} {}", task.mandate.words, task.mandate.values.join(" ")));
                let options = shortlist(
                    control.options.clone(),
                    self.controls,
                    |_| 1,
                    |option| words_of(option).intersection(&wanted).count(),
                );
                // A list that `--fill` names needs its value, which is then one of the page's own options.
                let brief = json!({ "task": brief, "given": task.mandate.values.iter().filter(|value| options.contains(value)).collect::<Vec<_>>() });
                let options: Vec<_> = options
                    .into_iter()
                    .map(|option| (option.clone(), reverie_core::variables::literal(option)))
                    .collect();
                match self.pick_value(driver, &brief, label, &options).await? {
                    Some((option, confidence)) => act(Action::Select { options: vec![option] }, confidence),
                    None => propose(Next::Blocked, 0.0),
                }
            }
            _ => {
                let given = task.fills.iter().map(|(name, value)| (format!("the supplied {name}"), value.clone()));
                let stated = stated_values(&task.goal).into_iter().map(|value| (quoted(&driver.masked(&value)), value));
                let values: Vec<_> = given.chain(stated).take(self.controls).collect();
                match self.pick_value(driver, &brief, label, &values).await? {
                    Some((text, confidence)) => {
                        // Before a chat model can be told of the proposal.
                        if control.is_password() {
                            driver.page.keep_secret(&text);
                        }
                        act(Action::Fill { text }, confidence)
                    }
                    None => Err(Pause {
                        detail: control.name.clone(),
                        ..Pause::new(Stop::NeedsText, format!("no value was given for {control}"))
                    }),
                }
            }
        }
    }
}

/// What the words quote, and bare words that can only be values.
pub fn stated_values(words: &str) -> Vec<String> {
    static VALUE: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        let pattern = r#"(?:^|[ (])['"`‘“](.+?)['"`’”](?-u:\B)|([^ '"]*(?:[0-9@]|\$\{)[^ '"]*)"#;
        regex::Regex::new(pattern).expect("a valid pattern")
    });
    let value = |found: regex::Captures| match found.get(1) {
        Some(quotation) => quotation.as_str().to_owned(),
        None => found[2].trim_end_matches(['.', ',', ';', '!']).to_owned(),
    };
    VALUE.captures_iter(words).map(value).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_quoted_or_unmistakable() {
        let values = super::stated_values("Book 'O'Brien' 'Tea room' for 2, as a@b.test with ${PIN}. It's urgent");
        assert_eq!(values, ["O'Brien", "Tea room", "2", "a@b.test", "${PIN}"]);
    }
}
