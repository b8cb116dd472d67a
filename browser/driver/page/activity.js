// @ts-check
// Whether the page is still reacting: its changes, its short timers and its animations.

const SHORT_ANIMATION_MS = 500;
const MOVES_THINGS =
  /^(transform|translate|rotate|scale|left|top|right|bottom|inset|margin|(max|min)?-?(width|height))/i;

let changesSeen = 0;
let changesAtPulse = 0;
const changeObserver = new MutationObserver(() => changesSeen++);
/** @type {Set<ShadowRoot>} */
const shadowRoots = new Set();

/** @param {Document | ShadowRoot} root */
function watchForChanges(root) {
  changeObserver.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  if (root instanceof ShadowRoot) shadowRoots.add(root);
}

function watchedRoots() {
  for (const root of shadowRoots) if (!root.isConnected) shadowRoots.delete(root);
  return shadowRoots;
}

function changeCount() {
  return (changesSeen += changeObserver.takeRecords().length);
}

/** @type {Element[]} The fields that were found invalid since the last action. */
let faulted = [];
addEventListener("invalid", ({ target }) => target instanceof Element && faulted.push(target), true);

/** The browser says why it will not send a form in a bubble that is no part of the page, at the field that it focuses. */
function formComplaint() {
  const field = /** @type {HTMLInputElement | null} */ (focusedElement());
  if (!field || !faulted.includes(field) || !field.validationMessage) return undefined;
  const name = tidy(looseLabel(field)) || nameOf(field, roleOf(field) ?? "") || field.name;
  return clip(`the browser holds the form back at ${JSON.stringify(name)}: ${field.validationMessage}`, 200);
}

/** From now on, timers count as caused by an action. See `main-world/timers.js`. */
function beginAction() {
  forgetLooks();
  faulted = [];
  changesAtPulse = changeCount();
  dispatchEvent(new CustomEvent("reverie:begin"));
}

/**
 * Animations that will end, and that change a property of the given kind.
 * @param {RegExp} properties
 */
function finiteAnimations(properties) {
  return [document, ...watchedRoots()]
    .flatMap((root) => root.getAnimations())
    .flatMap(({ effect, playState }) => {
      if (playState !== "running" || !(effect instanceof KeyframeEffect) || !effect.target) return [];
      const { endTime, localTime } = effect.getComputedTiming();
      const remaining = Number(endTime) - Number(localTime);
      const matters = effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => properties.test(key)));
      return matters && remaining < Infinity && !effect.pseudoElement ? [{ target: effect.target, remaining }] : [];
    });
}

/** @param {number} longestTimerMs Timers with a longer delay are not waited for. */
function pulse(longestTimerMs) {
  const changed = changesAtPulse !== changeCount();
  changesAtPulse = changesSeen;
  const asked = new CustomEvent("reverie:timers", { detail: longestTimerMs, cancelable: true });
  const animations = finiteAnimations(new RegExp(`${MOVES_THINGS.source}|^opacity|^visibility`, "i"));
  const waiting = !dispatchEvent(asked) || animations.some(({ remaining }) => remaining <= SHORT_ANIMATION_MS);
  return { changed, waiting };
}

/** Resolves once the browser has drawn what was just scrolled, or soon if this frame is not being drawn. */
function drawn() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve(null)));
    setTimeout(() => resolve(null), 100);
  });
}
