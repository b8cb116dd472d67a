//! The lines of a Markdown reply that the agent says in its own voice and as fact, cut into sentences.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;

static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([-*+•]|\d{1,3}[.)]) +"));
static LEAD_IN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\*\*[^*]{1,60}([:.]\*\*|\*\*( ?[:—–-]))|([A-Za-z']+ ){0,2}[A-Za-z']+:) +"));
/// A heading or a lead-in under which nothing is settled, or nothing is the agent's own.
static UNSETTLED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(to-? ?dos?|next|plan|options?|possibl\w+|propos\w+|suggest\w*|remaining|follow-?ups?|in progress|blocked|questions?|hypothes\w+|theor\w+|ideas?|guess\w*|assum\w+|recalled|(from|in|to) memory|memory (had|has|says|said)|rejected|wrong|incorrect|myths?|example|nit)\b",
    )
});

pub struct Paragraph {
    pub text: String,
    /// It stands under a heading such as "Next steps".
    pub is_unsettled: bool,
    /// It is an item of a list that the marker alone introduces.
    pub is_under_marker: bool,
}

/// Paragraphs and list items, without code blocks, quotations, tables, headings and check boxes.
pub fn paragraphs(reply: &str) -> Vec<Paragraph> {
    let mut all: Vec<Paragraph> = Vec::new();
    let (mut fence, mut continues, mut heading, mut list) = (None, false, false, false);
    let mut after_marker = false;
    for line in reply.lines().map(|line| line.trim().trim_start_matches('\u{feff}')) {
        let item = BULLET.find(line).map(|bullet| &line[bullet.end()..]);
        let (text, could_continue) = (item.unwrap_or(line), std::mem::take(&mut continues));
        let is_under_marker = after_marker && item.is_some();
        if !(line.is_empty() || could_continue && item.is_none()) || super::marked(text).is_some() {
            after_marker = is_under_marker || super::marked(text) == Some("");
        }
        let mark = ["```", "~~~"].into_iter().find(|mark| text.starts_with(mark));
        if fence.is_some() || mark.is_some() {
            fence = if fence.is_none() { mark } else { fence.filter(|open| Some(*open) != mark) };
        } else if line.starts_with('#') || (line.starts_with("**") && line.ends_with("**") && line.len() < 50) {
            (heading, list) = (UNSETTLED.is_match(line), false);
        } else if !(text.is_empty() || [">", "|", "[ ]", "[x]", "[X]"].iter().any(|start| text.starts_with(start))) {
            match all.last_mut().filter(|_| could_continue && item.is_none() && super::marked(text).is_none()) {
                Some(open) => open.text.extend([" ", text]),
                None => all.push(Paragraph {
                    text: text.to_owned(),
                    is_unsettled: heading || (list && item.is_some()),
                    is_under_marker,
                }),
            }
            if item.is_none() {
                list = text.trim_end_matches('*').ends_with(':') && UNSETTLED.is_match(text);
            }
            // A marked claim is one line, unless that stops in the middle of a sentence.
            continues = super::marked(text).is_none() || !text.ends_with(['.', ')', '`']);
        }
    }
    all
}

/// Without a lead-in such as "**Caching:**". `None` if that says that what follows is not settled.
pub fn without_lead_in(text: &str) -> Option<&str> {
    match LEAD_IN.find(text) {
        Some(lead_in) if UNSETTLED.is_match(lead_in.as_str()) => None,
        Some(lead_in) => Some(&text[lead_in.end()..]),
        None => Some(text),
    }
}

pub fn sentences(text: &str) -> Vec<&str> {
    let (mut all, mut start, mut in_code) = (Vec::new(), 0, false);
    for (at, c) in text.char_indices() {
        in_code ^= c == '`';
        if c != ' ' || in_code {
            continue;
        }
        let so_far = text[start..at].trim_end_matches(['"', '”', '*', ')']);
        let is_abbreviation = ["e.g.", "i.e.", "vs.", "etc."].iter().any(|short| so_far.ends_with(short));
        if so_far.ends_with(['.', '!', '?']) && !is_abbreviation {
            all.push(text[start..at].trim());
            start = at;
        }
    }
    all.push(text[start..].trim());
    all
}
