//! Text, controls and checks as Playwright's JavaScript has them.

use reverie_core::page::{Condition, Fingerprint, Matcher, Naming, Purpose, Scope, ScopeKind, State, Subject, Target};
use reverie_core::text::quoted;
use reverie_core::variables::{Variables, names_in};

const LANDMARKS: &str =
    "banner complementary contentinfo dialog form group list main menu navigation region search table tabpanel toolbar";

/// An expression for a template. Every piece of it is a JSON string, so no text can become code.
pub fn string(template: &str) -> String {
    let marked =
        Variables(names_in(template).map(|name| (name.to_owned(), format!("\u{e000}{name}\u{e000}"))).collect());
    let expanded = marked.expand(&template.replace('\u{e000}', ""));
    let piece = |(index, text): (usize, &str)| match index % 2 {
        0 => (!text.is_empty() || expanded.is_empty()).then(|| quoted(text)),
        _ => Some(format!("variable({})", quoted(text))),
    };
    expanded.split('\u{e000}').enumerate().filter_map(piece).collect::<Vec<_>>().join(" + ")
}

fn text_in(page: &str, text: &str) -> String {
    format!("{page}.getByText({}, {{ exact: true }})", string(text))
}

/// The smallest element that has both.
fn around(page: &str, texts: &[String], control: &str) -> String {
    let filters: String = texts.iter().map(|text| format!(".filter({{ has: {} }})", text_in(page, text))).collect();
    format!("{page}.locator(\"*\"){filters}.filter({{ has: {page}{control} }}).last()")
}

pub fn control(page: &str, print: &Fingerprint) -> String {
    let page = &match &print.frame {
        Some(frame) => {
            let any = ["title", "name", "aria-label", "src*"]
                .map(|attribute| format!("iframe[{attribute}={}]", quoted(frame)));
            format!("{page}.frameLocator({})", string(&any.join(", ")))
        }
        None => page.to_owned(),
    };
    let (name, has_role) = (
        string(&print.name),
        print.input_type.as_deref().is_none_or(|kind| ["email", "number", "search", "tel", "url"].contains(&kind)),
    );
    let by_attribute =
        |attribute: &str, value: &String| format!(".locator({})", string(&format!("[{attribute}={}]", quoted(value))));
    let own = match (&print.selector, &print.test_id, &print.field) {
        (Some(selector), ..) => format!(".locator({})", string(selector)),
        (_, Some(test_id), _) if print.name.is_empty() || print.by_attributes => {
            format!(".getByTestId({})", string(test_id))
        }
        (.., Some(field)) if print.name.is_empty() || (print.by_attributes && print.value.is_none()) => {
            by_attribute("name", field)
        }
        _ if !has_role => {
            format!(".getByLabel({name}, {{ exact: true }}).or({page}.getByPlaceholder({name}, {{ exact: true }}))")
        }
        _ if print.role.is_empty() => return labelled(page, &print.name, Purpose::Any),
        _ if print.role == "clickable" => text_in("", &print.name),
        _ if print.by_first_line => {
            format!(".getByRole({}).filter({{ has: {} }})", quoted(&print.role), text_in(page, &print.name))
        }
        _ => format!(".getByRole({}, {{ name: {name}, exact: true }})", quoted(&print.role)),
    };
    let scope = match &print.inside {
        _ if print.in_table && !print.in_row.is_empty() => {
            print.in_row.iter().fold(format!("{page}.getByRole(\"row\")"), |row, cell| {
                format!("{row}.filter({{ has: {} }})", text_in(page, cell))
            })
        }
        _ if !print.in_row.is_empty() => around(page, &print.in_row, &own),
        Some(role) if LANDMARKS.split(' ').any(|landmark| landmark == role) => {
            format!("{page}.getByRole({})", quoted(role))
        }
        Some(heading) => around(page, std::slice::from_ref(heading), &own),
        None => page.clone(),
    };
    match print.position {
        Some((position, _)) => format!("{scope}{own}.nth({})", position.saturating_sub(1)),
        // Links of one name that lead to one page were recorded as one.
        None if print.role == "link" && print.path.is_some() => format!("{scope}{own}.first()"),
        None => scope + &own,
    }
}

fn labelled(scope: &str, name: &str, purpose: Purpose) -> String {
    let (name, roles) = (
        string(name),
        if matches!(purpose, Purpose::Any | Purpose::Click) { &["button", "link", "heading"][..] } else { &[] },
    );
    roles.iter().fold(format!("{scope}.getByLabel({name})"), |any, role| {
        format!("{any}.or({scope}.getByRole(\"{role}\", {{ name: {name} }}))")
    })
}

fn place(page: &str, within: &Option<Scope>) -> String {
    match within {
        None => format!("{page}.locator(\"body\")"),
        Some(scope) if scope.name.is_empty() => format!("{page}.getByRole({})", quoted(scope.kind.noun())),
        Some(Scope { kind, name }) => {
            let rows = "tr, li, article, [role=row], [role=listitem]";
            let blocks = if *kind == ScopeKind::Row {
                rows.to_owned()
            } else {
                format!("{rows}, section, fieldset, form, dialog, [role=dialog]")
            };
            format!("{page}.locator({}).filter({{ has: {} }}).last()", quoted(&blocks), text_in(page, name))
        }
    }
}

