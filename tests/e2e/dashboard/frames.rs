//! That a frame is of its own action is judged by its pixels.

use serde_json::{Value, json};

use crate::support::{Env, Viewer};

/// Each button turns from red to green, and its page from white to black or back.
const BUTTON: &str =
    "<style>button { width: 60px; height: 30px; border: 0; background: red; color: transparent }</style>
    <script>onclick = ({ target }) => {
        target.style.background = 'lime';
        const { style } = top.document.documentElement;
        style.background = style.background === 'black' ? 'white' : 'black';
    }</script>";

/// The colour at the middle of the mark, if there is one, and in a corner of the picture.
pub const COLOURS: &str = "(async () => {
    const [image, mark] = ['.view img', '.view .target'].map((part) => document.querySelector(part));
    if (!image) return null;
    // The next frame of a live picture would abort its decoding.
    const still = image.matches('.live') ? image.cloneNode() : image;
    await still.decode();
    const { naturalWidth: width, naturalHeight: height } = still;
    const canvas = new OffscreenCanvas(width, height).getContext('2d');
    canvas.drawImage(still, 0, 0);
    const at = (x, y) => [...canvas.getImageData(x * width, y * height, 1, 1).data].slice(0, 3).map((c) => +(c > 127)).join('');
    const [box, whole] = [mark, image].map((each) => each?.getBoundingClientRect());
    const middle = box && at((box.x + box.width / 2 - whole.x) / whole.width, (box.y + box.height / 2 - whole.y) / whole.height);
    return [middle ?? null, at(0.9, 0.5)];
})()";

fn before_and_after(viewer: &Viewer) -> Value {
    viewer.ok("press ArrowRight");
    let look = |side| (viewer.ok(&format!("click --selector '[data-key={side}]'")), viewer.eval(COLOURS)).1;
    json!([look("Before"), look("After")])
}

fn page(env: &Env) -> String {
    env.site.page("/inner", &format!("{BUTTON}<p style='height: 40px'></p><button>Framed</button>"));
    let far = "<div style='height: 3000px'></div><button style='margin-left: 300px'>Far</button>";
    env.site.page("/", &format!("{BUTTON}<button>Near</button>{far}<iframe src=/inner style='margin: 50px'></iframe>"))
}

#[test]
fn each_action_of_a_replay_has_its_own_frames_and_its_target_marked_after_scrolling() {
    let env = Env::new();
    env.write(
        "colours.md",
        "# Colours\n\n## Steps\n1. Click Near, click Far and click Framed. Check that the title is 'Test'.\n",
    );
    env.ok(&format!("test colours.md --url {}", page(&env)));
    env.ok("replay last");
    let viewer = Viewer::at(&env, &format!("{}#/run/last", env.dashboard("ui")));
    viewer.sees("Timeline");
    let (red, white, black) = ("100", "111", "000");
    for (before, after) in [(white, black), (black, white), (white, black)] {
        assert_eq!(before_and_after(&viewer), json!([[red, before], [null, after]]));
        viewer.sees("The recording, with no model");
    }
}

#[test]
fn a_page_that_changed_by_itself_is_pictured_anew_before_a_command() {
    let env = Env::new();
    let shift = "<script>const poll = setInterval(async () => {
        if (!(await fetch('/go')).ok) return;
        clearInterval(poll);
        document.querySelector('button').style.margin = '200px';
        document.documentElement.style.background = 'black';
    }, 100)</script>";
    env.ok(&format!("start --headless --url {}", env.site.page("/", &format!("{BUTTON}<button>Near</button>{shift}"))));
    crate::support::eventually("the first frame", || env.ok("runs show last").text.contains("\nframe "));
    env.site.page("/go", "");
    env.ok("wait --selector '[style*=margin]' --timeout 30");
    env.ok("click --label Near");
    env.ok("stop");
    let viewer = Viewer::at(&env, &format!("{}#/run/last", env.dashboard("ui")));
    viewer.sees("Timeline");
    assert_eq!(before_and_after(&viewer), json!([["100", "000"], [null, "111"]]));
}

#[test]
fn an_action_with_no_frame_is_never_given_another() {
    let env = Env::new();
    env.write("colours.md", "# Colours\n\n## Steps\n1. Click Near and click Far. Check that the page shows 'Gone'.\n");
    env.run(&format!("test colours.md --few-frames --timeout 2 --url {}", page(&env))).exits(1);
    let viewer = Viewer::at(&env, &format!("{}#/run/last", env.dashboard("ui")));
    viewer.sees("Step 1 failed");
    assert_eq!(viewer.eval(COLOURS), json!([null, "111"]));
    viewer.ok("press ArrowLeft");
    viewer.ok("press ArrowLeft");
    viewer.ok("click --selector '[data-key=Before]'");
    viewer.sees("No frame before this action");
    assert_eq!(viewer.eval(COLOURS), Value::Null);
}

#[test]
fn past_their_budget_no_frames_are_taken_and_none_are_deleted() {
    let env = Env::new();
    let spec = format!(
        "---\nurl: {}\n---\n# Look\n## Steps\n1. Click Go. Check that the page shows 'Go'.\n",
        env.site.page("/", "<button>Go</button>")
    );
    env.write("look.md", spec);
    let frames = || env.ok("events --all").text.matches(" frame ").count();
    env.ok("test look.md");
    let (taken, held) = (frames(), env.json("status")["frames"]["bytes"].clone());
    assert!(taken > 0 && held.as_u64() > Some(0));

    env.write(".reverie/config.toml", "frame_budget_mb = 0");
    env.ok("test look.md");
    env.ok("status").has("frames: 0 of 0 MB; no more are taken");
    assert_eq!((frames(), &env.json("status")["frames"]["bytes"]), (taken, &held));
    env.ok(&format!("runs delete {}", env.json("runs list")["runs"][0]["id"].as_str().unwrap()));
    assert_eq!(env.json("status")["frames"]["bytes"], 0);
}
