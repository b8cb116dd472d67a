// @ts-check
// What an element is called: its accessible name, and failing that the text beside it.

const MAX_NAME = 300;
const FIELDS = "input:not([type=hidden]),select,textarea";

/**
 * @param {Element} element
 * @param {string} role
 */
function nameOf(element, role) {
  const name =
    (role === "combobox" && replacedLabel(element)) ||
    statedName(element) ||
    nativeName(element, role) ||
    element.getAttribute("title") ||
    "";
  return clip(tidy(name), MAX_NAME);
}

/**
 * A list that a script draws stands just after the native one that it hides, and the label still points at that.
 * @param {Element} element
 */
function replacedLabel(element) {
  for (
    let /** @type {Element | null} */ each = element, depth = 0;
    each && depth < 4;
    each = each.parentElement, depth++
  ) {
    const native = each.previousElementSibling;
    if (native instanceof HTMLSelectElement && !hasArea(native)) return nativeName(native, "combobox");
  }
  return "";
}

/** @param {Element} element */
function statedName(element) {
  const root = /** @type {Document} */ (element.getRootNode());
  const sources = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const named = sources.map((id) => root.getElementById(id)).filter((source) => source !== null);
  const text = named.map((source) => source.getAttribute("aria-label") || contentOf(source, element)).join(" ");
  return text.trim() || element.getAttribute("aria-label")?.trim() || "";
}

/**
 * @param {Element} element
 * @param {string} role
 */
function nativeName(element, role) {
  if (GROUP_ROLES.has(role)) {
    const caption = element.querySelector(":scope > legend, :scope > caption, :scope > summary");
    return caption ? contentOf(caption, element) : "";
  }
  const labelled = labelsOf(element)
    .map((label) => contentOf(label, element))
    .join(" ");
  if (labelled.trim()) return labelled;
  if (element instanceof HTMLInputElement && role === "button" && element.type !== "file") {
    const { alt, value, title, type } = element;
    if (type === "button") return alt || value;
    return alt || value || (type === "image" && title) || (type === "reset" ? "Reset" : "Submit");
  }
  const holdsValue = isEditable(element) || ["combobox", "listbox", "slider"].includes(role);
  if (holdsValue) return placeholderOf(element);
  return contentOf(element, element).trim() || drawnText(element);
}

/** @param {Element} element */
function placeholderOf(element) {
  return (
    element.getAttribute("placeholder") ??
    element.getAttribute("aria-placeholder") ??
    element.getAttribute("data-placeholder") ??
    ""
  );
}

/**
 * The words inside `source` as a screen reader gives them, without the field that they name.
 * @param {Element} source
 * @param {Element} named
 */
function contentOf(source, named) {
  if (!source.firstElementChild && !shadowOf(source) && source.localName !== "slot") return source.textContent ?? "";
  let text = "";
  /** @param {Node} node */
  const add = (node) => {
    if (text.length > MAX_NAME * 4) return;
    if (node instanceof Text) text += node.data.replace(/\s+/g, " ");
    if (!(node instanceof Element) || node === named || node.getAttribute("aria-hidden") === "true") return;
    if (isEditable(node) || isPopupOf(named, node) || ["select", "style", "script"].includes(node.localName)) return;
    const { display } = getComputedStyle(node);
    if (display === "none") return;
    const stated = node.getAttribute("aria-label") || node.getAttribute("alt");
    const gap = stated || !display.startsWith("inline") || node.localName === "br" ? " " : "";
    text += gap + (stated ?? "");
    if (!stated) eachChild(node, add);
    text += gap;
  };
  eachChild(source, add);
  return text;
}

/**
 * A menu may be drawn inside its button, whose name does not change when it opens.
 * @param {Element} control
 * @param {Element} inner
 */
function isPopupOf(control, inner) {
  return control.hasAttribute("aria-haspopup") && inner.id !== "" && control.getAttribute("aria-controls") === inner.id;
}

/**
 * A label that stands just before a field, or before a wrapper with no other field, and that is tied to none.
 * @param {Element} field
 */
function looseLabel(field) {
  if (!matches(field, FIELDS)) return "";
  for (
    let /** @type {Element | null} */ each = field, depth = 0;
    each && depth < 3;
    each = each.parentElement, depth++
  ) {
    const label = each.previousElementSibling;
    if (!(label instanceof HTMLLabelElement)) continue;
    const isItsOwn = !label.control && isShown(label) && each.querySelectorAll(FIELDS).length <= 1;
    // Where labels follow their fields, this one is the last field's.
    return isItsOwn && !matches(label.parentElement?.firstElementChild ?? label, FIELDS) ? contentOf(label, field) : "";
  }
  return "";
}

/**
 * For a control with no words of its own: a tooltip inside it, or text that a style sheet draws.
 * @param {Element} element
 */
function drawnText(element) {
  const drawn = ["::before", "::after"].map(
    (pseudo) => /^"([^\ue000-\uf8ff]*)"$/.exec(getComputedStyle(element, pseudo).content)?.[1],
  );
  const tooltip = element.getAttribute("title") || element.querySelector("[title]")?.getAttribute("title");
  return element.getAttribute("alt") || tooltip || drawn.join(" ");
}

/**
 * An unlabelled field goes by the text before it, and an unlabelled checkbox by the text after it.
 * @param {Scene} scene
 * @param {number} index
 */
function nameFromNeighbours(scene, index) {
  const { start, end, role, element } = scene.entries[index];
  const [previous, next] = [scene.entries[index - 1], scene.entries[index + 1]];
  let text = "";
  if (TOGGLE_ROLES.has(role)) {
    text = plainText(scene, end, Math.min(end + 6, next?.start ?? Infinity)).split("\n")[0];
  } else if (matches(element, "input,select,textarea,[role=combobox],[contenteditable]")) {
    const lines = linesOf(plainText(scene, Math.max(start - 8, previous?.end ?? 0), start));
    text = lines.at(-1) ?? looseLabel(element);
  }
  return text.length <= 60 ? tidy(text) : "";
}
