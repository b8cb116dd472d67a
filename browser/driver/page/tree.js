// @ts-check
// The tree as it is rendered, and the numbers by which the driver names its elements.
// The files of this folder are joined into one script that runs in an isolated world, out of the page's reach.

/** @type {WeakMap<Element, ShadowRoot>} Found through the DevTools protocol, as no script can see them. */
const closedRoots = new WeakMap();
/** @type {WeakSet<Element>} Also found through the protocol. */
const hasClickListener = new WeakSet();
/** @type {WeakMap<Element, string>} */
const frameIds = new WeakMap();

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const numbered = new Map();
const collected = new FinalizationRegistry((/** @type {number} */ number) => numbered.delete(number));
let lastNumber = 0;

/** @param {Element} element */
function numberOf(element) {
  let number = numbers.get(element);
  if (!number) {
    numbers.set(element, (number = ++lastNumber));
    numbered.set(number, new WeakRef(element));
    collected.register(element, number);
  }
  return number;
}

/** @param {number} number */
function elementAt(number) {
  const element = numbered.get(number)?.deref();
  return element?.isConnected ? element : null;
}

// A form's fields hide its members: with `<input name=matches>` in it, `form.matches` is that field.
/** @type {(element: Element, selector: string) => boolean} */
const matches = (element, selector) => Element.prototype.matches.call(element, selector);
/** @type {(outer: Node, inner: Node) => boolean} */
const contains = (outer, inner) => Node.prototype.contains.call(outer, inner);
/** @type {(element: Element, selector: string) => Element | null} */
const closest = (element, selector) => Element.prototype.closest.call(element, selector);
/** @type {<T extends Node, K extends keyof T>(node: T, name: K) => T[K]} */
const member = (node, name) =>
  node instanceof HTMLFormElement ? Reflect.get(HTMLFormElement.prototype, name, node) : node[name];
/** @type {(element: Element) => string} */
const tagOf = (element) => member(element, "localName");

/** @param {Element} element */
function shadowOf(element) {
  return member(element, "shadowRoot") ?? closedRoots.get(element);
}

/**
 * @param {Element} element
 * @returns {Element | null}
 */
function parentOf(element) {
  const parent = member(element, "parentNode");
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedElements().includes(element)) ?? parent;
}

/**
 * @param {Element} element
 * @param {(child: Node) => void} visit
 */
function eachChild(element, visit) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned.forEach((node) => visit(node));
  }
  const first = member(shadowOf(element) ?? element, "firstChild");
  for (let child = first; child; child = member(child, "nextSibling")) visit(child);
}

/**
 * @param {Element | null} inner
 * @param {Element} outer
 */
function isWithin(inner, outer) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner !== null;
}

function focusedElement() {
  let focused = document.activeElement === overlayHost ? document.body : document.activeElement;
  for (let inner; focused && (inner = shadowOf(focused)?.activeElement);) focused = inner;
  return focused;
}

/** @param {...Node} nodes */
function noteListeners(...nodes) {
  for (const node of nodes) {
    if (node instanceof Element) hasClickListener.add(node);
    changesSeen++;
    noteRoots(node.getRootNode());
  }
}

/** @param {...Node} roots */
function noteRoots(...roots) {
  for (const root of roots) {
    if (!(root instanceof ShadowRoot) || shadowOf(root.host) || root === overlayRoot) continue;
    closedRoots.set(root.host, root);
    changesSeen++;
  }
}

/**
 * @param {Element} element
 * @param {string} frameId
 */
function noteFrame(element, frameId) {
  frameIds.set(element, frameId);
}

/** @param {string} text */
function tidy(text) {
  return text.replace(/\s+/g, " ").trim();
}

/**
 * @param {string} text
 * @param {number} length
 */
function clip(text, length) {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/**
 * Only letters and digits, so that a filter on it keeps whatever a stricter comparison could match.
 * @param {string} text
 */
function squash(text) {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replaceAll("ς", "σ") // Which of these a capital becomes depends on what follows it.
    .replace(/[^\p{L}\p{N}]|ʼ/gu, "");
}
