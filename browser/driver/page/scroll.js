// @ts-check
// Scrolling what a person would scroll: often an inner pane, not the window.

/** @typedef {"into_view" | "top" | "bottom" | {by: Point}} Scroll */

/**
 * @param {Element} element
 * @param {boolean} sideways
 */
function canScroll(element, sideways) {
  const room = sideways ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  if (room < 2) return false;
  /** @param {Element} each */
  const overflowOf = (each) => getComputedStyle(each)[sideways ? "overflowX" : "overflowY"];
  if (element !== document.scrollingElement) return ["auto", "scroll"].includes(overflowOf(element));
  return [document.documentElement, document.body].every(
    (root) => !root || !["hidden", "clip"].includes(overflowOf(root)),
  );
}

/**
 * The pane around an element; with none named, an open modal's, or else the largest in view.
 * @param {Element | null} element
 * @param {boolean} sideways
 */
function paneFor(element, sideways) {
  const page = document.scrollingElement ?? document.documentElement;
  if (element) {
    while (element && !canScroll(element, sideways)) element = parentOf(element);
    return element ?? page;
  }
  const { modal, blocks } = freshScene();
  /** @param {Element} pane */
  const areaInView = (pane) => {
    const box = pane === page ? viewportReach() : pane.getBoundingClientRect();
    const height = Math.min(box.bottom, innerHeight) - Math.max(box.top, 0);
    return Math.max(height, 0) * (Math.min(box.right, innerWidth) - Math.max(box.left, 0));
  };
  const panes = [page, ...blocks.keys()].filter((pane) => canScroll(pane, sideways));
  const ofModal = panes.filter((pane) => modal && pane !== page && (isWithin(pane, modal) || isWithin(modal, pane)));
  return (ofModal.length ? ofModal : panes).sort((a, b) => areaInView(b) - areaInView(a))[0] ?? page;
}

/**
 * Returns where the pane now stands, in words.
 * @param {number | null} number
 * @param {Scroll} scroll
 */
async function scrollPane(number, scroll) {
  const element = number === null ? null : elementAt(number);
  const sideways = typeof scroll === "object" && !scroll.by.y;
  const pane = paneFor(element, sideways);
  const before = [pane.scrollLeft, pane.scrollTop].join();
  const behavior = "instant";
  beginAction();
  if (scroll === "into_view") element?.scrollIntoView({ block: "center", inline: "nearest", behavior });
  else if (typeof scroll === "object") pane.scrollBy({ left: scroll.by.x, top: scroll.by.y, behavior });
  // A pane that is laid out from the bottom, as a chat is, counts upwards from 0 in negative numbers.
  else pane.scrollTo({ top: scroll === "top" ? -pane.scrollHeight : pane.scrollHeight, behavior });
  // Scroll listeners and intersection observers run with the next frame.
  await drawn();
  // What scrolled into view is news, though it was there before.
  for (const each of baseline?.states.keys() ?? []) {
    if (overlaps(each.getBoundingClientRect(), viewportReach())) baseline?.states.set(each, "");
  }
  const [at, room] = sideways
    ? [pane.scrollLeft, pane.scrollWidth - pane.clientWidth]
    : [pane.scrollTop, pane.scrollHeight - pane.clientHeight];
  const moved = before !== [pane.scrollLeft, pane.scrollTop].join();
  return `${moved ? "scrolled to" : "nothing moved: still at"} ${Math.round(at)} of ${room} px`;
}
