// @ts-check
// Telling when the person has taken a tab over: real input arrives that the agent did not send.

import { detach } from "../relay/attach.js";
import { fence, unwatched } from "./fence.js";

/** An isolated world that neither the page nor the driver can reach. */
export const WATCH_WORLD = "reverie-watch";
const BINDING = "reverieInputSeen";
/** The page's clock and ours are rounded differently. */
const CLOCK_SLACK_MS = 20;

/** Runs in the page. @param {string} binding */
function reportInput(binding) {
  /** @param {Event} event */
  const report = (event) => {
    // A touch can be acknowledged before it is delivered, so one of the agent's could pass for the person's.
    const isTouch = event instanceof PointerEvent && event.pointerType !== "mouse";
    if (event.isTrusted && !isTouch) Reflect.get(globalThis, binding)(String(Date.now()));
  };
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, report, true);
}

/** @param {import("../relay/tab.js").Session} session */
export function watchForPerson(session) {
  const source = `(${reportInput})(${JSON.stringify(BINDING)})`;
  session.tell("Runtime.addBinding", { name: BINDING, executionContextName: WATCH_WORLD });
  session.tell("Page.addScriptToEvaluateOnNewDocument", { source, worldName: WATCH_WORLD, runImmediately: true });
}

/**
 * @param {import("../relay/tab.js").Session} session
 * @param {{executionContextId: number, payload: string}} call
 */
export function inputSeen({ tab, contexts }, { executionContextId, payload }) {
  const isPersons = tab.inputs === 0 && Number(payload) > tab.inputEndedAt + CLOCK_SLACK_MS;
  if (!isPersons || contexts.get(executionContextId)?.world !== "watch") return;
  tab.yield();
  if (!tab.isLeaving) unwatched.delete(tab.id);
  if (tab.owner) fence();
  else detach(tab);
}
