// @ts-check
// The service worker: it joins the link to reverie, the gate and the debugger.

/// <reference path="chrome.d.ts" />

import { command } from "./gate/commands.js";
import { fence, unwatched } from "./gate/fence.js";
import { followNewTabs } from "./gate/popups.js";
import { Refusal, report } from "./gate/refusal.js";
import { driver, loadDriver } from "./gate/scripts.js";
import { followPolicy, policy } from "./policy/store.js";
import { forget, release } from "./relay/attach.js";
import { askBrowser } from "./relay/browser.js";
import { hear } from "./relay/events.js";
import { connect, emit } from "./relay/link.js";
import { sessions, tabs } from "./relay/tab.js";

let hasClient = false;

/** @param {import("./policy/match.js").Policy} before */
async function policyChanged(before) {
  if (hasClient) emit("Reverie.policyChanged", policy);
  for (const tab of tabs.values()) {
    // What the driver knows of the tab is now too much or too little. It attaches again if it may.
    const hasFlipped = (/** @type {string} */ id) =>
      (tab.tierOf(id) === "deny") !== (tab.tierOf(id, before) === "deny");
    if ([...tab.frames.keys()].some(hasFlipped)) await release(tab);
  }
  await fence();
}

/** A worker that was stopped may have left the debugger on, with nobody to answer the requests that it pauses. */
async function leaveAllTabs() {
  const left = (await chrome.debugger.getTargets()).filter((target) => target.attached && target.tabId);
  await Promise.allSettled(left.map(({ tabId }) => chrome.debugger.detach({ tabId })));
}

/** @returns {Promise<import("./relay/link.js").Service>} */
async function start() {
  await Promise.all([followPolicy(policyChanged), followNewTabs(), loadDriver(), leaveAllTabs()]);
  const { profile } = await chrome.storage.local.get({ profile: crypto.randomUUID() });
  await chrome.storage.local.set({ profile });
  const brands = navigator.userAgentData?.brands.map(({ brand }) => brand) ?? [];
  return {
    hello: { profile, build: driver.build, name: brands.find((brand) => !/Chromium|Brand/.test(brand)) ?? "Chromium" },
    async answer(method, params, sessionId) {
      hasClient = true;
      const session = sessionId ? sessions.get(sessionId) : undefined;
      const owner = sessionId ? session?.tab.owner : (params.owner ?? params.browserContextId);
      if (sessionId && !owner) throw new Error("Session with given id not found.");
      try {
        return await (session ? command(session, method, params) : askBrowser(method, params));
      } catch (error) {
        if (error instanceof Refusal && error !== session?.tab.stopped) report(owner, "action", error, sessionId);
        throw error;
      }
    },
    clientLeft() {
      hasClient = false;
      for (const tab of tabs.values()) if (tab.owner) release(tab);
    },
  };
}

chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params) => {
  const session = sessionId ? sessions.get(sessionId) : tabs.get(tabId)?.session;
  if (session) hear(session, method, params);
});

chrome.debugger.onDetach.addListener(async ({ tabId }, reason) => {
  const tab = tabs.get(tabId);
  if (!tab) return;
  // The reason is the same for a closed tab, and for one that has come to show what no extension may see.
  const isOpen = await chrome.tabs.get(tabId).catch(() => null);
  if (isOpen && tab.isScripted && reason !== "canceled_by_user") unwatched.set(tabId, tab);
  forget(tab, !isOpen);
});

/** @param {{tabId: number, frameId: number}} navigation */
const scriptEnded = ({ tabId, frameId }) => frameId === 0 && unwatched.delete(tabId) && fence();
chrome.webNavigation.onCommitted.addListener(scriptEnded);
chrome.webNavigation.onErrorOccurred.addListener(
  (failed) => failed.error !== "net::ERR_ABORTED" && scriptEnded(failed),
);
chrome.tabs.onRemoved.addListener((tabId) => scriptEnded({ tabId, frameId: 0 }));

const service = start();
const stayConnected = async () => connect(await service);
// With no host to speak to, Chrome stops the worker. These wake it to try again.
chrome.runtime.onStartup.addListener(stayConnected);
chrome.alarms.onAlarm.addListener(stayConnected);
chrome.alarms.create("connect", { periodInMinutes: 0.5 });
stayConnected();
