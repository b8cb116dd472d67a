//! Reading the export of Reverie's Python edition: a SQLite file. Ids come from its own, so a second import adds nothing.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use reverie_core::event::{Entry, Event};
use reverie_core::memory::{
    Archive, Captured, Channel, Citation, Decision, Repo, RepoId, Reviewed, Site, id_from, remote_name,
};
use reverie_core::text::digest;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::{ArchiveError, MAX_BYTES, Result};

const SQLITE_HEADER: &[u8; 16] = b"SQLite format 3\0";
const UNKNOWN_BRANCH: &str = "(imported)";
/// Enough to know a clone by, though some were rebased away.
const COMMITS_PER_REPO: usize = 8;
const MAX_ROWS: usize = 1_000_000;
/// A schema can compute values far larger than its file.
const MAX_SQLITE_HEAP_BYTES: i64 = 64 << 20;

/// The text columns of a row.
#[derive(Default)]
struct Row(HashMap<String, String>);

impl Row {
    fn get(&self, column: &str) -> &str {
        self.0.get(column).map_or("", String::as_str)
    }

    fn json(&self, column: &str) -> Value {
        serde_json::from_str(self.get(column)).unwrap_or_default()
    }
}

/// None if there is no such table. A view does not count, as it could run for ever.
fn rows(db: &Connection, table: &str) -> Result<Vec<Row>> {
    if !db.prepare("select 1 from sqlite_master where type = 'table' and name = ? and rootpage > 0")?.exists([table])? {
        return Ok(vec![]);
    }
    let mut select = db.prepare(&format!("select * from {table}"))?;
    let columns: Vec<_> = select.column_names().map(str::to_owned).collect();
    let rows = select.query_map([], |row| {
        let text = |(index, name): (usize, &String)| match row.get_ref(index) {
            Ok(ValueRef::Text(text)) => Some((name.clone(), String::from_utf8_lossy(text).into_owned())),
            _ => None,
        };
        Ok(Row(columns.iter().enumerate().filter_map(text).collect()))
    })?;
    let mut bytes = 0;
    let within_limits = |(index, row): (usize, rusqlite::Result<Row>)| {
        let row = row?;
        bytes += row.0.iter().map(|(name, text)| (name.len() + text.len()) as u64).sum::<u64>();
        match (index < MAX_ROWS, bytes <= MAX_BYTES) {
            (false, _) => Err(format!("{table} is over the limit of {MAX_ROWS} rows").into()),
            (_, false) => Err(ArchiveError::TooLarge("the text in brain.db", MAX_BYTES >> 20)),
            _ => Ok(row),
        }
    };
    rows.enumerate().map(within_limits).collect()
}

pub fn read(mut packed: impl Read, scratch: &Path) -> Result<Archive> {
    let mut header = [0; 16];
    if packed.read_exact(&mut header).is_err() || header != *SQLITE_HEADER {
        return Err("brain.db is not a SQLite file".to_owned().into());
    }
    // A folder, as SQLite may put files of its own beside the database.
    let folder = tempfile::tempdir_in(scratch).map_err(ArchiveError::NoRoom)?;
    let path = folder.path().join("brain.db");
    let mut unpacked = std::fs::File::create(&path).map_err(ArchiveError::NoRoom)?;
    io::copy(&mut header.chain(packed), &mut unpacked).map_err(|error| match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => ArchiveError::NoRoom(error),
        _ => error.into(),
    })?;
    let db = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    db.pragma_update(None, "trusted_schema", false)?;
    db.pragma_update(None, "hard_heap_limit", MAX_SQLITE_HEAP_BYTES)?;
    let verdict: String = db.query_row("pragma quick_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(format!("brain.db: {verdict}").into());
    }

    let by = |column: &str, rows: Vec<Row>| rows.into_iter().map(|row| (row.get(column).to_owned(), row)).collect();
    let mut decisions = rows(&db, "review_decisions")?;
    decisions.sort_by(|a, b| a.get("decided_at").cmp(b.get("decided_at")));
    decisions.retain(|row| row.get("decision") == "accept");
    let mut brain = Brain {
        known: rows(&db, "repos")?,
        sessions: by("id", rows(&db, "sessions")?),
        acceptances: by("candidate_id", decisions),
        ..Brain::default()
    };
    rows(&db, "ecus")?.iter().for_each(|row| brain.add_accepted(row));
    rows(&db, "session_ecus")?.iter().for_each(|row| brain.add_candidate(row));
    rows(&db, "items")?.iter().for_each(|row| brain.add_item(row));
    brain.claims.sort_by_key(|entries| entries[0].time_ms);
    Ok(Archive { repos: brain.repos.into_values().collect(), entries: brain.claims.concat() })
}

