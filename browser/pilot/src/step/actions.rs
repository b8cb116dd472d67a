//! Clauses that do something.

use std::time::Duration;

use reverie_core::page::{Action, Button, Naming, Purpose, Scope, ScopeKind, Scroll, Source, Target};
use reverie_core::variables::{UNIQUE, is_name};

use super::pattern::{Rule, first_rule, fit, value};
use super::phrases::{acted_on as target, scope};
use super::tokens::Token;
use super::{FOCUSED_FIELD, Instruction};
use super::{forms, list};

/// The words that can open an action, which is how "and" is told from the one in "Terms and Conditions".
pub const VERBS: &str = "click|tap|press|hit|follow|double-click|right-click|type|enter|write|put|fill|set|change|clear|\
    choose|select|pick|tick|untick|uncheck|deselect|turn|open|go|visit|navigate|reload|refresh|hover|scroll|drag|\
    accept|dismiss|search|wait|switch|leave|focus|expand|collapse|unselect|append";

const MAX_PAUSE_SECONDS: f64 = 60.0;

const RULES: &[Rule<Instruction>] = &[
    ("switch|go to the? new|newest tab|window", |_| plain(Action::SwitchTab { tab: None })),
    ("switch|go back? to the? first|original|main tab|window", |_| plain(Action::SwitchTab { tab: Some(1) })),
    ("switch back? to tab $", |found| plain(Action::SwitchTab { tab: Some(value(found[0])?.parse().ok()?) })),
    ("close the|this new|current? tab|window", |_| plain(Action::CloseTab)),
    ("close the? dialog|dialog_box|modal|popup", |_| in_dialog(&[Token::Quoted("Close".to_owned())])),
    ("close|dismiss the? dialog|dialog_box|modal|popup by_clicking|by_pressing|with|using on? *", |found| {
        in_dialog(found[0])
    }),
    ("submit the? form", |_| on(Action::CLICK, &[Token::Quoted("Submit".to_owned())], Purpose::Click)),
    ("focus on|in|into? *", |found| on(Action::CLICK, found[0], Purpose::Type)),
    ("click|tap in|into|inside *", |found| {
        let is_field = found[0].last()?.is_any("field|box|textbox|input|textarea");
        is_field.then(|| on(Action::CLICK, found[0], Purpose::Type))?
    }),
    ("click|choose|select|pick|open|go_to|navigate_to on? *", |found| list::path(found[0])),
    ("tick|select|choose|pick|check nothing|none", |_| Some(Instruction::Nothing)),
    ("tick|turn_on|switch_on *", |found| list::several(found[0], None, true)),
    ("untick|uncheck|deselect|unselect|turn_off|switch_off *", |found| list::several(found[0], None, false)),
    ("choose|select|pick * in|from *", |found| list::several(found[0], Some(target(found[1], Purpose::Choose)?), true)),
    ("leave * blank|empty", |found| on(Action::Fill { text: String::new() }, found[0], Purpose::Type)),
    ("go|navigate back", |_| plain(Action::Back)),
    ("go|navigate forward", |_| plain(Action::Forward)),
    ("reload|refresh the_page|page?", |_| plain(Action::Reload)),
    ("open|visit|go_to|navigate_to|browse_to the_page|the_url|page? $", |found| {
        let url = value(found[0])?;
        let is_address = url.starts_with(['/', '?', '#']) || url.starts_with("${") || url.contains("://");
        (is_address || url.ends_with(".html")).then(|| plain(Action::Goto { url }))?
    }),
    ("accept|confirm the? dialog|alert|confirmation|prompt", |_| plain(Action::Dialog { accept: true, text: None })),
    ("dismiss|cancel the? dialog|alert|confirmation|prompt", |_| plain(Action::Dialog { accept: false, text: None })),
    ("answer|accept the? prompt|dialog with $", |found| plain(Action::Dialog { accept: true, text: value(found[0]) })),
    ("press|hit the? * key", |found| plain(Action::Press { key: key(found[0], true)? })),
    ("press|hit *", |found| plain(Action::Press { key: key(found[0], false)? })),
    ("press|hit * in|on *", |found| on(Action::Press { key: key(found[0], true)? }, found[1], Purpose::Click)),
    ("double-click|double_click on? *", |found| {
        on(Action::Click { button: Button::Left, count: 2 }, found[0], Purpose::Click)
    }),
    ("right-click|right_click on? *", |found| {
        on(Action::Click { button: Button::Right, count: 1 }, found[0], Purpose::Click)
    }),
    ("click|tap on? * to confirm", |found| {
        let is_a_name =
            matches!(found[0], [Token::Quoted(_)]) || found[0].last()?.is_any("yes|ok|button|delete|remove");
        is_a_name.then(|| on(Action::CLICK, found[0], Purpose::Click))?
    }),
    ("click|tap|follow on? *", |found| on(Action::CLICK, found[0], Purpose::Click)),
    // "Press Delete" could be the key or a button.
    ("press|hit *", |found| key(found[0], true).is_none().then(|| on(Action::CLICK, found[0], Purpose::Click))?),
    ("type|enter|write|put|input|fill_in $ into|in|as|for *", |found| fill(found[0], found[1])),
    ("type|enter|write|put|input|fill_in * into|in|as|for *", |found| fill(forms::described(found[0])?, found[1])),
    ("replace the_text|the_content|the_contents|the_value|everything in|of * with $", |found| fill(found[1], found[0])),
    ("append $ to *", |found| on(Action::Type { text: value(found[0])? }, found[1], Purpose::Type)),
    ("type $", |found| fill(found[0], &[Token::Word(FOCUSED_FIELD.to_owned())])),
    ("type|enter|write|input *", |found| {
        let only_field = [Token::Word("text field".to_owned())];
        fill(forms::plain_value(found[0])?, &only_field)
    }),
    ("type|enter|input|fill_in *", |found| forms::named_values(found[0])),
    ("fill in|out? * with $", |found| fill(found[1], found[0])),
    ("fill in|out? the? form with *", |found| forms::named_values(found[0])),
    ("use * to type|enter *", |found| fill(forms::plain_value(found[1])?, found[0])),
    ("use * to choose|select|pick $", |found| choose(found[1], found[0])),
    ("move|drag|slide * to $", |found| found[0].last()?.is_any("slider").then(|| choose(found[1], found[0]))?),
    ("clear|empty *", |found| on(Action::Fill { text: String::new() }, found[0], Purpose::Type)),
    ("set|change * to $", |found| {
        Some(Instruction::Set { value: value(found[1])?, field: target(found[0], Purpose::Value)? })
    }),
    ("choose|select|pick * in|from|for|as *", |found| choose(found[0], found[1])),
    ("choose|select|pick $ with|using|on *", |found| choose(found[0], found[1])),
    ("tick|turn_on|switch_on *", |found| on(Action::Toggle { checked: true }, found[0], Purpose::Toggle)),
    ("untick|uncheck|deselect|unselect|turn_off|switch_off *", |found| {
        on(Action::Toggle { checked: false }, found[0], Purpose::Toggle)
    }),
    ("hover|mouse_over|point_at over|on? *", |found| on(Action::Hover, found[0], Purpose::Any)),
    ("scroll down|up? to the? bottom|end of_the_page?", |_| plain(Action::Scroll { scroll: Scroll::Bottom })),
    ("scroll down|up? to the? top of_the_page?", |_| plain(Action::Scroll { scroll: Scroll::Top })),
    ("scroll down|up? to *", |found| on(Action::Scroll { scroll: Scroll::IntoView }, found[0], Purpose::Any)),
    ("drag * to|onto|into *", |found| {
        let targets = vec![target(found[0], Purpose::Any)?, target(found[1], Purpose::Any)?];
        Some(Instruction::Act { action: Action::Drag, targets })
    }),
    ("upload|attach $ to|into|in|as|with *", |found| {
        on(Action::Upload { files: vec![value(found[0])?] }, found[1], Purpose::Click)
    }),
    ("save|store|remember * as *", |found| {
        let [Token::Word(name) | Token::Quoted(name)] = found[1] else { return None };
        let name = Some(name.trim_start_matches("${").trim_end_matches('}'))
            .filter(|name| is_name(name) && *name != UNIQUE)?;
        Some(Instruction::Save { name: name.to_owned(), source: first_rule(SOURCES, found[0])? })
    }),
    ("wait for? $ seconds|second", |found| {
        let seconds: f64 = value(found[0])?.parse().ok()?;
        (0.0..=MAX_PAUSE_SECONDS).contains(&seconds).then(|| Instruction::Pause(Duration::from_secs_f64(seconds)))
    }),
];

