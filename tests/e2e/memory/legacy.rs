//! The export here is built from the documented schema, as the Python edition cannot be installed from a registry.

use super::archives::write_zip;
use super::{repo, texts};
use crate::inspect::files_holding;

const BRAIN: &str = r#"
create table repos (repo_key, path, url, state);
insert into repos values ('/home/dev/shop/.git', '/home/dev/shop', 'git@example.test:team/shop.git', 'enabled'),
    ('/home/dev/blog/.git', '/home/dev/blog', null, 'enabled');
create table sessions (id, repo_path, branch);
insert into sessions values ('s1', '/home/dev/shop', 'main'), ('s2', '/home/dev/blog', 'main');
create table ecus (id, cognition, conclusion_type, scope_level, source_type, source_id, created_at, grounding_json, status, embedding);
insert into ecus values
    ('e1', 'By a person', 'decision', 'repo', 'debugging', null, '2026-10-26T09:30:00.123456+00:00',
        '{"repo_path": "/home/dev/shop", "files": ["money.py", "/home/dev/shop/gone.py", "../out"]}', 'active', x'00ff'),
    ('e2', 'By an agent', 'decision', 'module', 'debugging', 's1', '2026-10-26T09:31:00+00:00', '{}', 'active', null),
    ('e3', 'Superseded', 'decision', 'repo', 'debugging', 's1', '2026-10-26T09:32:00+00:00', '{}', 'superseded', null),
    ('e4', 'Unreviewed revision', 'decision', 'repo', 'reconsolidation', 's1', '2026-10-26T09:33:00+00:00', '{}', 'active', null),
    ('e5', 'Of the blog', 'pattern', 'repo', 'review', 's2', '2026-10-26T09:34:00+00:00', '{}', 'active', null),
    ('e6', 'A principle', 'principle', 'engineering', 'review', 's2', '2026-10-26T09:35:00+00:00', 'null', 'challenged', null);
create table review_decisions (candidate_id, decision, channel, decided_at);
insert into review_decisions values ('e1', 'accept', 'tui', '2026-10-27'), ('e2', 'accept', 'agent', '2026-10-27');
create table session_ecus (id, session_id, cognition, created_at, document, review_status);
insert into session_ecus values ('c1', 's1', 'Log in with password=Zq9secret', '2026-10-26T09:36:00+00:00', '{}', 'expired');
create table items (id, repo_key, text, anchor_json, status, created_at);
insert into items values ('i1', '/home/dev/shop/.git', 'Taken automatically', '{}', 'active', '2026-10-26T09:37:00+00:00');
create table something_newer (x);
"#;

#[test]
fn what_no_person_accepted_arrives_as_a_candidate() {
    let env = repo();
    env.git("remote add origin https://example.test/team/shop");
    let (database, zip) = (env.root.join("brain.db"), env.root.join("old.zip"));
    rusqlite::Connection::open(&database)
        .unwrap()
        .execute_batch(&format!("pragma journal_mode = wal; {BRAIN}"))
        .unwrap();
    let (manifest, brain) = (br#"{"format": 1, "schema_version": 1}"#, std::fs::read(database).unwrap());
    write_zip(&zip, &[("manifest.json", manifest), ("brain.db", &brain[..brain.len() / 2])]);
    env.run("import ../old.zip").exits(2).has("damaged");

    write_zip(&zip, &[("manifest.json", manifest), ("brain.db", &brain)]);
    env.ok("import ../old.zip").has("imported 8 conclusions, 4 of them to review");
    env.ok("import ../old.zip").has("imported 0 conclusions, 8 here already");
    let waiting = ["By an agent", "Unreviewed revision", "Log in with password=[redacted]", "Taken automatically"];
    assert_eq!(texts(&env.json("review --list --repo")), waiting);
    env.git("checkout -b other");
    assert_eq!(env.recalled(""), ["A principle", "By a person"]);
    env.ok("recall person").has("[accepted, decision] By a person (money.py) (gone.py) STALE: gone.py is gone");
    assert!(files_holding(&env.home(), "Zq9").is_empty());
}