#[derive(Default)]
struct Brain {
    known: Vec<Row>,
    sessions: HashMap<String, Row>,
    acceptances: HashMap<String, Row>,
    repos: BTreeMap<RepoId, Repo>,
    /// The events of each conclusion.
    claims: Vec<Vec<Entry>>,
    taken: std::collections::HashSet<String>,
}

/// What the three tables of conclusions have in common.
struct Claim<'a> {
    row: &'a Row,
    text: &'a str,
    kind: &'a str,
    session: &'a str,
    /// With `files`, and perhaps `repo_path` and `commit_hash`.
    grounding: Value,
    decisions: Vec<(Decision, Channel)>,
}

impl Brain {
    fn add_accepted(&mut self, row: &Row) {
        // Decisions were not always recorded. Before that, only the terminal could accept.
        let channel = match self.acceptances.get(row.get("id")).map(|decision| decision.get("channel")) {
            Some("tui") => Some(Channel::Terminal),
            Some("cli") => Some(Channel::NoTerminal),
            None if row.get("source_type") != "reconsolidation" => Some(Channel::Terminal),
            _ => None,
        };
        let decisions = match row.get("status") {
            "superseded" | "deprecated" | "archived" => vec![(Decision::Retire, Channel::Terminal)],
            _ => channel.map(|channel| (Decision::Accept, channel)).into_iter().collect(),
        };
        let doubt = Some(row.get("status")).filter(|status| ["challenged", "open_question"].contains(status));
        let (text, kind, session) =
            (row.get("cognition"), doubt.unwrap_or(row.get("conclusion_type")), row.get("source_id"));
        self.add(Claim { row, text, kind, session, grounding: row.json("grounding_json"), decisions });
    }

    fn add_candidate(&mut self, row: &Row) {
        let rejection = (row.get("review_status") == "rejected").then_some((Decision::Reject, Channel::Terminal));
        let (text, kind, session) = (row.get("cognition"), row.get("conclusion_type"), row.get("session_id"));
        let grounding = row.json("document")["grounding"].clone();
        self.add(Claim { row, text, kind, session, grounding, decisions: rejection.into_iter().collect() });
    }

    /// These were accepted automatically, so they wait for a person here.
    fn add_item(&mut self, row: &Row) {
        let ended =
            matches!(row.get("status"), "superseded" | "undone").then_some((Decision::Retire, Channel::Terminal));
        let grounding = serde_json::json!({
            "files": row.json("anchor_json")["files"],
            "repo_path": row.get("repo_key"),
            "commit_hash": row.get("grounding_commit"),
        });
        self.add(Claim {
            row,
            text: row.get("text"),
            kind: row.get("kind"),
            session: "",
            grounding,
            decisions: ended.into_iter().collect(),
        });
    }

