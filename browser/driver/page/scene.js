// @ts-check
// The newest walk, and when it may stand in for another.

/** A page that is quicker than this to walk is always walked again. */
const WORTH_KEEPING_MS = 12;

/** @type {Scene | undefined} */
let lastScene;
let changesAtWalk = -1;
/** @type {string | undefined} */
let looksAtWalk;

function freshScene() {
  changesAtWalk = changeCount();
  const began = performance.now();
  lastScene = walk();
  looksAtWalk = performance.now() - began > WORTH_KEEPING_MS ? looks() : undefined;
  return lastScene;
}

/** The last walk if the markup is as it was. That is enough to tell what an element is, but not what can be seen. */
function sceneOfSameMarkup() {
  return lastScene && changesAtWalk === changeCount() ? lastScene : freshScene();
}

/** The last walk if nothing about a large page has changed. Checks never use this. */
function sceneOfSameLooks() {
  return lastScene && looksAtWalk && changesAtWalk === changeCount() && looksAtWalk === looks()
    ? lastScene
    : freshScene();
}

function forgetLooks() {
  looksAtWalk = undefined;
}

// A pane that scrolls brings other controls into view.
addEventListener("scroll", forgetLooks, { capture: true, passive: true });

/**
 * Sums up what style alone can change, at a fraction of the cost of a walk.
 * Nothing is returned while something moves, so that no two moments compare equal.
 */
function looks() {
  if (finiteAnimations(/./).length) return undefined;
  const options = { opacityProperty: true, visibilityProperty: true };
  let sum = 0;
  for (const root of [document, ...watchedRoots()]) {
    const all = root.querySelectorAll("*");
    for (let index = 0; index < all.length; index++) sum = (sum * 31 + Number(all[index].checkVisibility(options))) | 0;
  }
  const { scrollWidth, scrollHeight } = document.documentElement;
  const focused = focusedElement();
  const state = [focused && numberOf(focused), document.querySelectorAll("input:checked").length, location.hash];
  return [sum, scrollWidth, scrollHeight, innerWidth, innerHeight, scrollX, scrollY, ...state].join();
}
