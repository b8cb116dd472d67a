//! The System One protocol, which Jev and Laya share: a state, and questions with a probability for each option.

use serde_json::{Map, Value, json};

use super::{Answer, Endpoint};

/// Probabilities come rounded to two decimals.
const ROUNDING: f64 = 0.02;

#[derive(Clone)]
pub struct SystemOne {
    pub name: &'static str,
    pub endpoint: Endpoint,
    /// How many controls, and how many characters of text, fit its context.
    pub controls: usize,
    pub text_chars: usize,
}

#[derive(Debug, PartialEq)]
pub struct Choice {
    pub key: String,
    /// 0 is chance and 1 is certainty. The services' own figures mean different things, so neither is used.
    pub confidence: f64,
}

impl SystemOne {
    pub fn jev(endpoint: Endpoint) -> Self {
        Self { name: "jev", endpoint, controls: 120, text_chars: 6000 }
    }

    pub fn laya(endpoint: Endpoint) -> Self {
        Self { name: "laya", endpoint, controls: 14, text_chars: 1200 }
    }

    pub fn request(&self, state: &Value, questions: &Map<String, Value>) -> Value {
        json!({ "model": self.endpoint.model, "state": state, "questions": questions })
    }

    /// The cheapest question there is, to try a key with.
    pub async fn ping(&self) -> Answer {
        let question = json!({ "type": "noul", "instructions": "Is this a greeting?" });
        self.endpoint.post(&self.request(&"Hello".into(), &Map::from_iter([("ping".to_owned(), question)]))).await
    }
}

impl Choice {
    /// `None` unless the answer is a sound one to this very question.
    pub fn of(question: &Value, answer: &Value) -> Option<Self> {
        let (options, key) = (question["criteria"].as_object()?, answer["choice"].as_str()?);
        options.get(key)?;
        if answer["probabilities"].is_null() {
            return Some(Self { key: key.to_owned(), confidence: 0.0 });
        }
        let given = answer["probabilities"].as_object().filter(|given| given.len() == options.len())?;
        let probability = |key: &str| given.get(key)?.as_f64().filter(|p| (0.0..=1.0).contains(p));
        let all: Vec<_> = options.keys().map(|key| probability(key)).collect::<Option<_>>()?;
        let (chosen, count) = (probability(key)?, all.len() as f64);
        // Each option may be rounded by half a hundredth.
        let adds_up = (all.iter().sum::<f64>() - 1.0).abs() <= ROUNDING.max(0.005 * count).min(0.25);
        let is_top = all.iter().all(|other| *other <= chosen + ROUNDING);
        let confidence = ((chosen - 1.0 / count) / (1.0 - 1.0 / count)).max(0.0);
        (adds_up && is_top).then(|| Self { key: key.to_owned(), confidence })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unsound_answer_is_no_answer() {
        let question = json!({ "criteria": { "a": "", "b": "" } });
        let confidence = |choice: &str, probabilities: Value| {
            let answer = json!({ "choice": choice, "probabilities": probabilities, "confidence": 1 });
            Choice::of(&question, &answer).map(|choice| choice.confidence)
        };
        assert_eq!(confidence("a", json!({ "a": 0.75, "b": 0.25 })), Some(0.5));
        assert_eq!(confidence("a", Value::Null), Some(0.0));
        assert_eq!(confidence("c", json!({ "a": 1, "b": 0 })), None);
        for unsound in [
            json!({ "a": 0.2, "b": 0.8 }),
            json!({ "a": 0.9, "b": 0.9 }),
            json!({ "a": 1 }),
            json!({ "a": 2, "b": -1 }),
        ] {
            assert_eq!(confidence("a", unsound), None);
        }
    }
}
