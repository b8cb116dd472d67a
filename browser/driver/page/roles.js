// @ts-check
// What an element is: its role, and whether it takes text.

/** @param {string} words */
const setOf = (words) => new Set(words.split(" "));

const CONTROL_ROLES = setOf(
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem " +
    "textbox searchbox combobox listbox slider spinbutton",
);
const PASSIVE_ROLES = setOf("heading alert status dialog");
const GROUP_ROLES = setOf(
  "dialog form table list navigation main banner contentinfo complementary region group search tabpanel menu toolbar",
);
const TITLED_ROLES = setOf("link button clickable option menuitem menuitemradio tab treeitem heading");
const TOGGLE_ROLES = setOf("checkbox radio switch menuitemcheckbox menuitemradio");
/** Their values are picked in a widget, so they are set and not typed. */
const PICKED_TYPES = setOf("date time datetime-local month week color range");

/** @param {Record<string, string>} tagsByRole */
const roleTable = (tagsByRole) =>
  new Map(Object.entries(tagsByRole).flatMap(([role, keys]) => keys.split(" ").map((key) => [key, role])));

const ROLE_OF_TAG = roleTable({
  button: "button summary",
  textbox: "textarea",
  heading: "h1 h2 h3 h4 h5 h6",
  status: "output",
  dialog: "dialog",
  form: "form",
  table: "table",
  list: "ul ol",
  navigation: "nav",
  main: "main",
  complementary: "aside",
  region: "section",
  group: "fieldset details",
  search: "search",
});
const ROLE_OF_INPUT = roleTable({
  button: "button submit reset image file",
  checkbox: "checkbox",
  radio: "radio",
  slider: "range",
  spinbutton: "number",
  searchbox: "search",
});
const SAME_ROLE = roleTable({ dialog: "alertdialog", table: "grid treegrid", group: "radiogroup", status: "log" });

/**
 * @param {Element} element
 * @returns {string | undefined}
 */
function roleOf(element) {
  const tag = tagOf(element);
  const stated = element.getAttribute("role")?.trim().toLowerCase().split(" ")[0];
  if (stated) {
    const role = SAME_ROLE.get(stated) ?? stated;
    // Some toolkits give the role of a menu to the thing that opens it.
    if (role === "menu" && matches(element, "button,[aria-expanded][aria-haspopup]")) return "button";
    if (CONTROL_ROLES.has(role) || PASSIVE_ROLES.has(role) || GROUP_ROLES.has(role)) return role;
  }
  switch (tag) {
    case "a":
      return element.hasAttribute("href") ? "link" : undefined;
    case "input":
      return ROLE_OF_INPUT.get(/** @type {HTMLInputElement} */ (element).type) ?? "textbox";
    case "select": {
      const select = /** @type {HTMLSelectElement} */ (element);
      return select.multiple || select.size > 1 ? "listbox" : "combobox";
    }
    case "header":
    case "footer":
      if (element.closest("main,article,section,dialog,aside")) return undefined;
      return tag === "header" ? "banner" : "contentinfo";
  }
  if (isEditingHost(element)) return "textbox";
  return ROLE_OF_TAG.get(tag) ?? (element.hasAttribute("aria-live") ? "status" : undefined);
}

/** @param {Element} element */
function isEditingHost(element) {
  const mayBe = element.hasAttribute("contenteditable") || element.localName === "body";
  return mayBe && element instanceof HTMLElement && element.isContentEditable;
}

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
function isTextInput(element) {
  if (!(element instanceof HTMLInputElement)) return element instanceof HTMLTextAreaElement;
  return !["button", "checkbox", "radio"].includes(ROLE_OF_INPUT.get(element.type) ?? "");
}

/** @param {Element} element */
function isEditable(element) {
  return isTextInput(element) || isEditingHost(element);
}

/** @param {Element} element */
function isDisabled(element) {
  return matches(element, ":disabled") || closest(element, "[aria-disabled=true]") !== null;
}

/** @param {Element} element */
function isReadOnly(element) {
  return (isTextInput(element) && element.readOnly) || element.getAttribute("aria-readonly") === "true";
}

/** @type {Map<Node, Map<Element | null, HTMLLabelElement[]>>} By root and control, until the page next runs. */
const labelIndex = new Map();

/**
 * An element's own `labels` searches its whole tree, which is too slow to do for each control of a long table.
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
function labelsOf(element) {
  if (!("labels" in element)) return [];
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  let byControl = labelIndex.get(root);
  if (!byControl) {
    labelIndex.set(root, (byControl = Map.groupBy(root.querySelectorAll("label"), (label) => label.control)));
    queueMicrotask(() => labelIndex.delete(root));
  }
  return byControl.get(element) ?? [];
}
