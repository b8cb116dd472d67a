//! Judging a condition against what a page showed.

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Condition, Control, Matcher, Miss, Reading, Scope, State, Subject, Target};
use crate::text::{clip, counted, even, fold, likeness, occurrences, one_line, quoted};
use crate::{Error, Result};

/// The result of one condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub check: String,
    pub pass: bool,
    /// On a failure, what was there instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<String>,
}

crate::texts!(Finding { check, seen; pass });

/// Whether the subject is so, and what was seen. `None` means there was nothing to ask it of, which never passes.
type Observed = (Option<bool>, String);

/// `None` if the condition holds, or else what was seen. A condition that cannot mean one thing is refused.
pub fn judge(condition: &Condition, reading: &Reading) -> Result<Option<String>> {
    let wanted = Some(!condition.negated);
    let (is_so, seen) = match &condition.subject {
        Subject::Text { text, within, times } => {
            in_each(within, reading, wanted, |shown, _| judge_text(text, *times, shown, !condition.negated))?
        }
        Subject::Rows { within, count } => {
            in_each(within, reading, wanted, |_, rows| Ok((Some(rows == *count), counted(rows, "row"))))?
        }
        Subject::Url { url } => (Some(url_matches(url, &reading.url)?), reading.url.clone()),
        Subject::Title { title } => (Some(matches(title, &reading.title)?), quoted(&reading.title)),
        Subject::Link { text, href } => judge_link(&non_empty(text)?, href.as_deref(), reading),
        Subject::Download { content } => match &reading.download {
            Some((name, text)) => {
                let (is_so, seen) = judge_text(content, None, text, !condition.negated)?;
                (is_so, format!("{seen} in {name}"))
            }
            None => (None, "no finished download".to_owned()),
        },
        Subject::Count { target: Target { within: Some(scope), .. }, .. }
        | Subject::State { target: Target { within: Some(scope), .. }, state: State::Visible }
            if scope.regions(&reading.regions).is_empty()
                && scope.controls(reading.controls.iter().collect(), &[]).is_empty() =>
        {
            (None, format!("the page does not have {scope}"))
        }
        Subject::Count { target, count } => {
            let found = visible(target, reading).len();
            (Some(found == *count), found.to_string())
        }
        Subject::State { target, state: State::Visible } => match visible(target, reading).first() {
            Some(control) => (Some(true), control.to_string()),
            None => (Some(false), format!("no {target}")),
        },
        Subject::State { target, state: State::Attached } => {
            let found = target.matches(reading).len();
            (Some(found > 0), counted(found, "such element"))
        }
        Subject::State { target, state } => of_one(target, reading, |control| {
            Ok(if *state == State::Checked { control.is_checked() } else { Some(!control.disabled) })
        })?,
        Subject::Value { target, value } => of_one(target, reading, |control| {
            if control.has_password && *value != Matcher::Is(String::new()) {
                return Err(Error::refused(
                    "a password is never read back",
                    "check what the page does with it instead",
                ));
            }
            Ok(Some(!control.has_password && matches(value, control.value.as_deref().unwrap_or_default())?))
        })?,
    };
    if is_so != wanted {
        return Ok(Some(reading.explained(seen)));
    }
    let unread = reading.unread.first().filter(|_| condition.needs_settled_page());
    Ok(unread.map(|frame| format!("the frame {} could not be read", quoted(frame))))
}

/// Asks the whole page, or every region that fits the scope. They must all agree.
fn in_each(
    within: &Option<Scope>,
    reading: &Reading,
    wanted: Option<bool>,
    ask: impl Fn(&str, usize) -> Result<Observed>,
) -> Result<Observed> {
    let Some(scope) = within else { return ask(&reading.text, reading.rows) };
    let regions = scope.regions(&reading.regions);
    let mut observed = (None, format!("the page does not have {scope}"));
    for region in &regions {
        observed = ask(&region.text, region.rows)?;
        if observed.0 != wanted {
            if regions.len() > 1 {
                observed.1 = format!("{}, in one of the {} places that fit {scope}", observed.1, regions.len());
            }
            break;
        }
    }
    Ok(observed)
}

