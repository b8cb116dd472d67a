//! The one redactor. All text passes it before it is printed or stored.

mod credentials;
mod prose;

use aho_corasick::{AhoCorasick, MatchKind};
use base64::prelude::*;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub use credentials::{MASK, is_secret_name, url_credentials};
pub use prose::mask_in_prose;

use crate::text::{self, ELLIPSIS, Texts};
use crate::variables;

/// Shorter secrets are masked only as whole words, or a PIN of `1` would mangle every number.
const MASKED_ANYWHERE_FROM: usize = 4;

/// Masks the secrets it was told of as their `${NAME}`, and anything shaped like a credential as `[redacted]`.
#[derive(Clone, Default)]
pub struct Redactor {
    /// Name and value.
    secrets: Vec<(String, String)>,
    /// Each spelling of a secret, with its mask, in the order of `matcher`'s patterns.
    spellings: Vec<(String, String)>,
    matcher: Option<AhoCorasick>,
}

impl Redactor {
    /// Masks `value` from now on, under `name` if that is free, and returns the mask.
    pub fn learn(&mut self, name: Option<&str>, value: &str) -> String {
        if value.is_empty() {
            return String::new();
        }
        if let Some((known, _)) = self.secrets.iter().find(|(_, known)| known == value) {
            return variables::reference(known);
        }
        let is_free = |name: &String| self.secrets.iter().all(|(taken, _)| taken != name);
        let generated = (1..).map(|n| format!("SECRET_{n}"));
        let name = name.map(str::to_owned).into_iter().chain(generated).find(is_free).expect("names never run out");
        let mask = variables::reference(&name);
        self.secrets.push((name, value.to_owned()));
        // The mask maps to itself, so that redacting twice changes nothing.
        self.spellings.extend(spellings(value).chain([mask.clone()]).map(|spelling| (spelling, mask.clone())));
        let matcher = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .ascii_case_insensitive(true)
            .build(self.spellings.iter().map(|(spelling, _)| spelling));
        self.matcher = Some(matcher.expect("a session's secrets fit in an automaton"));
        mask
    }

    /// Name and value, to teach the redactor that takes over from this one.
    pub fn secrets(&self) -> &[(String, String)] {
        &self.secrets
    }

    pub fn redact(&self, value: &mut (impl Texts + ?Sized)) {
        value.each_text(&mut |text| {
            if let Some(matcher) = &self.matcher {
                *text = self.mask_whole(matcher, text);
                self.mask_clipped(text);
                self.mask_beheaded(text);
            }
            credentials::mask(text);
        });
    }

    fn mask_whole(&self, matcher: &AhoCorasick, text: &str) -> String {
        let mut masked = String::with_capacity(text.len());
        // The password `admin` must not break `${ADMIN_EMAIL}`.
        let is_secret = |name: &str| self.secrets.iter().any(|(_, value)| value == name);
        let names: Vec<_> = variables::name_ranges(text).filter(|name| !is_secret(&text[name.clone()])).collect();
        matcher.replace_all_with(text, &mut masked, |found, spelling, masked| {
            let inside_word = text[..found.start()].ends_with(char::is_alphanumeric)
                || text[found.end()..].starts_with(char::is_alphanumeric);
            let name = names.get(names.partition_point(|name| name.end < found.end()));
            let inside_name = name.is_some_and(|name| name.start <= found.start());
            let spared = inside_name || (spelling.len() < MASKED_ANYWHERE_FROM && inside_word);
            masked.push_str(if spared { spelling } else { &self.spellings[found.pattern()].1 });
            true
        });
        masked
    }

    /// Text is often shortened before it gets here, which may have left the start of a secret at the cut.
    fn mask_clipped(&self, text: &mut String) {
        let cuts: Vec<_> = text.rmatch_indices(ELLIPSIS).map(|(at, _)| at).collect();
        for cut in cuts {
            let longest = self.spellings.iter().filter_map(|(spelling, mask)| {
                let before = text.get(..cut)?;
                let ends_with_start = |&len: &usize| {
                    let tail = before.get(cut - len..);
                    tail.zip(spelling.get(..len)).is_some_and(|(tail, start)| tail.eq_ignore_ascii_case(start))
                };
                Some(((MASKED_ANYWHERE_FROM..=spelling.len().min(cut)).rev().find(ends_with_start)?, mask))
            });
            if let Some((len, mask)) = longest.max() {
                text.replace_range(cut - len..cut, mask);
            }
        }
    }

    /// Where only the end of a text was kept, it may begin with the end of a secret.
    fn mask_beheaded(&self, text: &mut String) {
        let Some(rest) = text.strip_prefix(ELLIPSIS) else { return };
        let longest = self.spellings.iter().filter_map(|(spelling, mask)| {
            let mut ends = spelling.char_indices().map(|(at, _)| &spelling[at..]);
            Some((ends.find(|end| end.len() >= MASKED_ANYWHERE_FROM && rest.starts_with(end))?.len(), mask))
        });
        if let Some((len, mask)) = longest.max() {
            *text = format!("{ELLIPSIS}{mask}{}", &rest[len..]);
        }
    }
}

