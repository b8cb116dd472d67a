// @ts-check
// The page can change between aiming and input. Input that would land elsewhere is stopped before the page sees it.

/** So that a person at the window is never locked out, whatever became of the driver. */
const GUARD_MS = 3000;
const POINTER_EVENTS = "pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu".split(" ");

/**
 * @typedef {"nowhere" | "landed" | "strayed" | "slipped" | "split"} Landing
 * @type {{element: Element, events: string[], until: number, landing: Landing, released: boolean} | undefined}
 */
let guard;

/**
 * @param {Element} element
 * @param {string[]} events
 */
function guardInput(element, events) {
  guard = { element, events, until: performance.now() + GUARD_MS, landing: "nowhere", released: false };
  // Adding a listener twice does nothing, and `document.open()` may have removed the first.
  for (const type of events) addEventListener(type, judgeInput, true);
}

/** @param {Element} element */
function guardPointer(element) {
  guardInput(element, POINTER_EVENTS);
}

/** @param {Event} event */
function judgeInput(event) {
  if (!guard?.events.includes(event.type) || !event.isTrusted || performance.now() > guard.until) return;
  const { element } = guard;
  const hit = event instanceof MouseEvent ? hitAt(event.clientX, event.clientY) : focusedElement();
  if (guard.landing === "nowhere") {
    guard.landing = reaches(hit, element) ? "landed" : "strayed";
  } else if (guard.landing === "landed" && guard.released && event.type === "pointerdown") {
    // The first click of a double one may have put something else under the pointer.
    if (!reaches(hit, element) && !(hit && isEditable(hit))) guard.landing = "split";
  } else if (
    guard.landing === "landed" &&
    !guard.released &&
    event instanceof MouseEvent &&
    event.type === "pointerup"
  ) {
    guard.released = true;
    if (!reaches(hit, element) && hasSlipped(element, hit, event)) guard.landing = "slipped";
  }
  if (guard.landing !== "landed") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/**
 * Pressing blurs a field, and its error message may move or redraw the button before the release: then there is no click.
 * A menu that opens over the button, or an option that vanishes when pressed, has done its job.
 * @param {Element} element
 * @param {Element | null} hit
 * @param {MouseEvent} release
 */
function hasSlipped(element, hit, { clientX: x, clientY: y }) {
  if (!element.isConnected) return hit !== null && closest(hit, element.localName)?.textContent === element.textContent;
  const surfaces = [editorAround(element) ?? element, ...labelsOf(element)].filter(isShown);
  const point = { left: x - 1, right: x + 1, top: y - 1, bottom: y + 1 };
  return surfaces.length > 0 && !surfaces.some((surface) => overlaps(surface.getBoundingClientRect(), point));
}

/** Ends the guard, and says where the input went. */
function landing() {
  const landed = guard?.landing ?? "nowhere";
  guard = undefined;
  // What the input's own handlers changed is done with. Only later changes mean that the page is still at work.
  changesAtPulse = changeCount();
  return landed;
}

// Listeners run in the order they were added, so these must be added before any of the page's.
for (const type of [...POINTER_EVENTS, "beforeinput"]) addEventListener(type, judgeInput, true);