fn visible<'a>(target: &Target, reading: &'a Reading) -> Vec<&'a Control> {
    target.matches(reading).into_iter().filter(|control| !control.hidden).collect()
}

fn of_one(target: &Target, reading: &Reading, ask: impl Fn(&Control) -> Result<Option<bool>>) -> Result<Observed> {
    match target.find(reading) {
        Ok(control) => Ok((ask(control)?, control.to_item(None).to_string())),
        Err(Miss::None) => Ok((None, format!("no {target}"))),
        Err(Miss::Tie(tied)) => {
            let listed: String = tied.iter().take(8).map(|control| format!("\n  {control}")).collect();
            let message = format!("{target} fits {} controls:{listed}", tied.len());
            Err(Error::refused(message, "name the row or section that it is in"))
        }
    }
}

pub(super) fn pattern(source: &str) -> Result<Regex> {
    Regex::new(source).map_err(|error| Error::refused(error.to_string(), "fix the pattern; it is a regular expression"))
}

fn matches(matcher: &Matcher, actual: &str) -> Result<bool> {
    Ok(match matcher {
        Matcher::Contains(wanted) => occurrences(&fold(actual), &non_empty(wanted)?).next().is_some(),
        Matcher::Is(wanted) => even(actual) == even(wanted),
        Matcher::EndsWith(wanted) => fold(actual).ends_with(&non_empty(wanted)?),
        Matcher::Matches(source) => pattern(source)?.is_match(actual),
    })
}

fn non_empty(wanted: &str) -> Result<String> {
    let wanted = fold(wanted);
    if wanted.is_empty() {
        return Err(Error::refused("every page contains the empty text", "give the text to look for"));
    }
    Ok(wanted)
}

/// Addresses are compared with their letter case, both as sent and as a browser displays them.
fn url_matches(matcher: &Matcher, url: &str) -> Result<bool> {
    non_empty(matcher.wanted())?;
    let displayed = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
    let spellings = [url, &displayed];
    Ok(match matcher {
        Matcher::Contains(wanted) => spellings.iter().any(|url| url.contains(wanted)),
        Matcher::EndsWith(wanted) => spellings.iter().any(|url| url.ends_with(wanted)),
        Matcher::Is(wanted) => {
            let (Ok(here), true) = (url::Url::parse(url), wanted.starts_with('/') || wanted.contains("://")) else {
                return Ok(url == wanted);
            };
            here.join(wanted).is_ok_and(|wanted| wanted == here)
        }
        Matcher::Matches(source) => pattern(source)?.is_match(url),
    })
}

/// "Paid" is not shown by "Unpaid". Neighbouring labels run together as "NewTea", so a capital starts a word too.
fn count_at_word_starts(shown: &str, wanted: &str) -> usize {
    let cased = even(shown);
    let folded = cased.to_lowercase();
    let is_inside_word = |at: usize| {
        let text = if cased.len() == folded.len() && cased.is_char_boundary(at) { &cased } else { &folded };
        let (before, first) = (text[..at].chars().next_back().unwrap_or(' '), text[at..].chars().next().unwrap_or(' '));
        (before.is_lowercase() && first.is_lowercase()) || (before.is_uppercase() && first.is_alphabetic())
    };
    occurrences(&folded, wanted).filter(|at| !is_inside_word(*at)).count()
}

/// Each doubt counts against the check: text inside a word neither proves a presence nor allows an absence.
fn judge_text(matcher: &Matcher, times: Option<usize>, shown: &str, is_wanted: bool) -> Result<Observed> {
    let found = match matcher {
        Matcher::Contains(wanted) if is_wanted => count_at_word_starts(shown, &non_empty(wanted)?),
        Matcher::Contains(wanted) => occurrences(&fold(shown), &non_empty(wanted)?).count(),
        Matcher::Matches(source) => {
            let pattern = pattern(&format!("(?m){source}"))?;
            pattern.find_iter(shown).count().max(usize::from(pattern.is_match(&one_line(shown))))
        }
        Matcher::Is(_) | Matcher::EndsWith(_) => {
            let lines = shown.lines().map(|line| matches(matcher, line).map(usize::from)).sum::<Result<usize>>()?;
            lines.max(usize::from(matches(matcher, shown)?))
        }
    };
    Ok(match times {
        Some(times) => (Some(found == times), counted(found, "time")),
        None => (Some(found > 0), nearest_line(matcher.wanted(), shown)),
    })
}