const SOURCES: &[Rule<Source>] = &[
    ("the? current|page? url|address", |_| Some(Source::Url)),
    ("the? value of|in *", |found| Some(Source::Value(target(found[0], Purpose::Value)?))),
    ("the? word|number|text after $", |found| Some(Source::After { text: value(found[0])?, within: None })),
    ("the? word|number|text after $ *", |found| {
        Some(Source::After { text: value(found[0])?, within: Some(scope(found[1])?) })
    }),
    ("the? text matching $", |found| Some(Source::Matching { pattern: value(found[0])?, within: None })),
    ("the? text matching $ *", |found| {
        Some(Source::Matching { pattern: value(found[0])?, within: Some(scope(found[1])?) })
    }),
];

/// "Save" and "Upload" are labels far more often than verbs, so they start a clause only in these forms.
pub fn starts_with_rare_verb(tokens: &[Token]) -> bool {
    [
        "save|store|remember the word|number|text|value|url *",
        "upload|attach $ to|into *",
        "submit the form",
        "replace the text|content|contents|value in|of *",
        "log|sign in|up as|with|using * $",
        "close the dialog|modal|popup",
        "use * to type|enter|choose|select|pick *",
    ]
    .iter()
    .any(|pattern| fit(pattern, tokens, |_| Some(())).is_some())
}

