//! Clauses that expect something.

use std::time::Duration;

use reverie_core::page::{Condition, Matcher, Naming, Purpose, Scope, ScopeKind, State, Subject, Target};
use reverie_core::redact::is_secret_name;

use super::pattern::{Rule, first_rule, fit, value};
use super::phrases::{is_definite, place, scope, target};
use super::tokens::Token;

pub const VERBS: &str = "check|verify|ensure|assert|expect|confirm|make";

const LONGEST_WAIT: Duration = Duration::from_secs(3600);
const OPENING: &str =
    "check|verify|ensure|assert|expect|expected|expected_result|confirm|make_sure|wait_until|wait_for that? *";

/// Each way to join a subject to what is said of it, and whether it affirms.
const IS: [(&str, bool); 2] = [
    ("is_not|isn't|is_no_longer|should_not_be|not_to_be|are_not|aren't", false),
    ("is_now|is_still|is|should_be|to_be|are", true),
];
const SHOWS: [(&str, bool); 2] = [
    (
        "does_not|doesn't|should_not|no_longer|do_not|not_to \
         show|shows|contain|contains|say|says|display|displays|include|includes|list|lists|have|has|mention",
        false,
    ),
    (
        "now|still|should|to? show|shows|contain|contains|say|says|display|displays|include|includes|list|lists|have|has|reads|asks",
        true,
    ),
];
const SHOWN: &str = "shown|visible|displayed|present|listed|there";

pub fn read(tokens: &[Token]) -> Option<Vec<Condition>> {
    let opened = fit(OPENING, tokens, |found| {
        let text_alone =
            value(found[0]).filter(|_| !tokens[0].is_any("check") && matches!(found[0], [Token::Quoted(_)]));
        statements(found[0]).or_else(|| Some(vec![Subject::text(Matcher::Contains(text_alone?), None).holds(true)]))
    });
    // With no verb, "Click Save is disabled" must not pass for a statement about a control called "Click Save".
    let is_bare =
        tokens.first().is_some_and(|first| matches!(first, Token::Quoted(_)) || first.is_any("the|you|i|there"));
    opened.or_else(|| is_bare.then(|| statements(tokens)).flatten())
}

/// "Wait up to 30 seconds for 'Ready'".
pub fn long_wait(tokens: &[Token]) -> Option<(Duration, Vec<Condition>)> {
    fit("wait up_to|at_most $ seconds|second for|until *", tokens, |found| {
        let longest = Duration::try_from_secs_f64(value(found[0])?.parse().ok()?).ok()?;
        let conditions = read(&[&[Token::Word("expect".to_owned())], found[1]].concat())?;
        (longest <= LONGEST_WAIT).then_some((longest, conditions))
    })
}

/// Values that a step calls a password in passing, as in "Log in with password 'x'".
pub fn named_secrets(tokens: &[Token]) -> Vec<String> {
    let follows = |tokens: &[Token]| match tokens {
        [Token::Word(name), Token::Quoted(secret), ..] if is_secret_name(name) => Some(secret.clone()),
        [Token::Word(name), is, Token::Quoted(secret), ..] if is_secret_name(name) && is.is_any("is") => {
            Some(secret.clone())
        }
        _ => None,
    };
    (0..tokens.len()).filter_map(|at| follows(&tokens[at..])).collect()
}

/// One statement, or several joined by "and". Splitting is tried first, so that no name swallows a statement.
fn statements(tokens: &[Token]) -> Option<Vec<Condition>> {
    let is_joint = |token: &Token| token.is_connector() || token.is_any("but");
    let split = (1..tokens.len()).filter(|at| is_joint(&tokens[*at])).rev().find_map(|at| {
        let rest =
            &tokens[at + tokens[at..].iter().take_while(|token| is_joint(token) || token.is_any("that")).count()..];
        let earlier = &tokens[..at - usize::from(is_joint(&tokens[at - 1]))];
        Some((earlier, with_subject_of(earlier, rest).or_else(|| statement(rest))?))
    });
    match split {
        Some((earlier, last)) => Some([statements(earlier)?, last].concat()),
        None => statement(tokens),
    }
}

/// In "the page shows 'A' and does not show 'B'", the second statement is about the page too.
fn with_subject_of(earlier: &[Token], rest: &[Token]) -> Option<Vec<Condition>> {
    let opens_with_verb = |tokens: &[Token]| SHOWS.iter().chain(&IS).any(|(verb, _)| is(&format!("{verb} *"), tokens));
    let verb_at = (1..earlier.len()).find(|at| opens_with_verb(&earlier[*at..]))?;
    // "Shows 'A' but not 'B'" leaves out the verb as well.
    if let [not, things @ ..] = rest
        && not.is_any("not")
        && is(&format!("{} *", SHOWS[1].0), &earlier[verb_at..])
        && values(things, false).is_some()
        && statement(earlier).is_some()
        && !earlier.iter().any(|token| token.is_any("not|no|doesn't|in|on|within|inside|under"))
    {
        return shown_by(&earlier[..verb_at], things, false);
    }
    (opens_with_verb(rest) && statement(earlier).is_some()).then(|| statement(&[&earlier[..verb_at], rest].concat()))?
}

