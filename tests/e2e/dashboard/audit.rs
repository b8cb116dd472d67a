use crate::support::{Env, Viewer};

#[test]
fn actions_and_refusals_are_listed_as_they_happen_and_a_denied_page_is_not_cast() {
    let env =
        Env::with_page("<button>&lt;i>Pay</button><p id=out><script>setInterval(() => out.innerText++, 200)</script>");
    let viewer = Viewer::at(&env, &env.dashboard("watch"));
    viewer.until("document.querySelector('img.live')?.naturalWidth");
    env.ok("click --label Pay");
    env.ok("policy deny 127.0.0.1");
    viewer.until("!document.querySelector('img.live')");

    viewer.ok("press 4");
    viewer.until("document.querySelector('table')?.innerText.includes('<i>Pay')");
    env.run("press Enter").exits(2);
    viewer.until("document.querySelector('table .tag')?.innerText === 'refused'");
    viewer.ok("press d");
    viewer.until("location.hash.includes('denied') && !document.querySelector('table').innerText.includes('Pay')");
}
