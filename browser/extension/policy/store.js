// @ts-check
// The policy as this browser profile keeps it.

import { readPolicy, tierOf } from "./match.js";

/** @typedef {import("./match.js").Policy} Policy */

/** Until it has been read, and if it cannot be, it refuses all. @type {Policy} */
const CLOSED = { default: "deny", rules: [] };

export let policy = CLOSED;
export let isUnreadable = false;

/** @param {string} url */
export const isDenied = (url) => tierOf(policy, url) === "deny";

/** @type {(before: Policy) => Promise<void> | void} */
let announce = () => {};

async function load() {
  const stored = await chrome.storage.local.get({ policy: { default: null, rules: [] } }).catch(() => null);
  const [before, read] = [policy, readPolicy(stored?.policy)];
  [policy, isUnreadable] = [read ?? CLOSED, !read];
  await announce(before);
}

/**
 * The worker and the popup both write, so they take turns.
 * @param {() => Promise<void>} work
 */
const inTurn = (work) => navigator.locks.request("policy", work);

/**
 * Reads the policy now and whenever it changes.
 * @param {typeof announce} listener
 */
export function followPolicy(listener) {
  announce = listener;
  chrome.storage.local.onChanged.addListener((changes) => "policy" in changes && inTurn(load));
  return inTurn(load);
}

/** @param {(policy: Policy) => Policy} change */
export function changePolicy(change) {
  return inTurn(async () => {
    await load();
    await chrome.storage.local.set({ policy: change(policy) });
    await load();
  });
}
