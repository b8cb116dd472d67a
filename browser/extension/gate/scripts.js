// @ts-check
// Commands that run a script or reach an object. Each is judged by the frame that it runs in.

import { WATCH_WORLD } from "./person.js";
import { Refusal, deniedAt } from "./refusal.js";

/** @typedef {import("../relay/tab.js").Session} Session */

/** The functions of the driver's page script that change nothing of the site's. */
const READERS = new Set([
  ...["read", "readOne", "readBack", "textOf", "optionsOf", "pulse", "drawn", "landing", "scrollPane"],
  ...["beginAction", "keepBaseline", "forgetBaseline", "takeSuspects", "noteFrame", "noteListeners", "noteRoots"],
  ...["throughFrame", "sceneStamp", "reveal", "placeOf"],
  ...["showCaption", "showHighlight", "stepAside", "poseQuestion", "withdrawQuestion"],
]);

/** The driver's own scripts, which `reverie extension` puts beside this one. No other is taken on trust. */
export const driver = { build: "", isolated: "", mainWorld: "", call: "" };

export async function loadDriver() {
  Object.assign(driver, await (await fetch("/driver.json")).json());
}

/**
 * @param {Session} session
 * @param {any} params
 */
function contextOf(session, { objectId, uniqueContextId, executionContextId, contextId }) {
  const names = [objectId, uniqueContextId, executionContextId, contextId].filter((name) => name !== undefined);
  // The middle of an object's id is its context's.
  const id = objectId === undefined ? (executionContextId ?? contextId) : Number(String(objectId).split(".")[1]);
  const context = names.length
    ? session.context((each) => each.uniqueId === uniqueContextId || each.id === id)
    : session.context((each) => each.frame === session.tab.target && each.world === "page");
  if (!context || context.world === "watch" || names.length > 1) throw new Error("Cannot find context");
  return context;
}

/**
 * @param {Session} session
 * @param {any} params
 * @param {"read" | "full"} needed
 */
export function requireContext(session, params, needed) {
  const context = contextOf(session, params);
  const tier = session.tab.tierOf(context.frame);
  if (tier !== "full" && tier !== needed) throw deniedAt(session.tab.addressOf(context.frame), tier);
  return context;
}

/**
 * Numbers are used again in the next document, so a script is tied to the context that was judged.
 * @param {any} params
 * @param {import("../relay/tab.js").Context} context
 */
function pinned(params, { uniqueId }) {
  if (params.objectId !== undefined) return params;
  return { ...params, contextId: undefined, executionContextId: undefined, uniqueContextId: uniqueId };
}

/** @type {import("./commands.js").Rule} */
export function evaluate(session, params) {
  const isInert = ["0", "document"].includes(params.expression) && !params.userGesture;
  // The driver's sign of life, which it also asks of a tab that has no document yet.
  if (isInert && params.expression === "0") return { params: { expression: "0" } };
  const context = requireContext(session, params, isInert ? "read" : "full");
  return { params: pinned(params, context), effect: isInert ? undefined : "script" };
}

/** @type {import("./commands.js").Rule} */
export function callFunction(session, params) {
  const { functionDeclaration: source, userGesture } = params;
  const isDrivers = contextOf(session, params).world === "driver" && !userGesture;
  const name = isDrivers && (source === driver.call ? params.arguments?.[0]?.value : source);
  // The others act at once, and leave nothing running.
  const isOwn = /^\w+$/.test(name) && driver.isolated.includes(`function ${name}(`);
  const context = requireContext(session, params, READERS.has(name) ? "read" : "full");
  return {
    params: pinned(params, context),
    effect: READERS.has(name) ? undefined : isOwn ? "action" : "script",
  };
}

/** @type {import("./commands.js").Rule} */
export function addScript(_, { source, worldName, runImmediately }) {
  const isOwnWorld = String(worldName).startsWith("reverie-") && worldName !== WATCH_WORLD;
  if (source === driver.mainWorld ? worldName === undefined : source === driver.isolated && isOwnWorld) {
    return { params: { source, worldName, runImmediately } };
  }
  const message = "a script for every new document would run on sites that the policy closes";
  throw new Refusal(message, "reverie eval <SCRIPT>");
}