fn statement(tokens: &[Token]) -> Option<Vec<Condition>> {
    let about_text = || {
        SHOWS.iter().find_map(|&(shows, holds)| {
            fit(&format!("* {shows} *"), tokens, |found| shown_by(found[0], found[1], holds))
        })
    };
    let about_state = || {
        IS.iter().find_map(|&(is, holds)| fit(&format!("* {is} *"), tokens, |found| said_of(found[0], found[1], holds)))
    };
    first_rule(IDIOMS, tokens).or_else(about_text).or_else(about_state)
}

const IDIOMS: &[Rule<Vec<Condition>>] = &[
    ("you|i should_not|cannot|can't|do_not|don't|no_longer see *", |found| on_page(found[0], false)),
    ("you|i should|can? see *", |found| on_page(found[0], true)),
    ("you|i|we are|am on|at $", |found| one(Subject::Url { url: Matcher::Is(value(found[0])?) }, true)),
    ("the|a? dialog|modal|popup is_closed|is_gone|closes|has_closed|disappears|is_not_open|is_not_shown", |_| {
        dialog(false)
    }),
    ("the|a? dialog|modal|popup is_open|is_shown|is_visible|opens|appears", |_| dialog(true)),
    ("there is|are no *", |found| on_page(found[0], false)),
    ("there is|are *", |found| on_page(found[0], true)),
    ("* does_not_appear|doesn't_appear|no_longer_appears|disappears|has_disappeared", |found| on_page(found[0], false)),
    ("* appears|appear|to_appear", |found| on_page(found[0], true)),
    ("* appears $ times|time", |found| {
        let times = Some(value(found[1])?.parse().ok()?);
        one(Subject::Text { text: Matcher::Contains(value(found[0])?), within: None, times }, true)
    }),
    ("$ appears *", |found| shown_in(scope_or_page(found[1])?, found[0], true)),
    ("* ends with|in $", |found| compare(found[0], Matcher::EndsWith(value(found[1])?), true)),
    ("* matches $", |found| compare(found[0], Matcher::Matches(value(found[1])?), true)),
    ("* equals|has_the_value|has_value $", |found| compare(found[0], Matcher::Is(value(found[1])?), true)),
];

fn one(subject: Subject, holds: bool) -> Option<Vec<Condition>> {
    Some(vec![subject.holds(holds)])
}

fn dialog(is_open: bool) -> Option<Vec<Condition>> {
    let target = Target::new(Naming::Phrase("dialog".to_owned()), Purpose::Any);
    one(Subject::State { target, state: State::Visible }, is_open)
}

fn is(pattern: &str, tokens: &[Token]) -> bool {
    fit(pattern, tokens, |_| Some(())).is_some()
}

const PAGE: &str = "the? page|screen|page_text";

/// "on the page" gives no scope.
fn scope_or_page(tokens: &[Token]) -> Option<Option<Scope>> {
    if is(&format!("on|in {PAGE}"), tokens) { Some(None) } else { scope(tokens).map(Some) }
}

/// "SUBJECT shows THINGS".
fn shown_by(subject: &[Token], things: &[Token], holds: bool) -> Option<Vec<Condition>> {
    if is(PAGE, subject) {
        return on_page(things, holds);
    }
    let in_place = place(subject).and_then(|place| shown_in(Some(place), things, holds));
    in_place.or_else(|| {
        let each = values(things, holds)?.into_iter().map(|text| compare(subject, Matcher::Contains(text), holds));
        Some(each.collect::<Option<Vec<_>>>()?.concat())
    })
}

fn on_page(things: &[Token], holds: bool) -> Option<Vec<Condition>> {
    let scoped = (1..things.len()).find_map(|at| shown_in(scope_or_page(&things[at..])?, &things[..at], holds));
    scoped.or_else(|| shown_in(None, things, holds))
}

