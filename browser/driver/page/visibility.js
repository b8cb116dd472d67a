// @ts-check
// Whether a person could see an element, now or by scrolling.

/**
 * The part of the plane that scrolling can bring into view.
 * @typedef {{left: number, top: number, right: number, bottom: number}} Reach
 */

/** @type {Reach} */
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };

/** @returns {Reach} */
function viewportReach() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/** @returns {Reach} */
function pageReach() {
  const growsLeft = getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  return { left: growsLeft ? -Infinity : -scrollX, top: -scrollY, right: Infinity, bottom: Infinity };
}

/**
 * @param {Reach} box
 * @param {Reach} reach
 */
function overlaps(box, reach) {
  return box.right > reach.left && box.left < reach.right && box.bottom > reach.top && box.top < reach.bottom;
}

/**
 * What can be seen of the inside of an element that does not let its content overflow.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Reach} outer
 * @returns {Reach}
 */
function reachInside(element, style, outer) {
  const box = element.getBoundingClientRect();
  if (box.width <= 1 || box.height <= 1 || !overlaps(box, outer)) return NOWHERE;
  const scrollsSideways = style.overflowX !== "hidden" && style.overflowX !== "clip";
  // Script-drawn scroll bars hide the vertical overflow and scroll it all the same.
  return {
    left: scrollsSideways ? -Infinity : box.left,
    right: scrollsSideways ? Infinity : box.right,
    top: box.top - element.scrollTop,
    bottom: Infinity,
  };
}

/**
 * The usual ways to keep text for screen readers alone.
 * @param {CSSStyleDeclaration} style
 */
function isClippedAway(style) {
  return (
    /^rect\([01]px, [01]px, [01]px, [01]px\)/.test(style.getPropertyValue("clip")) ||
    /^inset\((50|100)%\)/.test(style.clipPath)
  );
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isTransparent(element, style) {
  return style.opacity === "0" && !element.getAnimations().some((animation) => animation.playState === "running");
}

/**
 * Whether the element's own text leaves a mark.
 * @param {CSSStyleDeclaration} style
 */
function drawsText(style) {
  if (style.visibility !== "visible" || style.fontSize === "0px") return false;
  const { color } = style;
  return (
    !(color.startsWith("rgba") && color.endsWith(", 0)")) ||
    style.backgroundClip === "text" ||
    style.textShadow !== "none"
  );
}

/** @param {Element} element */
function isShown(element) {
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && hasArea(element);
}

/** @param {Element} element */
function hasArea(element) {
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1;
}

/**
 * Styled checkboxes, lists and file pickers are a hidden input under, or beside, something drawn in its place.
 * @param {Element} element
 */
function hasStandIn(element) {
  if (editorAround(element)) return true;
  if (!matches(element, "input[type=checkbox],input[type=radio],input[type=file],select")) return false;
  const liesOverParent = () => {
    const parent = parentOf(element);
    return (
      parent !== null && isShown(parent) && element.checkVisibility({ visibilityProperty: true }) && hasArea(element)
    );
  };
  return (element.localName !== "select" && labelsOf(element).some(isShown)) || liesOverParent();
}

/**
 * A dialog is modal if the browser says so, if the page says that the rest of it is out of use, or if something lies
 * over the whole page behind it.
 * @param {Element} dialog
 */
function isModal(dialog) {
  if (matches(dialog, ":modal")) return true;
  const shutOut = document.querySelectorAll("body > :is([aria-hidden=true],[inert]):has(a,button,input)");
  if (!closest(dialog, "[aria-hidden=true],[inert]") && [...shutOut].some(coversPage)) return true;
  for (let corner = hitAt(1, innerHeight / 2); corner && corner !== document.body; corner = parentOf(corner)) {
    if (coversPage(corner) && getComputedStyle(corner).position === "fixed") return true;
  }
  return false;
}

/** @param {Element} element */
function coversPage(element) {
  const box = element.getBoundingClientRect();
  return box.width >= innerWidth * 0.9 && box.height >= innerHeight * 0.9;
}

/**
 * A box with a button in it, on a layer that dims the whole page, is a dialog even if it does not say so.
 * @param {Element} layer One whose position is fixed.
 * @param {CSSStyleDeclaration} style
 */
function dialogOn(layer, style) {
  if (!/^rgba.*, 0\.\d+\)$|\/ 0\.\d+\)$/.test(style.backgroundColor) || !coversPage(layer)) return undefined;
  const stated = "dialog[open],[role=dialog],[role=alertdialog]";
  const boxes = [...member(layer, "children"), layer.nextElementSibling].filter((box) => {
    if (!box || !isShown(box) || !box.querySelector("button,[role=button]")) return false;
    if (closest(box, stated) || box.querySelector(stated) || roleOf(box)) return false;
    const { left, top, width, height } = box.getBoundingClientRect();
    return isWithin(hitAt(left + width / 2, (Math.max(top, 0) + Math.min(top + height, innerHeight)) / 2), box);
  });
  return boxes.length === 1 ? boxes[0] : undefined;
}

/**
 * The innermost element that the pointer would reach.
 * @param {number} x
 * @param {number} y
 */
function hitAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  if (hit === overlayHost) hit = document.elementsFromPoint(x, y).find((each) => each !== overlayHost) ?? null;
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

/**
 * Whether an element lies where it can be seen, and what that leaves for its children.
 * Boxes are slow to measure, so only an element that may have been moved or cut off is.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} display
 * @param {Surround} outer
 */
function placeIn(element, style, display, outer) {
  if (display === "inline" || display === "contents") return { seen: outer.reach !== NOWHERE, inner: outer };
  const { position } = style;
  const isRoot = element === document.body || element === document.documentElement;
  const floats = position === "absolute" || position === "fixed";
  const moved = position !== "static" || style.transform !== "none" || style.translate !== "none";
  let reach = position === "fixed" ? viewportReach() : floats ? outer.reachIfAbsolute : outer.reach;
  let sticksOut = false;
  if (!isRoot && (moved || outer.slides)) {
    const box = element.getBoundingClientRect();
    sticksOut = box.left < reach.left || box.left + element.scrollWidth > reach.right + 1;
    const isAway = box.width > 0 && box.height > 0 && !overlaps(box, reach) && !slidesInto(element, box, reach);
    if (isAway || (floats && isClippedAway(style)) || style.transform.startsWith("matrix(0, 0, 0, 0")) reach = NOWHERE;
  }
  const clips = !isRoot && style.overflow !== "visible";
  const inside = clips && reach !== NOWHERE ? reachInside(element, style, reach) : reach;
  const slides = clips || (outer.slides && (moved || sticksOut));
  if (inside === outer.reach && slides === outer.slides && !moved) return { seen: inside !== NOWHERE, inner: outer };
  const reachIfAbsolute = moved ? inside : outer.reachIfAbsolute;
  const inner = { ...outer, reach: inside, reachIfAbsolute, slides };
  return { seen: inside !== NOWHERE, inner, isFixed: position === "fixed" };
}

/**
 * A carousel's track is moved out of view while the slides that overflow it move in.
 * @param {Element} element
 * @param {DOMRect} box
 * @param {Reach} reach
 */
function slidesInto(element, { left, top }, reach) {
  return overlaps({ left, top, right: left + element.scrollWidth - 1, bottom: top + element.scrollHeight - 1 }, reach);
}
