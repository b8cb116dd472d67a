// @ts-check
// Input goes wherever the pointer or the focus is. A frame that the site policy protects stops it while an action lasts.

/** Those that begin an input. A key that was pressed elsewhere may well be released here. */
const OPENING_EVENTS = ["pointerdown", "keydown", "beforeinput", "drop"];
const OTHER_EVENTS = ["keypress", "keyup", "paste", "cut"];

/** It lapses by itself, so that a person at the window is never locked out. */
let sealedUntil = 0;
let sealWasHit = false;

/** @param {number} longestMs */
function seal(longestMs) {
  sealedUntil = performance.now() + longestMs;
  sealWasHit = false;
  listenForSeal();
}

/** Returns whether any input was stopped. */
function unseal() {
  sealedUntil = 0;
  return sealWasHit;
}

/** @param {Event} event */
function stopIfSealed(event) {
  if (!event.isTrusted || performance.now() >= sealedUntil) return;
  sealWasHit ||= OPENING_EVENTS.includes(event.type);
  event.preventDefault();
  event.stopImmediatePropagation();
}

function listenForSeal() {
  for (const type of [...OPENING_EVENTS, ...POINTER_EVENTS, ...OTHER_EVENTS]) {
    addEventListener(type, stopIfSealed, true);
  }
}

// Ahead of any listener of the page's.
listenForSeal();
