use crate::support::Env;

#[test]
fn text_that_nobody_can_see_is_left_out() {
    let env = Env::with_page(
        r#"<p>Sh<b>own</b> one</p><p style="display:none">no1</p><p style="visibility:hidden">no2 <b style="visibility:visible">Shown two</b></p>
        <p style="opacity:0">no3</p><p style="position:absolute;left:-9999px">no4</p><p style="font-size:0">no5</p><p style="color:transparent">no6</p>
        <span style="position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)">no7</span>
        <div style="height:0;overflow:hidden"><p>no8</p><button>no9</button><p style="position:fixed;top:0;right:0">Shown three</p></div>
        <details><summary>Shown four</summary>no10</details><div style="position:fixed;left:100%;top:0"><a href=/>no11</a></div>
        <textarea aria-label=Notes>typed</textarea><noscript>no12</noscript><p style="margin-top:3000px">Shown five</p>"#,
    );
    assert_eq!(env.ok("text").text, "Shown one\nShown two\nShown three\nShown four\nShown five\n");
    env.ok("observe").lacks("no").has("value=\"typed\"");
}

#[test]
fn controls_have_their_accessible_names_states_and_types() {
    let env = Env::with_page(
        r#"<h2>Profile</h2><div role=alert>Card declined</div><span id=l>Nick</span><input aria-labelledby=l value=ada>
        <table><tr><td>Town<td><input name=town></table><input type=checkbox checked> Remember me<br>
        <input type=range aria-label=Volume><input type=color aria-label=Tint><input type=file aria-label=Photo>
        <a href=/><img alt=Home src=data:,></a><button><svg width=9 height=9><title>Close</title></svg></button>
        <fieldset disabled><button>Later</button></fieldset><button aria-expanded=false>More</button><span style="cursor:pointer">Help</span>"#,
    );
    let expected = r##"e1 heading "Profile"
e2 alert "Card declined"
e3 textbox "Nick" value="ada"
e4 textbox "Town"
e5 checkbox "Remember me" checked
e6 slider "Volume" range value="50"
e7 textbox "Tint" color value="#000000"
e8 button "Photo" file
e9 link "Home"
e10 button "Close"
e11 button "Later" disabled
e12 button "More" collapsed
e13 clickable "Help"
"##;
    env.ok("observe").has(expected);
}

#[test]
fn a_large_page_is_bounded_and_grep_reaches_all_of_it() {
    let rows: String =
        (0..3000).map(|n| format!("<tr><td>Item {n}<td><button onclick=hit({n})>Buy</button>")).collect();
    let env = Env::with_page(&format!("<table>{rows}</table>"));
    let first = env.ok("observe").has("more; use --grep");
    assert!(first.text.len() < 6000);
    env.ok(&format!("click {}", env.ok("observe --grep 'ITEM 2999|nothing'").ref_of(&["in \"Item 2999\""])));
    env.ok("check --text 'Item 2998' --rows 3000");
    env.ok(&format!("click {}", first.ref_of(&["\"Item 0\""])));
    env.site.saw(&["2999", "0"]);
}

#[test]
fn a_modal_comes_first_and_wins_over_what_it_covers() {
    let env = Env::with_page(
        "<button onclick=d.showModal()>Delete</button><dialog id=d><h2>Sure?</h2><button onclick=hit('inner')>Delete</button></dialog>",
    );
    env.ok("click --label Delete").has("dialog \"Sure?\"");
    let seen = env.ok("observe").has("behind-modal");
    assert!(seen.text.lines().nth(1).unwrap().contains("dialog"), "{}", seen.text);
    env.ok("click --label Delete");
    env.site.saw(&["inner"]);
}

#[test]
fn twins_in_cards_and_sections_are_told_apart() {
    let card = |name| {
        format!(
            "<div class=card><h3>{name}</h3><div class=foot><span>$5</span><button onclick=hit('{name}')>Add</button></div></div>"
        )
    };
    let section = |name| format!("<h2>{name}</h2><p><label>Street <input oninput=hit('{name}')></label>");
    let env = Env::with_page(&[card("Tea"), card("Coffee"), section("Billing"), section("Shipping")].concat());
    env.ok("observe").has("button \"Add\" in \"Coffee | $5\"").has("textbox \"Street\" in \"Shipping\"");
    env.ok("click --label Add --within Tea");
    env.ok("fill --label Street --within Shipping --text x");
    env.site.saw(&["Tea", "Shipping"]);
}

#[test]
fn closed_roots_are_read_with_their_slots_and_hidden_frames_are_not() {
    let env = Env::with_page(
        r#"<x-card><template shadowrootmode=closed><p>Inside</p><button onclick=hit('slotted')><slot></slot></button></template>Go on</x-card>
        <iframe hidden src=/t/inner.html></iframe><iframe srcdoc="<p>Framed" sandbox></iframe>"#,
    );
    env.ok("check --text Inside --text Framed --absent Pay");
    env.ok("click --label 'Go on'");
    env.site.saw(&["slotted"]);
}

