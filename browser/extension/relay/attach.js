// @ts-check
// Attaching the debugger to a tab, and letting go of it.

import { fence, unwatched } from "../gate/fence.js";
import { beforeDetaching, pauseDocuments } from "../gate/navigation.js";
import { watchForPerson } from "../gate/person.js";
import { Refusal, deniedTab } from "../gate/refusal.js";
import { isDenied } from "../policy/store.js";
import { hear, noteFrame, outline } from "./events.js";
import { emit } from "./link.js";
import { Tab, sessions, tabs } from "./tab.js";

/** A navigation that was asked for just before the debugger came makes its request within this time. */
const HEARS_ALL_AFTER_MS = 300;

/** The tabs that the agent opened, by Chrome's id. @type {Set<number>} */
export const opened = new Set();

/**
 * Tells `owner` of the tab, as a browser would.
 * @param {number} tabId
 * @param {string | null} owner
 * @param {{openerId?: string, number?: number}} [facts]
 */
export function attach(tabId, owner, facts) {
  return navigator.locks.request(`tab ${tabId}`, async () => {
    const earlier = tabs.get(tabId);
    if (earlier?.owner === owner) return earlier;
    const [{ url }, targets] = await Promise.all([chrome.tabs.get(tabId), chrome.debugger.getTargets()]);
    const target = targets.find((each) => each.tabId === tabId);
    if (!target || isDenied(url)) throw deniedTab();
    // Only a new attachment tells of the frames and scripts that are already there.
    const { actedAt = 0, opener = null, isScripted } = earlier ?? {};
    if (earlier && isScripted) await beforeDetaching(earlier);
    if (earlier) await detach(earlier);
    await chrome.debugger.attach({ tabId }, "1.3").catch(({ message }) => {
      const hint = "reverie open <URL> (a frame of another extension, such as a password manager, can be the cause)";
      throw new Refusal(`the browser does not let an extension into that tab: ${message}`, hint);
    });
    const tab = new Tab(tabId, target.id, url, owner);
    [tab.actedAt, tab.opener, tab.isScripted] = [actedAt, opener, unwatched.has(tabId)];
    const targetInfo = { ...facts, targetId: target.id, type: "page", url, browserContextId: owner };
    for (const popup of tabs.values()) if (earlier && popup.opener === earlier) popup.opener = tab;
    if (owner) emit("Target.attachedToTarget", { sessionId: tab.session.id, targetInfo });
    setUp(tab.session);
    const isWatched = () => tabs.get(tabId) === tab && !tab.isLeaving && unwatched.delete(tabId) && fence();
    tab.session.framesKnown.then(() => setTimeout(isWatched, HEARS_ALL_AFTER_MS));
    return tab;
  });
}

/**
 * Has the browser tell of the frames and script contexts that are already there.
 * @param {import("./tab.js").Session} session
 */
export function learnFrames(session) {
  const { tab } = session;
  /** @param {any} tree */
  const note = ({ frame, childFrames }) => {
    noteFrame(tab, frame);
    const isWithheld = frame.id !== tab.target && tab.tierOf(frame.id) === "deny";
    if (isWithheld) session.emit("Page.frameNavigated", outline(tab, frame));
    childFrames?.forEach(note);
  };
  const announced = tab.frames.get(tab.target)?.url;
  session.held = [];
  session.framesKnown = session.tell("Page.getFrameTree").then((found) => {
    if (found) note(found.frameTree);
    const [held, url] = [session.held ?? [], tab.frames.get(tab.target)?.url];
    session.held = null;
    if (tab.tier === "deny") return void detach(tab);
    // A popup runs at once, so its first page may have come before we were listening.
    if (session === tab.session && url !== announced) {
      session.emit("Page.navigatedWithinDocument", { frameId: tab.target, url });
    }
    for (const [method, params] of held) hear(session, method, params);
  });
  session.tell("Runtime.enable");
}

/**
 * The gate turns on what it needs itself, and so depends on nothing that the driver does.
 * @param {import("./tab.js").Session} session
 */
export function setUp(session) {
  pauseDocuments(session);
  session.tell("Page.enable");
  learnFrames(session);
  // Bodies are never asked for, so the browser need not keep them.
  session.tell("Network.enable", { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 2048 });
  // A worker waits for the debugger even if it is not asked for, and then nothing would let it go.
  const filter = [{ type: "iframe" }, { type: "worker" }];
  session.tell("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter });
  watchForPerson(session);
  fence();
}

/**
 * For a tab that the debugger has left.
 * @param {Tab} tab
 * @param {boolean} isClosed
 */
export function forget(tab, isClosed) {
  if (tabs.get(tab.id) !== tab) return;
  tabs.delete(tab.id);
  for (const [id, session] of sessions) if (session.tab === tab) sessions.delete(id);
  if (tab.owner) emit(isClosed ? "Target.detachedFromTarget" : "Reverie.released", { sessionId: tab.session.id });
  tab.owner = null;
  tab.yield();
  fence();
}

/** @param {Tab} tab */
export async function detach(tab) {
  if (tabs.get(tab.id) !== tab) return;
  forget(tab, false);
  await chrome.debugger.detach({ tabId: tab.id }).catch(() => {});
}

/**
 * Gives a tab back to the person. One that holds a script of the agent's stays fenced until they touch it.
 * @param {Tab} tab
 */
export async function release(tab) {
  if (!tab.isScripted && !tab.opener?.isScripted) return detach(tab);
  // Attached anew, it loses whatever the driver had turned on.
  await attach(tab.id, null).catch(() => detach(tab));
}
