// @ts-check
// Input goes wherever the pointer or the focus is. On a page of several tiers, that is looked up first.

import { tierOf } from "../policy/match.js";
import { policy } from "../policy/store.js";
import { deniedAt } from "./refusal.js";

/**
 * Runs in the page, on the element that holds a frame.
 * @this {Element}
 * @param {{x: number, y: number}} [point] None for keys, which go where the focus is.
 */
function wouldGetInput(point) {
  const root = /** @type {Document | ShadowRoot} */ (this.getRootNode());
  return (point ? root.elementFromPoint(point.x, point.y) : root.activeElement) === this;
}

/**
 * The frame of the top page that is, or holds, a frame.
 * @param {import("../relay/tab.js").Tab} tab
 * @param {string} id
 * @returns {string}
 */
function outermost(tab, id) {
  const parent = tab.frames.get(id)?.parent;
  return !parent || parent === tab.target ? id : outermost(tab, parent);
}

/**
 * @param {import("../relay/tab.js").Tab} tab
 * @param {string} frameId A frame of the top page.
 * @param {{x?: number, y?: number}} input
 */
async function goesTo({ session, frames, target }, frameId, { x, y }) {
  const frame = frames.get(frameId);
  const world = session.context((context) => context.frame === target && context.world === "watch");
  if (!frame || !world) throw new Error("Cannot find context");
  if (!frame.holder) {
    const { backendNodeId } = await session.send("DOM.getFrameOwner", { frameId });
    const { object } = await session.send("DOM.resolveNode", { backendNodeId, executionContextId: world.id });
    frame.holder = object.objectId;
  }
  const { result } = await session.send("Runtime.callFunctionOn", {
    objectId: frame.holder,
    functionDeclaration: String(wouldGetInput),
    arguments: x === undefined ? [] : [{ value: { x, y } }],
  });
  if (typeof result.value !== "boolean") throw new Error("Cannot find context");
  return result.value;
}

/**
 * A frame of the top page is judged together with all that are in it.
 * @param {import("../relay/tab.js").Tab} tab
 * @param {{x?: number, y?: number}} input
 */
export async function checkWhereInputGoes(tab, input) {
  // The input before this may move the focus.
  await tab.lastInput;
  const guarded = new Map(tab.guardedFrames.map((id) => [outermost(tab, id), id]));
  const isTopFull = tab.tierOf(tab.target) === "full";
  const asked = [...tab.frames.keys()].filter((id) =>
    isTopFull ? guarded.has(id) : tab.frames.get(id)?.parent === tab.target,
  );
  const hits = await Promise.all(asked.map((id) => goesTo(tab, id, input)));
  const hit = asked.find((_, index) => hits[index]);
  const addresses = [tab.addressOf(hit ? (guarded.get(hit) ?? hit) : tab.target), tab.destination];
  for (const address of addresses) {
    if (tierOf(policy, address) !== "full") throw deniedAt(address, tierOf(policy, address));
  }
}