/// Wordings with other meanings too. They hold only if the page has just the control they would need.
const LOOSE_RULES: &[Rule<Instruction>] = &[
    ("check *", |found| {
        let is_statement = found[0].iter().any(|token| token.is_any("that|if|whether|is|are|shows|contains"));
        let one = || on(Action::Toggle { checked: true }, found[0], Purpose::Toggle);
        (!is_statement).then(|| list::several(found[0], None, true).or_else(one))?
    }),
    ("open|go_to|visit|navigate_to * page", |found| on(Action::CLICK, found[0], Purpose::Click)),
    ("open|go_to|visit|navigate_to|switch_to *", |found| on(Action::CLICK, found[0], Purpose::Click)),
    ("expand|unfold *", |found| Some(Instruction::Disclose { section: target(found[0], Purpose::Click)?, open: true })),
    ("collapse *", |found| Some(Instruction::Disclose { section: target(found[0], Purpose::Click)?, open: false })),
    ("choose|select|pick *", |found| list::several(found[0], None, true)),
    ("choose|select|pick *", |found| Some(Instruction::Pick { option: target(found[0], Purpose::Click)? })),
    ("search for $", |found| {
        let field = Target::new(Naming::Phrase("search field".to_owned()), Purpose::Type);
        Some(Instruction::Search { text: value(found[0])?, field })
    }),
];

/// The instruction, and whether it rests on a loose wording.
pub fn read(tokens: &[Token]) -> Option<(Instruction, bool)> {
    let strict = first_rule(RULES, tokens).or_else(|| forms::entry(tokens)).map(|instruction| (instruction, false));
    strict.or_else(|| first_rule(LOOSE_RULES, tokens).map(|instruction| (instruction, true)))
}

/// The verb that "Type 'a' into A and 'b' into B", or "Tick 'A' and 'B'", does not repeat.
pub fn verb_left_out(clause: &[Token], next: &[Token]) -> Option<Token> {
    let verb = clause.first()?;
    let repeats = if verb.is_any("tick|untick|uncheck|click") {
        matches!((clause, next), ([_, Token::Quoted(_)], [Token::Quoted(_), ..]))
    } else if verb.is_any("set|change|fill") {
        let ends_in_value = |tokens: &[Token]| fit("* to|with $", tokens, |_| Some(())).is_some();
        let next_end = next.iter().position(|token| token.value().is_some() && token != &next[0]);
        ends_in_value(&clause[1..]) && next_end.is_some_and(|end| ends_in_value(&next[..=end]))
    } else {
        let sets_field = |tokens| fit("$ into|in|from *", tokens, |_| Some(())).is_some();
        verb.is_any("type|enter|choose|select") && sets_field(&clause[1..]) && sets_field(next)
    };
    repeats.then(|| verb.clone())
}

fn plain(action: Action) -> Option<Instruction> {
    Some(Instruction::Act { action, targets: Vec::new() })
}

fn on(action: Action, phrase: &[Token], purpose: Purpose) -> Option<Instruction> {
    Some(Instruction::Act { action, targets: vec![target(phrase, purpose)?] })
}

fn fill(text: &[Token], field: &[Token]) -> Option<Instruction> {
    on(Action::Fill { text: value(text)? }, field, Purpose::Type)
}

fn choose(option: &[Token], field: &[Token]) -> Option<Instruction> {
    let option = forms::plain_value(option).unwrap_or(option);
    let Target { naming: Naming::Phrase(value), within: None, .. } = target(option, Purpose::Any)? else {
        return None;
    };
    Some(Instruction::Set { value, field: target(field, Purpose::Choose)? })
}

fn in_dialog(phrase: &[Token]) -> Option<Instruction> {
    let within = Some(Scope { kind: ScopeKind::Dialog, name: String::new() });
    let button = target(phrase, Purpose::Click).filter(|button| button.within.is_none())?;
    Some(Instruction::Act { action: Action::CLICK, targets: vec![Target { within, ..button }] })
}

fn key(tokens: &[Token], known_to_be_key: bool) -> Option<String> {
    const ONLY_KEYS: &str =
        "enter|return|tab|escape|esc|space|backspace|arrowup|arrowdown|arrowleft|arrowright|pageup|pagedown";
    let [Token::Word(name) | Token::Quoted(name)] = tokens else { return None };
    let word = Token::Word(name.clone());
    let is_chord = name
        .split_once('+')
        .is_some_and(|(held, _)| Token::Word(held.to_owned()).is_any("ctrl|control|shift|alt|meta|cmd"));
    let is_also_label = word.is_any("delete|home|end|insert|up|down|left|right");
    (word.is_any(ONLY_KEYS) || is_chord || (known_to_be_key && is_also_label)).then(|| name.clone())
}
