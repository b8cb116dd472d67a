// @ts-check
// The audit trail: what was done in which browser, and what was refused.

import { address, get, serially } from "./api.js";
import { button, fill, h, icon, nothing, tag } from "./dom.js";
import { capital, dateAndTime } from "./format.js";
import { table } from "./tables.js";

/** @import { Place, View } from "./types.js" */
/** @typedef {Partial<Record<"session" | "browser" | "host" | "reason" | "by", string | null>>} Circumstances */
/** @typedef {Circumstances & {ref: number, t: string, method: string, what: string, outcome: "ok" | "error" | "denied"}} Entry */

const PAGE = 100;
const ICONS = { ok: "pass", error: "fail", denied: "blocked" };

/** @param {Entry} entry */
function cells({ ref, t, what, method, outcome, reason, host, session, browser, by }) {
  const refusal = outcome === "denied" && tag("refused", "blocked");
  const words = h("div", h("span.name", { title: what }, capital(what || method)), refusal);
  return [
    h("div.named", icon(ICONS[outcome], outcome), h("div", words, reason && h("small.whole", reason))),
    host,
    browser ?? session,
    by,
    h("time", { title: `#${ref}, ${t}` }, dateAndTime(Date.parse(t))),
  ];
}

/**
 * @param {Place} place
 * @returns {Promise<View>}
 */
export async function auditView({ query, follow, overview, remember }) {
  let [denied, last] = [query.has("denied"), PAGE];
  const [modes, list] = [h("div.segments"), h("div")];

  /** @param {boolean} only */
  function showDenied(only) {
    [denied, last] = [only, PAGE];
    remember(address("#/audit", { denied }));
    refresh();
  }

  async function load() {
    /** @type {{entries: Entry[], more: boolean}} */
    const { entries, more } = await get("audit", { denied, last });
    fill(
      modes,
      button("Everything", () => showDenied(false), { pressed: !denied }),
      button("Refused", () => showDenied(true), { pressed: denied }),
    );
    const older =
      more &&
      h(
        "p.more",
        button("Show older", () => ((last += PAGE), refresh())),
      );
    const headings = ["Action.main", "Site", "Where.wide", "By.wide", "When.number.roomy"];
    if (entries.length) fill(list, table(headings, entries.toReversed().map(cells)), older);
    else if (denied) fill(list, nothing("Nothing was refused", "An action that the site policy stops shows here."));
    else fill(list, nothing("Nothing has been done yet", "Every action on a page shows here, with who chose it."));
  }

  const refresh = serially(load, 300);
  const { next } = await overview();
  await load();
  follow({ since: next }, (news) => news.kinds.some((kind) => kind !== "frame") && refresh());
  return {
    element: h("div.split", h("div.sheet", h("header.heading", h("h1", "Audit"), modes), list)),
    title: "Audit",
    keys: [[["d"], "Only what was refused, or everything", () => showDenied(!denied)]],
  };
}
