// @ts-check
// The picture of one moment, and what it is a picture of.

import { button, fill, h, icon, pill } from "./dom.js";

/** @import { Frame, Moment } from "./types.js" */
/** @import { Story } from "./story.js" */
/** @typedef {(blob: string) => string} FrameUrl */
/** @typedef {"before" | "after" | "both"} Side */
/** @typedef {{moment: Moment, words: string, isLive: boolean}} Shown */

const NO_FRAME = {
  before:
    "None is taken of a blank or unresponsive page, with --few-frames, or when commands come less than 250 ms apart.",
  after: "None is taken behind a dialog, with --few-frames, or when commands come less than 250 ms apart.",
};

/**
 * @param {Frame} frame
 * @param {FrameUrl} frameUrl
 * @param {string} alt
 */
export function picture({ blob, mark }, frameUrl, alt) {
  const share = (/** @type {number} */ part) => `${part * 100}%`;
  const style = mark && {
    left: share(mark.x),
    top: share(mark.y),
    width: share(mark.width),
    height: share(mark.height),
  };
  const image = /** @type {HTMLImageElement} */ (h("img", { alt, src: frameUrl(blob) }));
  const shot = h("div.shot", image, style && h("div.target", { style }));
  // The mark is placed in shares of the picture, so their box must have the picture's shape.
  image.onload = () => shot.style.setProperty("--ratio", String(image.naturalWidth / image.naturalHeight));
  image.onerror = () => shot.replaceWith(missing("This frame is gone", "Its file could not be read."));
  return h("div.mount", shot);
}

/**
 * @param {string} title
 * @param {string} why
 */
const missing = (title, why) => h("div.missing", icon("frame"), h("strong", title), h("span", why));

/**
 * @param {Story} story
 * @param {FrameUrl} frameUrl
 */
export function createStage(story, frameUrl) {
  const [address, sides, view] = [h("span.address"), h("div.segments"), h("div.view")];
  const [caption, liveImage] = [h("p.caption", { "aria-live": "polite" }), h("img.live", { alt: "The page now" })];
  const element = h("section.stage", { "aria-label": "Frame" }, h("header", address, sides), view, caption);
  /** @type {Side | undefined} Once chosen, it holds for every action. */
  let chosen;
  /** @type {Shown | undefined} */
  let current;
  let drawnAs = "";

  /** @param {Moment} moment */
  function sideOf({ frameBefore, frameAfter, error }) {
    const showsTarget = frameBefore?.mark && !error;
    return chosen ?? (showsTarget || (frameBefore && !frameAfter) ? "before" : "after");
  }

  /**
   * @param {Moment} moment
   * @param {"before" | "after"} side
   */
  function ofAction(moment, side) {
    const frame = side === "before" ? moment.frameBefore : moment.frameAfter;
    if (frame) return picture(frame, frameUrl, `The page ${side} this action`);
    return h("div.mount", missing(`No frame ${side} this action`, NO_FRAME[side]));
  }

  function draw() {
    if (!current) return;
    const { moment, words } = current;
    const isLive = current.isLive && liveImage.hasAttribute("src");
    const [side, last] = [sideOf(moment), moment.kind === "act" ? undefined : story.lastFrame(moment)];
    const acted = moment.kind === "act" ? moment : moment.lastAction;
    const url =
      moment.kind === "check" || (moment === acted && side === "before" && !isLive) ? moment.url : acted?.url_after;
    fill(address, url ?? acted?.url ?? "");
    fill(caption, words).title = words;
    const look = isLive ? "live" : JSON.stringify([moment.ref, side, moment.frameAfter, last?.frame]);
    if (look === drawnAs) return;
    drawnAs = look;
    if (isLive) {
      fill(sides, pill("running", "live"));
      fill(view, h("div.mount", liveImage));
    } else if (moment.kind === "act") {
      const names = /** @type {const} */ ({ before: "Before", after: "After", both: "Both" });
      const choice = (/** @type {Side} */ each) => button(names[each], () => choose(each), { pressed: each === side });
      fill(sides, choice("before"), choice("after"), choice("both"));
      fill(view, side !== "after" && ofAction(moment, "before"), side !== "before" && ofAction(moment, "after"));
    } else {
      const origin = last?.of === moment ? "At this moment" : last && `Last frame, from #${last.of.ref}`;
      fill(sides, origin && h("span.origin", origin));
      const none = () => h("div.mount", missing("No frame yet", "The first one follows the first action."));
      fill(view, last ? picture(last.frame, frameUrl, origin ?? "") : none());
    }
  }

  /** @param {Side} side */
  function choose(side) {
    chosen = side;
    draw();
  }

  return {
    element,
    /** @param {Shown} next */
    show(next) {
      current = next;
      draw();
    },
    flip: () => choose(current && sideOf(current.moment) === "before" ? "after" : "before"),
    /** @param {string} [jpeg] In base64. Left out, there is no live picture any more. */
    setLive(jpeg) {
      if (jpeg) liveImage.setAttribute("src", `data:image/jpeg;base64,${jpeg}`);
      else liveImage.removeAttribute("src");
      if (!jpeg || drawnAs !== "live") draw();
    },
  };
}
