//! Putting text into a code editor, whose content can be reached only by selecting it.

use reverie_core::Error;
use reverie_core::page::Control;
use reverie_core::text::{clip, quoted};
use serde_json::json;

use super::act::Doing;
use crate::trouble::Attempt;

const SELECT_ALL: &str = if cfg!(target_os = "macos") { "Meta+A" } else { "Control+A" };

impl Doing<'_> {
    pub async fn fill_editor(&mut self, editor: &Control, text: &str) -> Attempt<()> {
        self.press(Some(editor), SELECT_ALL).await?;
        if text.is_empty() {
            self.all_answered(self.tap_delete()?).await?;
        } else {
            self.use_clipboard(editor, "paste", text).await?;
        }
        self.confirm_content(editor, text).await
    }

    pub async fn type_in_editor(&mut self, editor: &Control, text: &str) -> Attempt<()> {
        let before = self.content_of(editor).await?;
        for c in text.chars() {
            self.all_answered(self.type_char(c)?).await?;
        }
        self.confirm_content(editor, &(before + text)).await
    }

    async fn confirm_content(&mut self, editor: &Control, text: &str) -> Attempt<()> {
        self.final_reading = None;
        self.settle().await?;
        let kept = self.content_of(editor).await?;
        if kept != text.replace("\r\n", "\n") {
            let message = format!("{editor} holds {}, which is not what was typed", quoted(&clip(&kept, 200)));
            return Err(Error::failed(message, "use fill, which an editor does not indent or complete").into());
        }
        Ok(())
    }

    /// All of the text. The caret is left at its end.
    async fn content_of(&mut self, editor: &Control) -> Attempt<String> {
        self.press(Some(editor), SELECT_ALL).await?;
        let content = self.use_clipboard(editor, "copy", "").await?.replace("\r\n", "\n");
        self.press(Some(editor), "ArrowRight").await?;
        // With nothing to select, an editor copies the empty line that the caret is on.
        Ok(if content == "\n" { String::new() } else { content })
    }

    async fn use_clipboard(&self, editor: &Control, event: &str, text: &str) -> Attempt<String> {
        let document = self.page.document(editor.handle.document)?;
        let selected: Option<String> =
            self.page.run(&document, "useClipboard", json!([editor.handle.node, event, text])).await?;
        Ok(selected.ok_or_else(|| Error::failed(format!("{editor} is gone"), "reverie observe"))?)
    }
}
