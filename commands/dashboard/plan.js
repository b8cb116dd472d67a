// @ts-check
// What stands beside a run: its steps, findings, checkpoints and notes, and why it failed.

import { button, facts, h, icon, section, tag } from "./dom.js";

/** @import { Checkpoint, Finding, Step, Viewed } from "./types.js" */
/** @import { Story } from "./story.js" */

/** @param {Finding} finding */
function findingCard({ severity, step, what, expected, actual, workaround }) {
  return h(
    "li.card",
    tag(`${severity}, step ${step}`, severity === "high" ? "fail" : "blocked"),
    h("p", what),
    facts([
      ["Expected", expected],
      ["Seen", actual],
      ["Way round", workaround],
    ]),
  );
}

/** @param {Checkpoint} checkpoint Its command is only ever shown. */
function checkpointCard({ id, title, command, status, result }) {
  const tone = { pending: "blocked", done: "pass", failed: "fail" }[status];
  return h(
    "li.card",
    tag(status, tone),
    h("p", title),
    command && h("pre.lines", command),
    result?.note && h("p.faint", result.note),
    result?.output && h("pre.lines", result.output),
    status === "pending" && h("p.faint", "In a terminal: ", h("code", `reverie ${command ? "exec" : "resolve"} ${id}`)),
  );
}

/**
 * @param {Viewed} viewed
 * @param {(step: number) => void} goTo
 */
export function planParts({ steps, findings, checkpoints, notes }, goTo) {
  const stepItem = (/** @type {Step} */ { n, title, status, note }) =>
    h(
      "li",
      h(
        "button.step",
        {
          type: "button",
          "data-step": n,
          "data-key": `step ${n}`,
          disabled: status === "pending",
          onclick: () => goTo(n),
        },
        icon(status, status),
        h("span", `${n}. ${title}`, note && h("small", note)),
      ),
    );
  return [
    steps.length > 0 && section("Steps", h("ol", steps.map(stepItem))),
    findings.length > 0 && section("Findings", h("ul", findings.map(findingCard))),
    checkpoints.length > 0 && section("Checkpoints", h("ul", checkpoints.map(checkpointCard))),
    notes.length > 0 &&
      section(
        "Notes",
        h(
          "ul.notes",
          notes.map((note) => h("li", note)),
        ),
      ),
  ];
}

/**
 * @param {NonNullable<ReturnType<Story["failure"]>>} failure
 * @param {() => void} goTo
 */
export function failureBanner({ title, expected, seen, reason, pageError, moment }, goTo) {
  const status = moment.status === "blocked" || moment.kind === "stop" ? "blocked" : "fail";
  const pairs = facts([
    ["Expected", expected],
    ["Seen", seen],
    ["Reason", reason],
    ["Page error", pageError],
  ]);
  const text = h("div", h("h2", title), pairs);
  return h("div.banner", { "data-status": status }, icon(status), text, button("Go to it", goTo, { key: "f" }));
}