/// The ways a page, a URL or a message may write a value.
fn spellings(value: &str) -> impl Iterator<Item = String> {
    const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    const SCRIPT_COMPONENT: &AsciiSet = &COMPONENT.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');
    let mut url = url::Url::parse("http://localhost/").expect("a valid URL");
    url.set_path(&format!("/_{value}"));
    url.set_query(Some(value));
    url.set_fragment(Some(value));
    let json = text::quoted(value);
    let markup = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let spellings = [
        value.to_owned(),
        text::one_line(value),
        value.to_uppercase(),
        text::fold(value),
        json[1..json.len() - 1].to_owned(),
        markup.replace('"', "&quot;"),
        markup,
        url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
        utf8_percent_encode(value, COMPONENT).to_string(),
        utf8_percent_encode(value, SCRIPT_COMPONENT).to_string(),
        url.path().strip_prefix("/_").unwrap_or_default().to_owned(),
        url.query().unwrap_or_default().to_owned(),
        url.fragment().unwrap_or_default().to_owned(),
    ];
    // Inside longer base64, as in basic auth, a value has three spellings, less the characters at each end that it shares.
    let in_base64 = [0, 1, 2].map(|before| {
        let encoded = BASE64_STANDARD.encode(" ".repeat(before) + value);
        encoded.get((before * 4).div_ceil(3)..(before + value.len()) * 4 / 3).unwrap_or_default().to_owned()
    });
    spellings
        .into_iter()
        .chain(in_base64.into_iter().filter(|part| part.len() >= 8))
        .filter(|spelling| !spelling.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(secret: &str, text: &str) -> String {
        let mut redactor = Redactor::default();
        redactor.learn(Some("PASSWORD"), secret);
        let mut text = text.to_owned();
        redactor.redact(&mut text);
        let mut again = text.clone();
        redactor.redact(&mut again);
        assert_eq!(again, text, "redacting twice must change nothing");
        text
    }

    #[test]
    fn a_secret_is_masked_however_it_is_spelled() {
        for echo in ["p@ss \"w&rd\"!", "P@SS \"W&RD\"!", "p%40ss+%22w%26rd%22%21", "p%40ss%20%22w%26rd%22!"] {
            assert_eq!(redacted("p@ss \"w&rd\"!", &format!("/x?q={echo}&y")), "/x?q=${PASSWORD}&y");
        }
    }

    #[test]
    fn a_secret_inside_base64_is_masked() {
        for user in ["a", "ab", "abc"] {
            assert!(
                redacted("correct-horse", &BASE64_STANDARD.encode(format!("{user}:correct-horse")))
                    .contains("${PASSWORD}")
            );
        }
    }

    #[test]
    fn a_secret_inside_its_own_name_is_masked_once() {
        assert_eq!(redacted("pass", "pass ${PASSWORD}"), "${PASSWORD} ${PASSWORD}");
    }

    #[test]
    fn a_secret_that_was_cut_short_is_masked() {
        assert_eq!(redacted("correct-horse", "you typed correct-h…"), "you typed ${PASSWORD}…");
    }

    #[test]
    fn a_very_short_secret_is_masked_as_a_word() {
        assert_eq!(redacted("12", "12 of 120"), "${PASSWORD} of 120");
    }

    #[test]
    fn each_value_gets_a_name_of_its_own() {
        let mut redactor = Redactor::default();
        assert_eq!(redactor.learn(Some("PW"), "first"), "${PW}");
        assert_eq!(redactor.learn(Some("PW"), "second"), "${SECRET_1}");
        assert_eq!(redactor.learn(None, "first"), "${PW}");
    }

    #[test]
    fn credentials_are_masked_by_shape_and_hashes_are_not() {
        let kept = "commit 9d905d543f1e2a7c8b6d4e3f2a1b0c9d8e7f6a5b, id 123e4567-e89b-12d3-a456-426614174000";
        assert_eq!(redacted("unrelated", kept), kept);
        assert_eq!(redacted("unrelated", "postgres://app:hunter2@db/x"), "postgres://app:[redacted]@db/x");
        assert_eq!(redacted("unrelated", "/cb?a=1&access_token=abc#x"), "/cb?a=1&access_token=[redacted]#x");
        assert_eq!(redacted("unrelated", &format!("use ghp_{}.", "a1".repeat(18))), "use [redacted].");
    }

    #[test]
    fn a_secret_does_not_break_the_name_of_another_variable() {
        assert_eq!(redacted("admin", "${ADMIN_EMAIL} ${ADMIN} admin"), "${ADMIN_EMAIL} ${ADMIN} ${PASSWORD}");
        assert_eq!(redacted("1", "${ITEM_1}"), "${ITEM_1}");
        assert_eq!(redacted("hunter2", "${hunter2}"), "${${PASSWORD}}");
    }

    #[test]
    fn an_address_and_a_later_email_are_no_credential() {
        for kept in [
            r#"{"site":"https://example.test","email":"ada@example.test"}"#,
            r#"{"site":"http://localhost:3000","email":"ada@example.test"}"#,
            "http://localhost:3000?email=ada@example.test",
        ] {
            assert_eq!(redacted("unrelated", kept), kept);
        }
        for password in ["3000", "12?ab", "12'ab", "12#a@b", "a\"b"] {
            assert_eq!(redacted("unrelated", &format!("http://o'hara:{password}@db/")), "http://o'hara:[redacted]@db/");
        }
    }

    #[test]
    fn a_secret_is_known_by_its_name_in_any_spelling() {
        assert!(["authToken", "clientSecret", "accessKey", "API_KEY", "passWord"].into_iter().all(is_secret_name));
        assert!(!["maxTokens", "sortKey", "bypass"].into_iter().any(is_secret_name));
        assert_eq!(
            redacted("unrelated", "?oauth2_token=a&amp;token=b"),
            "?oauth2_token=[redacted]&amp;token=[redacted]"
        );
    }
}
