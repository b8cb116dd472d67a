//! Saying a recorded move as a step, in words that this grammar reads wherever it has some.

use reverie_core::page::{
    Action, Button, Condition, Fingerprint, Matcher, Naming, Scope, ScopeKind, Scroll, Source, Subject, Target,
};
use reverie_core::recording::Move;
use reverie_core::text::{clip, one_line};

fn quote(text: &str) -> String {
    let (text, marks) = (one_line(text), ["'", "\"", "`", "**"]);
    let mark = marks.into_iter().find(|mark| !text.contains(mark)).unwrap_or("'");
    format!("{mark}{text}{mark}")
}

fn control(print: &Fingerprint) -> String {
    let names = [
        Some(print.name.trim_end_matches(':')),
        print.field.as_deref(),
        print.test_id.as_deref(),
        print.selector.as_deref(),
    ];
    let name = names.into_iter().flatten().find(|name| !name.is_empty()).map_or(format!("the {}", print.role), quote);
    match (print.in_row.first(), print.inside.as_deref()) {
        (Some(cell), _) => format!("{name} in the row of {}", quote(cell)),
        (None, Some(role @ ("dialog" | "form" | "table" | "list" | "navigation"))) => format!("{name} in the {role}"),
        (None, Some(group)) => format!("{name} under {}", quote(group)),
        (None, None) => name,
    }
}

fn place(scope: &Scope) -> String {
    match scope.kind {
        kind if scope.name.is_empty() => format!("the {}", kind.noun()),
        ScopeKind::Row => format!("the row of {}", quote(&scope.name)),
        kind => format!("the {} {}", kind.noun(), quote(&scope.name)),
    }
}

fn inside(within: &Option<Scope>) -> String {
    match within {
        Some(Scope { kind: ScopeKind::Any, name }) => format!(" in {}", quote(name)),
        within => within.as_ref().map_or_default(|scope| format!(" in {}", place(scope))),
    }
}

fn named(target: &Target) -> String {
    let (Naming::Label(name) | Naming::Phrase(name) | Naming::Selector(name) | Naming::Hint { hint: name, .. }) =
        &target.naming;
    quote(name) + &inside(&target.within)
}

fn statement(Condition { subject, negated }: &Condition) -> String {
    let either = |holds, fails| if *negated { fails } else { holds };
    let compared = |matcher: &Matcher| {
        let verb = match matcher {
            Matcher::Contains(_) => either("contains", "does not contain"),
            Matcher::Is(_) => either("is", "is not"),
            Matcher::EndsWith(_) => either("ends with", "does not end with"),
            Matcher::Matches(_) => either("matches", "does not match"),
        };
        format!("{verb} {}", quote(matcher.wanted()))
    };
    let (shows, is) = (either("shows", "does not show"), either("is", "is not"));
    match subject {
        Subject::Text { text, within, times: Some(times) } => {
            format!("{} appears {times} times{}", quote(text.wanted()), inside(within))
        }
        Subject::Text { text: Matcher::Contains(text), within, .. } => {
            format!("the page {shows} {}{}", quote(text), inside(within))
        }
        Subject::Text { text: Matcher::Is(text), within, .. } => {
            format!("the page {shows} exactly {}{}", quote(text), inside(within))
        }
        Subject::Text { text, within, .. } => {
            format!("{} {}", within.as_ref().map_or("the page".to_owned(), place), compared(text))
        }
        Subject::Url { url } => format!("the URL {}", compared(url)),
        Subject::Title { title } => format!("the title {}", compared(title)),
        Subject::Download { content } => format!("the download {}", compared(content)),
        Subject::Link { text, href: None } => format!("the {} link {is} visible", quote(text)),
        Subject::Link { text, href: Some(href) } => format!("the {} link leads to {}", quote(text), quote(href)),
        Subject::Value { target, value } => format!("{} {}", named(target), compared(value)),
        Subject::Rows { within, count } => format!("the page {shows} {count} rows{}", inside(within)),
        Subject::Count { target, count } => format!("the number of controls called {} {is} {count}", named(target)),
        Subject::State { target, state } => format!("{} {is} {state}", named(target)),
    }
}

