// @ts-check
// Telling whether an earlier picture still shows this document, and where an element is in it.

let scrollsSeen = 0;
let isCountingScrolls = false;

/** Two of these are equal only if nothing was changed, scrolled or moved in between. */
function sceneStamp() {
  if (!isCountingScrolls) addEventListener("scroll", () => scrollsSeen++, { capture: true, passive: true });
  isCountingScrolls = true;
  const motion = finiteAnimations(MOVES_THINGS).length ? performance.now() : 0;
  const height = document.documentElement?.scrollHeight;
  return [changeCount(), scrollsSeen, scrollX, scrollY, innerWidth, innerHeight, height, motion].join();
}

/**
 * Scrolls to an element that is out of view, as aiming at it would.
 * @param {number} number
 */
function reveal(number) {
  const element = elementAt(number);
  if (!element || !hasArea(element)) return;
  if (aimAt(element, [element, ...labelsOf(element).filter(isShown)], false).state === "ready") return;
  const { left, top } = element.getBoundingClientRect();
  element.scrollIntoView({ block: ALIGNMENTS[0], inline: "nearest", behavior: "instant" });
  const now = element.getBoundingClientRect();
  // The event comes only with the next frame.
  if (now.top !== top || now.left !== left) scrollsSeen++;
}

/**
 * Where an element is in this document's view. Of a frame, it is the part that holds the inner document.
 * @param {number} number
 * @param {boolean} isFrame
 */
function placeOf(number, isFrame) {
  const element = elementAt(number);
  if (!element || !hasArea(element)) return null;
  let { x, y, width, height } = element.getBoundingClientRect();
  if (isFrame && element instanceof HTMLElement) {
    // A frame that is scaled or turned does not show its document point for point.
    if (Math.abs(width - element.offsetWidth) > 1 || Math.abs(height - element.offsetHeight) > 1) return null;
    const style = getComputedStyle(element);
    x += element.clientLeft + parseFloat(style.paddingLeft);
    y += element.clientTop + parseFloat(style.paddingTop);
  }
  return { place: { x, y, width, height }, view: [innerWidth, innerHeight] };
}
