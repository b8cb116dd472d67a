// @ts-check
// One conclusion in full: its words, the code that it cites, and all that has happened to it.

import { h, icon, section, tag } from "./dom.js";
import { capital, dateAndTime } from "./format.js";

/** @import { Card, Change, Diff } from "./types.js" */

/** @type {Record<string, string>} */
const TONES = { captured: "running", accepted: "pass", rejected: "fail" };
/** @type {Record<string, string>} */
const CHANNELS = {
  terminal: "in a terminal",
  no_terminal: "with no terminal",
  dashboard: "on the dashboard",
  elicitation: "in the agent's form",
};
/** @type {Record<string, string>} */
export const DECIDED = {
  accept: "Accepted",
  global: "Accepted for every repo",
  local: "Accepted for its own repo",
  reject: "Rejected",
  skip: "Skipped",
  retire: "Retired",
  undo: "Undone",
};

/** @param {Card} card */
export function tags(card) {
  return [
    card.superseded_by
      ? tag("replaced")
      : tag(card.state === "captured" ? "unreviewed" : card.state, TONES[card.state]),
    card.unconfirmed && tag("unconfirmed", "blocked"),
    card.stale && tag("stale", "blocked"),
    card.conflict && tag("conflict", "fail"),
    card.revises && tag("revision"),
    card.global && tag("every repo"),
    card.kind && tag(card.kind),
  ];
}

/** @param {Diff} sides */
function difference([old, now]) {
  const side = (/** @type {string} */ name, /** @type {Diff[number]} */ spans) =>
    h(
      `p.${name}`,
      spans.flatMap(([words, differs]) => [differs ? h(name, words) : words, " "]),
    );
  return h("div.diff", side("del", old), side("ins", now));
}

/** @param {NonNullable<Card["code"]>[number]} excerpt */
function code({ title, first_line, lines, omitted }) {
  const line = (/** @type {string} */ text, /** @type {number} */ index) =>
    h("span", { "data-line": first_line + index }, `${text}\n`);
  const more = omitted > 0 && h("span.faint", `${omitted} more lines`);
  return h("figure.code", h("figcaption", title), h("pre", { tabindex: 0 }, lines.map(line), more));
}

/** @param {Change} change */
function historyItem({ t, kind, summary, text, diff, decision, channel, branch, revises }) {
  const how = CHANNELS[channel ?? ""] ?? "";
  const words = {
    capture: `${revises ? "Revised" : "Captured"} on ${branch}`,
    review: `${DECIDED[decision ?? ""]} ${how}`,
    edit: `Reworded ${how}`,
  }[kind];
  const when = h("time.faint", dateAndTime(Date.parse(t)));
  return h(
    "li",
    h("div", h("strong", words ?? capital(summary)), when),
    diff ? difference(diff) : text && h("p", text),
  );
}

/** @param {string} id */
const linkTo = (id) => h("a", { href: `#/memory/${encodeURIComponent(id)}` }, id);

/**
 * @param {Card} card
 * @param {Change[]} changes
 * @param {HTMLElement} words Its text, or the field in which that is being changed.
 */
export function cardParts(card, changes, words) {
  const warning = (/** @type {string} */ text) => h("p.banner", { "data-status": "blocked" }, icon("blocked"), text);
  const similar = card.similar?.map(({ id, text, state }) =>
    h("li", linkTo(id), " ", tag(state, TONES[state]), h("p", text)),
  );
  const ending = card.branch_state ? ` (${card.branch_state.replaceAll("_", " ")})` : "";
  return [
    h("div.tags", tags(card), h("span.faint", `${card.id} · ${card.repo} on ${card.branch}${ending}`)),
    words,
    ...(card.stale_reasons ?? []).map((reason) => warning(`Stale: ${reason}`)),
    card.conflict && warning(`Conflict: ${card.conflict}`),
    card.unconfirmed && warning(`It was ${card.state} with no terminal. Decide again to confirm or overturn that.`),
    card.superseded_by && h("p", "It has been replaced by ", linkTo(card.superseded_by)),
    ...(card.proposed_revisions ?? []).map((id) => h("p", "A revision waits for review: ", linkTo(id))),
    card.diff && section("What it revises", difference(card.diff)),
    card.code && section("Cited code", card.code.map(code)),
    similar && section("Similar", h("ul.similar", similar)),
    section("History", h("ol.changes", changes.map(historyItem))),
  ];
}
