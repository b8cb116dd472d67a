//! Whether a model has shown that a step worked. Any check that holds will not do: it must be the step's own.

use reverie_core::event::Actor;
use reverie_core::page::{Matcher, Query, Reading, Subject, judge};
use reverie_core::text::{fold, has_words, quoted};

use super::operation::Check;
use crate::drive::{Driver, Pause, sentences, stated_values};
use crate::{Page, common};

pub struct Proof {
    /// The values that the step expects, in sentences that only a model can read.
    expected: Vec<String>,
    /// The page as the step found it.
    before: Reading,
    /// The texts of the checks that count, since the last action.
    shown: Vec<String>,
}

impl Proof {
    pub async fn of<P: Page>(driver: &mut Driver<'_, P>, step: &str) -> Result<Self, Pause> {
        let expectation = |sentence: &String| {
            let words = ["check", "verify", "expect", "expected", "ensure", "make sure", "assert", "should", "must"];
            let lowered = sentence.to_ascii_lowercase();
            let from =
                words.iter().filter(|word| has_words(&lowered, word)).filter_map(|word| lowered.find(word)).min()?;
            crate::step::parse(sentence).is_err().then(|| stated_values(&sentence[from..]))
        };
        let expected = sentences(&driver.masked(&step.to_owned())).iter().filter_map(expectation).flatten().collect();
        // A page behind a dialog cannot be read.
        let before = driver.page.read(&Query::text()).await.unwrap_or_default();
        Ok(Self { expected, before, shown: Vec::new() })
    }

    pub fn expects_nothing(&self) -> bool {
        self.expected.is_empty()
    }

    pub fn is_given(&self) -> bool {
        !self.shown.is_empty()
            && self.expected.iter().all(|value| self.shown.iter().any(|text| has_words(text, &fold(value))))
    }

    pub fn forget(&mut self) {
        self.shown.clear();
    }

    pub fn what_is_missing(&self) -> String {
        let expected: Vec<_> = self.expected.iter().map(|value| quoted(value)).collect();
        let what =
            if expected.is_empty() { "something that the step changed".to_owned() } else { expected.join(" and ") };
        format!("the pass was refused: first check for {what}")
    }

    /// Returns what the model is told. Only a check that counts is recorded, and so replayed.
    pub async fn check<P: Page>(
        &mut self,
        driver: &mut Driver<'_, P>,
        Check { text, absent, url }: Check,
    ) -> Result<String, Pause> {
        let [text, absent, url] = [text, absent, url].map(|given| given.filter(|given| !given.trim().is_empty()));
        let wanted = fold(&[&text, &absent, &url].into_iter().flatten().cloned().collect::<Vec<_>>().join(" "));
        let shows = |text| Subject::text(Matcher::Contains(text), None);
        let conditions = [
            text.map(|text| shows(text).holds(true)),
            absent.map(|text| shows(text).holds(false)),
            url.map(|url| Subject::Url { url: Matcher::Contains(url) }.holds(true)),
        ];
        let conditions: Vec<_> = conditions.into_iter().flatten().collect();
        driver.page.settle().await?;
        if conditions.is_empty() || !driver.holds_now(&conditions).await? {
            return Ok(format!("the check for {} does not hold", quoted(&wanted)));
        }
        let is_news = conditions.iter().any(|condition| !matches!(judge(condition, &self.before), Ok(None)));
        if !is_news && !self.expected.iter().any(|value| has_words(&wanted, &fold(value))) {
            return Ok(format!("the check for {} held before the step began, so it shows nothing", quoted(&wanted)));
        }
        driver.page.act_as(Actor::Pilot);
        common::check(driver.page, conditions, None).await??;
        self.shown.push(wanted);
        Ok("the check holds".to_owned())
    }
}