/// THINGS are quoted texts, a number of rows, or a control.
fn shown_in(within: Option<Scope>, things: &[Token], holds: bool) -> Option<Vec<Condition>> {
    let text = |matcher| Subject::text(matcher, within.clone());
    let control = |phrase: &[Token]| {
        let target = target(phrase, Purpose::Any).filter(|target| is_definite(phrase) && target.within.is_none())?;
        Some(Target { within: within.clone(), ..target })
    };
    let counted = |count: &[Token]| value(count)?.parse().ok();
    fit("the_text|the_message|the_error|a_message|the_words|text? *", things, |found| {
        Some(values(found[0], holds)?.into_iter().map(|each| text(Matcher::Contains(each)).holds(holds)).collect())
    })
    .or_else(|| fit("exactly $", things, |found| one(text(Matcher::Is(value(found[0])?)), holds)))
    .or_else(|| fit("no *", things, |found| holds.then(|| shown_in(within.clone(), found[0], false))?))
    .or_else(|| {
        fit("exactly? $ rows|row|items|item", things, |found| {
            one(Subject::Rows { within: within.clone(), count: counted(found[0])? }, holds)
        })
    })
    .or_else(|| {
        fit("exactly? $ *", things, |found| {
            let [name @ .., Token::Word(nouns)] = found[1] else { return None };
            let noun = Token::Word(
                nouns
                    .strip_suffix("es")
                    .filter(|stem| stem.ends_with('x'))
                    .or(nouns.strip_suffix('s'))
                    .unwrap_or(nouns)
                    .to_owned(),
            );
            one(Subject::Count { count: counted(found[0])?, target: control(&[name, &[noun]].concat())? }, holds)
        })
    })
    .or_else(|| {
        fit("a|an? *", things, |found| one(Subject::State { target: control(found[0])?, state: State::Visible }, holds))
    })
}

/// "'A', 'B' and 'C'". After a negation the list may use "or", and none of it may be there.
fn values(tokens: &[Token], holds: bool) -> Option<Vec<String>> {
    let is_joint = |token: &Token| token.is_connector() || (!holds && token.is_any("or|nor"));
    let items = tokens.split(is_joint).filter(|item| !item.is_empty());
    let values: Vec<_> = items.map(value).collect::<Option<_>>()?;
    (!values.is_empty() && !tokens.last().is_some_and(is_joint)).then_some(values)
}

/// "SUBJECT is PREDICATE".
fn said_of(subject: &[Token], predicate: &[Token], holds: bool) -> Option<Vec<Condition>> {
    const STATES: &[(&str, State, Purpose, bool)] = &[
        ("checked|ticked|selected|on", State::Checked, Purpose::Toggle, true),
        ("unchecked|unticked|off", State::Checked, Purpose::Toggle, false),
        ("enabled", State::Enabled, Purpose::Click, true),
        ("disabled", State::Enabled, Purpose::Click, false),
    ];
    if let Some(&(_, state, purpose, affirms)) = STATES.iter().find(|(words, ..)| is(words, predicate)) {
        return one(Subject::State { target: field(subject, purpose)?, state }, holds == affirms);
    }
    if is(SHOWN, predicate) {
        return on_page(subject, holds);
    }
    if is("gone|absent|hidden|missing", predicate) {
        return on_page(subject, !holds);
    }
    if is("empty|blank", predicate) {
        return compare(subject, Matcher::Is(String::new()), holds);
    }
    fit("exactly|set_to? $", predicate, |found| compare(subject, Matcher::Is(value(found[0])?), holds))
        .or_else(|| fit(&format!("{SHOWN}? *"), predicate, |found| shown_in(scope_or_page(found[0])?, subject, holds)))
}

/// Compares whatever the subject names: the URL, the title, a heading, a download, a place, or a field's value.
fn compare(subject: &[Token], matcher: Matcher, holds: bool) -> Option<Vec<Condition>> {
    let subject = if is("the? current|page? url|address", subject) {
        Subject::Url { url: matcher }
    } else if is("the? page|window|tab? title", subject) {
        Subject::Title { title: matcher }
    } else if is("the? download|downloaded_file", subject) {
        Subject::Download { content: matcher }
    } else if is("the? page|main? heading", subject) {
        match matcher {
            Matcher::Is(text) if holds => {
                let target = Target::new(Naming::Phrase(format!("{text} heading")), Purpose::Any);
                Subject::State { target, state: State::Visible }
            }
            Matcher::Contains(_) => {
                Subject::text(matcher, Some(Scope { kind: ScopeKind::Heading, name: String::new() }))
            }
            _ => return None,
        }
    } else if is(PAGE, subject) {
        Subject::text(matcher, None)
    } else if let Some(place) = place(subject).filter(|_| !matches!(matcher, Matcher::Is(_))) {
        Subject::text(matcher, Some(place))
    } else {
        let target = fit("the_value_of? *", subject, |found| field(found[0], Purpose::Value))?;
        Subject::Value { target, value: matcher }
    };
    one(subject, holds)
}

/// A control that a statement is about. A name with a verb in it is a statement that was not understood.
fn field(tokens: &[Token], purpose: Purpose) -> Option<Target> {
    target(tokens, purpose).filter(|_| !tokens.iter().any(|token| token.is_any("is|are|shows|contains|does|not|page")))
}
