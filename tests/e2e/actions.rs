use crate::support::Env;

#[test]
fn a_button_that_a_blur_pushes_away_is_still_clicked_once() {
    let env = Env::with_page(
        "<input aria-label=Name onblur='e.hidden = false'><p id=e hidden style='height:80px'>Too short</p><div><button onclick=hit('save')>Save</button></div>",
    );
    env.ok("fill --label Name --text a");
    env.ok("click --label Save").has("clicked again");
    env.site.saw(&["save"]);
}

#[test]
fn a_cover_that_appears_under_the_pointer_gets_no_click() {
    let env = Env::with_page(
        "<button onmouseenter='v.hidden = false' onclick=hit('pay')>Pay</button><div id=v hidden style='position:fixed;inset:0' onmousedown=hit('veil')></div>",
    );
    env.run("click --label Pay --timeout 0.5").exits(3).has("covered by div#v");
    env.site.saw(&[]);
}

#[test]
fn a_card_is_not_clicked_on_the_button_in_its_middle() {
    let env = Env::with_page(
        "<div style='cursor:pointer;width:300px;padding:40px;text-align:center' onclick=hit('card') title=Card><button onclick=\"event.stopPropagation();hit('delete')\">Delete</button></div>",
    );
    env.ok("click --label Card");
    env.site.saw(&["card"]);
}

#[test]
fn a_click_finds_its_way_through_a_turned_and_scrolled_frame() {
    let env = Env::with_page(
        "<div style='height:2000px'></div><iframe style='transform:rotate(120deg) scale(.6);border:9px solid;padding:7px' src=http://localhost:18700/t/inner.html></iframe><div style='height:900px'></div>",
    );
    env.ok("click --label Pay");
    env.site.saw(&["target"]);
}

#[test]
fn a_click_finds_its_way_through_a_frame_that_is_turned_in_depth() {
    for style in ["rotate:y 50deg", "rotate:1 2 0 40deg;scale:.8 .7 2", "rotate:30deg;transform:rotateX(40deg)"] {
        let env = Env::with_page(&format!("<iframe style='margin:99px;{style}' src=/t/inner.html></iframe>"));
        env.ok("click --label Pay");
        env.site.saw(&["target"]);
    }
}

#[test]
fn a_styled_checkbox_is_clicked_through_its_label() {
    let env = Env::with_page(
        "<label><input type=checkbox style='display:none' onchange=hit(checked)>I accept <a href=# onclick=hit('link')>the long and winding terms</a></label>",
    );
    env.ok("click --label 'I accept'").has("checked");
    env.site.saw(&["true"]);
}

#[test]
fn buttons_counts_and_radio_values_are_real() {
    let env = Env::with_page(
        "<button ondblclick=hit('double') oncontextmenu=\"hit('right');return false\">Item</button><input type=radio name=r value=a><input type=radio name=r value=b onchange=hit(value)>",
    );
    env.ok("click --label Item --count 2");
    env.ok("click --label Item --button right");
    env.ok("act --hint r --value b");
    env.site.saw(&["double", "right", "b"]);
}

#[test]
fn a_row_that_is_reused_for_another_record_is_refused() {
    let env = Env::with_page("<table><tr><td id=who>Ann<td><button onclick=hit(who.innerText)>Delete</button></table>");
    let delete = env.ok("observe").ref_of(&["Delete"]);
    env.ok("eval 'who.innerText = \"Bob\"'");
    for _ in 0..2 {
        env.run(&format!("click {delete}")).exits(2).has("is now button \"Delete\" in \"Bob\"");
    }
    env.site.saw(&[]);
}

#[test]
fn the_ref_of_a_removed_twin_or_an_old_page_is_not_passed_on() {
    let env = Env::with_page(
        "<p>Tea <button onclick=\"hit('first');parentNode.remove()\">Remove</button><p>Tea <button onclick=hit('second')>Remove</button>",
    );
    let first = env.ok("observe").ref_of(&["Remove"]);
    env.ok(&format!("click {first}"));
    env.run(&format!("click {first} --timeout 0.2")).exits(2).has("no longer on the page");
    env.ok("nav reload");
    env.run(&format!("click {first}")).exits(2).has("not showing");
    env.site.saw(&["first"]);
}

#[test]
fn a_stolen_focus_or_a_refused_value_is_an_error_and_a_mask_is_reported() {
    let env = Env::with_page(
        r#"<input aria-label=Name onfocus=other.focus()><input id=other oninput=hit('other')>
        <input aria-label=Age type=number><input aria-label=Undone oninput="setTimeout(() => value = '', 50)">
        <input aria-label=Phone oninput="value = value.replace(/(\d{3})(\d+)/, '($1) $2')"><input aria-label=When type=date value=2030-01-01>"#,
    );
    env.run("fill --label Name --text Ada").exits(3).has("input#other has it");
    env.run("fill --label Age --text old").exits(3).has("kept \"\"");
    env.run("fill --label Undone --text Ada").exits(3).has("kept \"\"");
    env.ok("fill --label Phone --value 5551234").has("reformatted it to \"(555) 1234\"");
    env.run("fill --label When --text 25/12/2031").exits(2).has("write it as 2031-12-25");
    env.ok("check --field When --value 2030-01-01");
    env.site.saw(&[]);
}

