//! Everything that can be done to a page. Text in an action is a template: see [`crate::variables`].

use serde::{Deserialize, Serialize};

use crate::text::{Texts, clip, quoted};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action {
    Goto {
        url: String,
    },
    Back,
    Forward,
    Reload,
    Click {
        #[serde(default, skip_serializing_if = "is_left")]
        button: Button,
        #[serde(default = "once", skip_serializing_if = "is_once")]
        count: u8,
    },
    Hover,
    /// Replaces a field's value.
    Fill {
        text: String,
    },
    /// Adds to a field's value, a key at a time.
    Type {
        text: String,
    },
    Select {
        options: Vec<String>,
    },
    /// Clicks a checkbox only if it is not already as wanted.
    Toggle {
        checked: bool,
    },
    Press {
        key: String,
    },
    Scroll {
        scroll: Scroll,
    },
    Upload {
        files: Vec<String>,
    },
    /// Drags the first target onto the second.
    Drag,
    Dialog {
        accept: bool,
        text: Option<String>,
    },
    Eval {
        script: String,
    },
    Cdp {
        method: String,
        params: serde_json::Value,
    },
    Resize {
        width: u32,
        height: u32,
    },
    OpenTab {
        url: String,
        isolated: bool,
        background: bool,
    },
    /// With no number, to the newest tab.
    SwitchTab {
        tab: Option<u32>,
    },
    /// Closes the tab that it is done in.
    CloseTab,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scroll {
    IntoView,
    Top,
    Bottom,
    By { x: f64, y: f64 },
}

fn is_left(button: &Button) -> bool {
    *button == Button::Left
}

fn once() -> u8 {
    1
}

fn is_once(count: &u8) -> bool {
    *count == 1
}

impl Action {
    pub const CLICK: Self = Self::Click { button: Button::Left, count: 1 };

    /// It is done to the tab, not to the page in it.
    pub fn is_navigation(&self) -> bool {
        matches!(self, Self::Goto { .. } | Self::OpenTab { .. } | Self::Back | Self::Forward | Self::Reload)
    }

    pub fn typed_text(&self) -> Option<&str> {
        match self {
            Self::Fill { text } | Self::Type { text } => Some(text),
            _ => None,
        }
    }

    /// The action in a few words, around the targets it was done to.
    pub fn describe(&self, targets: &[String]) -> String {
        let short = |text: &str| quoted(&clip(text, 120));
        let on = targets.first().map_or_default(|target| format!(" {target}"));
        match self {
            Self::Goto { url } => format!("goto {url}"),
            Self::Back => "back".to_owned(),
            Self::Forward => "forward".to_owned(),
            Self::Reload => "reload".to_owned(),
            Self::Click { button: Button::Right, .. } => format!("right-click{on}"),
            Self::Click { button: Button::Middle, .. } => format!("middle-click{on}"),
            Self::Click { count: 1, .. } => format!("click{on}"),
            Self::Click { count, .. } => format!("click{on} {count} times"),
            Self::Hover => format!("hover{on}"),
            Self::Fill { text } => format!("fill{on} with {}", short(text)),
            Self::Type { text } => format!("type {} into{on}", short(text)),
            Self::Select { options } => format!("select {} in{on}", short(&options.join(", "))),
            Self::Toggle { checked } => format!("{}{on}", if *checked { "tick" } else { "untick" }),
            Self::Press { key } if targets.is_empty() => format!("press {key}"),
            Self::Press { key } => format!("press {key} in{on}"),
            Self::Scroll { scroll: Scroll::IntoView } => format!("scroll to{on}"),
            Self::Scroll { scroll: Scroll::Top } => format!("scroll{on} to the top"),
            Self::Scroll { scroll: Scroll::Bottom } => format!("scroll{on} to the bottom"),
            Self::Scroll { scroll: Scroll::By { x, y } } => format!("scroll{on} by {x},{y}"),
            Self::Upload { files } => format!("upload {} to{on}", short(&files.join(", "))),
            Self::Drag => format!("drag {}", targets.join(" to ")),
            Self::Dialog { accept, .. } => format!("{} the dialog", if *accept { "accept" } else { "dismiss" }),
            Self::Eval { script } => format!("eval {}", short(script)),
            Self::Cdp { method, .. } => format!("cdp {method}"),
            Self::Resize { width, height } => format!("resize to {width}x{height}"),
            Self::OpenTab { url, .. } => format!("open {url}"),
            Self::SwitchTab { tab: Some(tab) } => format!("switch to tab {tab}"),
            Self::SwitchTab { tab: None } => "switch to the newest tab".to_owned(),
            Self::CloseTab => "close the tab".to_owned(),
        }
    }
}

impl Texts for Action {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match self {
            Self::Goto { url: text }
            | Self::Fill { text }
            | Self::Type { text }
            | Self::Eval { script: text }
            | Self::OpenTab { url: text, .. } => visit(text),
            Self::Select { options: texts } | Self::Upload { files: texts } => texts.each_text(visit),
            Self::Dialog { text, .. } => text.each_text(visit),
            Self::Cdp { params, .. } => params.each_text(visit),
            Self::Back
            | Self::Forward
            | Self::Reload
            | Self::Click { .. }
            | Self::Hover
            | Self::Toggle { .. }
            | Self::Press { .. }
            | Self::Scroll { .. }
            | Self::Drag
            | Self::Resize { .. }
            | Self::SwitchTab { .. }
            | Self::CloseTab => {}
        }
    }
}
