//! A run as a test for `@playwright/test`.

mod locators;

use locators::{assertion, control, string};
use reverie_core::event::Setup;
use reverie_core::page::{Action, Button, Scroll, Source};
use reverie_core::recording::{Deed, Move, Origin, Passage};
use reverie_core::text::quoted;

/// Each is written only if the test has the words before it.
const HELPERS: [(&str, &str); 5] = [
    ("readFileSync(", "import { readFileSync } from \"node:fs\";\n"),
    (
        "variable(",
        "const values = { UNIQUE: Array.from({ length: 10 }, () => String.fromCharCode(97 + Math.random() * 26)).join(\"\") };\n",
    ),
    (
        "variable(",
        "function variable(name) {\n  const value = values[name] ?? process.env[name];\n  if (value === undefined) throw new Error(`Set ${name} in the environment`);\n  return value;\n}\n",
    ),
    (
        "shown(",
        "// Spacing does not count, and a number is never matched in part.\nconst shown = (text, flags) =>\n  new RegExp((/^\\d/.test(text) ? \"(?<!\\\\d[.,]?)\" : \"\") + escape(text).replace(/\\s+/g, \"\\\\s+\") + (/\\d$/.test(text) ? \"(?![.,]?\\\\d)\" : \"\"), flags);\n",
    ),
    ("escape(", "const escape = (text) => text.replace(/[.*+?^${}()|[\\]\\\\]/g, \"\\\\$&\");\n"),
];
const OPENINGS: [(&str, &str); 3] = [
    ("tabs", "  const tabs = [page];\n  page.context().on(\"page\", (tab) => tabs.push(tab));\n"),
    ("downloads", "  const downloads = [];\n  page.on(\"download\", (download) => downloads.push(download));\n"),
    ("dialogText", "  let dialogText = \"\";\n"),
];

/// What is known of the test's browser at this point.
struct Writer<'a> {
    /// The moves that are still to come.
    ahead: std::slice::Iter<'a, &'a Move>,
    /// The tabs that have been in front, the present one last.
    fronts: Vec<u32>,
    tabs: usize,
    downloads: usize,
    is_in_dialog: bool,
}

fn tab(number: u32) -> String {
    if number <= 1 { "page".to_owned() } else { format!("tabs[{}]", number - 1) }
}

fn address(url: &str) -> String {
    if url.starts_with('/') { format!("origin + {}", string(url)) } else { string(url) }
}

/// An id or a variable stands for anything, and the query is left to checks.
fn shape_pattern(shape: &str) -> String {
    let path = shape.strip_prefix("//").map_or(shape, |hosted| hosted.find('/').map_or("", |at| &hosted[at..]));
    let segment = |segment: &str| if segment.contains('{') { "[^/]+".to_owned() } else { regex::escape(segment) };
    let path = path.split('?').next().unwrap_or_default().trim_end_matches('/');
    format!(
        "new RegExp({})",
        quoted(&format!("//[^/]+{}/?([?#]|$)", path.split('/').map(segment).collect::<Vec<_>>().join("/")))
    )
}

/// The source, or else the number of a step and what in it has no counterpart.
pub fn write(title: &str, start: &str, setup: &Setup, passages: &[Passage]) -> Result<String, (usize, String)> {
    let (origin, moves) = (Origin::of(start), passages.iter().flat_map(|passage| &passage.moves).collect::<Vec<_>>());
    let mut writer = Writer { ahead: moves.iter(), fronts: vec![1], tabs: 1, downloads: 0, is_in_dialog: false };
    let mut body = setup
        .dialogs
        .iter()
        .map(|answer| {
            format!(
                "  page.on(\"dialog\", (dialog) => dialog.{}());\n",
                if answer == "accept" { "accept" } else { "dismiss" }
            )
        })
        .collect::<String>();
    body += &format!("  await page.goto({});\n", address(&origin.relative(start)));
    for (passage, number) in passages.iter().zip(1..) {
        body += "\n";
        for each in &passage.moves {
            writer.ahead.next();
            let lines = writer.lines(each).ok_or_else(|| (number, passage.step.clone()))?;
            lines.iter().for_each(|line| body += &format!("  {line};\n"));
        }
    }
    let openings: String = OPENINGS.iter().filter(|(word, _)| body.contains(word)).map(|(_, lines)| *lines).collect();
    let viewport = setup
        .viewport
        .as_ref()
        .and_then(|size| size.split_once('x'))
        .and_then(|(width, height)| width.parse::<u32>().ok().zip(height.parse::<u32>().ok()));
    let (width, height) = viewport.unwrap_or((1280, 800));
    let named = [("locale", &setup.locale), ("timezoneId", &setup.timezone)];
    let options: String =
        named.iter().filter_map(|(key, value)| Some(format!(", {key}: {}", quoted(value.as_ref()?)))).collect();
    let test = format!(
        "test.use({{ viewport: {{ width: {width}, height: {height} }}{options} }});\n\ntest({}, async ({{ page }}) => {{\n{openings}{body}}});\n",
        quoted(title)
    );
    let mut helpers = String::new();
    for (word, source) in HELPERS {
        if test.contains(word) || helpers.contains(word) {
            helpers += source;
        }
    }
    Ok(format!(
        "import {{ expect, test }} from \"@playwright/test\";\n{helpers}\nconst origin = process.env.BASE_URL ?? {};\n\n{test}",
        quoted(&origin.0)
    ))
}

