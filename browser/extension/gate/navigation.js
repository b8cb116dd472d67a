// @ts-check
// Each page that an attached tab or frame is about to load, redirects included: is it the agent's doing, and may it be?

import { tierOf } from "../policy/match.js";
import { policy } from "../policy/store.js";
import { detach } from "../relay/attach.js";
import { tabs } from "../relay/tab.js";
import { fence, unwatched } from "./fence.js";
import { closePopup, popupsUnderWay } from "./popups.js";
import { deniedAt, report } from "./refusal.js";

/** A page's word that it asked for a navigation comes by another road than the request, and may be this late. */
const WORD_ARRIVES_WITHIN_MS = 100;

/** @typedef {import("../relay/tab.js").Session} Session */
/** @typedef {import("../relay/tab.js").Tab} Tab */

/** A page that asks twice in a row may cause one request or two. */
const SPARE_ASK_LASTS_MS = 1000;

/**
 * Notes that a page, perhaps in another tab, has asked for a frame to be navigated.
 * @param {string} frame
 */
export function notePageAsked(frame) {
  for (const tab of tabs.values()) if (tab.target === frame) tab.asks.push(Infinity);
}

/** Whether a request is one that a page asked for. Each ask accounts for one. @param {Tab} tab */
function takeAsk(tab) {
  const [ask, ...spare] = tab.asks.filter((until) => until > Date.now());
  tab.asks = spare.map((until) => Math.min(until, Date.now() + SPARE_ASK_LASTS_MS));
  return ask !== undefined;
}

/** @param {Session} session */
export function pauseDocuments(session) {
  return session.tell("Fetch.enable", { patterns: [session.wantsRequests ? {} : { resourceType: "Document" }] });
}

/**
 * @param {Tab} tab
 * @param {string} networkId The same through all of a request's redirects.
 */
async function isAgents(tab, networkId) {
  if (tab.agentsRequest === networkId) return true;
  if (takeAsk(tab) && tab.isDriven) return true;
  if (tab.navigations > 0) return true;
  if (!tab.isDriven) return false;
  // What was asked before we were listening is not known.
  if (popupsUnderWay.has(tab.id) || unwatched.has(tab.id)) return true;
  // The Back button and `history.back()` look alike.
  if (tab.navigationType.startsWith("history")) return tab.isScripted || tab.hasGesture;
  await new Promise((resolve) => setTimeout(resolve, WORD_ARRIVES_WITHIN_MS));
  return takeAsk(tab);
}

/**
 * Tells the driver that something which the agent set off was stopped.
 * @param {Tab} tab
 * @param {string} url
 * @param {"load" | "request"} kind
 */
export function reportStopped(tab, url, kind) {
  const refusal = deniedAt(url, tierOf(policy, url));
  report(tab.owner, kind, refusal, tab.session.id);
  return refusal;
}

/**
 * @param {Session} session
 * @param {any} paused
 */
export function requestPaused(session, paused) {
  session.tab.judging = Promise.all([session.tab.judging, judge(session, paused)]).then(Boolean, Boolean);
}

/**
 * Detaching lets every paused request go on, so those of a script of the agent's are answered first.
 * @param {Tab} tab
 */
export async function beforeDetaching(tab) {
  tab.isLeaving = true;
  unwatched.set(tab.id, tab);
  await fence();
  // A request that passed the rules as they were is on its way to us.
  await new Promise((resolve) => setTimeout(resolve, WORD_ARRIVES_WITHIN_MS));
  await tab.judging;
}

/**
 * @param {Session} session
 * @param {any} paused
 */
async function judge(session, paused) {
  const { tab } = session;
  const { requestId, networkId, frameId, resourceType, request } = paused;
  const [isDocument, tier] = [resourceType === "Document", tierOf(policy, request.url)];
  const isTop = isDocument && frameId === tab.target;
  if (isTop) {
    const byAgent = await isAgents(tab, networkId ?? requestId);
    if (byAgent) [tab.agentsRequest, tab.actedAt] = [networkId ?? requestId, Date.now()];
    else tab.yield();
  }

  if (isDocument && tab.isDriven && (tier === "deny" || (tier === "read" && request.method !== "GET"))) {
    if (!isTop) reportStopped(tab, request.url, "request");
    else if (!popupsUnderWay.has(tab.id)) tab.stopped = reportStopped(tab, request.url, "load");
    // Aborted, it leaves the frame as it was, with no error page.
    await session.tell("Fetch.failRequest", { requestId, errorReason: "Aborted" });
    return void (isTop && closePopup(tab.id, request.url));
  }
  if (isTop && tier === "deny") {
    // The person is leaving for a closed site. Detaching lets the request go on.
    await fence().catch(() => {});
    return detach(tab);
  }
  if (isTop) {
    tab.destination = request.url;
    await fence().catch(() => {});
  }
  // Whoever answers a request can put a script in the page that made it.
  const isLent = session.wantsRequests && tab.isDriven && tier === "full";
  if (isLent && (isDocument || tab.tierOf(frameId) === "full")) {
    session.lentRequests.add(requestId);
    const headers = Object.entries(request.headers).filter(([name]) => name.toLowerCase() !== "cookie");
    return session.emit("Fetch.requestPaused", {
      ...paused,
      request: { ...request, headers: Object.fromEntries(headers) },
    });
  }
  return session.tell("Fetch.continueRequest", { requestId });
}
