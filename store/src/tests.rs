use std::assert_matches;
use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;

use crate::acknowledged::Acknowledged;
use crate::segment::{HEADER_BYTES, Segment};
use crate::*;

fn draft(text: &str) -> Draft {
    Draft { id: None, time_ms: 7, stream: "s".into(), kind: "note".into(), version: 1, payload: text.into() }
}

fn texts(log: &Log) -> Vec<String> {
    let records = log.reader().range(1..=u64::MAX).unwrap();
    records.into_iter().map(|record| String::from_utf8(record.payload.unwrap_or_default()).unwrap()).collect()
}

/// A log of the atomic appends `[a]` and `[b, c]`.
struct Fixture {
    home: tempfile::TempDir,
    folder: PathBuf,
    file: PathBuf,
    bytes: Vec<u8>,
    end_of_a: usize,
}

fn fixture() -> Fixture {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("log");
    let (mut log, _) = Log::open(&folder).unwrap();
    let file = last_segment(&folder);
    log.append(vec![vec![draft("a")]]).unwrap();
    let end_of_a = fs::read(&file).unwrap().len();
    log.append(vec![vec![draft("b"), draft("c")]]).unwrap();
    Fixture { bytes: fs::read(&file).unwrap(), home, folder, file, end_of_a }
}

impl Fixture {
    /// As a writer leaves it that died during the second append.
    fn tear(&self, bytes: &[u8]) {
        fs::write(&self.file, bytes).unwrap();
        Acknowledged::open(&self.folder).raise_to(1);
    }
}

fn with_interrupted_erasure() -> Fixture {
    let log = fixture();
    Log::open(&log.folder).unwrap().0.erase(&[2], vec![], 9).unwrap();
    let mut bytes = fs::read(&log.file).unwrap();
    bytes[..log.bytes.len()].copy_from_slice(&log.bytes);
    fs::write(&log.file, bytes).unwrap();
    log
}

fn last_segment(folder: &Path) -> PathBuf {
    Segment::list(folder).unwrap().pop().unwrap().path
}

fn many_segments(folder: &Path) -> Vec<String> {
    let (mut log, _) = Log::open(folder).unwrap();
    log.segment_bytes = 500;
    let written: Vec<_> = (0..40).map(|n| format!("event {n}")).collect();
    for text in &written {
        log.append(vec![vec![draft(text)]]).unwrap();
    }
    written
}

#[test]
fn records_are_read_back_across_segments_after_a_reopen() {
    let home = tempfile::tempdir().unwrap();
    let written = many_segments(home.path());
    let (log, torn) = Log::open(home.path()).unwrap();
    assert!(torn.is_none());
    assert_eq!(texts(&log), written);
    let picked = log.reader().pick(&[2, 3, 39]).unwrap();
    assert_eq!(picked.iter().map(|record| record.seq).collect::<Vec<_>>(), [2, 3, 39]);
    let report = verify(home.path()).unwrap();
    assert_eq!(report.records, 40);
    assert!(report.segments > 5);
}

#[test]
fn an_append_cut_at_any_byte_is_set_aside_whole() {
    let log = fixture();
    for cut in log.end_of_a + 1..log.bytes.len() {
        log.tear(&log.bytes[..cut]);
        let (mut reopened, torn) = Log::open(&log.folder).unwrap();
        assert_eq!(fs::read(torn.unwrap().saved_to).unwrap(), log.bytes[log.end_of_a..cut]);
        reopened.append(vec![vec![draft("d")]]).unwrap();
        assert_eq!(texts(&reopened), ["a", "d"]);
    }
}

#[test]
fn a_tail_that_a_power_cut_left_as_zeros_is_torn() {
    let log = fixture();
    for written in log.end_of_a..log.bytes.len() - 8 {
        let mut bytes = log.bytes.clone();
        bytes[written..].fill(0);
        log.tear(&bytes);
        let (reopened, torn) = Log::open(&log.folder).unwrap();
        assert!(torn.is_some());
        assert_eq!(texts(&reopened), ["a"]);
    }
}

#[test]
fn any_flipped_bit_is_reported_and_the_file_is_left_alone() {
    let log = fixture();
    for bit in 0..log.bytes.len() * 8 {
        let mut bytes = log.bytes.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        fs::write(&log.file, &bytes).unwrap();
        assert_matches!(verify(&log.folder), Err(StoreError::Damaged(_)), "verify missed bit {bit}");
        assert!(Log::open(&log.folder).is_err(), "open missed bit {bit}");
        assert_eq!(fs::read(&log.file).unwrap(), bytes);
    }
}

