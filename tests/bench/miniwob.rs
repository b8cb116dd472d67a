//! The `builtin` engine on MiniWoB++: each task's own instruction goes to `do`, and the page's reward is the score.

/// The only tasks whose pages were read while the engine was written.
const TUNED: &str = "choose-date click-button click-checkboxes click-collapsible-2 click-dialog click-link click-menu \
    click-scroll-list click-tab-2 click-widget enter-password form-sequence-2 multi-layouts use-autocomplete use-slider";

/// Going by its name alone, a form or click task begins with one of these.
const FORM_AND_CLICK: &str = "choose- click- enter- focus- form- login- multi- use-autocomplete use-slider use-spinner";
/// These are named for a picture, and not for a control.
const PICTURES: &str = "click-color click-pie click-pie-nodelay click-shades click-shape";
