// @ts-check
// The frame around every view, and which view an address means.

import { MEMORY_KINDS, address, get, listen, serially, toasts, touches } from "./api.js";
import { auditView } from "./audit.js";
import { deckView } from "./deck.js";
import { button, fill, h, listenForKeys, nothing, showKeys } from "./dom.js";
import { capital } from "./format.js";
import { memoryView } from "./memory.js";
import { runView, watchView } from "./run.js";
import { runsView } from "./runs.js";

/** @import { News, Overview, Place, View } from "./types.js" */

/** @type {Map<string, [tab: string, open: (place: Place) => Promise<View>]>} */
const VIEWS = new Map([
  ["runs", ["runs", runsView]],
  ["run", ["runs", runView]],
  ["replay", ["runs", deckView]],
  ["watch", ["watch", watchView]],
  ["memory", ["memory", memoryView]],
  ["audit", ["audit", auditView]],
]);
const TABS = ["runs", "watch", "memory", "audit"];
/** Some browsers refuse to change the address many times a second. */
const ADDRESS_DELAY_MS = 120;

const [project, main] = [h("span.project"), h("main", { tabindex: -1 })];
const badges = { watch: h("span.badge"), memory: h("span.badge") };
const tabs = TABS.map((tab) => h("a", { href: `#/${tab}` }, capital(tab), Reflect.get(badges, tab)));
const offline = h("span.tag", { "data-status": "blocked", role: "status", hidden: true }, "Reconnecting…");
offline.title = "If the daemon has exited, any reverie command starts it again.";
/** @type {View | undefined} */
let view;
let visit = new AbortController();

/** @returns {import("./dom.js").Key[]} */
function keys() {
  const goTo = (/** @type {KeyboardEvent} */ { key }) => (location.hash = `#/${TABS[Number(key) - 1]}`);
  return [...(view?.keys ?? []), [["1", "2", "3", "4"], "Runs, Watch, Memory, Audit", goTo]];
}

async function overview() {
  /** @type {Overview} */
  const now = await get("overview");
  fill(project, now.project);
  fill(badges.watch, now.live.length || null).title = "Live sessions";
  fill(badges.memory, now.waiting || null).title = "Waiting for review";
  return now;
}
const refreshOverview = serially(overview, 200);

/**
 * @param {AbortSignal} signal
 * @returns {Place["follow"]}
 */
const follower = (signal) => (from, hear) => {
  const heard = (/** @type {string} */ data) => {
    /** @type {News} */
    const news = JSON.parse(data);
    from.since = news.next;
    hear(news);
    if (touches(news, `start stop ${MEMORY_KINDS}`)) refreshOverview();
  };
  listen(
    () => address("api/feed", from),
    signal,
    heard,
    (isConnected) => (offline.hidden = isConnected),
  );
};

async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, first, name, query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  const [tab, open] = VIEWS.get(first) ?? ["runs", runsView];
  tabs.forEach((link, index) => (link.ariaCurrent = TABS[index] === tab ? "page" : null));
  let pending = 0;
  const remember = (/** @type {string} */ hash) => {
    clearTimeout(pending);
    const was = location.hash;
    const change = () => !signal.aborted && location.hash === was && history.replaceState(null, "", hash);
    pending = setTimeout(change, ADDRESS_DELAY_MS);
  };
  /** @type {View} */
  let next;
  view = undefined;
  try {
    const given = { name: decodeURIComponent(name), query: new URLSearchParams(query) };
    next = await open({ ...given, signal, follow: follower(signal), overview, remember, reload: route });
  } catch (error) {
    const element = nothing("This cannot be shown", capital(/** @type {Error} */ (error).message));
    element.append(button("Try again", route));
    next = { element, title: "Error", keys: [] };
  }
  if (signal.aborted) return;
  view = next;
  document.title = `${view.title} · reverie`;
  const hadFocus = main.contains(document.activeElement);
  fill(main, view.element);
  if (hadFocus && !main.contains(document.activeElement)) main.focus();
}

const brand = h("a.brand", { href: "#/runs" }, h("img", { src: "assets/icon.svg", alt: "" }), h("span", "reverie"));
const help = button("Keys", () => showKeys(keys()), { key: "?", kind: "plain" });
document.body.append(
  h("header.top", brand, project, h("nav", { "aria-label": "Views" }, tabs), offline, help),
  main,
  toasts,
);
listenForKeys(keys);
addEventListener("hashchange", route);
route().then(refreshOverview);
