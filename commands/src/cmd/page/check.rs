use reverie_core::event::Checked;
use reverie_core::page::{Condition, Finding, Matcher, State, Subject};
use reverie_core::variables::literal;

use super::flags::NamingFlags;
use super::prelude::*;
use crate::command::lines;
use crate::session::Gate;

/// Wait for the page to be as expected, and exit 1 if it is not
///
/// Every flag must hold at once. Text is compared in any case, from the start of a word, and never in part of a number:
/// '0 users' is not found in '300 users'.
///
/// Example: reverie check --text 'Saved' --absent 'Error' --url /orders/
#[derive(clap::Args, Serialize, Deserialize)]
#[command(group(clap::ArgGroup::new("of_field").multiple(true).args(["value", "checked", "unchecked", "enabled", "disabled"])))]
pub struct Args {
    /// Text that is visible, not counting what was typed into fields; repeatable
    #[arg(long, allow_hyphen_values = true)]
    text: Vec<String>,
    /// Text that is not visible once the page has settled; repeatable
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    absent: Vec<String>,
    /// A regular expression that the visible text matches
    #[arg(long, value_name = "PATTERN", alias = "pattern", alias = "regex")]
    matches: Option<String>,
    /// --text and --absent mean a whole line, and --url and --title the whole of it, with its letter case
    #[arg(long)]
    exact: bool,
    /// Text that the URL contains, with its letter case
    #[arg(long)]
    url: Option<String>,
    /// Text that the title contains
    #[arg(long)]
    title: Option<String>,
    /// The text of a link that is there
    #[arg(long)]
    link: Option<String>,
    /// Text that the address of every such link contains; the address is never printed
    #[arg(long, requires = "link")]
    href: Option<String>,
    /// A field, by ref, label or name, for --value or a state such as --checked
    #[arg(long, requires = "of_field")]
    field: Option<String>,
    /// The whole value of --field, or of the element that is named
    #[arg(long, allow_hyphen_values = true)]
    value: Option<String>,
    /// A checkbox or radio button that is checked [default: the element that is named]
    #[arg(long, value_name = "LABEL", num_args = 0..=1, default_missing_value = "")]
    checked: Option<String>,
    /// One that is not checked
    #[arg(long, value_name = "LABEL", num_args = 0..=1, default_missing_value = "")]
    unchecked: Option<String>,
    /// A control that is enabled
    #[arg(long, value_name = "LABEL", num_args = 0..=1, default_missing_value = "")]
    enabled: Option<String>,
    /// One that is disabled
    #[arg(long, value_name = "LABEL", num_args = 0..=1, default_missing_value = "")]
    disabled: Option<String>,
    /// How many visible elements are named, or else how often --text or --matches occurs
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// How many rows of data the tables have
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// Text that the newest download contains
    #[arg(long, value_name = "TEXT")]
    download: Option<String>,
    #[command(flatten)]
    element: NamingFlags,
    #[command(flatten)]
    page: PageFlags,
}

impl Args {
    async fn conditions(self, gate: &Gate) -> Result<Vec<Condition>> {
        let within = self.element.scope();
        // `--field Terms --checked` is as clear as `--checked Terms`.
        let field = self.field.as_ref().map(|word| TargetFlags::from_word(word, self.element.within.clone()));
        let element = field.unwrap_or(TargetFlags::from(self.element.clone()));
        let unnamed = |what| {
            Error::refused(format!("{what} is about an element, and none is named"), "add --label or --selector")
        };
        let named = |word: &String| TargetFlags::from_word(word, self.element.within.clone());
        let matcher = |text| if self.exact { Matcher::Is(text) } else { Matcher::Contains(text) };
        let any_element = TargetFlags::from(self.element.clone()).describe(gate, Purpose::Any).await?;
        let times = self.count.filter(|_| any_element.is_none());
        let shown = |text| Subject::Text { text, within: within.clone(), times };

        let mut subjects: Vec<_> =
            self.text.into_iter().map(matcher).chain(self.matches.map(Matcher::Matches)).map(shown).collect();
        if any_element.is_some() && (!subjects.is_empty() || !self.absent.is_empty()) {
            return Err(Error::refused(
                "text is looked for on the page, not in one element",
                "use --within TEXT, or check the element by itself",
            ));
        }
        if times.is_some() && subjects.is_empty() {
            return Err(unnamed("--count"));
        }
        subjects.extend(self.url.map(|url| Subject::Url { url: matcher(url) }));
        subjects.extend(self.title.map(|title| Subject::Title { title: matcher(title) }));
        subjects.extend(self.link.map(|text| Subject::Link { text, href: self.href }));
        subjects.extend(self.rows.map(|count| Subject::Rows { within: within.clone(), count }));
        subjects.extend(self.download.map(|content| Subject::Download { content: matcher(content) }));
        subjects.extend(any_element.map(|target| match self.count {
            Some(count) => Subject::Count { target, count },
            None => Subject::State { target, state: State::Visible },
        }));
        if let Some(value) = self.value {
            let target = element.describe(gate, Purpose::Value).await?;
            subjects
                .push(Subject::Value { target: target.ok_or_else(|| unnamed("--value"))?, value: Matcher::Is(value) });
        }

        let mut conditions: Vec<_> = subjects.into_iter().map(|subject| subject.holds(true)).collect();
        conditions
            .extend(self.absent.into_iter().map(|text| Subject::text(matcher(text), within.clone()).holds(false)));
        for (flag, state, purpose, holds) in [
            (self.checked, State::Checked, Purpose::Toggle, true),
            (self.unchecked, State::Checked, Purpose::Toggle, false),
            (self.enabled, State::Enabled, Purpose::Click, true),
            (self.disabled, State::Enabled, Purpose::Click, false),
        ] {
            let Some(word) = flag else { continue };
            let target = if word.is_empty() { element.clone() } else { named(&word) }.describe(gate, purpose).await?;
            conditions
                .push(Subject::State { target: target.ok_or_else(|| unnamed("that state"))?, state }.holds(holds));
        }
        Ok(conditions)
    }
}

#[derive(Serialize)]
pub struct CheckReport {
    passed: bool,
    results: Vec<Finding>,
    url: String,
}

impl CheckReport {
    pub async fn of(gate: &Gate, conditions: Vec<Condition>) -> Result<Self> {
        if conditions.is_empty() {
            return Err(Error::refused(
                "nothing is asked of the page",
                "add --text, --url or --label; `help` lists the rest",
            ));
        }
        let Checked { passed, results, url, .. } = gate.check(literal(conditions)).await?;
        Ok(Self { passed, results, url })
    }
}

impl Command for Args {
    type Reply = CheckReport;

    async fn run(self, cx: &Context) -> Result<CheckReport> {
        let gate = self.page.gate(cx)?;
        CheckReport::of(&gate, self.conditions(&gate).await?).await
    }
}

texts!(CheckReport { results, url; passed });

impl Reply for CheckReport {
    fn exit_code(&self) -> u8 {
        u8::from(!self.passed)
    }
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = |Finding { check, seen, .. }: &Finding| match seen {
            Some(seen) => format!("FAIL {check}\n  seen: {seen}"),
            None => format!("PASS {check}"),
        };
        lines(f, self.results.iter().map(line), "")
    }
}
