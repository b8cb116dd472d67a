//! The pages of `tests/sites/hard-pages`. Each tells the site what really happened, and the tests believe only that.

use crate::support::{Env, Person, Ran, eventually};

struct Pages {
    person: Option<Person>,
    env: Env,
}

impl std::ops::Deref for Pages {
    type Target = Env;

    fn deref(&self) -> &Env {
        &self.env
    }
}

impl Pages {
    fn new() -> Self {
        if !super::IN_PERSONS_BROWSER {
            return Self { person: None, env: Env::with_page("") };
        }
        let env = Env::new();
        let person = Some(Person::at(&env, "profile"));
        env.ok(&format!("open {}", env.site.page("/", "")));
        Self { person, env }
    }

    /// Opens the page and observes it, and then springs its trap.
    fn open(&self, name: &str) -> Ran {
        self.ok(&format!("goto /t/{name}.html"));
        let seen = self.ok("observe");
        self.ok("eval 'window.arm?.()'");
        seen
    }

    fn click(&self, name: &str, parts: &[&str], flags: &str) -> Ran {
        self.run(&format!("click {} {flags}", self.open(name).ref_of(parts)))
    }
}

#[test]
fn a_covered_control_is_an_error_that_names_the_cover() {
    let pages = Pages::new();
    pages.click("covered", &["Pay"], "--timeout 0.3").exits(3).has("is covered by div#cookie");
    pages.click("iframe-covered", &["Pay"], "--timeout 0.3").exits(3).has("is covered by div \"Cookies\"");
    pages.site.saw(&[]);
}

#[test]
fn a_click_waits_until_it_can_hit_its_target() {
    let pages = Pages::new();
    for name in ["covered-temp", "late", "moving", "sticky", "wrapped"] {
        pages.click(name, &["Pay"], "--timeout 10").exits(0);
        pages.site.saw(&["target"]);
    }
}

#[test]
fn disabled_and_invisible_controls_are_errors() {
    let pages = Pages::new();
    pages.click("disabled", &["Pay"], "--timeout 0.2").exits(3).has("is disabled");
    pages.run("fill --label Code --text new --timeout 0.2").exits(3).has("is read-only");
    pages.ok("check --field Code --value old");
    pages.open("invisible").lacks("Ghost").lacks("Gone").has("Real");
    pages.run("click --selector '#g' --timeout 0.2").exits(3).has("is not visible");
    pages.site.saw(&[]);
}

#[test]
fn a_ref_follows_a_redrawn_control_but_not_a_recycled_one() {
    let pages = Pages::new();
    pages.click("rerender", &["Delete", "Bob"], "").exits(0);
    pages.click("rerender-same", &["Pay"], "").exits(0);
    pages.click("recycled", &["Delete Ann"], "").exits(2).has("is now button \"Delete Bob\"");
    pages.site.saw(&["Bob", "target"]);
}

#[test]
fn several_matches_are_refused_with_their_rows() {
    let pages = Pages::new();
    pages.open("dup");
    let refusal = pages.run("click --selector .del").exits(2).has("in \"Ann\"");
    pages.ok(&format!("click {}", refusal.ref_of(&["in \"Bob\""])));
    pages.ok("click --label Delete --within Ann");
    pages.site.saw(&["Bob", "Ann"]);
}

#[test]
fn shadow_roots_frames_and_listeners_are_seen_and_clicked() {
    let pages = Pages::new();
    for name in ["shadow-open", "shadow-closed", "iframe-same", "iframe-cross", "iframe-nested", "divclick"] {
        pages.click(name, &["\"Pay\""], "").exits(0);
        pages.site.saw(&["target"]);
    }
}

#[test]
fn a_filled_field_holds_exactly_the_value() {
    let pages = Pages::new();
    for (name, label, text, hit) in [
        ("editable", "Body", "new text", "new text"),
        ("react", "Name", "Ada", "[Ada]"),
        ("react", "Name", "", "[]"),
        ("date", "When", "2031-12-25", "[2031-12-25]"),
        ("override", "Name", "Ada", "Ada"),
        ("csp", "Name", "Ada", "Ada"),
    ] {
        pages.ok(&format!("fill {} --text '{text}'", pages.open(name).ref_of(&[label])));
        pages.ok("click --label Save");
        pages.site.saw(&[hit]);
    }
    pages.open("maxlen");
    pages.run("fill --label Code --text 123456").exits(3).has("kept \"1234");
}

