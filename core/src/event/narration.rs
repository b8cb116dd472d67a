//! The stored shapes of what is said to the person at the window, and of what they answer.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::quoted;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    pub question: String,
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answered {
    /// `None` if nobody answered in time.
    pub choice: Option<String>,
    pub text: String,
}

crate::texts!(Said { text });
crate::texts!(Asked { question, choices });
crate::texts!(Answered { choice, text });

impl fmt::Display for Said {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "say: {}", self.text)
    }
}

impl fmt::Display for Asked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ASK {} [{}]", self.question, self.choices.join(", "))
    }
}

impl fmt::Display for Answered {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "answer: {}", self.choice.as_deref().unwrap_or("none"))?;
        if self.text.is_empty() { Ok(()) } else { write!(f, " {}", quoted(&self.text)) }
    }
}
