// @ts-check
// Finding a point at which the pointer really reaches an element.

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{state: "gone"} | {state: "blocked", reason: string} | {state: "ready", point: Point, box: DOMRect}} Readiness
 * @typedef {{enabled: boolean, writable: boolean, pointer: boolean, focus: Caret | null, attempt: number}} Needs
 */

/** Sticky headers and footers cover different places, so each attempt scrolls the target to another. */
const ALIGNMENTS = /** @type {const} */ (["center", "end", "start"]);
const SAMPLES = [0.5, 0.2, 0.8, 0.04, 0.96];

/** @param {string} reason */
const blocked = (reason) => /** @type {const} */ ({ state: "blocked", reason });

/**
 * Readies an element for input, or says what is in the way.
 * @param {number} number
 * @param {Needs} needs
 * @returns {Readiness | {state: "unfocused", thief: string}}
 */
function prepare(number, needs) {
  const element = elementAt(number);
  if (!element) return { state: "gone" };
  if (needs.enabled && isDisabled(element)) return blocked("is disabled");
  if (needs.writable && isReadOnly(element)) return blocked("is read-only");
  const isDrawn = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  if (!isDrawn && !hasStandIn(element) && getComputedStyle(element).display !== "contents")
    return blocked("is not visible");
  if (finiteAnimations(MOVES_THINGS).some(({ target }) => isWithin(element, target))) return blocked("is still moving");

  const surfaces = [editorAround(element) ?? element, ...(needs.pointer ? labelsOf(element).filter(isShown) : [])];
  let aimed = needs.attempt ? undefined : aimAt(element, surfaces, needs.pointer);
  if (aimed?.state !== "ready") {
    const block = ALIGNMENTS[needs.attempt % ALIGNMENTS.length];
    (surfaces.find(hasArea) ?? element).scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    aimed = aimAt(element, surfaces, needs.pointer);
  }
  if (aimed.state === "ready") {
    beginAction();
    if (needs.pointer) guardPointer(element);
    const thief = needs.focus && focusOn(element, needs.focus);
    if (thief) return { state: "unfocused", thief };
  }
  return aimed;
}

/**
 * @param {Element} element
 * @param {Element[]} surfaces
 * @param {boolean} forPointer
 * @returns {Readiness}
 */
function aimAt(element, surfaces, forPointer) {
  const box = element.getBoundingClientRect();
  /** @type {Element | null} */
  let cover = null;
  /** @type {Point | undefined} */
  let onInnerControl;
  for (const point of pointsOn(surfaces)) {
    const hit = hitAt(point.x, point.y);
    const reached = reaches(hit, element);
    // The keyboard does not mind a floating label or a drawn placeholder on top of its field.
    const isDecoration = !forPointer && hit !== null && decorates(hit, element);
    if (reached === "itself" || isDecoration) return { state: "ready", point, box };
    if (reached) onInnerControl ??= point;
    cover ??= hit;
  }
  // A wrapper that one control fills is that control. A card full of several is not any one of them.
  if (onInnerControl && element.querySelectorAll("a[href],button,input,select").length <= 1) {
    return { state: "ready", point: onInnerControl, box };
  }
  if (onInnerControl) return blocked("is filled with other controls; name one of those");
  if (cover && isWithin(element, cover)) return blocked("does not take pointer input");
  return blocked(cover ? `is covered by ${sketch(cover)}` : "cannot be brought into view");
}

/**
 * Points in view on each line box. The middle of a wrapped link's bounding box is not on the link.
 * @param {Element[]} surfaces
 * @returns {Generator<Point>}
 */
function* pointsOn(surfaces) {
  for (const surface of surfaces) {
    const contents = document.createRange();
    contents.selectNodeContents(surface);
    for (const box of [...surface.getClientRects(), ...contents.getClientRects()].slice(0, 6)) {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
      if (width < 1 || height < 1) continue;
      for (const down of SAMPLES)
        for (const across of SAMPLES) yield { x: left + width * across, y: top + height * down };
    }
  }
}