#[test]
fn a_missing_segment_is_damage() {
    let home = tempfile::tempdir().unwrap();
    many_segments(home.path());
    let missing = Segment::list(home.path()).unwrap().remove(2);
    fs::remove_file(missing.path).unwrap();
    let is_at_gap = |error| matches!(error, StoreError::Damaged(damage) if damage.seq == missing.first_seq);
    assert!(is_at_gap(verify(home.path()).unwrap_err()));
    assert!(is_at_gap(Log::open(home.path()).unwrap().0.reader().range(1..=40).unwrap_err()));
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let mut log = fixture();
    log.bytes[8] = 2;
    fs::write(&log.file, &log.bytes).unwrap();
    assert_matches!(Log::open(&log.folder).err(), Some(StoreError::NewerFormat { found: 2, .. }));
    assert_matches!(repair(&log.folder, &log.home.path().join("old")), Err(StoreError::NewerFormat { .. }));
    assert_eq!(fs::read(&log.file).unwrap(), log.bytes);
}

#[test]
fn erasure_removes_the_bytes_and_keeps_the_chain() {
    let home = tempfile::tempdir().unwrap();
    many_segments(home.path());
    Log::open(home.path()).unwrap().0.erase(&[12, 40], vec![], 9).unwrap();
    for segment in Segment::list(home.path()).unwrap() {
        let text = String::from_utf8_lossy_owned(segment.read().unwrap());
        assert!(!text.contains("event 11") && !text.contains("event 39"));
    }
    assert_eq!(verify(home.path()).unwrap().erased, 2);
    assert_eq!(texts(&Log::open(home.path()).unwrap().0)[10..13], ["event 10", "", "event 12"]);
}

#[test]
fn an_interrupted_erasure_is_finished_on_opening() {
    let log = with_interrupted_erasure();
    assert_eq!(texts(&Log::open(&log.folder).unwrap().0)[..3], ["a", "", "c"]);
}

#[test]
fn a_blank_payload_with_no_erasure_is_damage() {
    let log = fixture();
    Log::open(&log.folder).unwrap().0.erase(&[2], vec![], 9).unwrap();
    let erased = fs::read(&log.file).unwrap();
    fs::write(&log.file, &erased[..log.bytes.len()]).unwrap();
    assert_matches!(verify(&log.folder), Err(StoreError::Damaged(Damage { seq: 2, .. })));
}

#[test]
fn a_record_that_cannot_be_erased_is_damage() {
    let mut log = fixture();
    let (mut open, _) = Log::open(&log.folder).unwrap();
    log.bytes[HEADER_BYTES] ^= 1;
    fs::write(&log.file, &log.bytes).unwrap();
    assert_matches!(open.erase(&[1], vec![], 9), Err(StoreError::Damaged(Damage { seq: 1, .. })));
}

#[test]
fn repair_loses_only_the_record_that_was_hit() {
    for offset in 0..fixture().end_of_a {
        let mut log = fixture();
        log.bytes[offset] ^= 4;
        // The file's header and a record's link can both be worked out again.
        let is_lost = (HEADER_BYTES..log.end_of_a - 32).contains(&offset);
        fs::write(&log.file, &log.bytes).unwrap();
        let kept = log.home.path().join("old");
        assert_eq!(repair(&log.folder, &kept).unwrap().lost, Vec::from_iter(is_lost.then_some(1)), "offset {offset}");
        assert_eq!(texts(&Log::open(&log.folder).unwrap().0), [if is_lost { "{}" } else { "a" }, "b", "c"]);
        assert_eq!(fs::read(last_segment(&kept)).unwrap(), log.bytes);
    }
}

#[test]
fn a_blob_is_checked_when_it_is_read() {
    let home = tempfile::tempdir().unwrap();
    let blobs = Blobs::new(home.path());
    let hash = blobs.put(b"frame").unwrap();
    assert_eq!(blobs.get(&hash).unwrap(), b"frame");
    fs::write(home.path().join(&hash), b"other").unwrap();
    assert!(blobs.get(&hash).is_err());
    assert!(blobs.get("../log").is_err());
    assert_eq!(blobs.damaged().unwrap(), [home.path().join(&hash)]);
    blobs.put(b"frame").unwrap();
    assert_eq!(blobs.get(&hash).unwrap(), b"frame");
}

