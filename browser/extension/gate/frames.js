// @ts-check
// Keeping input out of a frame whose host is not the agent's to change, on a page that is.

import { deniedAt } from "./refusal.js";

/**
 * Runs in the page, on the element that holds a frame.
 * @this {Element}
 * @param {{x: number, y: number} | null} point Null for keys, which go where the focus is.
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
 * @param {{x?: number, y?: number}} input
 */
export async function checkWhereInputGoes(tab, { x, y }) {
  const { session } = tab;
  // The input before this may move the focus.
  await tab.lastInput;
  const check = async (/** @type {string} */ guarded) => {
    const frameId = outermost(tab, guarded);
    const frame = tab.frames.get(frameId);
    const world = session.context((context) => context.frame === tab.target && context.world === "watch");
    if (!frame || !world) throw new Error("Cannot find context");
    if (!frame.holder) {
      const { backendNodeId } = await session.send("DOM.getFrameOwner", { frameId });
      const { object } = await session.send("DOM.resolveNode", { backendNodeId, executionContextId: world.id });
      frame.holder = object.objectId;
    }
    const { result } = await session.send("Runtime.callFunctionOn", {
      objectId: frame.holder,
      functionDeclaration: String(wouldGetInput),
      arguments: [{ value: x === undefined ? null : { x, y } }],
    });
    if (result.value !== false) throw deniedAt(tab.addressOf(guarded), tab.tierOf(guarded));
  };
  await Promise.all(tab.guardedFrames.map(check));
}
