//! The noun phrases of a step: which control, and in which part of the page.

use reverie_core::page::{Naming, Purpose, Scope, ScopeKind, Target};

use super::pattern::{Rule, first_rule, fit};
use super::tokens::{Token, spell};

/// Words that may follow a quoted name, or be all that an unquoted name is known by.
pub const NOUNS: &str = "button|link|field|box|checkbox|input|textbox|dropdown|list|menu|tab|option|radio|switch|toggle|heading|icon|item|text|area|textarea|slider|spinner";

/// Words that pick by position or leave the choice open. Read as part of a name, they would be silently wrong.
const UNSUPPORTED: &str = "first|second|third|last|every|each|any|either|same|other|that|this|it";

pub fn target(tokens: &[Token], purpose: Purpose) -> Option<Target> {
    let scoped = (1..tokens.len()).find_map(|at| Some((name_of_control(&tokens[..at])?, Some(scope(&tokens[at..])?))));
    let (phrase, within) = scoped.or_else(|| Some((name_of_control(tokens)?, None)))?;
    Some(Target { naming: Naming::Phrase(phrase), purpose, within })
}

/// The target of an action. A check has fewer wordings, as a misread name would prove an absence.
pub fn acted_on(tokens: &[Token], purpose: Purpose) -> Option<Target> {
    let tokens = match tokens {
        [before @ .., noun, place] if place.is_any("below|above") && (noun.is_any(NOUNS) || noun.is_any("section")) => {
            &tokens[..=before.len()]
        }
        _ => tokens,
    };
    let named_last = fit(
        "* named|called|labelled|labeled|titled|marked|that_says|with_the_text|with_the_label $",
        tokens,
        |found| {
            let [name @ Token::Quoted(_)] = found[1] else { return None };
            let described = without_article(found[0]);
            described[0].is_any(NOUNS).then(|| target(&[std::slice::from_ref(name), described].concat(), purpose))?
        },
    );
    let of_no_kind = || {
        fit("the? $ control|element|widget|section|panel", tokens, |found| {
            matches!(found[0], [Token::Quoted(_)]).then(|| target(found[0], purpose))?
        })
    };
    target(tokens, purpose).or(named_last).or_else(of_no_kind)
}

fn name_of_control(tokens: &[Token]) -> Option<String> {
    let tokens = without_article(tokens);
    let with_nouns = |name: &Token, nouns: &[Token]| match name {
        Token::Quoted(name) if !name.trim().is_empty() && nouns.iter().all(|noun| noun.is_any(NOUNS)) => {
            Some(format!("{name} {}", spell(nouns)).trim_end().to_owned())
        }
        _ => None,
    };
    match tokens {
        [name @ Token::Quoted(_), nouns @ ..] => with_nouns(name, nouns),
        [nouns @ .., called, name] if called.is_any("named|called|labelled|labeled") => with_nouns(name, nouns),
        [nouns @ .., name @ Token::Quoted(_)] => with_nouns(name, nouns),
        _ => unquoted(tokens),
    }
}

pub fn without_article(tokens: &[Token]) -> &[Token] {
    match tokens {
        [article, rest @ ..] if article.is_any("the") && !rest.is_empty() => rest,
        _ => tokens,
    }
}

fn unquoted(tokens: &[Token]) -> Option<String> {
    let is_plain = !tokens.is_empty() && tokens.iter().all(|token| matches!(token, Token::Word(_) | Token::Comma));
    is_plain.then(|| spell(tokens))
}

/// A phrase such as "in the row of 'Bob'".
pub fn scope(tokens: &[Token]) -> Option<Scope> {
    const BY_POSITION: &[Rule<Scope>] = &[
        ("in|on|within|inside|from|of *", |found| place(found[0])),
        ("next_to|beside|alongside *", |found| named(ScopeKind::Row, found[0])),
        ("for $", |found| named(ScopeKind::Row, found[0]).filter(|_| matches!(found[0], [Token::Quoted(_)]))),
        ("under|in|within|inside $", |found| named(ScopeKind::Any, found[0])),
        ("below|beneath|underneath $", |found| {
            named(ScopeKind::Any, found[0]).filter(|_| matches!(found[0], [Token::Quoted(_)]))
        }),
        ("under *", |found| place(found[0]).or_else(|| named(ScopeKind::Any, found[0]))),
    ];
    first_rule(BY_POSITION, tokens)
}

/// A phrase such as "the row of 'Bob'" or "the Billing section".
pub fn place(tokens: &[Token]) -> Option<Scope> {
    const KINDS: &[(&str, ScopeKind)] = &[
        ("row|line|card|item|entry", ScopeKind::Row),
        ("dialog|modal|popup|dialog_box", ScopeKind::Dialog),
        ("form", ScopeKind::Form),
        ("table", ScopeKind::Table),
        ("list", ScopeKind::List),
        ("navigation|nav|navigation_bar", ScopeKind::Navigation),
        ("section|panel|area|group|fieldset|region", ScopeKind::Section),
    ];
    let tokens = match tokens {
        [a, noun] if a.is_any("a") && noun.is_any("dialog|modal|popup") => &tokens[1..],
        _ => without_article(tokens),
    };
    KINDS.iter().find_map(|&(nouns, kind)| {
        let needs_name = matches!(kind, ScopeKind::Row | ScopeKind::Section);
        let before = format!("{nouns} of|for|with|containing|named|called|titled|showing|that_contains|that_shows *");
        fit(nouns, tokens, |_| (!needs_name).then(|| Scope { kind, name: String::new() }))
            .or_else(|| fit(&before, tokens, |found| named(kind, found[0])))
            .or_else(|| {
                fit(&format!("{nouns} $"), tokens, |found| {
                    matches!(found[0], [Token::Quoted(_)]).then(|| named(kind, found[0]))?
                })
            })
            .or_else(|| fit(&format!("* {nouns}"), tokens, |found| named(kind, found[0])))
    })
}

fn named(kind: ScopeKind, tokens: &[Token]) -> Option<Scope> {
    let name = match tokens {
        [Token::Quoted(name)] => name.clone(),
        // In "Log in in the dialog", the place is not "in the dialog".
        _ if tokens.iter().any(|token| token.is_any(UNSUPPORTED) || token.is_any("in|the|and|or")) => return None,
        _ => unquoted(tokens).map(|name| name.trim_suffix("'s").to_owned())?,
    };
    (!name.trim().is_empty()).then_some(Scope { kind, name })
}

/// Whether the phrase surely names one control. "The error" does not, and its absence would prove nothing.
pub fn is_definite(tokens: &[Token]) -> bool {
    let end = (1..tokens.len()).find(|at| scope(&tokens[*at..]).is_some()).unwrap_or(tokens.len());
    let name = &tokens[..end];
    let is_vague =
        |token: &Token| token.is_connector() || token.is_any(UNSUPPORTED) || token.is_any("or|is|are|no|not");
    name.iter().any(|token| token.is_any("button|link|field|checkbox|dropdown|tab|option|radio|switch|heading"))
        && !name.iter().any(is_vague)
}