#[test]
fn acknowledged_records_cut_at_any_byte_are_missed_and_keep_their_numbers() {
    let log = fixture();
    for cut in 0..log.bytes.len() {
        fs::write(&log.file, &log.bytes[..cut]).unwrap();
        assert_matches!(verify(&log.folder), Err(StoreError::Damaged(_)), "cut at {cut}");
        assert_matches!(Log::open(&log.folder).err(), Some(StoreError::Damaged(_)), "cut at {cut}");
        let repair = repair(&log.folder, &log.home.path().join(cut.to_string())).unwrap();
        assert_eq!(repair.lost, Vec::from_iter(repair.saved + 1..=3));
        assert_eq!(repair.saved > 0, cut >= log.end_of_a);
        assert_eq!(verify(&log.folder).unwrap().records, 3);
    }
}

#[test]
fn a_missing_last_segment_is_damage() {
    let home = tempfile::tempdir().unwrap();
    many_segments(home.path());
    fs::remove_file(last_segment(home.path())).unwrap();
    assert_matches!(Log::open(home.path()).err(), Some(StoreError::Damaged(_)));
}

#[test]
fn repair_does_not_finish_half_an_append() {
    let mut log = fixture();
    log.bytes[HEADER_BYTES + 20] ^= 1;
    log.tear(&log.bytes[..log.bytes.len() - 1]);
    repair(&log.folder, &log.home.path().join("old")).unwrap();
    assert_eq!(texts(&Log::open(&log.folder).unwrap().0), ["{}"]);
}

#[test]
fn repair_finishes_an_erasure_though_later_records_are_lost() {
    let log = with_interrupted_erasure();
    Acknowledged::open(&log.folder).raise_to(5);
    repair(&log.folder, &log.home.path().join("old")).unwrap();
    assert_eq!(texts(&Log::open(&log.folder).unwrap().0), ["a", "", "c", "[2]", "{}"]);
}

proptest! {
    #[test]
    fn overwritten_bytes_cost_only_the_records_that_they_touch(
        which: prop::sample::Index,
        start: prop::sample::Index,
        noise in prop::collection::vec(1..=u8::MAX, 1..300),
    ) {
        let home = tempfile::tempdir().unwrap();
        let (folder, kept) = (home.path().join("log"), home.path().join("old"));
        let written = many_segments(&folder);
        let segment = which.get(&Segment::list(&folder).unwrap()).clone();
        let mut bytes = segment.read().unwrap();
        // Noise in the format's number could read as a later format.
        let start = 12 + start.index(bytes.len() - 12);
        let mut touched = Vec::new();
        segment.walk(&bytes, |offset, frame| {
            // A record stands on the link before it too.
            touched.extend((start < offset + frame.len && offset - 32 < start + noise.len()).then_some(frame.envelope.seq));
            Ok(())
        }).unwrap();
        bytes[start..].iter_mut().zip(noise).for_each(|(byte, noise)| *byte ^= noise);
        fs::write(&segment.path, &bytes).unwrap();

        prop_assert!(matches!(verify(&folder), Err(StoreError::Damaged(_))));
        let lost = repair(&folder, &kept).unwrap().lost;
        prop_assert!(lost.iter().all(|seq| touched.contains(seq)), "lost {lost:?} of {touched:?}");
        let expected = written.iter().zip(1..).map(|(text, seq)| if lost.contains(&seq) { "{}" } else { text });
        prop_assert_eq!(texts(&Log::open(&folder).unwrap().0), Vec::from_iter(expected));
        prop_assert_eq!(fs::read(kept.join(segment.path.file_name().unwrap())).unwrap(), bytes);
    }
}

#[test]
fn a_kept_outline_is_used_only_while_it_fits_its_segment() {
    let home = tempfile::tempdir().unwrap();
    let (folder, outlines) = (home.path().join("log"), home.path().join("outlines"));
    let open = || {
        let (mut log, _) = Log::open(&folder).unwrap();
        log.segment_bytes = 300;
        log.reader().keep_outlines_in(outlines.clone());
        log
    };
    let fill = |words: [&str; 5]| {
        let mut log = open();
        words.iter().for_each(|word| drop(log.append(vec![vec![draft(word)]]).unwrap()));
        log.erase(&[2], vec![], 0).unwrap();
        log.append(vec![vec![draft(&"z".repeat(400))]]).unwrap();
        log.append(vec![vec![draft("last")]]).unwrap();
    };
    fill(["a", "b", "c", "d", "e"]);
    assert_eq!(texts(&open())[..3], ["a", "", "c"]);
    let mut kept = fs::read(outlines.join("1")).unwrap();
    kept[44] ^= 4;
    fs::write(outlines.join("1"), kept).unwrap();
    assert_eq!(texts(&open())[..3], ["a", "", "c"]);

    fs::remove_dir_all(&folder).unwrap();
    fill(["ab", "", "c", "d", "e"]);
    assert_eq!(texts(&open())[..3], ["ab", "", "c"]);
}
