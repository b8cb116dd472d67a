// @ts-check
// Suites, their tests and their runs, with search and filters.

import { RUN_KINDS, address, get, serially, touches } from "./api.js";
import { button, fill, h, nothing, searchBox, tag } from "./dom.js";
import { capital } from "./format.js";
import { rowKeys, runsTable, testHistory, testsTable } from "./tables.js";

/** @import { Listing, Place, View } from "./types.js" */

const PAGE = 50;
const FILTERS = ["all", "failed", "passed", "running", "flaky", "healed", "hidden"];

/**
 * @param {Place} place
 * @returns {Promise<View>}
 */
export async function runsView({ query, follow, remember }) {
  const [suite, test] = [query.get("suite"), query.get("test")];
  const state = { q: query.get("q") ?? "", show: query.get("show") ?? "", list: query.get("list") ?? "" };
  if (!FILTERS.includes(state.show)) state.show = "";
  let limit = PAGE;
  const [suites, filters, modes] = [h("nav.suites", { "aria-label": "Suites" }), h("div.chips"), h("div.segments")];
  const [summary, list] = [h("div"), h("div")];
  const search = searchBox("Search runs", state.q, (q) => change({ q }));
  const slides = suite && !test && h("a.button", { href: address("#/replay", { suite }) }, "Slides");
  const title = test ?? suite ?? "All tests";
  const controls = h("div.controls", search.element, filters, modes);
  const body = h("div.sheet", h("header.heading", h("h1", title), slides), summary, controls, list);

  /** @param {Partial<typeof state>} part */
  function change(part) {
    Object.assign(state, part);
    limit = PAGE;
    remember(address("#/runs", { suite, test, ...state }));
    refresh();
  }

  /** @param {Listing} listing */
  function drawSuites(listing) {
    const link = (/** @type {{name?: string, tests: number, failed: number}} */ { name, tests, failed }) =>
      h(
        "a",
        {
          href: address("#/runs", { suite: name }),
          "data-key": `suite ${name}`,
          "aria-current": (name ?? null) === suite,
        },
        h("span", name ?? "All tests"),
        failed > 0 && tag(`${failed} failed`, "fail"),
        h("small", tests),
      );
    const tests = listing.suites.reduce((sum, each) => sum + each.tests, 0);
    fill(suites, link({ tests, failed: 0 }), h("h3", "Suites"), listing.suites.map(link));
  }

  async function load() {
    /** @type {Listing} */
    const listing = await get("runs", { suite, test, q: state.q, show: state.show, limit });
    const isBare = !listing.suites.length && !listing.counts.hidden && !state.show;
    suites.hidden = controls.hidden = isBare;
    drawSuites(listing);
    const chip = (/** @type {string} */ name) => {
      const [count, pressed] = [listing.counts[name], name === (state.show || "all")];
      const element = button(capital(name), () => change({ show: name === "all" ? "" : name }), { pressed });
      if (!test) element.append(h("small", count.toLocaleString("en")));
      const isOffered = test ? ["failed", "passed"].includes(name) : count > 0;
      return (isOffered || pressed || name === "all") && element;
    };
    fill(filters, FILTERS.map(chip));
    const byRun = !!test || state.list === "runs";
    const mode = (/** @type {string} */ label, list = "") =>
      button(label, () => change({ list }), { pressed: byRun === !!list });
    fill(modes, mode("Tests"), mode("Runs", "runs")).hidden = !!test;
    fill(summary, test && listing.tests[0] && testHistory(listing.tests[0], listing.runs));

    const total = byRun ? listing.total.runs : listing.total.tests;
    const more = total > limit && button("Show more", () => ((limit += PAGE * 2), refresh()));
    if (isBare)
      fill(
        list,
        nothing("No runs yet", "Each session and each spec shows here as it runs. To see one, try:", "reverie demo"),
      );
    else if (!total) fill(list, nothing("Nothing matches", "Try other words, or another filter."));
    else {
      const rows = byRun ? runsTable(listing.runs) : testsTable(listing.tests);
      fill(list, rows, more && h("p.more", `${limit} of ${total.toLocaleString("en")}`, more));
    }
    return listing.next;
  }

  const refresh = serially(load, 80);
  follow({ since: await load() }, (news) => touches(news, RUN_KINDS) && refresh());
  return { element: h("div.split", suites, body), title, keys: [...rowKeys(list), search.key] };
}