#[test]
fn type_adds_real_keys_and_press_takes_chords() {
    let env = Env::with_page(
        "<form onsubmit='hit(q.value + keys);return false'><input id=q aria-label=Query type=email value=a onkeydown='keys++'></form><script>keys = 0</script>",
    );
    env.ok("type --label Query --text 'B@c.de' --enter");
    env.site.saw(&["aB@c.de7"]);
    env.ok("press Control+A");
    env.ok("press --key Backspace");
    env.ok("check --field Query --value ''");
    env.run("press Nonsense").exits(2).has("is not a key");
    env.ok("fill --label Query --text '${HOME}'");
    env.ok("eval q.value").has("${HOME}");
}

#[test]
fn select_handles_several_options_late_ones_and_drawn_lists() {
    let env = Env::with_page(
        "<select aria-label=Tags multiple onchange='hit([...selectedOptions].map(o => o.value))'><option>a<option>b<option disabled>c<option value=4>d</select>
        <select aria-label=City id=city onchange=hit(value)><option>None</select><script>setTimeout(() => city.add(new Option('Oslo')), 900)</script>",
    );
    env.ok("select --label City --value oslo");
    env.ok("select --label Tags --option a --option 4");
    env.run("select --label Tags --option c --timeout 0").exits(2).has("it is disabled");
    env.ok("goto /t/dropdown.html");
    env.ok("select --label Fruit --option Pear");
    env.site.saw(&["Oslo", "a,4", "Pear"]);
}

#[test]
fn drag_works_natively_and_with_pointer_events() {
    let env = Env::with_page(
        r#"<style>div{width:90px;height:60px;margin:30px}</style>
        <div id=a draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
        <div id=b ondragover=event.preventDefault() ondrop="hit(event.dataTransfer.getData('text'))">Done</div>
        <div id=c onpointerdown="event.preventDefault(); window.held = 'knob'">Knob</div><div id=d onpointerup=hit(held)>End</div>"#,
    );
    env.ok("drag '#a' '#b'");
    env.ok("drag '#c' '#d'");
    env.site.saw(&["card", "knob"]);
}

#[test]
fn eval_awaits_and_reports_what_was_thrown() {
    let env = Env::with_page("");
    assert_eq!(env.json("eval 'const a = await Promise.resolve([1]); ({a})'")["value"], serde_json::json!({"a": [1]}));
    assert_eq!(env.json("eval --await 'new Promise(done => setTimeout(done, 20, 7))'")["value"], 7);
    env.run("eval missing").exits(3).has("ReferenceError: missing is not defined");
    env.run("eval 'for (;;);' --timeout 1").exits(3);
    env.ok("resize --width 500 --height 400");
    env.ok("eval innerWidth").has("500");
    env.ok("cdp Page.getLayoutMetrics").has("\"clientHeight\":400");
}

#[test]
fn a_batch_is_parsed_whole_and_stops_at_its_first_failure() {
    let env = Env::with_page("<button onclick=hit(1)>Pay</button>");
    env.run("batch 'click --label Pay' 'clikc e1'").exits(2).has("command 2");
    env.write("steps", "# pay\r\nclick --label Pay\r\n\r\ncheck --text Nope --timeout 0\r\nclick --label Pay\r\n");
    env.run("batch --file steps").exits(1).has("ok click").has("stopped at command 2; 1 not run");
    assert_eq!(env.json("batch 'eval 1' 'eval 2'")["results"][1]["value"], 2);
    env.site.saw(&["1"]);
}

#[test]
fn the_second_click_of_a_double_one_goes_to_nothing_else() {
    let env = Env::with_page(
        "<div><button id=d hidden onclick=hit('delete')>Delete it</button></div><button onclick=\"hit('edit'); d.hidden = false\">Edit</button>",
    );
    env.run("click --label Edit --count 2").exits(3).has("clicked only once");
    env.site.saw(&["edit"]);
}

#[test]
fn a_checkbox_that_refuses_its_click_is_reported() {
    Env::with_page("<label><input type=checkbox onclick='return false'> Locked</label>")
        .ok("click --label Locked")
        .has("did not change");
}

#[test]
fn a_pane_that_is_laid_out_from_the_bottom_scrolls_to_either_end() {
    let env = Env::with_page(
        "<div id=chat style='height:100px;overflow:auto;display:flex;flex-direction:column-reverse'>\
         <div style='height:900px;flex:none'>Messages</div></div>",
    );
    for (edge, position) in [("top", -800), ("bottom", 0)] {
        env.ok(&format!("scroll --to {edge}"));
        assert_eq!(env.json("eval chat.scrollTop")["value"], position);
    }
}

#[test]
fn a_document_with_no_body_scrolls() {
    let env = Env::with_page("");
    env.ok(r#"goto 'data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="300" height="3000"/>'"#);
    env.ok("scroll --by 0,100");
    assert_eq!(env.json("eval scrollY")["value"], 100);
}
