// @ts-check
// One moment in words: its row in the timeline, and all that is known of it.

import { facts, h, icon, section } from "./dom.js";
import { capital, elapsed, percent } from "./format.js";
import { errorsOf, hasFailed, isBadLine, isHeading, wordsOf } from "./story.js";

/** @import { Moment, Step } from "./types.js" */

/** @type {Record<string, string>} */
const DECIDERS = {
  orchestrator: "The agent or person at the command line",
  builtin: "The built-in engine, by rule",
  replay: "The recording, with no model",
  decision: "The decision model",
  escalation: "The escalation model",
  pilot: "The pilot",
};

/** @type {Record<string, string>} */
const KIND_ICONS = {
  act: "act",
  heal: "heal",
  say: "say",
  ask: "say",
  answer: "say",
  finding: "blocked",
  checkpoint: "blocked",
  yield: "skipped",
  denied: "blocked",
};

/**
 * @param {Moment} moment
 * @param {Step[]} steps
 */
export function iconOf(moment, steps) {
  if (isHeading(moment)) return steps[(moment.step ?? 0) - 1]?.status ?? "pending";
  if (moment.kind === "check" && moment.passed) return "check";
  return moment.status ?? (hasFailed(moment) ? "fail" : (KIND_ICONS[moment.kind] ?? "dot"));
}

/**
 * @param {Moment} moment
 * @param {Step[]} steps
 * @param {number} startedMs
 */
export function timelineRow(moment, steps, startedMs) {
  const [words, name] = [capital(wordsOf(moment, steps)), iconOf(moment, steps)];
  const tone = isHeading(moment) ? "heading" : hasFailed(moment) ? "bad" : name === "dot" && "quiet";
  return h(
    "div.row",
    { "data-tone": tone, title: words },
    icon(name),
    h("span.words", words),
    errorsOf(moment).length > 0 && icon("blocked", "The page reported an error"),
    h("time", elapsed(moment.ms - startedMs)),
  );
}

/**
 * @param {string} title
 * @param {string[]} lines
 */
function traffic(title, lines) {
  const line = (/** @type {string} */ text) => h("li", { "data-tone": isBadLine(text) && "bad" }, text);
  return section(title, lines.length ? h("ul.lines", lines.map(line)) : h("p.faint", "Nothing"));
}

/** @param {Moment} moment */
function sureness({ kind, by, confidence, decision, heal }) {
  const share = confidence ?? decision?.confidence;
  // The pilot's model is not asked how sure it is.
  if (share !== undefined && by !== "pilot")
    return h("span.sureness", h("meter", { value: share, "aria-label": "Confidence" }), percent(share));
  if (kind !== "act" || by !== "replay") return undefined;
  return heal ? `Healed: ${heal.text}` : "As recorded";
}

/**
 * @param {Moment} moment
 * @param {Step[]} steps
 */
export function details(moment, steps) {
  const { kind, by, error, effect, results, decision } = moment;
  const result = (/** @type {NonNullable<typeof results>[number]} */ { check, pass, seen }) =>
    h(
      "li",
      icon(pass ? "pass" : "fail", pass ? "passed" : "failed"),
      h("div", check, seen && h("p.faint", `Seen: ${seen}`)),
    );
  return [
    h("h2", capital(wordsOf(moment, steps)), " ", h("span.faint", `#${moment.ref}`)),
    facts([
      ["Error", error && h("span", { "data-tone": "bad" }, error)],
      ["Decided by", by && (DECIDERS[by] ?? by)],
      ["Confidence", sureness(moment)],
      ["Reason", moment.reason || decision?.reason || moment.caption],
      ["Escalated", moment.escalated ?? decision?.escalated],
    ]),
    results && h("ul.results", results.map(result)),
    kind === "act" && traffic("Console", moment.console ?? []),
    kind === "act" && traffic("Network", moment.network ?? []),
    effect && section("What followed", h("pre.lines", effect)),
  ];
}
