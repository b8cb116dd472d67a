//! Every input is refused past its limit, by a client and a daemon that have little memory to do it in.

use std::fs::{self, File};
use std::process::Command;

use super::start_daemon;
use crate::memory::archives::write_zip;
use crate::support::{Env, Owned, Ran};

/// Counts every private page that may be written, thread stacks too.
const MEMORY_CAP: &str = "--data=268435456";
const SPEC: &str = "## Steps\n1. Check that the page shows 'Hello'.\n";
const MANIFEST: &str = r#"{"format": "reverie-memory", "version": 1, "exported_at": "", "conclusions": 0, "files": {"repos.json": {"bytes": 2, "blake3": "HASH"}}}"#;

struct Capped {
    _daemon: Owned,
    env: Env,
}

fn capped(env: &Env, line: &str) -> Command {
    env.program("prlimit", &format!("{MEMORY_CAP} {} {line}", shlex::try_quote(env!("CARGO_BIN_EXE_reverie")).unwrap()))
}

impl Capped {
    fn new() -> Self {
        let env = crate::memory::repo();
        Self { _daemon: start_daemon(&env, capped(&env, "daemon").stderr(std::process::Stdio::null())), env }
    }

    #[track_caller]
    fn refuses(&self, line: &str, why: &str) {
        Ran::of(&mut capped(&self.env, line)).exits(2).has(why).has("next: ");
    }

    /// A file of 8 GiB that takes no room.
    #[track_caller]
    fn refuses_huge(&self, file: &str, line: &str, mebibytes: u32) {
        let path = self.env.write(file, "");
        File::create(&path).unwrap().set_len(8 << 30).unwrap();
        self.refuses(line, &format!("over the limit of {mebibytes} MiB"));
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn a_huge_file_is_refused_wherever_one_is_read() {
    let capped = Capped::new();
    capped.env.write("spec.md", SPEC);
    for (file, line, mebibytes) in [
        ("big.md", "test big.md --url about:blank", 1),
        ("spec.recording.json", "test spec.md --url about:blank", 32),
        ("big.json", "start --headless --url about:blank --state big.json", 64),
        ("big.jsonl", "capture --jsonl big.jsonl", 64),
        ("big.py", "capture Claim --file big.py", 8),
        ("big.txt", "batch --file big.txt", 16),
        ("big.zip", "import big.zip", 256),
        ("old/a-20260101-120000/trail.jsonl", "runs import-legacy --from old", 256),
        ("old/a-20260101-120000/trail.jsonl", "runs show --root old a-20260101-120000", 256),
        (".env", "status", 1),
        (".reverie/config.toml", "status", 1),
    ] {
        capped.refuses_huge(file, line, mebibytes);
    }
}

#[test]
fn a_source_that_never_ends_is_refused() {
    let capped = Capped::new();
    Ran::of(&mut capped.env.program("mkfifo", "pipe")).exits(0);
    capped.env.write("spec.md", "## Steps\n1. Include 'zeros.md'\n");
    std::os::unix::fs::symlink("/dev/zero", capped.env.project.join("zeros.md")).unwrap();
    capped.refuses("test spec.md --url about:blank", "not a file");
    capped.refuses("start --headless --url about:blank --state pipe", "not a file");
    capped.refuses("import pipe", "not a file");
    capped.refuses("capture --jsonl /dev/zero", "over the limit of 64 MiB");
    capped.env.write("loop.txt", "batch --file loop.txt");
    capped.refuses("batch --file loop.txt", "over the limit of 4 deep");

    let env = Env::with_page("<input type=file aria-label=File>");
    env.run("route '*' --file /dev/zero").exits(2).has("not a file");
    File::create(env.project.join("big")).unwrap().set_len(8 << 30).unwrap();
    env.run("route '*' --file big").exits(2).has("over the limit of 64 MiB");
}

#[test]
fn a_small_file_that_stands_for_much_is_refused() {
    let capped = Capped::new();
    let refuses = |file: &str, content: String, line: &str, why: &str| {
        capped.env.write(file, content);
        capped.refuses(line, why);
    };
    let test = "test spec.md --url about:blank";
    refuses("spec.md", format!("## Steps\n{}", "- a\n".repeat(1001)), test, "the limit is 1000");
    refuses("spec.md", format!("## Steps\n- {}", "a".repeat(10_001)), test, "over the limit of 10000 characters");
    capped.env.write("part.md", format!("{SPEC}## Teardown\n{}", format!("- {}\n", "a".repeat(9000)).repeat(100)));
    refuses(
        "spec.md",
        format!("## Steps\n{}", "- Include part.md\n".repeat(1000)),
        test,
        "includes are over the limit",
    );
    refuses(
        "a.jsonl",
        "{\"text\":\"a\"}\n".repeat(1_000_000),
        "capture --jsonl a.jsonl",
        "limit of 200000 conclusions",
    );
    refuses("a.txt", "back\n".repeat(3_000_000), "batch --file a.txt", "over the limit of 100000 lines");
    let (trail, import) = ("old/a-20260101-120000/trail.jsonl", "runs import-legacy --from old");
    refuses(trail, "1\n".repeat(10_000_000), import, "over the limit of 1000000 lines");
    refuses(trail, format!("[{}1]", "1,".repeat(8 << 20)), import, "over the limit of 16 MiB a line");
}

#[test]
fn a_zip_bomb_is_refused() {
    let capped = Capped::new();
    let (zip, zeros) = (capped.env.project.join("bomb.zip"), vec![0; 8 << 20]);
    let refuses = |members: &[(&str, &[u8])], why: &str| {
        write_zip(&zip, members);
        capped.refuses("import bomb.zip", why);
    };
    let manifest = MANIFEST.replace("HASH", &blake3::hash(b"[]").to_hex());
    refuses(&[("manifest.json", &zeros)], "manifest.json is over the limit of 4 MiB");
    refuses(
        &[("manifest.json", manifest.as_bytes()), ("repos.json", b"[]"), ("events.jsonl", &zeros)],
        "an event is over the limit of 1 MiB",
    );
    let names: Vec<_> = (0..100).map(|n| format!("{n:060000}")).collect();
    refuses(&Vec::from_iter(names.iter().map(|name| (name.as_str(), b"".as_slice()))), "list of members");

    let database = capped.env.root.join("brain.db");
    let schema = "create table ecus (id); insert into ecus values ('a'), ('b');
        alter table ecus add cognition as (hex(zeroblob(400000000)))";
    rusqlite::Connection::open(&database).unwrap().execute_batch(schema).unwrap();
    refuses(&[("manifest.json", br#"{"format": 1}"#), ("brain.db", &fs::read(database).unwrap())], "out of memory");
    capped.env.ok("status");
}

#[test]
fn text_in_another_encoding_or_with_old_line_ends_is_never_misread() {
    let env = crate::memory::repo();
    env.write("claims.jsonl", "{\"text\": \"One\"}\r{\"text\": \"Two\"}\r");
    env.ok("capture --jsonl claims.jsonl").has("captured 2 conclusions");
    env.write(".env", Vec::from_iter("REVERIE_SESSION=shop".encode_utf16().flat_map(u16::to_le_bytes)));
    env.run("status").exits(2).has("save it as UTF-8");
}

#[test]
fn an_event_that_could_not_be_read_back_never_enters_the_log() {
    let env = Env::with_page("Hello");
    let send =
        |depth| env.run(&format!("cdp Page.bringToFront '{{\"a\": {}{}}}'", "[".repeat(depth), "]".repeat(depth)));
    send(100).exits(0);
    send(126).exits(3).has("was not recorded");
    env.ok("log rebuild");
}
