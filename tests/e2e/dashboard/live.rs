use std::process::Stdio;

use super::frames::COLOURS;
use crate::support::{Env, Ran, Viewer, eventually};

#[test]
fn events_and_the_picture_are_pushed_and_resume_after_a_restart() {
    let env = Env::with_page("<button onclick=\"document.body.style.background = 'blue'\">Paint</button>");
    let viewer = Viewer::at(&env, &env.dashboard("watch"));
    viewer.until("document.querySelector('img.live')?.naturalWidth");
    viewer.eval("window.isSamePage = true");
    env.ok("click --label Paint");
    viewer.sees("Click button \"Paint\"");
    eventually("the picture to turn blue", || viewer.eval(COLOURS)[1] == "001");

    eventually("a restart", || env.run("restart").code == 0);
    env.ok("say 'Said while the page was away'");
    viewer.sees("Said while the page was away");
    let rows =
        viewer.eval("[...document.querySelectorAll('.row')].filter((row) => /Paint|away/.test(row.title)).length");
    assert_eq!((rows, viewer.eval("window.isSamePage")), (2.into(), true.into()));
    env.ok("goto 'data:text/html,<body bgcolor=red>'");
    eventually("the picture to turn red", || viewer.eval(COLOURS)[1] == "100");

    env.ok("stop");
    viewer
        .until("!document.querySelector('img.live') && document.querySelector('.headline .pill').innerText === 'Done'");
}

#[test]
fn buttons_answer_a_question_take_a_suggestion_and_stop_the_pilot() {
    let env = Env::with_page("<button onclick=hit('saved')>Save</button><button onclick=hit('left')>Leave</button>");
    let viewer = Viewer::at(&env, &env.dashboard("watch"));
    let asking = env.command("ask 'Which <b>size</b>?' --choices Small,Large").stdout(Stdio::piped()).spawn().unwrap();
    viewer.sees("The session waits for your answer");
    viewer.ok("text --selector .banner").has("Which <b>size</b>?");
    viewer.ok("click --label Large");
    Ran { code: 0, text: String::from_utf8(asking.wait_with_output().unwrap().stdout).unwrap() }.has("Large");

    env.ok("suggest --goal 'Click Leave'");
    viewer.ok("click --label Reject --timeout 60");
    viewer.sees("Rejected");
    env.ok("suggest --goal 'Click Save'");
    viewer.ok("click --label Accept --timeout 60");
    env.site.saw(&["saved"]);
    viewer.ok("click --selector '.row[title^=Click]' --timeout 60");
    viewer.ok("text --selector .detail").has("built-in engine").has("100%");
    viewer.ok("press l");

    env.write("slow.md", format!("# Slow\n\n## Steps\n{}1. Click Leave.\n", "1. Wait 3 seconds.\n".repeat(25)));
    env.ok("spec slow.md");
    env.ok("pilot");
    viewer.ok("click --label 'Stop the pilot' --timeout 60");
    viewer.sees("interrupted");
    env.site.saw(&[]);
}

#[test]
fn start_opens_the_dashboard_in_the_browser_that_the_caller_names() {
    use std::os::unix::fs::PermissionsExt;

    let env = Env::new();
    let browser = env.write("browser", "#!/bin/sh\necho \"$1\" > opened\n");
    std::fs::set_permissions(&browser, std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut start = env.command("--json start --headless --ui --url about:blank");
    let started = Ran::of(start.env("BROWSER", browser).env("REVERIE_UI_PORT", "0")).exits(0).json();
    let address = env.dashboard("watch");
    assert_eq!(started["dashboard"], address);
    let opened = || std::fs::read_to_string(env.project.join("opened")).unwrap_or_default();
    eventually("the browser to be opened", || opened().trim() == address);
}
