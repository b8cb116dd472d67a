//! The same commands in a browser that reverie launched, and in a person's own through the extension.

use std::time::{Duration, Instant};

use crate::support::{Env, Person, Ran};
use crate::{SMALL_PAGE, medians, millis};

pub fn run() {
    let sides = [Env::with_page(SMALL_PAGE), Env::new()];
    let _person = Person::at(&sides[1], "profile");
    sides[1].ok(&format!("open {}", sides[1].site.page("/", SMALL_PAGE)));
    std::thread::sleep(Duration::from_secs(2));
    let times = medians(&sides, 61, |env| {
        let timed = |line: &str| {
            // Otherwise each command would pay for drawing what the one before it did.
            std::thread::sleep(Duration::from_millis(50));
            let (mut command, began) = (env.command(line), Instant::now());
            millis((Ran::of(&mut command), began.elapsed()))
        };
        let seen = env.ok("observe");
        let fill = format!("fill {} --text {}", seen.ref_of(&["Name"]), fastrand::u32(..));
        [timed("observe"), timed(&format!("click {}", seen.ref_of(&["Add"]))), timed(&fill)]
    });
    sides.iter().for_each(|env| drop(env.ok("check --text 61")));
    for (name, [pipe, extension]) in ["look", "click", "fill"].into_iter().zip(times) {
        println!(
            "{name} over the extension: {extension:.1} ms, {:.2}x the {pipe:.1} ms over the pipe",
            extension / pipe
        );
    }
}
