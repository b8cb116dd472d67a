// @ts-check
// Tables of tests and of runs, and a test's history.

import { address, runAddress } from "./api.js";
import { h, icon, tag } from "./dom.js";
import { ago, counted, dateAndTime, duration, modelUse, percent, progress } from "./format.js";

/** @import { Run, Test } from "./types.js" */
/** @import { Child, Key } from "./dom.js" */

const BARS = 40;

/**
 * @param {string[]} headings Each with the class of its column after a dot, if it has one.
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const columns = headings.map((heading) => heading.split("."));
  const kind = (/** @type {number} */ index) => ["", ...columns[index].slice(1)].join(".");
  const head = h(
    "tr",
    columns.map(([name], index) => h(`th${kind(index)}`, { scope: "col" }, name)),
  );
  const row = (/** @type {Child[]} */ cells) =>
    h(
      "tr",
      cells.map((cell, index) => h(`td${kind(index)}`, cell || "–")),
    );
  return h("div.table", h("table", h("thead", head), h("tbody", rows.map(row))));
}

/**
 * Keys that move the focus among a list's links.
 * @param {HTMLElement} list
 * @returns {Key[]}
 */
export function rowKeys(list) {
  const move = (/** @type {number} */ by) => () => {
    const links = [.../** @type {NodeListOf<HTMLElement>} */ (list.querySelectorAll("a.name"))];
    const now = links.findIndex((link) => link.closest("tr")?.contains(document.activeElement));
    links[Math.max(0, now + by)]?.focus();
  };
  return [
    [["ArrowDown", "j"], "Next row", move(1)],
    [["ArrowUp", "k"], "Previous row", move(-1)],
  ];
}

/**
 * @param {Run} run
 * @param {string} href
 * @param {string} below
 * @param {Child} [beside]
 */
export function named(run, href, below, beside) {
  const link = h("a.name", { href, "data-key": run.id, title: run.title }, run.title);
  return h("div.named", icon(run.result, run.result), h("div", h("div", link, beside), h("small", below)));
}

/** @param {Run} run */
const when = (run) => h("time", { title: dateAndTime(run.started_ms) }, ago(run.started_ms));

/** @param {Run} run */
export const historyAddress = ({ suite, title }) => address("#/runs", { suite, test: title });

/** @param {Test[]} tests */
export function testsTable(tests) {
  const cells = (/** @type {Test} */ test) => {
    const { latest, recent, runs } = test;
    const ticks = recent.toReversed().map((result) => h("i", { "data-status": result }));
    const about = { href: historyAddress(latest), title: "History", "aria-label": `History of ${latest.title}` };
    const flaky = test.flaky && tag("flaky", "blocked");
    return [
      named(latest, runAddress(latest.id), `${latest.suite} · ${counted(runs, "run")}`, flaky),
      h("a.ticks", { ...about, "data-key": `history ${latest.id}` }, ticks),
      duration(test.median_ms),
      test.heals || "",
      modelUse(test),
      when(latest),
    ];
  };
  const headings = [
    "Test.main",
    "History",
    "Median.number.wide",
    "Heals.number.wide",
    "Model.number.wide",
    "Last run.number.roomy",
  ];
  return table(headings, tests.map(cells));
}

/** @param {Run[]} runs */
export function runsTable(runs) {
  const cells = (/** @type {Run} */ run) => [
    named(run, runAddress(run.id), run.id),
    progress(run),
    duration(run.duration_ms),
    run.heals || "",
    modelUse(run),
    when(run),
  ];
  const headings = [
    "Run.main",
    "Steps.number.wide",
    "Duration.number.roomy",
    "Heals.number.wide",
    "Model.number.wide",
    "Started.number",
  ];
  return table(headings, runs.map(cells));
}

/**
 * @param {Test} test
 * @param {Run[]} runs Newest first.
 */
export function testHistory(test, runs) {
  const ended = test.recent.filter((result) => result !== "running" && result !== "done");
  const passed = ended.filter((result) => result === "pass").length;
  const figures = [
    ["Passed", ended.length ? percent(passed / ended.length) : "–", `${passed} of the last ${ended.length}`],
    ["Flakiness", test.flaky ? "Flaky" : "Steady", `${counted(test.flips, "change")} of verdict`],
    ["Duration", duration(test.median_ms) || "–", "median"],
    ["Heals", `${test.heals}`, "reworded controls"],
    ["Model cost", `$${test.cost_usd.toFixed(test.cost_usd ? 4 : 0)}`, counted(test.model_calls, "call")],
  ];
  const shown = runs.slice(0, BARS).toReversed();
  const longest = Math.max(1, ...shown.map((run) => run.duration_ms ?? 0));
  const bar = (/** @type {Run} */ run) => {
    const title = `${run.result}, ${duration(run.duration_ms)}, ${dateAndTime(run.started_ms)}`;
    const style = { height: percent((run.duration_ms ?? 0) / longest) };
    // The table below has the same links for the keyboard.
    return h("a", { href: runAddress(run.id), title, style, tabindex: -1, "data-status": run.result });
  };
  return h(
    "div.history",
    h(
      "dl.figures",
      figures.map(([name, value, note]) => h("div", h("dt", name), h("dd", value, h("small", note)))),
    ),
    h(
      "figure",
      h("figcaption", `Duration of each run, oldest first, up to ${duration(longest)}`),
      h("div.bars", shown.map(bar)),
    ),
  );
}
