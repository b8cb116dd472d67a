//! A real file system that fills up: a small tmpfs, which only the test's own namespace can see.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{assert_trail_is_whole, seeded};
use crate::inspect::{column, kill_9};
use crate::support::{Env, Ran, eventually};

const INSIDE: &str = "FAULT_IN_NAMESPACE";

/// Runs the calling test again, in a process that may mount.
fn with_own_mounts(test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        return test();
    }
    let mut again = Command::new("unshare");
    again.args(["--user", "--map-root-user", "--mount"]).arg(std::env::current_exe().unwrap()).env(INSIDE, "1");
    Ran::of(again.args(["--exact", std::thread::current().name().unwrap()])).exits(0).has("1 passed");
}

struct Disk(PathBuf);

impl Disk {
    fn mount(folder: &Path) -> Self {
        fs::create_dir_all(folder).unwrap();
        Ran::of(Command::new("mount").args(["-t", "tmpfs", "-o", "size=16m", "tmpfs"]).arg(folder)).exits(0);
        Self(folder.to_owned())
    }

    fn fill(&self, but_for_bytes: u64) {
        let mut filler = File::options().create(true).append(true).open(self.0.join("filler")).unwrap();
        while filler.write_all(&[1; 1 << 16]).is_ok() {}
        filler.set_len(filler.metadata().unwrap().len().saturating_sub(but_for_bytes)).unwrap();
    }

    fn free(&self) {
        fs::remove_file(self.0.join("filler")).unwrap();
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

/// Its data folder is a small disk. The browsers' profiles are not on it.
fn on_small_disk(test: impl FnOnce(&Env, &Disk)) {
    struct Stopping<'a>(&'a Env);
    impl Drop for Stopping<'_> {
        fn drop(&mut self) {
            self.0.run("kill --force");
        }
    }
    with_own_mounts(|| {
        let env = Env::new();
        let (disk, _before_the_disk_goes) = (Disk::mount(&env.home()), Stopping(&env));
        fs::create_dir(env.root.join("browsers")).unwrap();
        std::os::unix::fs::symlink(env.root.join("browsers"), env.home().join("browsers")).unwrap();
        test(&env, &disk);
    });
}

/// False if it failed, which it must do by naming the disk.
#[track_caller]
fn succeeds(env: &Env, line: &str) -> bool {
    let ran = env.run(line);
    ran.code == 0 || ran.exits(3).has("No space left on device").code == 0
}

#[test]
fn a_full_disk_fails_commands_whole_and_freeing_it_is_the_only_cure_needed() {
    on_small_disk(|env, disk| {
        let (mut dice, rounds) = seeded(8);
        env.git("init");
        env.ok("enable");
        let (mut kept, mut refusals) = (BTreeSet::new(), 0);
        for round in 0..rounds {
            disk.fill(dice.u64(..4) * 4096 * dice.u64(..8));
            for n in 0..6 {
                let text = format!("{round}-{n} {}", "word ".repeat(dice.usize(1..700))).trim().to_owned();
                match dice.u8(..12) {
                    0 if succeeds(env, "reset --yes") => kept.clear(),
                    1 => drop(succeeds(env, "log rebuild")),
                    2 => drop(env.ok("kill")),
                    3 => {
                        let status = env.run("--json status");
                        (status.code == 0).then(|| kill_9(&status.json()["daemon"]["pid"]));
                    }
                    _ if succeeds(env, &format!("capture '{text}'")) => drop(kept.insert(text)),
                    _ => refusals += 1,
                }
            }
            disk.free();
            let recalled = env.recalled("--limit 100000");
            assert!(
                BTreeSet::from_iter(recalled.iter()) == BTreeSet::from_iter(&kept),
                "round {round}: {} of {}",
                recalled.len(),
                kept.len()
            );
            env.ok("log verify");
            // A long run must not fill the disk by itself.
            if round % 20 == 19 {
                env.ok("kill");
                ["log", "backups"].iter().for_each(|name| drop(fs::remove_dir_all(env.home().join(name))));
                env.ok("enable");
                kept.clear();
            }
        }
        assert!(refusals > 0, "the disk was never full");
    });
}

#[test]
fn a_session_outlives_a_full_disk_and_one_that_ended_on_it_is_incomplete() {
    on_small_disk(|env, disk| {
        env.ok(&format!("start --headless --url {}", env.site.page("/", "<button>Pay</button>")));
        let folder = PathBuf::from(env.json("status")["folder"].as_str().unwrap());
        // Ever shorter notes leave no room in the log's last page.
        let fill = || {
            disk.fill(0);
            [3000, 300, 1].iter().for_each(|length| while succeeds(env, &format!("note {}", "x".repeat(*length))) {});
        };
        fill();
        disk.free();
        env.ok("click --label Pay");
        env.ok("check --text Pay");
        fill();
        assert!(!succeeds(env, "stop"));
        disk.free();
        eventually("the run to end", || column(&env.json("runs list")["runs"], "result") == ["incomplete"]);
        env.ok("events --run last").has("stop: the log could not be written");
        assert_trail_is_whole(env, &folder);
    });
}

#[test]
fn a_run_folder_catches_up_once_its_disk_has_room() {
    with_own_mounts(|| {
        let env = Env::new();
        let disk = Disk::mount(&env.project.join(".reverie"));
        env.ok(&format!("start --headless --url {}", env.site.page("/", "Hello")));
        let folder = PathBuf::from(env.json("status")["folder"].as_str().unwrap());
        disk.fill(0);
        env.ok(&format!("note {}", "x".repeat(5000)));
        env.ok("stop");
        env.ok("logs").has("No space left on device");
        disk.free();
        assert_trail_is_whole(&env, &folder);
    });
}

#[test]
fn a_repair_with_no_room_leaves_the_log_as_it_was() {
    on_small_disk(|env, disk| {
        env.git("init");
        env.ok("enable");
        env.capture("'Prices are whole cents'");
        env.ok("kill");
        let segment = env.home().join("log/0000000000000001.seg");
        let mut bytes = fs::read(&segment).unwrap();
        bytes[0] ^= 1;
        fs::write(&segment, &bytes).unwrap();
        fs::remove_dir_all(env.home().join("sled")).unwrap();
        disk.fill(0);
        assert!(!succeeds(env, "log repair"));
        assert_eq!(fs::read(&segment).unwrap(), bytes);
        disk.free();
        env.ok("log repair").lacks("lost");
        assert_eq!(env.recalled(""), ["Prices are whole cents"]);
    });
}
