// @ts-check
// Keeping the browser's request rules in step with the tabs that the agent is driving. They touch no other tab.

import { hostOf } from "../policy/match.js";
import { policy } from "../policy/store.js";
import { DRIVEN_MS, GESTURE_MS, sessions, tabs } from "../relay/tab.js";
import { popupsUnderWay, settledTabs } from "./popups.js";
import { rulesFor } from "./rules.js";

/**
 * Tabs that hold a script of the agent's and have no debugger, for a moment or until their next page.
 * @type {Map<number, import("../relay/tab.js").Tab>}
 */
export const unwatched = new Map();

/** What the rules were last made from. */
let applied = "";
/** @type {Promise<unknown>} */
let applying = Promise.resolve();
let lapse = 0;

/** A popup's first request leaves before anyone has heard of its tab, so these rules name every tab but that. */
function popupCondition(/** @type {import("../relay/tab.js").Tab[]} */ driven) {
  const excludedTabIds = [-1, ...settledTabs];
  if (popupsUnderWay.size || unwatched.size || driven.some((tab) => tab.hasGesture)) return { excludedTabIds };
  // With no gesture, only a site that the person lets open popups can open one.
  const hosts = driven.flatMap((tab) => [...tab.frames.keys()].flatMap((id) => hostOf(tab.addressOf(id)) ?? []));
  return hosts.length ? { excludedTabIds, initiatorDomains: [...new Set(hosts)] } : null;
}

/** Returns when the rules hold. It fails if the browser will not take them, and then nothing may be done. */
export function fence() {
  const driven = [...tabs.values()].filter((tab) => tab.isDriven);
  const fenced = {
    driven: [...new Set([...driven.map((tab) => tab.id), ...unwatched.keys()])],
    writing: [
      ...driven.filter((tab) => tab.tier === "full" || tab.isScripted).map((tab) => tab.id),
      ...unwatched.keys(),
    ],
    pages: [popupCondition(driven) ?? [], unwatched.size ? { tabIds: [...unwatched.keys()] } : []].flat(),
  };
  for (const session of sessions.values()) {
    // A request that a service worker answers is neither paused nor known to be this tab's.
    const bypass = session.tab.isDriven;
    if (session.bypassesWorkers !== bypass) session.tell("Network.setBypassServiceWorker", { bypass });
    session.bypassesWorkers = bypass;
  }
  const ends = driven.flatMap((tab) => [tab.actedAt + DRIVEN_MS, tab.gesturedAt + GESTURE_MS]);
  const waits = ends.map((end) => end - Date.now()).filter((wait) => wait >= 0);
  clearTimeout(lapse);
  if (waits.length) lapse = setTimeout(fence, Math.min(...waits) + 1);

  const wanted = JSON.stringify([policy, fenced]);
  if (wanted !== applied) {
    const addRules = rulesFor(policy, fenced);
    const apply = async () => {
      const removeRuleIds = (await chrome.declarativeNetRequest.getSessionRules()).map((rule) => rule.id);
      await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules });
      // No rule and no debugger sees what a page preloads, and this setting is not by tab.
      const preloading = chrome.privacy.network.networkPredictionEnabled;
      await (fenced.driven.length ? preloading.set({ value: false }) : preloading.clear({}));
    };
    applied = wanted;
    applying = applying.then(apply, apply);
  }
  return applying;
}
