// @ts-check
// A tab that the debugger is attached to: its sessions, frames and script contexts, and who is driving it.

import { hostOf, tierOf, tightest } from "../policy/match.js";
import { policy } from "../policy/store.js";
import { emit } from "./link.js";

/** What a page does by itself for this long after an action is put down to that action. */
export const DRIVEN_MS = 60_000;
/** A click or a key lets a page open a popup for five seconds. */
export const GESTURE_MS = 6000;

/** @typedef {import("../policy/match.js").Tier} Tier */
/** @typedef {{url: string, parent?: string, origin?: string, failed?: boolean, holder?: string}} Frame */
/** @typedef {{id: number, uniqueId: string, frame: string, world: "page" | "driver" | "watch"}} Context */

/** By Chrome's id. @type {Map<number, Tab>} */
export const tabs = new Map();
/** @type {Map<string, Session>} */
export const sessions = new Map();

/** The protocol session of a tab, or of one of its frames that is in another process. */
export class Session {
  /** Those that may ever be spoken to. Another extension's are not among them. @type {Map<number, Context>} */
  contexts = new Map();
  /** Script events that came before it was known which frames there are. @type {[string, any][] | null} */
  held = [];
  /** @type {Promise<unknown>} */
  framesKnown = Promise.resolve();
  bypassesWorkers = false;
  /** The driver has asked to answer requests itself. */
  wantsRequests = false;
  /** The paused requests that it has been given. @type {Set<string>} */
  lentRequests = new Set();

  /**
   * @param {Tab} tab
   * @param {string} [child] Chrome's id for the session of a frame.
   */
  constructor(tab, child) {
    this.tab = tab;
    this.id = child ?? crypto.randomUUID();
    this.debuggee = { tabId: tab.id, sessionId: child };
    sessions.set(this.id, this);
  }

  /**
   * @param {string} method
   * @param {object} [params]
   */
  send(method, params) {
    return chrome.debugger.sendCommand(this.debuggee, method, params);
  }

  /**
   * For a command whose only way to fail is that the session has gone.
   * @param {string} method
   * @param {object} [params]
   */
  tell(method, params) {
    return this.send(method, params).catch(() => {});
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  emit(method, params) {
    if (this.tab.owner) emit(method, params, this.id);
  }

  /** @param {(context: Context) => boolean} fits */
  context(fits) {
    return [...this.contexts.values()].find(fits);
  }
}

export class Tab {
  /** @type {Map<string, Frame>} */
  frames = new Map();
  /** The address that it is on its way to. */
  destination = "";
  actedAt = 0;
  gesturedAt = 0;
  /** The agent has run a script of its own in this document, which may act at any later time. */
  isScripted = false;
  /** A script in the tab that opened it can steer it. @type {Tab | null} */
  opener = null;
  /** How many of the agent's navigations and input events are under way, and when the last input ended. */
  navigations = 0;
  inputs = 0;
  inputEndedAt = 0;
  /** @type {Promise<unknown>} */
  lastInput = Promise.resolve();
  /** Keeps commands in order while one is being checked. @type {Promise<unknown>} */
  queue = Promise.resolve();
  /** The last navigation that began, and the request that was last found to be the agent's. */
  navigationType = "";
  agentsRequest = "";
  /** The navigations that pages have asked for and that have no request yet, by when each lapses. @type {number[]} */
  asks = [];
  /** Settles when every paused request has been answered. @type {Promise<unknown>} */
  judging = Promise.resolve();
  /** It is about to be attached anew. */
  isLeaving = false;
  /** The address of the frame that opened its last dialog. */
  dialogAddress = "";
  /** Why the agent's last navigation was stopped. @type {Error | null} */
  stopped = null;

  /**
   * @param {number} id
   * @param {string} target The protocol's id for it, and for its top frame.
   * @param {string} url
   * @param {string | null} owner The window of the driver that hears of it.
   */
  constructor(id, target, url, owner) {
    this.id = id;
    this.target = target;
    this.owner = owner;
    this.frames.set(target, { url });
    this.session = new Session(this);
    tabs.set(id, this);
  }

  get isDriven() {
    return this.isScripted || this.opener?.isScripted || Date.now() - this.actedAt < DRIVEN_MS;
  }

  get hasGesture() {
    return Date.now() - this.gesturedAt < GESTURE_MS;
  }

  /** The person has taken over, so nothing that follows is the agent's doing. */
  yield() {
    [this.actedAt, this.gesturedAt, this.isScripted, this.opener] = [0, 0, false, null];
  }

  /**
   * The address that a frame is judged by. One with no host of its own belongs to whoever made it.
   * @param {string} id
   * @returns {string}
   */
  addressOf(id) {
    const frame = this.frames.get(id);
    if (!frame) return "unknown:";
    if (hostOf(frame.url)) return frame.url;
    const isMade = /^(about:|data:|blob:|:?$)/.test(frame.url);
    return (isMade && (frame.origin ?? (frame.parent && this.addressOf(frame.parent)))) || frame.url;
  }

  /** @param {string} frame */
  tierOf(frame, under = policy) {
    return tierOf(under, this.addressOf(frame));
  }

  /** A command that is sent during a navigation may reach either page. */
  get tier() {
    return tightest(this.tierOf(this.target), tierOf(policy, this.destination));
  }

  /** The inner frames that show a page which is not the agent's to change. */
  get guardedFrames() {
    const inner = [...this.frames].filter(([id, frame]) => id !== this.target && !frame.failed);
    return inner.map(([id]) => id).filter((id) => this.tierOf(id) !== "full");
  }

  get deniedFrame() {
    return this.guardedFrames.find((id) => this.tierOf(id) === "deny");
  }

  /** @param {string} id */
  forgetFramesIn(id) {
    for (const [inner, frame] of this.frames) {
      if (frame.parent !== id) continue;
      this.frames.delete(inner);
      this.forgetFramesIn(inner);
    }
  }
}