#[test]
fn console_network_and_screenshots_can_be_read() {
    let env = Env::with_page(
        "<p style='height:3000px'>Tall<script>console.warn('low', {stock: 1}); console.log('fine'); fetch('/slow?status=503')</script>",
    );
    env.ok("console --level warn").has("warn \"low {stock: 1}\"").lacks("fine");
    env.ok("console --since 0").lacks("low");
    env.ok("network --url 'slow*503'").has("503 GET").lacks("hit.js");
    env.ok("screenshot --full --out shots/all.png");
    let png = std::fs::read(env.project.join("shots/all.png")).unwrap();
    assert!(u32::from_be_bytes(png[20..24].try_into().unwrap()) > 3000);
    env.ok("screenshot view.jpg");
    assert!(std::fs::read(env.project.join("view.jpg")).unwrap().starts_with(b"\xff\xd8"));
}

#[test]
fn widgets_are_listed_once_and_slides_out_of_sight_not_at_all() {
    let env = Env::with_page(
        r#"<div style="width:200px;overflow:hidden"><div style="display:flex;width:400px"><p style="width:200px">First<p style="width:200px">Second</div></div>
        <x-button style="cursor:pointer"><template shadowrootmode=open><button><slot></slot></button></template>Send</x-button>
        <label for=c>Country</label><select id=c hidden></select><span><span role=combobox>Peru</span></span>"#,
    );
    env.ok("observe --text 99")
        .has("First")
        .lacks("Second")
        .lacks("clickable")
        .has("combobox \"Country\" value=\"Peru\"");
}

#[test]
fn a_large_page_is_read_afresh_when_only_its_style_changed() {
    let env = Env::with_page(&format!(
        "<style>#late {{ visibility: hidden }}</style><button id=late>Late</button>{}",
        "<p>Some <b>words</b>".repeat(8000)
    ));
    env.ok("eval 'setTimeout(() => document.styleSheets[0].deleteRule(0), 1000)'");
    crate::support::eventually("the button", || env.ok("observe").text.contains("Late"));
}

#[test]
fn frames_and_closed_roots_are_read_however_many_empty_elements_stand_before_them() {
    let env = Env::with_page("");
    let icons = "<x-icon></x-icon>".repeat(2000);
    let closed = "<div><template shadowrootmode=closed>Card declined</template></div>";
    let page = env.site.page("/icons", &format!("{icons}<iframe srcdoc='<button>Pay</button>'></iframe>{closed}"));
    env.ok(&format!("goto {page}"));
    env.ok("observe").has("button \"Pay\"");
    env.run("check --absent declined").exits(1).has("Card declined");
}

#[test]
fn a_page_in_an_object_or_an_embed_is_read_as_a_frame() {
    let env = Env::with_page("");
    env.site.page("/card", "Card declined <button onclick=hit('paid')>Pay</button>");
    for holder in ["<object data=/card></object>", "<embed type=text/html src=/card>"] {
        env.ok(&format!("goto {}", env.site.page("/shop", holder)));
        env.ok("check --text declined");
        env.ok("click --label Pay");
        env.site.saw(&["paid"]);
    }
}

#[test]
fn a_button_with_no_caption_is_not_called_submit() {
    let env = Env::with_page(
        "<input type=button title=Delete><input type=image title=Search><input type=submit title=Send onclick=hit('sent')>",
    );
    env.ok("observe").has("button \"Delete\"").has("button \"Search\"");
    env.ok("click --label Submit");
    env.site.saw(&["sent"]);
}

#[test]
fn a_greek_name_is_found_in_capitals_and_in_lower_case() {
    let env = Env::with_page("<button onclick=hit('in')>ΕΙΣΟΔΟΣ</button>");
    env.ok("click --label ΕΙΣΟΔΟΣ");
    env.ok("click --label εισοδος");
    env.site.saw(&["in", "in"]);
}

#[test]
fn highlighted_code_keeps_its_lines() {
    let env = Env::with_page("<pre><b>a = 1</b>\n<b>b = 2</b></pre><p><b>one</b>\n<b>line</b>");
    env.ok("text").has("a = 1\nb = 2\none line");
}

#[test]
fn a_label_that_is_tied_to_another_field_names_that_one() {
    let env = Env::with_page("<label for=a>Town</label><input id=a value=1><label>Zip <input id=b value=2></label>");
    env.ok("check --field Town --value 1");
    env.ok("eval 'document.querySelector(\"label\").htmlFor = \"b\"'");
    env.ok("check --field 'Town Zip' --value 2");
}

#[test]
fn a_form_or_a_section_that_begins_with_an_inline_element_holds_all_that_follows() {
    let env = Env::with_page(
        "<form aria-label=Billing><label>Zip <input></label><button type=button onclick=hit('billing')>Save</button></form>\
         <h2><span>Tea</span></h2><p>Too hot</p><button onclick=hit('tea')>Save</button>\
         <h2><span>Milk</span></h2><p>Cold</p><button>Save</button>",
    );
    env.ok("click --label Save --within Billing");
    env.ok("click --label Save --within Tea");
    env.site.saw(&["billing", "tea"]);
    env.run("check --absent hot --within Tea --timeout 0").exits(1).has("Too hot");
    env.ok("check --absent Cold --within Tea");
}
