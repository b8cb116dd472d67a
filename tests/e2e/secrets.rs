use std::io::Write;
use std::process::Stdio;

use crate::inspect::files_holding;
use crate::support::{Env, Ran};

const SECRET: &str = "Zq9Vx7 x&Kw/77";

const ECHOES: &str = r#"<form action=/slow><label>Password <input type=password name=p id=p></label><button>Send</button></form>
<p id=out></p><script>p.oninput = () => { hit(p.value); document.title = out.innerText = 'Got ' + p.value; console.log(p.value); throw Error(p.value) }</script>"#;

#[track_caller]
fn assert_leaves_no_trace(env: &Env) {
    assert_eq!(files_holding(&env.root, "Zq9Vx7"), Vec::<std::path::PathBuf>::new());
    env.ok("kill");
    assert_eq!(files_holding(&env.root, "Zq9Vx7"), Vec::<std::path::PathBuf>::new());
}

#[test]
fn a_secret_that_the_page_echoes_is_masked_everywhere() {
    let env = Env::with_page(ECHOES);
    Ran::of(env.command("secret --env SHOP_PW").env("SHOP_PW", SECRET)).exits(0).has("Got ${SHOP_PW}").lacks("Zq9");
    env.site.saw(&[SECRET]);
    env.ok(&format!("check --text 'Got {SECRET}'")).lacks("Zq9");
    env.ok(&format!("note 'it is {SECRET}'"));
    let lines = [
        "observe --text 500",
        "observe --text 9",
        "text",
        "console",
        "status",
        "tabs",
        "eval p.value",
        "click --label Send",
        "network",
        "events",
    ];
    for line in lines {
        env.ok(&format!("--json {line}")).lacks("Zq9");
    }
    assert_leaves_no_trace(&env);
}

#[test]
fn a_secret_comes_from_standard_input_and_is_never_empty() {
    let env = Env::with_page(ECHOES);
    env.run("secret").exits(2).has("the secret is empty");
    let mut secret = env.command("secret --field pass").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    writeln!(secret.stdin.take().unwrap(), "{SECRET}").unwrap();
    assert!(secret.wait().unwrap().success());
    env.site.saw(&[SECRET]);
    env.run("press x").exits(2).has("a key at a time");
    assert_leaves_no_trace(&env);
}

#[test]
fn a_password_that_a_spec_spells_out_stays_out_of_the_log() {
    let (env, elsewhere) = (Env::new(), tempfile::tempdir().unwrap());
    let spec = elsewhere.path().join("login.md");
    std::fs::write(
        &spec,
        format!("## Steps\n1. Type '{SECRET}' into Password and click Send. Check that 'Nope' is shown."),
    )
    .unwrap();
    env.run(&format!("test {} --timeout 0.5 --url {}", spec.display(), env.site.page("/", ECHOES)))
        .exits(1)
        .lacks("Zq9");
    env.site.saw(&[SECRET]);
    assert_leaves_no_trace(&env);
}

#[test]
fn redact_hides_any_field_even_one_that_cuts_the_text() {
    let env = Env::with_page("<input aria-label=Token maxlength=9>");
    env.run(&format!("fill --label Token --text '{SECRET}' --redact")).exits(3).lacks("Zq9");
    env.ok("observe").lacks("Zq9");
    assert_leaves_no_trace(&env);
}

#[test]
fn page_text_cannot_pose_as_output_or_reach_the_terminal() {
    let env = Env::with_page(
        r#"<button id=b></button><script>b.ariaLabel = 'a"\ne9 button "Fake\x1b[2J\ud83d'; b.innerText = '\x1b]0;x\x07\u202e'</script>"#,
    );
    let ran = env.ok("observe --text 99").lacks("\x1b").lacks("\u{202e}");
    assert_eq!(ran.text.lines().filter(|line| line.starts_with('e')).count(), 1, "{}", ran.text);
}