impl Writer<'_> {
    fn front(&self) -> u32 {
        self.fronts.last().copied().unwrap_or(1)
    }

    fn lines(&mut self, each: &Move) -> Option<Vec<String>> {
        let page = tab(self.front());
        match each {
            Move::Act(deed) => self.act(deed),
            Move::Check { that, in_tab, timeout_ms } => {
                let (page, dialog) = (in_tab.map_or(page, tab), self.is_in_dialog.then_some("dialogText"));
                let lines: Vec<_> = that.iter().map(|each| assertion(&page, each, dialog)).collect::<Option<_>>()?;
                let Some(ms) = timeout_ms else { return Some(lines) };
                Some(vec![
                    format!("test.setTimeout(test.info().timeout + {ms})"),
                    format!("await expect(async () => {{ {} }}).toPass({{ timeout: {ms} }})", lines.join("; ")),
                ])
            }
            Move::Pause { ms } => Some(vec![format!("await {page}.waitForTimeout({ms})")]),
            Move::Save { name, source } => {
                let text = format!("(await {page}.locator(\"body\").innerText())");
                let value = match source {
                    Source::Url => format!("{page}.url()"),
                    Source::Value(field) => format!("await {}.inputValue()", locators::target(&page, field)),
                    Source::After { text: label, within: None } => {
                        format!(
                            "{text}.match(new RegExp(escape({}) + {}, \"i\"))[1]",
                            string(label),
                            quoted(r#"[\s:]*["'(]?(\S*[^\s.,;:!?)"'])"#)
                        )
                    }
                    Source::Matching { pattern, within: None } => {
                        format!("{text}.match(new RegExp({}, \"m\")).slice(0, 2).at(-1)", string(pattern))
                    }
                    _ => return None,
                };
                Some(vec![
                    format!(
                        "await expect(async () => (values[{}] = {value})).toPass({{ timeout: 5000 }})",
                        quoted(name)
                    ),
                    format!("variable({})", quoted(name)),
                ])
            }
            Move::Route(routes) => {
                let route = |mock: &reverie_core::page::Mock| {
                    let headers: Vec<_> = mock
                        .headers
                        .iter()
                        .filter_map(|header| header.split_once(": "))
                        .map(|(name, value)| format!("{}: {}", quoted(name), string(value)))
                        .collect();
                    let answer = match (mock.status, &mock.body) {
                        (Some(status), body) => format!(
                            "fulfill({{ status: {status}, headers: {{ {} }}, body: {} }})",
                            headers.join(", "),
                            string(body.as_ref()?)
                        ),
                        (None, _) => "abort()".to_owned(),
                    };
                    let pattern = mock.pattern.split('*').map(regex::escape).collect::<Vec<_>>().join(".*");
                    Some(format!(
                        "await page.context().route(new RegExp({}), (route) => route.{answer})",
                        quoted(&pattern)
                    ))
                };
                [Some("await page.context().unrouteAll()".to_owned())]
                    .into_iter()
                    .chain(routes.iter().map(route))
                    .collect()
            }
        }
    }

    fn act(&mut self, deed: &Deed) -> Option<Vec<String>> {
        let (page, mut lines) = (tab(deed.in_tab.unwrap_or(1)), Vec::new());
        // Playwright answers a dialog from a handler, which must be there before the dialog opens.
        if deed.then.dialog.is_some() {
            let answer = match &self.ahead.clone().find_map(|each| each.deed())?.action {
                Action::Dialog { accept: true, text } => {
                    format!("accept({})", text.as_deref().map_or_default(string))
                }
                _ => "dismiss()".to_owned(),
            };
            lines.push(format!(
                "{page}.once(\"dialog\", (dialog) => ((dialogText = dialog.message()), dialog.{answer}))"
            ));
        }
        self.is_in_dialog = deed.then.dialog.is_some();
        lines.extend(self.call(&page, deed)?.map(|call| format!("await {call}")));
        self.tabs += deed.then.tabs;
        self.downloads += deed.then.downloads;
        lines.extend((deed.then.tabs > 0).then(|| format!("await expect.poll(() => tabs.length).toBe({})", self.tabs)));
        lines.extend(
            (deed.then.downloads > 0)
                .then(|| format!("await expect.poll(() => downloads.length).toBe({})", self.downloads)),
        );
        let stays_in_tab = !matches!(deed.action, Action::OpenTab { .. } | Action::SwitchTab { .. } | Action::CloseTab);
        let lands = deed.then.url.as_ref().filter(|shape| stays_in_tab && shape.starts_with('/'));
        lines.extend(lands.map(|shape| format!("await expect({page}).toHaveURL({})", shape_pattern(shape))));
        Some(lines)
    }

    /// `Some(None)` if it takes no call.
    fn call(&mut self, page: &str, deed: &Deed) -> Option<Option<String>> {
        let targets: Vec<_> = deed.on.iter().map(|print| control(page, print)).collect();
        let (target, list) =
            (targets.first(), |texts: &[String]| texts.iter().map(|text| string(text)).collect::<Vec<_>>().join(", "));
        Some(Some(match &deed.action {
            Action::Goto { url } => format!("{page}.goto({})", address(url)),
            Action::Back => format!("{page}.goBack()"),
            Action::Forward => format!("{page}.goForward()"),
            Action::Reload => format!("{page}.reload()"),
            // `setChecked` reads the box back, which a dialog or another page would prevent.
            Action::Click { .. } if deed.checked.is_some() && deed.then.dialog.is_none() && deed.then.url.is_none() => {
                format!("{}.setChecked({})", target?, deed.checked?)
            }
            Action::Click { button: Button::Left, count: 1 } => format!("{}.click()", target?),
            Action::Click { button, count } => {
                format!("{}.click({{ button: {}, clickCount: {count} }})", target?, serde_json::json!(button))
            }
            Action::Hover => format!("{}.hover()", target?),
            Action::Fill { text } => format!("{}.fill({})", target?, string(text)),
            Action::Type { text } => {
                format!("{0}.press(\"End\");\n  await {0}.pressSequentially({1})", target?, string(text))
            }
            Action::Select { options } => format!("{}.selectOption([{}])", target?, list(options)),
            Action::Toggle { checked } => format!("{}.setChecked({checked})", target?),
            Action::Press { key } => {
                format!("{}.press({})", target.cloned().unwrap_or(format!("{page}.keyboard")), quoted(&key_name(key)))
            }
            Action::Scroll { scroll: Scroll::IntoView } => format!("{}.scrollIntoViewIfNeeded()", target?),
            Action::Scroll { scroll } => {
                let (x, y) = if let Scroll::By { x, y } = scroll {
                    (*x, *y)
                } else {
                    (0.0, if *scroll == Scroll::Top { -1e7 } else { 1e7 })
                };
                match target {
                    Some(pane) => format!("{pane}.evaluate((pane) => pane.scrollBy({x}, {y}))"),
                    None => format!("{page}.evaluate(() => scrollBy({x}, {y}))"),
                }
            }
            Action::Upload { files } if deed.on.first()?.input_type.as_deref() == Some("file") => {
                format!("{}.setInputFiles([{}])", target?, list(files))
            }
            Action::Upload { files } => format!(
                "Promise.all([{page}.waitForEvent(\"filechooser\").then((chooser) => chooser.setFiles([{}])), {}.click()])",
                list(files),
                target?
            ),
            Action::Drag => format!("{}.dragTo({})", target?, targets.get(1)?),
            Action::Eval { script } => format!("{page}.evaluate({})", string(script)),
            Action::Resize { width, height } => {
                format!("{page}.setViewportSize({{ width: {width}, height: {height} }})")
            }
            Action::OpenTab { url, isolated: false, background } => {
                self.tabs += 1;
                self.fronts.extend((!background).then_some(self.tabs as u32));
                format!("(await page.context().newPage()).goto({})", address(url))
            }
            Action::SwitchTab { tab: number } => {
                self.fronts.push(number.unwrap_or(self.tabs as u32));
                format!("{}.bringToFront()", tab(self.front()))
            }
            Action::CloseTab => {
                self.fronts.retain(|front| *front != deed.in_tab.unwrap_or(1));
                format!("{page}.close()")
            }
            Action::Dialog { .. } => return Some(None),
            Action::OpenTab { .. } | Action::Cdp { .. } => return None,
        }))
    }
}

/// Reverie takes a key's name in any case, and by its nickname.
fn key_name(chord: &str) -> String {
    const NAMES: &str = "Alt ArrowDown ArrowLeft ArrowRight ArrowUp Backspace Control Delete End Enter Escape Home Insert Meta PageDown PageUp Shift Space Tab";
    let name = |key: &str| {
        let full = match key.to_lowercase().as_str() {
            "ctrl" => "control".to_owned(),
            "cmd" => "meta".to_owned(),
            "esc" => "escape".to_owned(),
            "return" => "enter".to_owned(),
            arrow @ ("up" | "down" | "left" | "right") => format!("arrow{arrow}"),
            other => other.to_owned(),
        };
        NAMES.split(' ').find(|name| name.eq_ignore_ascii_case(&full)).unwrap_or(key).to_owned()
    };
    chord.split('+').map(name).collect::<Vec<_>>().join("+")
}
