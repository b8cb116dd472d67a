// @ts-check
// Asking the daemon, and hearing from it.

import { h } from "./dom.js";

/** @typedef {Record<string, string | number | boolean | null | undefined>} Params */

const RECONNECT_MS = 1000;
const TOAST_MS = 6000;

/**
 * @param {string} path
 * @param {Params} params Empty ones are left out.
 */
export function address(path, params = {}) {
  const given = Object.entries(params).filter(([, value]) => value || value === 0);
  return given.length ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}` : path;
}

/** @param {string} id */
export const runAddress = (id) => `#/run/${encodeURIComponent(id)}`;

/** @param {string} folder */
export const framesOf = (folder) => (/** @type {string} */ blob) => address("frame", { folder, blob });

/** @param {Promise<Response>} sent */
async function answer(sent) {
  const response = await sent.catch(() => Promise.reject(new Error("The daemon does not answer. Run: reverie ui")));
  if (response.ok) return response.json();
  const isJson = response.headers.get("content-type")?.includes("json");
  throw new Error(isJson ? (await response.json()).error.message : await response.text());
}

/**
 * @param {string} what
 * @param {Params} [params]
 */
export const get = (what, params) => answer(fetch(address(`api/${what}`, params)));

/**
 * @param {string} what
 * @param {object} body
 */
export function post(what, body) {
  const headers = { "content-type": "application/json" };
  return answer(fetch(`api/${what}`, { method: "POST", headers, body: JSON.stringify(body) }));
}

/**
 * Listens while the page is in view, and connects again whenever the daemon goes. A browser allows a host few
 * connections, so a page that nobody looks at must hold none.
 * @param {() => string} where Asked at each connection, so that it can name the reference to resume from.
 * @param {AbortSignal} signal
 * @param {(data: string) => void} hear
 * @param {(isConnected: boolean) => void} [report]
 */
export function listen(where, signal, hear, report) {
  /** @type {EventSource | undefined} */
  let source;
  let retry = 0;
  function connect() {
    clearTimeout(retry);
    source?.close();
    if (signal.aborted || document.hidden) return;
    source = new EventSource(where());
    source.onopen = () => report?.(true);
    source.onmessage = ({ data }) => hear(data);
    source.onerror = () => {
      source?.close();
      report?.(false);
      retry = setTimeout(connect, RECONNECT_MS);
    };
  }
  document.addEventListener("visibilitychange", connect, { signal });
  signal.addEventListener("abort", connect);
  connect();
}

/**
 * Runs one at a time, and once more afterwards if it was asked for meanwhile.
 * @param {() => Promise<unknown>} work
 * @param {number} restMs
 */
export function serially(work, restMs = 0) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    for (isRunning = true; isWanted; await new Promise((resolve) => setTimeout(resolve, restMs))) {
      isWanted = false;
      await work().catch(complain);
    }
    isRunning = false;
  };
}

export const toasts = h("div.toasts", { role: "status" });

/** @param {import("./dom.js").Child[]} children */
export function toast(...children) {
  const element = h("div.toast", children);
  toasts.replaceChildren(element);
  setTimeout(() => element.remove(), TOAST_MS);
  return element;
}

/** @param {Error} error */
export function complain(error) {
  toast(error.message).dataset.status = "fail";
}

/**
 * Whether a view that depends on these kinds of event must be loaded again.
 * @param {import("./types.js").News} news
 * @param {string} kinds
 */
export const touches = (news, kinds) => `any ${kinds}`.split(" ").some((kind) => news.kinds.includes(kind));

export const RUN_KINDS = "start stop plan mark resolve hide delete folder";
export const MEMORY_KINDS = "capture repeat move review edit reconcile forget import reset";