pub fn target(page: &str, target: &Target) -> String {
    let scope = if target.within.is_some() { place(page, &target.within) } else { page.to_owned() };
    match &target.naming {
        Naming::Phrase(name) if name == "dialog" => format!("{scope}.getByRole(\"dialog\")"),
        Naming::Label(name) | Naming::Phrase(name) => labelled(&scope, name, target.purpose),
        Naming::Selector(selector) => format!("{scope}.locator({})", string(selector)),
        Naming::Hint { hint, value } => {
            let value = value.as_ref().map_or_default(|value| format!("[value={}]", quoted(value)));
            let any = ["name", "id", "data-testid"].map(|attribute| format!("[{attribute}={}]{value}", quoted(hint)));
            format!("{scope}.locator({})", string(&any.join(", ")))
        }
    }
}

/// A regular expression that holds when the matcher does.
fn pattern(matcher: &Matcher, flags: &str) -> String {
    let wanted = string(matcher.wanted());
    match matcher {
        Matcher::Matches(_) => format!("new RegExp({wanted}, \"m\")"),
        Matcher::Contains(_) => format!("shown({wanted}, \"{flags}\")"),
        Matcher::Is(_) => format!("new RegExp(\"^\\\\s*\" + escape({wanted}) + \"\\\\s*$\", \"m\")"),
        Matcher::EndsWith(_) => format!("new RegExp(escape({wanted}) + \"$\", \"{flags}\")"),
    }
}

/// `dialog` is the message of one that is open. `None` if Playwright has no way to say it.
pub fn assertion(page: &str, Condition { subject, negated }: &Condition, dialog: Option<&str>) -> Option<String> {
    let not = if *negated { ".not" } else { "" };
    let polled = |value: String| format!("await expect.poll(async () => {value}){not}");
    let of = |locator: String| format!("await expect({locator}){not}");
    let text_of = |within: &Option<Scope>| match (dialog, within) {
        (Some(message), _) => message.to_owned(),
        (_, Some(Scope { kind: ScopeKind::Heading, .. })) => {
            format!("(await {}.allInnerTexts()).join(\"\\n\")", place(page, within))
        }
        _ => format!("(await {}.innerText())", place(page, within)),
    };
    Some(match subject {
        Subject::Text { text, within, times: None } => {
            format!("{}.toMatch({})", polled(text_of(within)), pattern(text, "i"))
        }
        Subject::Text { text: text @ Matcher::Contains(_), within, times: Some(times) } => {
            format!(
                "{}.toBe({times})",
                polled(format!("{}.match({})?.length ?? 0", text_of(within), pattern(text, "gi")))
            )
        }
        Subject::Text { .. } => return None,
        Subject::Url { url: Matcher::Is(url) } => {
            format!("{}.toHaveURL(new URL({}, origin).href)", of(page.to_owned()), string(url))
        }
        Subject::Url { url: Matcher::Contains(url) } => {
            format!("{}.toContain({})", polled(format!("{page}.url()")), string(url))
        }
        Subject::Url { url } => format!("{}.toHaveURL({})", of(page.to_owned()), pattern(url, "")),
        Subject::Title { title } => format!("{}.toHaveTitle({})", of(page.to_owned()), pattern(title, "i")),
        Subject::Link { text, href } => {
            let link = of(format!("{page}.getByRole(\"link\", {{ name: {} }}).first()", string(text)));
            match href {
                Some(href) => format!("{link}.toHaveAttribute(\"href\", new RegExp(escape({})))", string(href)),
                None => format!("{link}.toBeVisible()"),
            }
        }
        Subject::Value { target: field, value } => {
            let shown = format!(
                "{}.evaluate((field) => field.selectedOptions?.[0]?.label ?? field.value)",
                target(page, field)
            );
            format!("{}.toMatch({})", polled(shown), pattern(value, "i"))
        }
        Subject::State { target: control, state: State::Visible } => {
            format!("{}.toBeVisible()", of(format!("{}.filter({{ visible: true }}).first()", target(page, control))))
        }
        Subject::State { target: control, state } => format!("{}.toBe{state:?}()", of(target(page, control))),
        Subject::Count { target: control, count } => {
            format!("{}.toHaveCount({count})", of(format!("{}.filter({{ visible: true }})", target(page, control))))
        }
        Subject::Rows { within, count } => {
            format!("{}.toHaveCount({count})", of(format!("{}.locator(\"tbody > tr:has(> td)\")", place(page, within))))
        }
        Subject::Download { content } => format!(
            "{}.toMatch({})",
            polled("readFileSync(await downloads.at(-1).path(), \"utf8\")".to_owned()),
            pattern(content, "i")
        ),
    })
}
