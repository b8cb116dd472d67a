use std::assert_matches;
use std::fs;

use proptest::prelude::*;
use reverie_core::event::*;
use reverie_core::memory::Captured;
use reverie_core::plan::{Status, Verdict};
use reverie_store::Log;

use crate::*;

struct Fixture {
    home: tempfile::TempDir,
    log: Log,
    live: Views,
}

impl Fixture {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let (log, _) = Log::open(&home.path().join("log")).unwrap();
        Self { live: Views::open(&home.path().join("views")).unwrap(), log, home }
    }

    /// Folds the event as it was made, not as it reads back, just as the daemon does.
    fn record(&mut self, stream: &str, event: impl Into<Event>) {
        let event = event.into();
        let record = self.log.append(vec![vec![encode(&event, stream, 1000)]]).unwrap().remove(0);
        self.live
            .apply(&[Recorded { seq: record.seq, id: record.id, time_ms: 1000, stream: record.stream, event }])
            .unwrap();
    }

    fn restart(self, while_closed: impl FnOnce(&std::path::Path)) -> Self {
        let folder = self.home.path().join("views");
        self.live.seal().unwrap();
        while_closed(&folder);
        Self { live: Views::open(&folder).unwrap(), ..self }
    }

    fn results(&self) -> Vec<(String, Verdict)> {
        self.live.runs("/p").unwrap().into_iter().map(|run| (run.id, run.result)).collect()
    }
}

fn started(folder: &str) -> Started {
    Started { project: "/p".into(), folder: folder.into(), ..Started::default() }
}

fn plan(steps: usize) -> PlanLoaded {
    PlanLoaded { steps: vec!["Step".into(); steps], notes: vec![format!("{steps} steps")], ..PlanLoaded::default() }
}

fn mark(step: usize, status: Status) -> Marked {
    Marked { step, status, note: String::new() }
}

/// The answer to every question that the views can be asked.
fn answers(views: &Views) -> String {
    let (runs, sessions) = (views.runs("/p").unwrap(), views.sessions().unwrap());
    let names = runs.iter().map(|run| run.id.as_str()).chain(["last"]);
    let details: Vec<_> = names.map(|name| views.run("/p", name).unwrap()).collect();
    let seqs: Vec<_> = sessions.iter().map(|session| views.seqs_of(&session.stream, 1..=u64::MAX).unwrap()).collect();
    let (open, memory) = (views.open_streams().unwrap(), views.seqs_of(MEMORY_STREAM, 1..=u64::MAX).unwrap());
    format!("{:#?}", (runs, details, sessions, seqs, open, memory, views.applied()))
}

fn any_event() -> impl Strategy<Value = (String, Event)> {
    use proptest::sample::select;
    let statuses = select(vec![Status::Pending, Status::Running, Status::Pass, Status::Fail, Status::Blocked]);
    let reasons = select(vec![StopReason::Requested, StopReason::DaemonDied]);
    let in_session = prop_oneof![
        1 => Just(started("").into()),
        1 => (1..4usize).prop_map(|steps| plan(steps).into()),
        4 => (0..5usize, statuses).prop_map(|(step, status)| mark(step, status).into()),
        2 => any::<String>().prop_map(|text| Noted { text }.into()),
        1 => any::<bool>().prop_map(|passed| {
            Checked { conditions: vec![], results: vec![], passed, by: Actor::Builtin, url: String::new(), tab: None, timeout_ms: None }.into()
        }),
        1 => reasons.prop_map(|reason| Stopped { reason }.into()),
    ];
    let in_memory = any::<String>().prop_map(|text| Captured { text, ..Captured::default() }.into());
    let name_folder = |(stream, event): (String, Event)| match event {
        Event::Started(_) => (stream.clone(), started(&stream).into()),
        event => (stream, event),
    };
    prop_oneof![3 => ("s[0-2]", in_session).prop_map(name_folder), 1 => (Just(MEMORY_STREAM.to_owned()), in_memory)]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn rebuilt_views_answer_as_live_ones_do(events in prop::collection::vec(any_event(), 0..300), restart_at in 0..300usize) {
        let mut fixture = Fixture::new();
        for (index, (stream, event)) in events.into_iter().enumerate() {
            if index == restart_at {
                fixture = fixture.restart(|_| {});
                fixture.live.catch_up(&fixture.log.reader()).unwrap();
            }
            fixture.record(&stream, event);
        }
        let live = answers(&fixture.live);
        let mut fixture = fixture.restart(|folder| fs::remove_dir_all(folder).unwrap());
        prop_assert_eq!(fixture.live.applied(), 0);
        fixture.live.catch_up(&fixture.log.reader()).unwrap();
        prop_assert_eq!(answers(&fixture.live), live);
    }
}

#[test]
fn sealed_views_are_kept_unless_a_bit_of_them_changed() {
    let mut fixture = Fixture::new();
    fixture.record("s", started("a"));
    let fixture = fixture.restart(|_| {});
    assert_eq!(fixture.live.applied(), 1);
    let fixture = fixture.restart(|folder| {
        let mut bytes = fs::read(folder.join("db")).unwrap();
        bytes[100] ^= 1;
        fs::write(folder.join("db"), bytes).unwrap();
    });
    assert_eq!(fixture.live.applied(), 0);
}

#[test]
fn each_plan_is_a_run_and_a_crash_leaves_it_incomplete() {
    let mut fixture = Fixture::new();
    fixture.record("s", started("a"));
    fixture.record("s", plan(1));
    fixture.record("s", mark(1, Status::Pass));
    fixture.record("s", plan(2));
    assert_eq!(fixture.results(), [("a~0".into(), Verdict::Pass), ("a~1".into(), Verdict::Running)]);
    fixture.record("s", Stopped { reason: StopReason::DaemonDied });
    assert_eq!(fixture.results()[1].1, Verdict::Incomplete);

    let run = |name| fixture.live.run("/p", name).unwrap().unwrap();
    assert_eq!(run("a~0").seqs, 1..=3);
    assert_eq!(run("a").notes, ["2 steps"]);
    assert_eq!(run("last"), run("a~1"));
}

#[test]
fn an_event_from_a_newer_reverie_stops_the_fold() {
    let mut fixture = Fixture::new();
    let draft = reverie_store::Draft { version: 99, ..encode(&plan(1).into(), "s", 0) };
    fixture.log.append(vec![vec![draft]]).unwrap();
    assert_matches!(fixture.live.catch_up(&fixture.log.reader()), Err(ViewError::Undecodable { seq: 1, .. }));
}
