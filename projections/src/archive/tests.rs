use std::io::Seek;

use proptest::prelude::*;
use proptest::sample::Index;
use reverie_core::memory::{Captured, Memory, Repo};

use super::*;

fn any_archive() -> impl Strategy<Value = Archive> {
    prop::collection::vec(("[a-z]\\PC{0,20}(\n|\r|\u{0})?", any::<i64>(), any::<bool>()), 0..6).prop_map(|claims| {
        let entry = |((text, time_ms, global), id): (_, u128)| {
            let captured =
                Captured { conclusion: format!("{id:x}"), repo: "a".into(), text, global, ..Captured::default() };
            Entry { id, time_ms, event: captured.into() }
        };
        let repos = vec![Repo { id: "a".into(), ..Repo::default() }];
        Archive { repos, entries: claims.into_iter().zip(u128::MAX - 9..).map(entry).collect() }
    })
}

fn zipped(archive: &Archive) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    write(archive, file.as_file(), jiff::Timestamp::UNIX_EPOCH).unwrap();
    std::fs::read(file).unwrap()
}

fn read_bytes(bytes: &[u8]) -> Result<Archive> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).and_then(|()| file.rewind()).unwrap();
    read(file, &std::env::temp_dir())
}

fn with_brain(brain: &[u8]) -> Vec<u8> {
    let mut zip = ZipWriter::new(io::Cursor::new(Vec::new()));
    for (name, bytes) in [(MANIFEST, br#"{"format": 1}"#.as_slice()), ("brain.db", brain)] {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

proptest! {
    #[test]
    fn an_archive_reads_back_as_it_was_written(archive in any_archive()) {
        prop_assert_eq!(read_bytes(&zipped(&archive)).unwrap(), archive);
    }

    #[test]
    fn a_damaged_zip_is_refused_or_reads_the_same(
        archive in any_archive(),
        flips in prop::collection::vec((any::<Index>(), 0..8u8), 0..3),
        cut: Option<Index>,
    ) {
        let mut bytes = zipped(&archive);
        flips.into_iter().for_each(|(at, bit)| *at.get_mut(&mut bytes) ^= 1 << bit);
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        if let Ok(read) = read_bytes(&bytes) {
            prop_assert_eq!(read, archive);
        }
    }

    #[test]
    fn any_rows_of_the_python_edition_merge_once(
        rows in prop::collection::vec(
            prop::array::uniform5(r#"[a-c]|\PC{0,9}|archived|domain|/a/\.git|2026-10-26T09:30:00Z|\{"repo_path": "/?é?", "files": \[(1|"\.\./x"|"a:0-9")\]\}"#),
            0..6,
        ),
    ) {
        let file = tempfile::NamedTempFile::new().unwrap();
        let db = rusqlite::Connection::open(file.path()).unwrap();
        db.execute_batch("pragma synchronous = off; create table ecus (id, cognition, status, created_at, grounding_json)").unwrap();
        for row in &rows {
            db.execute("insert into ecus values (?, ?, ?, ?, ?)", row.each_ref()).unwrap();
        }
        let bytes = with_brain(&std::fs::read(file.path()).unwrap());
        let ids: std::collections::HashSet<_> = rows.iter().filter(|row| !row[1].trim().is_empty()).map(|row| &row[0]).collect();
        let mut memory = Memory::default();
        let (entries, tally) = memory.merge(read_bytes(&bytes).unwrap(), None, |_, _| false, 0);
        prop_assert_eq!(tally.added, ids.len());
        for (Entry { id, time_ms, event }, seq) in entries.into_iter().zip(1..) {
            memory.fold(&reverie_core::event::Recorded { seq, id, time_ms, stream: String::new(), event });
        }
        prop_assert_eq!(memory.merge(read_bytes(&bytes).unwrap(), None, |_, _| false, 0).1.unchanged, ids.len());
    }
}
