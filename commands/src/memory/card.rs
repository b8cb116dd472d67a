//! A conclusion as it is shown: on one line, or in full for a review.

use std::fmt;

use reverie_core::memory::{Citation, ConclusionId, Lines, State, differences};
use reverie_core::text::one_line;
use serde::{Deserialize, Serialize};

use crate::repo::{BranchEnd, Excerpt};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    pub id: ConclusionId,
    pub text: String,
    pub state: State,
    pub stale: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stale_reasons: Vec<String>,
    /// Where the code is now, if it has moved.
    pub files: Vec<Cited>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    pub repo: String,
    pub branch: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch_state: Option<BranchEnd>,
    pub global: bool,
    /// It was decided with no terminal.
    pub unconfirmed: bool,
    /// How many events it has had, which tells whether it has changed since it was shown.
    pub version: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflict: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revises: Option<Other>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<ConclusionId>,
    /// Revisions of it that wait for review.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proposed_revisions: Vec<ConclusionId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub code: Vec<Excerpt>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<Other>,
}

#[derive(Serialize, Deserialize)]
pub struct Cited {
    path: String,
    lines: Option<Lines>,
}

/// A conclusion that a card is set beside.
#[derive(Serialize, Deserialize)]
pub struct Other {
    pub id: ConclusionId,
    pub text: String,
    pub state: State,
}

impl From<Citation> for Cited {
    fn from(Citation { path, lines, .. }: Citation) -> Self {
        Self { path, lines }
    }
}

impl Card {
    /// How far it can be trusted, and where it holds.
    pub fn standing(&self) -> String {
        let mut words = match (self.state, &self.revises, &self.superseded_by) {
            (_, _, Some(newer)) => return format!("replaced by {newer}"),
            (State::Captured, Some(old), _) => format!("unreviewed revision of {}", old.id),
            (State::Captured, None, _) => "unreviewed".to_owned(),
            (state, ..) if self.unconfirmed => format!("{state} with no terminal, unconfirmed"),
            (state, ..) => state.to_string(),
        };
        self.kind.iter().for_each(|kind| words += &format!(", {}", one_line(kind)));
        if self.global {
            words += ", global";
        }
        self.proposed_revisions.iter().for_each(|id| words += &format!(", revision {id} proposed"));
        words
    }

    pub fn origin(&self) -> String {
        let end = self.branch_state.map_or("", |end| match end {
            BranchEnd::Merged => " (merged)",
            BranchEnd::Deleted => " (deleted)",
            BranchEnd::MergedAndDeleted => " (merged and deleted)",
        });
        one_line(&format!("in {} on {}{end}", self.repo, self.branch))
    }

    /// What a reviewer must not miss.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let stale = self.stale_reasons.iter().map(|reason| format!("STALE: {}", one_line(reason)));
        stale.chain(self.conflict.iter().map(|conflict| format!("CONFLICT: {}", one_line(conflict))))
    }

    fn line(&self, label: &str) -> String {
        let cited = |Cited { path, lines }: &Cited| {
            format!(" ({})", Citation { path: path.clone(), lines: *lines, ..Citation::default() })
        };
        let after: String =
            self.files.iter().map(cited).chain(self.warnings().map(|warning| format!(" {warning}"))).collect();
        format!("{} [{label}] {}{after}", self.id, one_line(&self.text))
    }

    /// With its repo and branch, and whatever it has been set beside.
    pub fn for_review(&self) -> String {
        let mut lines = vec![self.line(&format!("{}, {}", self.standing(), self.origin()))];
        let others = self
            .revises
            .iter()
            .map(|old| ("replaces", old))
            .chain(self.similar.iter().map(|other| ("similar to", other)));
        for (relation, other) in others {
            lines.push(format!("  {relation} {} [{}] {}", other.id, other.state, one_line(&other.text)));
            let sides = differences(&other.text, &self.text).into_iter().zip([("[-", "-]"), ("{+", "+}")]);
            let marked = sides.flat_map(|(spans, (open, close))| {
                spans.into_iter().filter(|span| span.differs).map(move |span| format!(" {open}{}{close}", span.words))
            });
            lines.extend(
                Some(marked.collect::<String>())
                    .filter(|marked| !marked.is_empty())
                    .map(|marked| format!("    differs:{marked}")),
            );
        }
        for excerpt in &self.code {
            lines.push(format!("  {}", one_line(&excerpt.title)));
            lines.extend(numbered(excerpt).map(|(margin, line)| format!("  {margin}{line}")));
        }
        lines.join("\n")
    }
}

/// Each line, after its margin.
pub fn numbered(excerpt: &Excerpt) -> impl Iterator<Item = (String, String)> {
    let lines =
        excerpt.lines.iter().zip(excerpt.first_line..).map(|(line, number)| (format!("{number:>5} | "), line.clone()));
    lines.chain((excerpt.omitted > 0).then(|| (format!("      | +{} more", excerpt.omitted), String::new())))
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.line(&self.standing()))
    }
}