/// The line that is most like the wanted text, or the start of the text if none is.
fn nearest_line(wanted: &str, shown: &str) -> String {
    let wanted = fold(wanted);
    let closeness = |line: &str| {
        let line = fold(line);
        if line.contains(&wanted) { 2.0 } else { likeness(&line, &wanted) }
    };
    let best = shown.lines().map(|line| (closeness(line), line)).reduce(|a, b| if b.0 > a.0 { b } else { a });
    match best {
        Some((closeness, line)) if closeness >= 0.3 => quoted(&clip(line, 200)),
        Some(_) => format!("nothing like it; the text begins {}", quoted(&clip(&one_line(&clip(shown, 400)), 160))),
        None => "no text at all".to_owned(),
    }
}

/// A link's address may hold a token, so it is never part of the answer.
fn judge_link(wanted: &str, href: Option<&str>, reading: &Reading) -> Observed {
    let named = |control: &&Control| control.names().any(|name| fold(name).contains(wanted));
    let targets: Vec<_> = reading.controls.iter().filter(named).filter_map(|link| link.href.as_deref()).collect();
    let astray = targets.iter().filter(|target| href.is_some_and(|href| !target.contains(href))).count();
    let seen = match astray {
        0 => format!("{} with that text", counted(targets.len(), "link")),
        _ => format!("{astray} of {} with that text lead elsewhere", counted(targets.len(), "link")),
    };
    (Some(!targets.is_empty() && astray == 0), seen)
}

#[cfg(test)]
mod tests {
    use super::super::{Region, ScopeKind};
    use super::*;

    fn shows(text: &str) -> Subject {
        Subject::text(Matcher::Contains(text.into()), None)
    }

    #[test]
    fn a_failure_shows_the_nearest_line() {
        let page = Reading { text: "Shop\nBasket: 11 items\nCheckout".into(), ..Reading::default() };
        assert_eq!(judge(&shows("basket: 11 ITEMS checkout").holds(true), &page), Ok(None));
        assert_eq!(judge(&shows("Basket: 1").holds(true), &page), Ok(Some("\"Basket: 11 items\"".into())));
    }

    #[test]
    fn absence_is_not_proved_by_a_missing_row_or_an_unread_frame() {
        let within = Some(Scope { kind: ScopeKind::Row, name: "Bob".into() });
        let in_row = Subject::text(Matcher::Contains("Admin".into()), within).holds(false);
        assert!(judge(&in_row, &Reading::default()).unwrap().is_some());
        let row =
            Region { role: "row".into(), names: vec!["Bob".into()], text: "Bob\nGuest".into(), ..Region::default() };
        assert_eq!(judge(&in_row, &Reading { regions: vec![row], ..Reading::default() }), Ok(None));

        let partly_read = Reading { unread: vec!["pay".into()], ..Reading::default() };
        assert!(judge(&shows("Error").holds(false), &partly_read).unwrap().is_some());
    }

    #[test]
    fn text_inside_a_word_proves_nothing_either_way() {
        let page = Reading { text: "Unpaid INACTIVE NewTea".into(), ..Reading::default() };
        for (text, is_shown) in [("Paid", false), ("active", false), ("tea", true), ("unpa", true)] {
            assert_eq!(judge(&shows(text).holds(true), &page).unwrap().is_none(), is_shown, "{text}");
            assert!(judge(&shows(text).holds(false), &page).unwrap().is_some());
        }
    }

    #[test]
    fn an_empty_text_is_refused() {
        assert!(judge(&shows(" ").holds(true), &Reading::default()).is_err());
        assert!(judge(&Subject::Link { text: String::new(), href: None }.holds(true), &Reading::default()).is_err());
    }

    #[test]
    fn a_path_is_the_whole_rest_of_the_url() {
        assert_eq!(url_matches(&Matcher::Is("/admin/".into()), "http://a/admin/"), Ok(true));
        assert_eq!(url_matches(&Matcher::Is("/admin/".into()), "http://a/login/?next=/admin/"), Ok(false));
    }
}
