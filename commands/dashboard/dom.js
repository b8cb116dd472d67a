// @ts-check
// Making elements. A string only ever becomes a text node, so nothing that a page said can become markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {[keys: string[], does: string, act: (event: KeyboardEvent) => unknown]} Key */

/**
 * @param {string} name A tag and its classes, such as `p.note.small`.
 * @param {Record<string, unknown> | Child | Child[]} [first] Attributes, with `on…` for listeners; or the first child.
 * @param {(Child | Child[])[]} children
 */
export function h(name, first, ...children) {
  const [type, ...classes] = name.split(".");
  const element = document.createElement(type);
  if (classes.length) element.className = classes.join(" ");
  const hasAttributes = first?.constructor === Object;
  for (const [key, value] of Object.entries(hasAttributes ? first : {})) {
    if (typeof value === "function") element.addEventListener(key.slice(2), /** @type {EventListener} */ (value));
    else if (key === "style") Object.assign(element.style, value);
    else if (key.startsWith("aria-") ? value !== undefined : value || value === 0)
      element.setAttribute(key, value === true && !key.startsWith("aria-") ? "" : String(value));
  }
  return fill(element, hasAttributes ? null : /** @type {Child} */ (first), ...children);
}

/**
 * Replaces an element's children. If one had the focus, whichever has its `data-key` now gets it.
 * @param {HTMLElement} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  const shown = children.flat().filter((child) => child || child === 0);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
  const successor = focused && element.querySelector(`[data-key="${CSS.escape(focused)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
  return element;
}

/**
 * @param {string} name
 * @param {string} [label] Left out, it is decoration.
 */
export function icon(name, label) {
  return h("span.icon", { "data-icon": name, role: label && "img", "aria-label": label, title: label });
}

/** @param {string} status */
export const pill = (status, words = status) => h("span.pill", { "data-status": status }, icon(status), words);

/**
 * @param {string} words
 * @param {string} [status]
 */
export const tag = (words, status) => h("span.tag", { "data-status": status }, words);

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {{key?: string, kind?: string, pressed?: boolean}} options `key` is its shortcut.
 */
export function button(label, onclick, { key, kind, pressed } = {}) {
  const attributes = { type: "button", onclick, "data-key": key ?? label, "data-kind": kind, "aria-pressed": pressed };
  return h("button.button", attributes, label, key && h("kbd", { "aria-hidden": true }, key));
}

/**
 * @param {string} label
 * @param {string} value
 * @param {(value: string) => void} changed
 */
export function searchBox(label, value, changed) {
  const leave = (/** @type {KeyboardEvent} */ { key }) =>
    ["Escape", "Enter", "ArrowDown"].includes(key) && input.blur();
  const attributes = { type: "search", placeholder: label, "aria-label": label, value, onkeydown: leave };
  /** @type {HTMLInputElement} */
  const input = /** @type {HTMLInputElement} */ (h("input", { ...attributes, oninput: () => changed(input.value) }));
  /** @type {Key} */
  const key = [["/"], "Search", () => input.focus()];
  return {
    element: h("label.search", icon("search"), input, h("kbd", { "aria-hidden": true }, "/")),
    key,
    clear: () => (input.value = ""),
  };
}

/**
 * @param {string} title
 * @param {string} advice
 * @param {string} [command]
 */
export function nothing(title, advice, command) {
  return h("div.nothing", icon("moon"), h("h2", title), h("p", advice), command && h("code", command));
}

/**
 * @param {string} title
 * @param {(Child | Child[])[]} children
 */
export const section = (title, ...children) => h("section.part", h("h3", title), ...children);

/** @param {[string, Child][]} pairs Those with no value are left out. */
export function facts(pairs) {
  return h(
    "dl.facts",
    pairs.flatMap(([name, value]) => (value ? [h("dt", name), h("dd", value)] : [])),
  );
}

const KEY_NAMES = new Map(
  Object.entries({ ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", " ": "Space", Escape: "Esc" }),
);

/** @param {Key[]} keys */
export function showKeys(keys) {
  const row = (/** @type {Key} */ [names, does]) =>
    h(
      "li",
      does,
      h(
        "span",
        names.map((name) => h("kbd", KEY_NAMES.get(name) ?? name)),
      ),
    );
  const close = () => dialog.remove();
  const dialog = h("dialog.keys", { "aria-label": "Keys", onclose: close });
  document.body.append(fill(dialog, h("h2", "Keys"), h("ul", keys.map(row)), button("Close", close)));
  /** @type {HTMLDialogElement} */ (dialog).showModal();
}

/** @param {() => Key[]} current */
export function listenForKeys(current) {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    // Fields keep their keys, and so do buttons the two that press them.
    const own = [" ", "Enter"].includes(key) ? "a, button, summary, " : "";
    if (target instanceof Element && target.closest(`${own}input:not([type=range]), textarea, dialog`)) return;
    if (key === "?") return showKeys(current());
    const found = current().find(([names]) => names.includes(key.length === 1 ? key.toLowerCase() : key));
    if (!found) return;
    event.preventDefault();
    found[2](event);
  });
}
