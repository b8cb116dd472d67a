// @ts-check
// Each page that an attached tab or frame is about to load, redirects included: is it the agent's doing, and may it be?

import { tierOf } from "../policy/match.js";
import { policy } from "../policy/store.js";
import { detach } from "../relay/attach.js";
import { fence } from "./fence.js";
import { closePopup, popupsUnderWay } from "./popups.js";
import { deniedAt, report } from "./refusal.js";

/** A page's word that it asked for a navigation comes by another road than the request, and may be this late. */
const WORD_ARRIVES_WITHIN_MS = 100;

/** @typedef {import("../relay/tab.js").Session} Session */
/** @typedef {import("../relay/tab.js").Tab} Tab */

/** The frames whose next navigation a page has asked for. It may be a page in another tab. @type {Set<string>} */
const askedByPage = new Set();

/** @param {string} frame */
export const notePageAsked = (frame) => askedByPage.add(frame);

/** @param {Session} session */
export function pauseDocuments(session) {
  return session.tell("Fetch.enable", { patterns: [session.wantsRequests ? {} : { resourceType: "Document" }] });
}

/**
 * @param {Tab} tab
 * @param {string} networkId The same through all of a request's redirects.
 */
async function isAgents(tab, networkId) {
  const isGoingBack = tab.navigationType.startsWith("history");
  if (tab.navigations > 0 || tab.agentsRequest === networkId) return true;
  if (!tab.isDriven) return false;
  if (popupsUnderWay.has(tab.id)) return true;
  // The Back button and `history.back()` look alike.
  if (isGoingBack) return tab.isScripted || tab.hasGesture;
  if (!askedByPage.has(tab.target)) await new Promise((resolve) => setTimeout(resolve, WORD_ARRIVES_WITHIN_MS));
  return askedByPage.has(tab.target);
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
export async function requestPaused(session, paused) {
  const { tab } = session;
  const { requestId, networkId, frameId, resourceType, request } = paused;
  const [isDocument, tier] = [resourceType === "Document", tierOf(policy, request.url)];
  const isTop = isDocument && frameId === tab.target;
  if (isTop) {
    const byAgent = await isAgents(tab, networkId ?? requestId);
    askedByPage.delete(frameId);
    if (byAgent) [tab.agentsRequest, tab.actedAt] = [networkId ?? requestId, Date.now()];
    else tab.yield();
  } else if (isDocument) askedByPage.delete(frameId);

  if (isDocument && tab.isDriven && (tier === "deny" || (tier === "read" && request.method !== "GET"))) {
    if (!isTop) reportStopped(tab, request.url, "request");
    else if (!popupsUnderWay.has(tab.id)) tab.stopped = reportStopped(tab, request.url, "load");
    // Aborted, it leaves the frame as it was, with no error page.
    session.tell("Fetch.failRequest", { requestId, errorReason: "Aborted" });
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