    fn add(&mut self, Claim { row, text, kind, session, grounding, mut decisions }: Claim) {
        if text.trim().is_empty() || !self.taken.insert(row.get("id").to_owned()) {
            return;
        }
        let of_session =
            |column| self.sessions.get(session).map(|row| row.get(column)).filter(|value| !value.is_empty());
        let named = || self.known.iter().map(|repo| repo.get("path")).find(|path| labels(row.get("scope_path"), path));
        let path =
            grounding["repo_path"].as_str().filter(|path| !path.is_empty()).or(of_session("repo_path")).or_else(named);
        let (path, branch) = (
            path.unwrap_or_default().trim_end_matches('/').to_owned(),
            of_session("branch").unwrap_or(UNKNOWN_BRANCH).to_owned(),
        );
        let cite = |file: &Value| {
            let file = Citation::split(file.as_str()?).0;
            let relative = file.strip_prefix(&format!("{path}/")).filter(|_| !path.is_empty()).unwrap_or(file);
            Some(Citation { path: relative.trim_start_matches("./").to_owned(), ..Citation::default() })
                .filter(Citation::is_sound)
        };
        let is_broad = matches!(row.get("scope_level"), "engineering" | "domain");
        // It was accepted for a repo that cannot be found, and whether it holds in all is for a person to say.
        if path.is_empty() && !is_broad && row.get("scope_path").contains("repo:") {
            decisions.retain(|(decision, _)| *decision != Decision::Accept);
        }
        let conclusion = id_from(digest(row.get("id")));
        let captured = Captured {
            conclusion: conclusion.clone(),
            repo: self.repo_at(&path, grounding["commit_hash"].as_str()),
            branch,
            text: text.trim().to_owned(),
            kind: Some(kind.to_owned()).filter(|kind| !kind.is_empty()),
            files: grounding["files"].as_array().into_iter().flatten().filter_map(cite).collect(),
            global: path.is_empty() || is_broad,
            revises: None,
        };
        let time_ms = row.get("created_at").parse().map_or(0, jiff::Timestamp::as_millisecond);
        let entry =
            |step: String, event: Event| Entry { id: digest(format!("{} {step}", row.get("id"))), time_ms, event };
        let review = |(decision, channel)| {
            entry(format!("{decision}"), Reviewed { conclusion: conclusion.clone(), decision, channel }.into())
        };
        self.claims.push(
            [entry("capture".to_owned(), captured.into())]
                .into_iter()
                .chain(decisions.into_iter().map(review))
                .collect(),
        );
    }

    /// `path` is a working tree or a git folder of the machine that exported, or empty.
    fn repo_at(&mut self, path: &str, commit: Option<&str>) -> RepoId {
        let is_it = |row: &&Row| !path.is_empty() && [row.get("path"), row.get("repo_key")].contains(&path);
        let row = self.known.iter().find(is_it);
        let git_dir = match row {
            Some(row) => row.get("repo_key").to_owned(),
            None => format!("{}/.git", path.trim_end_matches("/.git")),
        };
        let remote = row.and_then(|row| remote_name(row.get("url")));
        let id = id_from(digest(remote.as_ref().unwrap_or(&git_dir)));
        let repo = self.repos.entry(id.clone()).or_insert_with(|| Repo {
            id: id.clone(),
            name: Some(folder_name(&git_dir)).filter(|name| !name.is_empty()).unwrap_or("(no repo)").to_owned(),
            remotes: remote.into_iter().collect(),
            enabled: row
                .and_then(|row| ["disabled", "enabled"].iter().position(|state| *state == row.get("state")))
                .map(|at| at == 1),
            ..Repo::default()
        });
        let site = Site { git_dir, marker: None };
        if !path.is_empty() && !repo.sites.contains(&site) {
            repo.sites.push(site);
        }
        let is_new =
            |commit: &&str| commit.len() >= 12 && !path.is_empty() && !repo.commits.iter().any(|known| known == commit);
        if let Some(commit) = commit.filter(is_new).filter(|_| repo.commits.len() < COMMITS_PER_REPO) {
            repo.commits.push(commit.to_owned());
        }
        id
    }
}

fn folder_name(path: &str) -> &str {
    path.trim_end_matches("/.git").rsplit('/').next().unwrap_or_default()
}

/// Whether a scope such as `repo:api > module:auth` names the repo at `path`.
fn labels(scope: &str, path: &str) -> bool {
    !path.is_empty() && scope.split('>').any(|part| part.trim().strip_prefix("repo:") == Some(folder_name(path)))
}