/**
 * Whether input at `hit` goes to the element itself, to a control inside it, or elsewhere.
 * @param {Element | null} hit
 * @param {Element} element
 */
function reaches(hit, element) {
  const [labels, host] = [labelsOf(element), /** @type {ShadowRoot} */ (element.getRootNode()).host];
  // Text that is slotted into a shadow control is hit as the host.
  if (hit === host && element.querySelector("slot")) return "itself";
  const editor = editorAround(element);
  if (editor && isWithin(hit, editor)) return "itself";
  let viaControl = false;
  for (; hit; hit = parentOf(hit)) {
    if (hit === element || labels.some((label) => label === hit)) return viaControl ? "inner" : "itself";
    viaControl ||= CONTROL_ROLES.has(roleOf(hit) ?? "");
  }
  return null;
}

/**
 * @param {Element} cover
 * @param {Element} field
 */
function decorates(cover, field) {
  const wrapper = parentOf(parentOf(field) ?? field) ?? field;
  const isSnug = cover.getBoundingClientRect().height <= field.getBoundingClientRect().height * 3;
  return isSnug && isWithin(cover, wrapper);
}

/**
 * An element as a developer would point it out, such as `div#cookie "We use cookies"`.
 * @param {Element} element
 */
function sketch(element) {
  const id = element.getAttribute("id");
  const mark = id ? `#${id}` : element.classList[0] ? `.${element.classList[0]}` : "";
  const text = element instanceof HTMLElement ? clip(tidy(member(element, "innerText") ?? ""), 50) : "";
  return `${tagOf(element)}${clip(tidy(mark), 40)}${text ? ` ${JSON.stringify(text)}` : ""}`;
}

/**
 * Carries a point inside a frame out into this document, and checks that nothing here covers it.
 * @param {number} number The frame's element.
 * @param {Point} inner
 * @param {boolean} forPointer
 * @returns {Readiness}
 */
function throughFrame(number, inner, forPointer) {
  const frame = elementAt(number);
  if (!(frame instanceof HTMLElement)) return { state: "gone" };
  if (finiteAnimations(MOVES_THINGS).some(({ target }) => isWithin(frame, target))) return blocked("is still moving");
  let matrix = new DOMMatrix();
  for (let /** @type {Element | null} */ each = frame; each; each = parentOf(each)) {
    matrix = matrixOf(getComputedStyle(each)).multiply(matrix);
  }
  // The transformed corners span the bounding box, which fixes where the frame's own origin went.
  const corners = [0, frame.offsetWidth].flatMap((x) =>
    [0, frame.offsetHeight].map((y) => matrix.transformPoint({ x, y })),
  );
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const moved = matrix.transformPoint({
    x: inner.x + frame.clientLeft + parseFloat(style.paddingLeft),
    y: inner.y + frame.clientTop + parseFloat(style.paddingTop),
  });
  const point = {
    x: box.left + moved.x - Math.min(...corners.map(({ x }) => x)),
    y: box.top + moved.y - Math.min(...corners.map(({ y }) => y)),
  };
  const hit = hitAt(point.x, point.y);
  if (hit !== frame) return blocked(hit ? `is covered by ${sketch(hit)}` : "cannot be brought into view");
  beginAction();
  if (forPointer) guardPointer(frame);
  return { state: "ready", point, box };
}

/**
 * How an element is turned and scaled.
 * @param {CSSStyleDeclaration} style
 */
function matrixOf({ transform, rotate, scale, zoom }) {
  // The angle comes after the axis, if there is one: a letter, or three numbers.
  const axis = rotate === "none" ? ["0deg"] : rotate.split(" ");
  const angle = axis.pop();
  const turn = axis.length === 3 ? `rotate3d(${axis}, ${angle})` : `rotate${axis}(${angle})`;
  const [wide, high = wide] = scale === "none" ? [1] : scale.split(" ").map(Number);
  return new DOMMatrix(turn).scale(wide, high).multiply(new DOMMatrix(transform)).scale(Number(zoom));
}
