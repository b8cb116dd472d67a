// @ts-check
// Captions and the target's highlight, drawn for the person at the window in a layer that the rest of the script skips.

const HIGHLIGHT_MS = 900;
// Important rules of a shadow root beat every rule of the page.
const OVERLAY_STYLE = `
  :host { all: initial !important; display: contents !important; }
  :host::before, :host::after { content: none !important; }
  [popover] {
    position: fixed; inset: auto; box-sizing: border-box; margin: 0; border: 0; pointer-events: none;
    font: 16px/1.4 system-ui, sans-serif; color: #fff; overflow-wrap: anywhere;
  }
  [popover]::backdrop { display: none; }
  .caption, .question {
    left: 50%; translate: -50%; width: max-content; max-width: min(720px, 90vw);
    padding: 10px 16px; border-radius: 10px; background: #16181df0;
  }
  .caption { bottom: 24px; }
  .highlight { padding: 0; border-radius: 4px; outline: 3px solid #f5a623; outline-offset: 2px; background: none; }
  .question {
    top: 24px; overflow: hidden auto; min-width: min(360px, 90vw); max-height: 80vh; pointer-events: auto; border: 2px solid #f5a623;
  }
  p { margin: 4px 0; white-space: pre-wrap; }
  input, button { box-sizing: border-box; margin: 6px 8px 4px 0; padding: 6px 12px; font: inherit; }
  input { display: block; width: 100%; margin-right: 0; }
  .hidden { opacity: 0; }
`;

/** @type {HTMLElement | undefined} In the document only while something is drawn. */
let overlayHost;
/** @type {ShadowRoot | undefined} */
let overlayRoot;
let overlayIsHidden = false;
/** @type {Map<string, {part: HTMLElement, expiry: number}>} */
const overlayParts = new Map();

/**
 * @param {string} tag
 * @param {string} text
 */
function overlayElement(tag, text = "") {
  const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  element.textContent = text;
  return element;
}

/**
 * Changes the page's tree without it counting as the page being at work.
 * @param {() => void} change
 */
function unnoticed(change) {
  changeCount();
  change();
  changeObserver.takeRecords();
}

/**
 * Shows `part` in place of the last of its kind, or keeps it showing. It goes by itself, whatever becomes of the driver.
 * @param {"caption" | "highlight" | "question"} kind
 * @param {HTMLElement} part
 * @param {number} forMs
 */
function drawOverlay(kind, part, forMs) {
  if (!(document.documentElement instanceof HTMLElement)) return;
  if (overlayParts.get(kind)?.part !== part) eraseOverlay(kind);
  clearTimeout(overlayParts.get(kind)?.expiry);
  overlayParts.set(kind, { part, expiry: setTimeout(() => eraseOverlay(kind), forMs) });
  const host = (overlayHost ??= overlayElement("div"));
  if (!overlayRoot) {
    // Unlike a style element, a constructed sheet needs no leave from the page's content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(OVERLAY_STYLE);
    overlayRoot = host.attachShadow({ mode: "closed" });
    overlayRoot.adoptedStyleSheets = [sheet];
  }
  // Everything outside a modal dialog is inert, and a question must take input.
  const modal = overlayParts.has("question") ? [...document.querySelectorAll("dialog:modal")].at(-1) : undefined;
  const home = modal ?? document.documentElement;
  if (host.parentNode !== home) unnoticed(() => home.append(host));
  if (part.parentNode !== overlayRoot) {
    part.className = overlayIsHidden ? `${kind} hidden` : kind;
    part.popover = "manual";
    overlayRoot.append(part);
  }
  for (const each of overlayParts.values()) each.part.togglePopover(true);
}

/** @param {string} kind */
function eraseOverlay(kind) {
  clearTimeout(overlayParts.get(kind)?.expiry);
  overlayParts.get(kind)?.part.remove();
  overlayParts.delete(kind);
  if (!overlayParts.size) unnoticed(() => overlayHost?.remove());
}

/** @param {boolean} hidden */
function hideOverlay(hidden) {
  overlayIsHidden = hidden;
  for (const { part } of overlayParts.values()) part.classList.toggle("hidden", hidden);
}

/** @param {string} text */
function showCaption(text) {
  const timeToRead = 2500 + text.length * 60;
  drawOverlay("caption", overlayElement("div", text), timeToRead);
}

/** @param {number} number */
function showHighlight(number) {
  const ring = overlayElement("div");
  drawOverlay("highlight", ring, HIGHLIGHT_MS);
  // The action may yet scroll its target into view.
  const follow = () => {
    if (!ring.isConnected) return;
    const box = elementAt(number)?.getBoundingClientRect();
    if (!box?.width) return eraseOverlay("highlight");
    ring.style.cssText = `left: ${box.x}px; top: ${box.y}px; width: ${box.width}px; height: ${box.height}px`;
    requestAnimationFrame(follow);
  };
  follow();
}