#[test]
fn a_missing_option_lists_the_others() {
    let pages = Pages::new();
    pages.open("select");
    pages.ok("select --label Size --option Large");
    pages.run("select --label Size --option Huge --timeout 0.2").exits(2).has("\"Small\", \"Large\"");
    pages.ok("click --label Save");
    pages.site.saw(&["Large"]);
}

#[test]
fn the_reply_already_shows_what_the_click_led_to() {
    let pages = Pages::new();
    let pear = pages.click("dropdown", &["Fruit"], "").ref_of(&["option \"Pear\""]);
    pages.ok(&format!("click {pear}"));
    pages.click("spa", &["Save"], "").has("Saved OK");
    pages.click("slownav", &["Next"], "").has("/slow?ms=800 \"Slow\" (HTTP 200)").has("Arrived");
    pages.open("hover");
    pages.ok(&format!("click {}", pages.ok("hover --label Account").ref_of(&["Logout"])));
    pages.site.saw(&["Pear", "target"]);
}

#[test]
fn a_dialog_is_quoted_and_stays_open_until_answered() {
    let pages = Pages::new();
    pages.click("dialogs", &["Alert"], "").exits(0).has("alert dialog \"Card declined\"");
    pages.run("observe").exits(2).has("Card declined");
    pages.ok("dialog accept");
    pages.ok("click --label Confirm");
    pages.ok("dialog --dismiss");
    pages.ok("click --label Prompt");
    pages.ok("dialog accept --text Ada");
    pages.site.saw(&["alerted", "confirm:false", "prompt:Ada"]);

    pages.click("beforeunload", &["Edit"], "");
    pages.ok("click --label Leave").has("beforeunload dialog");
    pages.ok("dialog dismiss").lacks("inner.html");
    pages.ok("goto /t/inner.html").has("beforeunload dialog");
    pages.ok("dialog accept").has("inner.html");
}

#[test]
fn tabs_downloads_and_uploads_are_named_and_arrive() {
    let pages = Pages::new();
    pages.click("popup", &["Login"], "").has("new tab 2 http").has("inner.html");
    let saved = pages.click("download", &["Export"], "--json").json()["downloads"][0].as_str().unwrap().to_owned();
    assert!(saved.ends_with("downloads/file.csv") && std::fs::read_to_string(saved).unwrap().contains("Tea"));
    pages.write("note.txt", "hello");
    pages.ok(&format!("upload {} --file note.txt", pages.open("upload").ref_of(&["Attach"])));
    pages.site.saw(&["note.txt:5"]);
}

#[test]
fn inner_panes_scroll() {
    let pages = Pages::new();
    pages.click("scroll", &["Row 55"], "").exits(0);
    pages.open("infinite");
    pages.ok("scroll --by 0,2000").has("scrolled to").has("Row 29");
    pages.site.saw(&["row55", "loaded"]);
}

#[test]
fn a_long_poll_is_not_waited_for() {
    let pages = Pages::new();
    pages.click("longpoll", &["Pay"], "").exits(0).lacks("still waiting");
    pages.site.saw(&["target"]);
}

#[test]
fn a_password_is_in_no_output_or_file() {
    let pages = Pages::new();
    pages.ok(&format!("fill {} --text Zq9Vx7-hunter", pages.open("password").ref_of(&["Password"]))).lacks("Zq9");
    pages.ok("observe").has("password filled").lacks("Zq9");
    assert!(crate::inspect::files_holding(&pages.root, "Zq9Vx7").is_empty());
}

#[test]
fn goto_recovers_a_hung_or_crashed_tab() {
    let pages = Pages::new();
    pages.click("hung", &["Hang"], "--timeout 1").exits(3).has("not responding");
    pages.run("observe --timeout 1").exits(3).has("next: reverie goto");
    pages.ok("status");
    pages.click("inner", &["Pay"], "").exits(0);
    match &pages.person {
        // In a person's browser, `cdp` may not.
        Some(person) => {
            person.tab("inner.html").crash();
            eventually("the crash", || pages.run("observe").text.contains("crashed"));
        }
        None => drop(pages.run("cdp Page.crash").exits(3).has("crashed")),
    }
    pages.click("inner", &["Pay"], "").exits(0);
    pages.site.saw(&["target", "target"]);
}
