// @ts-check
// New tabs. One that the agent caused is its own, inside the fence. Any other is the person's, outside it.

import { hostOf, tierOf } from "../policy/match.js";
import { isDenied, policy } from "../policy/store.js";
import { attach, opened } from "../relay/attach.js";
import { tabs } from "../relay/tab.js";
import { fence, unwatched } from "./fence.js";
import { reportStopped } from "./navigation.js";

/** A popup that has no page after this long is a blank one. */
const FIRST_PAGE_WITHIN_MS = 60_000;
/** Word of a request that the old rules stopped may come this long after the new ones hold. */
const STOP_HEARD_WITHIN_MS = 2000;

/** The tabs that the rules for popups leave alone. @type {Set<number>} */
export const settledTabs = new Set();
/** The agent's popups that have no page yet, each with its opener. @type {Map<number, import("../relay/tab.js").Tab>} */
export const popupsUnderWay = new Map();
/** The person's new tabs whose first page the rules may still stop. @type {Set<number>} */
const newTabs = new Set();
/** A page that is stopped in one of these may be the agent's, even after the debugger has left. @type {Set<number>} */
export const actedIn = new Set();

/** @param {number} tabId */
function settle(tabId) {
  popupsUnderWay.delete(tabId);
  settledTabs.add(tabId);
  return fence();
}

/** From here on the debugger sees its navigations. @param {number} tabId */
export function popupArrived(tabId) {
  if (!settledTabs.has(tabId)) settle(tabId);
}

export async function followNewTabs() {
  chrome.tabs.onCreated.addListener(({ id }) => newTabs.add(id));
  chrome.tabs.onRemoved.addListener((tabId) => {
    for (const known of [settledTabs, popupsUnderWay, newTabs, actedIn, opened]) known.delete(tabId);
  });

  chrome.webNavigation.onCreatedNavigationTarget.addListener(async ({ sourceTabId, tabId, url }) => {
    const opener = tabs.get(sourceTabId) ?? popupsUnderWay.get(sourceTabId) ?? unwatched.get(sourceTabId);
    if (!opener || !(opener.isDriven || unwatched.has(opener.id))) return void settle(tabId);
    popupsUnderWay.set(tabId, opener);
    opened.add(tabId);
    setTimeout(() => popupsUnderWay.has(tabId) && settle(tabId), FIRST_PAGE_WITHIN_MS);
    if (isDenied(url)) return closePopup(tabId, url);
    const popup = await attach(tabId, opener.owner, { openerId: opener.target }).catch(() => null);
    if (!popup) return;
    [popup.actedAt, popup.opener] = [Date.now(), opener];
    // Its first navigation began before we were listening, and may have ended too.
    const frameId = popup.target;
    if (hostOf(url)) popup.session.emit("Page.frameStartedNavigating", { frameId, url, navigationType: "" });
    await Promise.all([fence(), popup.session.framesKnown]);
    const now = await chrome.tabs.get(tabId).catch(() => null);
    if (now?.status === "complete") popup.session.emit("Page.frameStoppedLoading", { frameId });
    const frame = popup.frames.get(frameId);
    if (frame?.failed === false && hostOf(frame.url)) popupArrived(tabId);
  });

  chrome.webNavigation.onCommitted.addListener(async ({ tabId, frameId }) => {
    if (frameId !== 0 || popupsUnderWay.has(tabId) || !newTabs.has(tabId)) return;
    await settle(tabId);
    setTimeout(() => newTabs.delete(tabId), STOP_HEARD_WITHIN_MS);
  });

  chrome.webNavigation.onErrorOccurred.addListener(async ({ tabId, frameId, url, error }) => {
    if (frameId !== 0) return;
    const wasStopped = error === "net::ERR_BLOCKED_BY_CLIENT" && tierOf(policy, url) !== "full";
    if (popupsUnderWay.has(tabId)) return void (wasStopped && closePopup(tabId, url));
    if (opened.has(tabId) || actedIn.has(tabId) || !newTabs.delete(tabId)) return;
    await settle(tabId);
    // The person opened it just as the agent was acting, and it was taken for a popup.
    if (wasStopped) chrome.tabs.update(tabId, { url });
  });

  for (const { id } of await chrome.tabs.query({})) settledTabs.add(id);
}

/**
 * Closes a tab if it is a popup of the agent's that has had no other page than this.
 * @param {number} tabId
 * @param {string} url
 */
export function closePopup(tabId, url) {
  const opener = popupsUnderWay.get(tabId);
  if (!opener) return;
  popupsUnderWay.delete(tabId);
  reportStopped(opener, url, "load");
  chrome.tabs.remove(tabId).catch(() => {});
}