fn command(action: &Action, on: &[String]) -> String {
    let target = on.first().map_or("the page", String::as_str);
    let all = |texts: &[String]| texts.iter().map(|text| quote(text)).collect::<Vec<_>>().join(" and ");
    match action {
        Action::Goto { url } => format!("Open {}", quote(url)),
        Action::Back => "Go back".to_owned(),
        Action::Forward => "Go forward".to_owned(),
        Action::Reload => "Reload".to_owned(),
        Action::Click { button: Button::Left, count: 1 } => format!("Click {target}"),
        Action::Click { button: Button::Left, count: 2 } => format!("Double-click {target}"),
        Action::Click { button: Button::Right, .. } => format!("Right-click {target}"),
        Action::Click { button: Button::Middle, .. } => format!("Middle-click {target}"),
        Action::Click { .. } => format!("Triple-click {target}"),
        Action::Hover => format!("Hover over {target}"),
        Action::Fill { text } if text.is_empty() => format!("Clear {target}"),
        Action::Fill { text } => format!("Type {} into {target}", quote(text)),
        Action::Type { text } => format!("Append {} to {target}", quote(text)),
        Action::Select { options } => format!("Choose {} in {target}", all(options)),
        Action::Toggle { checked } => format!("{} {target}", if *checked { "Tick" } else { "Untick" }),
        Action::Press { key } if on.is_empty() => format!("Press the {key} key"),
        Action::Press { key } => format!("Press {key} in {target}"),
        Action::Scroll { scroll: Scroll::IntoView } => format!("Scroll to {target}"),
        Action::Scroll { scroll: Scroll::Top } if on.is_empty() => "Scroll to the top".to_owned(),
        Action::Scroll { scroll: Scroll::Bottom } if on.is_empty() => "Scroll to the bottom".to_owned(),
        Action::Upload { files } => format!("Upload {} to {target}", all(files)),
        Action::Drag => format!("Drag {}", on.join(" to ")),
        Action::Dialog { accept: true, text: Some(text) } => format!("Answer the prompt with {}", quote(text)),
        Action::Dialog { accept, .. } => format!("{} the dialog", if *accept { "Accept" } else { "Dismiss" }),
        Action::SwitchTab { tab: Some(tab) } => format!("Switch to tab {tab}"),
        Action::SwitchTab { tab: None } => "Switch to the new tab".to_owned(),
        Action::CloseTab => "Close the tab".to_owned(),
        Action::OpenTab { url, .. } => format!("Start a tab at {}", quote(url)),
        Action::Eval { script } => format!("Run the script {}", quote(&clip(script, 200))),
        Action::Scroll { .. } | Action::Cdp { .. } | Action::Resize { .. } => {
            format!("Do this: {}", action.describe(on))
        }
    }
}

/// One sentence.
pub fn word(each: &Move) -> String {
    let sentence = match each {
        Move::Act(deed) => command(&deed.action, &deed.on.iter().map(control).collect::<Vec<_>>()),
        Move::Check { that, timeout_ms, .. } => {
            let opening = timeout_ms
                .map_or("Check that".to_owned(), |ms| format!("Wait up to {} seconds until", ms as f64 / 1000.0));
            format!("{opening} {}", that.iter().map(statement).collect::<Vec<_>>().join(" and "))
        }
        Move::Pause { ms } => format!("Wait {} seconds", *ms as f64 / 1000.0),
        Move::Save { name, source: Source::Value(target) } => format!("Save the value of {} as {name}", named(target)),
        Move::Save { name, source } => format!("Save {source} as {name}"),
        Move::Route(routes) if routes.is_empty() => "Stop mocking responses".to_owned(),
        Move::Route(routes) => {
            format!("Mock {}", routes.iter().map(|route| quote(&route.pattern)).collect::<Vec<_>>().join(" and "))
        }
    };
    sentence + "."
}
