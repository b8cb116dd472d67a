//! The lasting claims in an agent's reply. A person reviews each one, so a doubtful sentence is left out.

mod prose;

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Citation, clean};
use crate::text::{even, fold, one_line};

/// What a line begins with when the agent wants it kept.
pub const MARKER: &str = "Remember:";
const MAX_MARKED: usize = 20;
/// More than this from one reply is an essay, and would bury the review.
pub const MAX_UNMARKED: usize = 5;
const WORDS: std::ops::RangeInclusive<usize> = 6..=70;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sentence {
    pub text: String,
    /// One that is not marked counts only if the code that it names exists.
    pub is_marked: bool,
}

/// What a sentence names of a repo.
#[derive(Debug, Default, PartialEq)]
pub struct Mentions<'a> {
    /// As `PATH[:LINES]`.
    pub paths: Vec<&'a str>,
    pub symbols: Vec<&'a str>,
}

/// ASCII classes, which compile fast enough for a hook.
fn pattern(source: &str) -> Regex {
    Regex::new(&source.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[A-Za-z0-9_]")).expect("a valid pattern")
}

macro_rules! patterns {
    ($($(#[$meta:meta])* $name:ident = $source:literal;)*) => {
        $($(#[$meta])* static $name: LazyLock<Regex> = LazyLock::new(|| pattern($source));)*
    };
}

patterns! {
    MARKED = r"(?i)^[*_]*remember[*_]*:[*_]* *";
    CODE = r"`[^`]*`";
    /// A reason or a constraint.
    CUE = r"\b(because|since|so|otherwise|hence|therefore|why|which (makes|means|keeps|lets|prevents|avoids)|must|never|always|only|cannot|can't|ha(s|ve) to|needs?|requires?|required|(depends?|rel(y|ies)) on|expects?|assumes?|instead of|rather than|to (avoid|prevent|keep|stop|ensure|match)|silently|deliberately|intentionally|on purpose|unless|or else|do not|don't|does not|doesn't|is generated)\b";
    /// Of the conversation, or of this moment.
    PASSING = r"\b(i|me|my|you|your|let's|we('ll|'d|'ve| will| can| should)|now|yet|still|currently|today|yesterday|already|again|anymore|no longer|temporar\w+|todo|fixme|this (branch|pr|change|commit|session|run|fix|diff|test|task|one|case)|the (new|old|fix|diff|failure|above|bug|problem|issue|cause)|root cause|(any|no) (further |other )?(changes?|edits?)|above|earlier|latter|former|please|will)\b|\b(tests?|checks?|builds?|suite) (all )?(pass|fail)|\b(is|are) (failing|passing)\b";
    /// A guess, a proposal or somebody else's word.
    UNSURE = r"\b(may|might|maybe|perhaps|probably|possibly|likely|presumably|could|seems?|appears?|looks like|apparently|guess|suspect\w*|think|theory|says|said|claims?|according to|recalled|memory (had|has|notes)|consider|recommend\w*|suggest\w*|generally|in general|usually|typically)\b";
    /// It leans on the sentence before.
    LEANS = r"^(this|that|these|those|it|its|they|their|both|neither|either|also|but|and|or|so|then|however|otherwise|instead|because|which|here|same|the (same|other|reason|problem|issue|cause|bug|error|first|second|rest))\b";
    /// Where the main clause ends.
    SUBCLAUSE = r"\b(because|since|so|which|that|otherwise|or|when|if|unless)\b";
    NOT_PRESENT = r"\b(was|were|had|did|wasn't|weren't|didn't|would|wouldn't|should|been|ran|broke|took|kept|left|made|went|got|wrote|rewrote|threw|came|gave|found|built|sent)\b";
    /// It takes back what was just said.
    RETRACTION = r"^(\w+,? ){0,4}(that|this|it|which)('s| is| was| turned out( to be)?)( simply| just| actually)? (wrong|false|incorrect|outdated|stale|out of date|no longer|not (true|right|correct|the case|so))|^(\w+,? ){0,4}(that|this|it) (isn't|wasn't|doesn't hold)|^(actually|correction|scratch that|i was wrong)\b";
    /// As `recall` prints it.
    RECALLED = r"\b[0-9a-f]{12}\b|\[(accepted|unreviewed)";
    NAME = r"(?:\.{0,2}/)?\.?\w[\w./@-]*\w(?::L?\d+(?:-L?\d+)?)?";
}

fn marked(line: &str) -> Option<&str> {
    MARKED.find(line).map(|marker| line[marker.end()..].trim_end_matches('*').trim())
}

/// In lower case, with each piece of code as one neutral word.
fn plain(sentence: &str) -> String {
    even(&CODE.replace_all(sentence, "code")).replace('*', "").to_lowercase()
}

/// Whether the main clause tells of work that was done or might be. "Is pinned" is a state, and "pinned it" a deed.
fn is_narration(plain: &str) -> bool {
    let main = SUBCLAUSE.find_iter(plain).find(|word| word.start() > 0).map_or(plain, |word| &plain[..word.start()]);
    let words: Vec<_> =
        main.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty()).collect();
    let is_past = |word: &str| word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed");
    let is_present = |word: &&str| {
        ["is", "are", "be", "get", "must", "can", "do", "keep", "have", "never", "always"].contains(word)
            || (word.len() > 2 && word.ends_with('s'))
    };
    let follows_article = |at: usize| at > 0 && ["a", "an", "the", "every", "each", "any"].contains(&words[at - 1]);
    let is_deed = |at: usize| is_past(words[at]) && !follows_article(at) && (at == 0 || !words.iter().any(is_present));
    NOT_PRESENT.is_match(main) || (0..words.len()).any(is_deed)
}

fn is_lasting(sentence: &str) -> bool {
    let plain = plain(sentence);
    WORDS.contains(&plain.split(' ').count())
        && !plain.ends_with(['?', ':'])
        && !plain.trim_end_matches('.').ends_with('"')
        && CUE.is_match(&plain)
        && ![&PASSING, &UNSURE, &LEANS].iter().any(|rule| rule.is_match(&plain))
        && !is_narration(&plain)
        && mentions(sentence) != Mentions::default()
}

/// A bare rule is often followed by its reason: "Never call `evict` here. It holds the lock."
fn is_reason_for(rule: &str, next: &str) -> bool {
    let (rule, next) = (plain(rule), plain(next));
    let has_its_own = [" because ", " since ", " so ", " why "].iter().any(|word| rule.contains(word));
    ["it ", "they ", "otherwise", "doing so "].iter().any(|start| next.starts_with(start))
        && !(has_its_own || PASSING.is_match(&next) || UNSURE.is_match(&next) || is_narration(&next))
}

/// "Remember: to push" is said to the user, and "Remember: all tests pass" is of no use tomorrow.
fn is_worth_marking(claim: &str) -> bool {
    patterns! {
        IDLE = r"^(to|i|you|done|todo)\b|^<|\b(tests?|checks?) (all |now )?pass(ed)?\b[.!]?$";
    }
    let plain = plain(claim);
    (plain.contains(' ') || !plain.is_ascii())
        && !IDLE.is_match(&plain)
        && RECALLED.find(claim).is_none_or(|id| id.start() > 0)
}

/// With their secrets masked.
pub fn sentences_to_keep(reply: &str) -> Vec<Sentence> {
    let paragraphs = prose::paragraphs(reply);
    let (mut claims, mut said) = (Vec::new(), Vec::new());
    for paragraph in &paragraphs {
        match (marked(&paragraph.text), prose::without_lead_in(&paragraph.text)) {
            (Some(claim), _) => claims.push(claim),
            (None, _) if paragraph.is_under_marker => claims.push(&paragraph.text),
            (None, Some(text)) if !paragraph.is_unsettled && !RECALLED.is_match(text) => {
                said.extend(prose::sentences(text))
            }
            _ => said.push(""),
        }
    }
    let is_retracted = |at: usize| said.get(at + 1).is_some_and(|next| RETRACTION.is_match(&plain(next)));
    let unmarked = said.iter().enumerate().filter_map(|(at, sentence)| {
        let sentence = prose::without_lead_in(sentence).filter(|sentence| is_lasting(sentence) && !is_retracted(at))?;
        let reason = said.get(at + 1).filter(|next| is_reason_for(sentence, next));
        Some(reason.map_or(sentence.to_owned(), |reason| format!("{sentence} {reason}")))
    });
    let claims = claims.into_iter().filter(|claim| is_worth_marking(claim));
    let all = claims
        .take(MAX_MARKED)
        .map(|claim| (claim.to_owned(), true))
        .chain(unmarked.take(4 * MAX_UNMARKED).map(|text| (text, false)));
    let without_emphasis = |text: &str| {
        if text.contains("`**") || !CODE.find_iter(text).any(|code| code.as_str().contains("**")) {
            text.replace("**", "")
        } else {
            text.to_owned()
        }
    };
    all.filter_map(|(text, is_marked)| {
        Some(Sentence { text: clean(&one_line(&without_emphasis(&text))).ok()?, is_marked })
    })
    .collect()
}

/// Any name in backticks, and elsewhere what can only be a path or an identifier.
pub fn mentions(sentence: &str) -> Mentions<'_> {
    let mut found = Mentions::default();
    for (piece, is_code) in sentence.split('`').zip([false, true].into_iter().cycle()) {
        for name in piece.split(' ').filter(|word| !word.contains("://")).flat_map(|word| NAME.find_iter(word)) {
            let (name, path) = (name.as_str(), Citation::split(name.as_str()).0);
            let ending = path.rsplit('/').next().and_then(|file| file.rsplit_once('.')).map(|(_, ending)| ending);
            let has_hump =
                name.as_bytes().array_windows().any(|[a, b]| a.is_ascii_lowercase() && b.is_ascii_uppercase());
            if ending.is_some_and(|ending| ending.starts_with(char::is_alphabetic)) && path.len() > 3
                || path.ends_with("file") && path.starts_with(char::is_uppercase)
            {
                found.paths.push(name);
            }
            if !name.contains('/')
                && (is_code || name.contains('_') || (has_hump && name.starts_with(char::is_lowercase)))
            {
                found
                    .symbols
                    .extend(path.split('.').filter(|part| part.len() > 2 && !part.starts_with(char::is_numeric)));
            }
        }
    }
    found
}

/// Whether a sentence mostly repeats a conclusion, as when the agent quotes or rewords what it was told.
pub fn echoes(sentence: &str, conclusion: &str) -> bool {
    let words = |text: &str| -> HashSet<String> {
        fold(text)
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| word.len() > 2)
            .map(str::to_owned)
            .collect()
    };
    let (ours, theirs) = (words(sentence), words(conclusion));
    let shared = ours.intersection(&theirs).count();
    shared >= 3 && shared * 4 >= ours.len().min(theirs.len()) * 3
}

#[cfg(test)]
mod tests;
