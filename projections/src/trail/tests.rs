use proptest::prelude::*;
use proptest::sample::{Index, select};
use reverie_core::event::{Marked, Noted, PlanLoaded};
use reverie_core::plan::Status;
use serde_json::json;

use super::*;
use crate::{EventLine, runs_of, walkthrough};

const LEGACY: &str =
    include_str!("../../../tests/fixtures/legacy-runs/artifacts/agent-sessions/checkout-20260922-140230/trail.jsonl");

fn read_bytes(bytes: impl AsRef<[u8]>) -> Trail {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("shop-20260101-120000");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join(TRAIL), bytes).unwrap();
    read(&folder, 0).unwrap()
}

/// Without the start, which has a digest of the file.
fn told(trail: &Trail) -> Vec<(u64, i64, &Event)> {
    trail.events[1..].iter().map(|each| (each.seq, each.time_ms, &each.event)).collect()
}

/// What everything that shows or imports a run relies on.
fn assert_usable(trail: &Trail) {
    let events = &trail.events;
    assert_eq!(trail.started().folder, "shop-20260101-120000");
    assert!(events.is_sorted_by(|a, b| a.seq < b.seq));
    assert!(events.iter().all(|each| is_of_a_session(&each.event)));
    for each in events {
        let line = EventLine::new(each, trail.started().utc_offset_seconds);
        let stored = serde_json::to_vec(&each.event).unwrap();
        assert!(Event::decode(&line.kind, line.version, &stored).is_ok(), "{line} would stop every later fold");
    }
    let runs = runs_of(events);
    assert!(runs.iter().all(|detail| detail.run.ended.is_some() && !walkthrough::render(detail, events).is_empty()));
}

fn own_events() -> impl Strategy<Value = Vec<Recorded>> {
    let event = prop_oneof![
        any::<String>().prop_map(|text| Noted { text }.into()),
        prop::collection::vec(".*", 1..3).prop_map(|steps| PlanLoaded { steps, ..PlanLoaded::default() }.into()),
        (0..4usize, select(vec![Status::Pass, Status::Fail]), "\\PC*").prop_map(|(step, status, note)| Marked {
            step,
            status,
            note
        }
        .into()),
    ];
    prop::collection::vec(event, 0..8).prop_map(|events: Vec<Event>| {
        let start = Started { session: "shop".into(), ..Started::default() }.into();
        let all = [start].into_iter().chain(events).chain([Stopped { reason: StopReason::Requested }.into()]);
        let recorded =
            |(event, n): (Event, u64)| Recorded { seq: n * 3, id: 0, time_ms: n as i64, stream: String::new(), event };
        all.zip(1u64..).map(recorded).collect()
    })
}

fn written(events: &[Recorded]) -> String {
    events.iter().map(|each| serde_json::to_string(&EventLine::new(each, 3600)).unwrap() + "\n").collect()
}

fn any_trail() -> impl Strategy<Value = String> {
    prop_oneof![Just(LEGACY.to_owned()), own_events().prop_map(|events| written(&events))]
}

fn odd_value() -> impl Strategy<Value = Value> {
    let deep = (0..126).fold(json!(1), |inner, _| json!([inner]));
    let odd = json!([
        null,
        0,
        -1,
        u64::MAX,
        i32::MIN,
        1e300,
        "",
        "é",
        "../x.jpg",
        [],
        {},
        "start",
        "stop",
        "plan",
        "capture"
    ]);
    select([odd.as_array().unwrap().clone(), vec![deep, json!("9999-12-30T21:00:00Z")]].concat())
}

proptest! {
    #[test]
    fn a_trail_reads_back_as_it_was_written(events in own_events()) {
        let trail = read_bytes(written(&events));
        let original = Trail { events, unreadable: 0 };
        prop_assert_eq!(told(&trail), told(&original));
    }

    #[test]
    fn the_way_a_trail_was_saved_changes_nothing(text in any_trail(), newline in ",?(\r\n|\r|\n){1,2}\u{feff}?") {
        let (saved, clean) = (read_bytes(format!("\u{feff}{}", text.replace('\n', &newline))), read_bytes(text));
        prop_assert_eq!(told(&saved), told(&clean));
    }

    #[test]
    fn a_trail_with_any_field_changed_is_usable(
        text in any_trail(),
        changes in prop::collection::vec((any::<Index>(), any::<Index>(), odd_value()), 1..8),
    ) {
        let mut lines: Vec<Value> = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        for (line, field, value) in changes {
            let mut fields: Vec<_> = line.get_mut(&mut lines).as_object_mut().unwrap().values_mut().collect();
            **field.get_mut(&mut fields) = value;
        }
        assert_usable(&read_bytes(lines.iter().map(|line| format!("{line}\n")).collect::<String>()));
    }

    #[test]
    fn a_cut_or_garbled_trail_is_usable(text in any_trail(), cut: Index, hits: Vec<(Index, u8)>) {
        let mut bytes = text.into_bytes();
        hits.into_iter().take(5).for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        assert_usable(&read_bytes(&bytes[..cut.index(bytes.len())]));
    }
}

#[test]
fn a_step_number_may_have_a_point_or_quotes() {
    for spelling in ["\"step\": 1.0,", "\"step\": \"1\","] {
        let marks = |trail: Trail| trail.events.iter().filter(|each| matches!(each.event, Event::Marked(_))).count();
        assert_eq!(marks(read_bytes(LEGACY.replace("\"step\": 1,", spelling))), marks(read_bytes(LEGACY)));
    }
}
