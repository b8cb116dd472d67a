//! Putting values into fields, and reading them back.

use reverie_core::Error;
use reverie_core::page::ListOption;
use reverie_core::page::{Button, Control, Fingerprint, Kept, Naming, Purpose, Query, Ref, Target, choose_option};
use reverie_core::text::{clip, fold, quoted};
use serde::Deserialize;
use serde_json::json;

use super::act::Doing;
use super::pointer::{Aim, Landing, Needs};
use super::script::{SCRATCH, value_argument};
use crate::cdp::{dom, input, page};
use crate::trouble::{Attempt, Trouble};

const OBSERVE: &str = "reverie observe";

/// The fields whose value is picked in a widget, with how each must be written.
const PICKED: [(&str, &str); 7] = [
    ("date", "2031-12-25"),
    ("time", "14:30"),
    ("datetime-local", "2031-12-25T14:30"),
    ("month", "2031-12"),
    ("week", "2031-W52"),
    ("color", "#ff8800"),
    ("range", "a number on one of its steps"),
];

#[derive(Deserialize)]
struct NativeList {
    multiple: bool,
    options: Vec<ListOption>,
}

impl Doing<'_> {
    pub async fn fill(&mut self, control: &Control, text: &str) -> Attempt<()> {
        check_editable(control)?;
        if control.is_code_editor() {
            return self.fill_editor(control, text).await;
        }
        let aim =
            if let Some((_, example)) = PICKED.iter().find(|(kind, _)| control.input_type.as_deref() == Some(kind)) {
                let aim = self.aim(control, Needs::WRITE).await?;
                if !self.page.run(&aim.documents[0], "setPicked", json!([aim.control.handle.node, text])).await? {
                    return Err(Error::refused(
                        format!("{control} cannot hold {}", quoted(text)),
                        format!("write it as {example}"),
                    )
                    .into());
                }
                self.input_sent = true;
                aim
            } else {
                let aim = self.aim(control, Needs { focus: Some("all"), ..Needs::WRITE }).await?;
                self.input_sent = true;
                self.replace_selection(control, text).await?;
                aim
            };
        self.confirm_value(&aim, text).await
    }

    /// Text goes in at once, as if pasted. Many pages heed only keys, so a field hears one as well.
    async fn replace_selection(&self, control: &Control, text: &str) -> Attempt<()> {
        let insert = |text: &str| self.page.send(&input::InsertTextParams::new(text));
        let suggests = control.has_popup || control.role == "combobox";
        let replies = match text.char_indices().next_back() {
            None => self.tap_delete()?,
            Some(_) if control.is_rich_text => vec![insert(text)?],
            // A list of suggestions may open on one input, and take its choice only on the next.
            Some((at @ 1.., last)) if suggests => {
                self.all_answered(vec![insert(&text[..at])?]).await?;
                self.type_char(last)?
            }
            Some(_) => vec![insert(text)?, self.release_nameless_key()?],
        };
        self.all_answered(replies).await
    }

    pub async fn type_keys(&mut self, control: &Control, text: &str) -> Attempt<()> {
        check_editable(control)?;
        if control.is_code_editor() {
            return self.type_in_editor(control, text).await;
        }
        if PICKED.iter().any(|(kind, _)| control.input_type.as_deref() == Some(kind)) {
            return self.fill(control, text).await;
        }
        let aim = self.aim(control, Needs { focus: Some("end"), ..Needs::WRITE }).await?;
        let before: Option<String> =
            self.page.run(&aim.documents[0], "readBack", json!([aim.control.handle.node])).await?;
        self.input_sent = true;
        for c in text.chars() {
            self.all_answered(self.type_char(c)?).await?;
        }
        self.confirm_value(&aim, &(before.unwrap_or_default() + text)).await
    }

    /// Settles, and fails unless the field then holds the text.
    async fn confirm_value(&mut self, aim: &Aim, text: &str) -> Attempt<()> {
        let control = &aim.control;
        self.page.tab(|tab| tab.has_fresh_edit = true)?;
        let at_once = self.page.ask(&aim.documents[0], "readBack", json!([control.handle.node]));
        if self.landing_and_reading(aim).await? == Landing::Strayed {
            return Err(Error::failed(format!("{control} lost the focus before the text went in"), OBSERVE).into());
        }
        let at_once: Option<String> = self.page.hear(at_once).await.unwrap_or_default();
        self.settle().await?;
        // A field that submits itself when it is full has gone, and rightly.
        let later =
            if self.final_reading.is_some() && at_once.is_some() { None } else { self.value_now(control).await? };
        let Some(kept) = later.or(at_once) else { return Ok(()) };
        self.value = kept.clone().into();
        let shown = quoted(&clip(&kept, 200));
        match Kept::judge(text, &kept) {
            Kept::Whole => self.confirmed = Some(control.handle),
            _ if control.is_password() => {
                return Err(Error::failed(format!("{control} did not keep all of the secret"), OBSERVE).into());
            }
            Kept::Reformatted => self.remarks.push(format!("the field reformatted it to {shown}")),
            Kept::Lost => {
                let counts = format!("{} characters where {} were typed", kept.chars().count(), text.chars().count());
                return Err(Error::failed(
                    format!("{control} kept {shown}: {counts}"),
                    "give it a value that it accepts",
                )
                .into());
            }
        }
        Ok(())
    }

    /// The value of a field, or of the one that was drawn in its place.
    async fn value_now(&self, control: &Control) -> Attempt<Option<String>> {
        let page = self.page.given(Default::default());
        let read = async {
            let document = page.document(control.handle.document)?;
            if let Some(value) = page.run(&document, "readBack", json!([control.handle.node])).await? {
                return Ok(Some(value));
            }
            let Some(redrawn) = page.current_form(control.handle, &Fingerprint::of(control), Ref(0)).await? else {
                return Ok(None);
            };
            page.run(&document, "readBack", json!([redrawn.handle.node])).await
        };
        match read.await {
            Err(Trouble::Stale) => Ok(None),
            value => value,
        }
    }

    pub async fn select(&mut self, control: &Control, wanted: &[String]) -> Attempt<()> {
        if !Purpose::Choose.admits(control) && control.expanded.is_none() {
            return Err(
                Error::refused(format!("{control} is not a list of options"), "use click or fill for it").into()
            );
        }
        for attempt in 0.. {
            let is_last_try = self.page.is_out_of_time();
            let aim = self.aim(control, Needs { attempt, ..Needs::KEYS }).await?;
            let (document, node) = (&aim.documents[0], aim.control.handle.node);
            let Some(list) = self.page.run::<Option<NativeList>>(document, "optionsOf", json!([node])).await? else {
                return self.select_from_popup(control, wanted).await;
            };
            if wanted.len() > 1 && !list.multiple {
                return Err(Error::refused(format!("{control} takes one option"), "give just one").into());
            }
            let indexes =
                match wanted.iter().map(|option| choose_option(&list.options, option)).collect::<Result<Vec<_>, _>>() {
                    Ok(indexes) => indexes,
                    Err(why) if is_last_try => {
                        return Err(Error::refused(format!("{control} {why}"), "choose one that it has").into());
                    }
                    // Options often arrive after the field that they depend on has changed.
                    Err(_) => {
                        self.page.back_off(attempt).await;
                        continue;
                    }
                };
            self.input_sent = true;
            self.page.run::<()>(document, "chooseOptions", json!([node, indexes])).await?;
            self.settle().await?;
            let after =
                self.page.run::<Option<NativeList>>(document, "optionsOf", json!([node])).await.unwrap_or_default();
            let is_chosen = |list: &NativeList, index: &usize| list.options[*index].selected;
            if after.is_some_and(|after| {
                after.options.len() == list.options.len() && !indexes.iter().all(|index| is_chosen(&after, index))
            }) {
                return Err(Error::failed(format!("{control} did not keep that choice"), OBSERVE).into());
            }
            self.confirmed = Some(aim.control.handle);
            break;
        }
        Ok(())
    }

    /// For a list that a script draws: opens it, or types into it, and clicks the option.
    async fn select_from_popup(&mut self, control: &Control, wanted: &[String]) -> Attempt<()> {
        for option in wanted {
            let is_named = |each: &Control| each.names().any(|name| fold(name) == fold(option));
            let is_it = |each: &Control| {
                ["option", "menuitem", "menuitemradio"].contains(&&*each.role)
                    && (is_named(each) || each.is_headed(option))
            };
            let query = Target::new(Naming::Label(option.clone()), Purpose::Click).query();
            for attempt in 0.. {
                let is_last_try = self.page.is_out_of_time();
                let mut found: Vec<_> = self.page.read_page(&query).await?.controls.into_iter().filter(is_it).collect();
                if found.iter().any(is_named) {
                    found.retain(is_named);
                }
                let is_open = control.expanded == Some(true) || control.role == "listbox" || attempt > 0;
                match &found[..] {
                    [only] if is_open => {
                        self.click(only, Button::Left, 1).await?;
                        break;
                    }
                    _ if !is_open => self.click(control, Button::Left, 1).await?,
                    [] if attempt == 1 && control.editable && !control.readonly => self.fill(control, option).await?,
                    [] if !is_last_try => self.page.back_off(attempt).await,
                    _ => {
                        let shown = self
                            .page
                            .read_page(&Query::controls())
                            .await?
                            .controls
                            .into_iter()
                            .filter(|each| each.role == "option");
                        let options: Vec<_> =
                            shown.map(|each| ListOption { label: each.name, ..ListOption::default() }).collect();
                        let why = choose_option(&options, option)
                            .err()
                            .unwrap_or("shows that option more than once".to_owned());
                        return Err(Error::refused(format!("{control} {why}"), OBSERVE).into());
                    }
                }
            }
        }
        Ok(())
    }

    pub async fn upload(&mut self, control: &Control, files: &[String]) -> Attempt<()> {
        let document = self.page.document(control.handle.document)?;
        let find_input =
            self.page.invoke(&document, "fileInputAt", vec![value_argument(control.handle.node.into())], Some(SCRATCH));
        let mut set_files = dom::SetFileInputFilesParams::new(files.to_vec());
        let session = match self.page.result_of(find_input).await?.object_id {
            Some(_) if control.disabled => return Err(Error::failed(format!("{control} is disabled"), OBSERVE).into()),
            Some(input) => {
                set_files.object_id = Some(input.into());
                self.page.ask(&document, "beginAction", json!([]));
                document.session.clone()
            }
            None => {
                let (session, node) = self.open_file_chooser(control, &document.session).await?;
                set_files.backend_node_id = Some(dom::BackendNodeId::new(node));
                session
            }
        };
        (self.input_sent, self.document, self.final_reading) = (true, Some(document.id), None);
        self.page.answer(self.page.shared().wire.send(&session, &set_files)).await?;
        self.page.release_scratch(&document.session);
        self.settle().await
    }

    /// Clicks a styled button, and returns the session and node of the input behind it.
    async fn open_file_chooser(&mut self, control: &Control, session: &str) -> Attempt<(String, i64)> {
        let wire = &self.page.shared().wire;
        self.page.tab(|tab| tab.file_chooser = None)?;
        self.page.answer(wire.send(session, &page::SetInterceptFileChooserDialogParams::new(true))).await?;
        let chooser = match self.press_on(control, Button::Left, 1).await {
            Ok(()) => Ok(self
                .page
                .shared()
                .until(self.page.deadline, |state| state.tabs.get_mut(&self.page.target)?.file_chooser.take())
                .await),
            Err(trouble) => Err(trouble),
        };
        wire.send(session, &page::SetInterceptFileChooserDialogParams::new(false));
        Ok(chooser?
            .ok_or_else(|| Error::failed(format!("{control} was clicked, but it opened no file chooser"), OBSERVE))?)
    }
}

fn check_editable(control: &Control) -> Attempt<()> {
    if control.editable {
        return Ok(());
    }
    let hint =
        if Purpose::Choose.admits(control) { "use select for it" } else { "use click for it, or name a text field" };
    Err(Error::refused(format!("{control} does not take text"), hint).into())
}
