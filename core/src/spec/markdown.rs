//! The little of Markdown that a spec uses: front matter, headings and lists.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::one_line;

pub struct Document {
    /// Keys are in lower case.
    pub front_matter: Vec<(String, String)>,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub number: usize,
    pub indent: usize,
    pub text: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Blank,
    Heading(usize),
    /// The text is what follows the bullet or number.
    Item,
    Code,
    Prose,
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?ms)^[ \t]*<!--.*?-->").expect("a valid pattern"));
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[0-9]+[.)]\s+|[0-9]+[.)](?<glued>[A-Za-z])|[-*+•–]\s+)(?:\[[ xX]\]\s+)?").expect("a valid pattern")
});

impl Document {
    pub fn parse(source: &str) -> Self {
        let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        // A comment leaves its line breaks behind, so that line numbers stay true.
        let source = COMMENT.replace_all(&source, |found: &regex::Captures| "\n".repeat(found[0].lines().count() - 1));
        let mut numbered: Vec<_> = source.lines().zip(1..).skip_while(|(line, _)| line.trim().is_empty()).collect();

        let is_rule = |line: &str| line.trim() == "---";
        let mut front_matter = Vec::new();
        if numbered.first().is_some_and(|(line, _)| is_rule(line))
            && let Some(length) = numbered[1..].iter().position(|(line, _)| is_rule(line))
        {
            front_matter.extend(numbered.drain(..length + 2).filter_map(|(line, _)| setting(line)));
        }

        let (mut lines, mut in_code) = (Vec::<Line>::new(), false);
        for (raw, number) in numbered {
            let text = raw.trim();
            let indent = raw.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum();
            let is_made_of = |mark: char| text.len() >= 3 && text.chars().all(|c| c == mark);
            let hashes = text.len() - text.trim_start_matches('#').len();
            // With more backticks after it, it is code within a line, and its words must not be dropped.
            let is_fence =
                text.starts_with("~~~") || (text.starts_with("```") && !text.trim_start_matches('`').contains('`'));
            let (kind, text) = if is_fence {
                in_code = !in_code;
                (Kind::Blank, "")
            } else if in_code {
                (Kind::Code, text)
            } else if text.is_empty() || ['-', '=', '*', '_'].into_iter().any(is_made_of) {
                let stands_alone = lines.iter().rev().nth(1).is_none_or(|line| line.kind == Kind::Blank);
                if let Some(above) = lines.last_mut().filter(|above| above.kind == Kind::Prose && stands_alone)
                    && (is_made_of('=') || is_made_of('-'))
                {
                    above.kind = Kind::Heading(if is_made_of('=') { 1 } else { 2 });
                }
                (Kind::Blank, "")
            } else if indent < 4 && (2..=6).contains(&hashes)
                || (hashes == 1 && text[1..].starts_with(char::is_whitespace))
            {
                (Kind::Heading(hashes), text[hashes..].trim_end_matches(" #").trim().trim_matches('*'))
            } else if let Some(marker) = MARKER.captures(text) {
                (Kind::Item, &text[marker.name("glued").map_or(marker.get_match().end(), |glued| glued.start())..])
            } else {
                (Kind::Prose, text)
            };
            lines.push(Line { number, indent, text: text.to_owned(), kind });
        }
        Self { front_matter, lines }
    }

    pub fn setting(&self, key: &str) -> Option<String> {
        self.front_matter.iter().find(|(each, value)| each == key && !value.is_empty()).map(|(_, value)| value.clone())
    }

    pub fn headings(&self) -> impl Iterator<Item = (usize, &Line)> {
        self.lines
            .iter()
            .filter_map(|line| if let Kind::Heading(level) = line.kind { Some((level, line)) } else { None })
    }

    /// The lines under a heading, up to the next heading that is at least as high.
    pub fn under(&self, level: usize, heading: &Line) -> &[Line] {
        let rest = &self.lines[self.lines.partition_point(|line| line.number <= heading.number)..];
        let ends = |line: &Line| matches!(line.kind, Kind::Heading(next) if next <= level);
        &rest[..rest.iter().position(ends).unwrap_or(rest.len())]
    }
}

fn setting(line: &str) -> Option<(String, String)> {
    let (key, value) = line.split_once(':')?;
    let value = value.split(" #").next().unwrap_or_default().trim().trim_matches(['"', '\'', '“', '”', '‘', '’']);
    Some((one_line(key).to_lowercase(), value.to_owned()))
}
