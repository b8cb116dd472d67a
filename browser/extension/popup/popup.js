// @ts-check
// The one place where access is granted. It writes the policy itself, so the worker has no way to loosen it.

import { TIERS, hostOf, parsePattern, ruleFor, tierUnder } from "../policy/match.js";
import { changePolicy, followPolicy, isUnreadable, policy } from "../policy/store.js";

/** @typedef {import("../policy/match.js").Tier} Tier */

const NAMES = { deny: "Closed", read: "Read", full: "Full" };
const MEANINGS = {
  deny: "The agent cannot open or see it.",
  read: "The agent can open, scroll and read it, but not click or type.",
  full: "The agent can do all that you can, logged in as you.",
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {object} properties
 * @param {Node[]} children
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} subject
 * @param {Tier | null} chosen
 * @param {(tier: Tier) => unknown} choose
 */
function tierButtons(subject, chosen, choose) {
  const buttons = TIERS.map((tier) =>
    make("button", {
      id: `${subject} ${tier}`,
      value: tier,
      textContent: NAMES[tier],
      ariaPressed: String(tier === chosen),
      onclick: () => choose(tier),
    }),
  );
  return make("div", { className: "tiers", role: "group", ariaLabel: subject }, ...buttons);
}

/**
 * @param {string} pattern
 * @param {Tier | null} tier Null removes the rule.
 */
function setRule(pattern, tier) {
  return changePolicy((stored) => {
    const others = stored.rules.filter((rule) => rule.pattern !== pattern);
    return { ...stored, rules: tier ? [...others, { pattern, tier }] : others };
  });
}

/** @param {import("../policy/match.js").Rule} rule */
function ruleRow({ pattern, tier }) {
  const remove = { className: "remove", textContent: "×", ariaLabel: `Remove ${pattern}` };
  return make(
    "li",
    {},
    make("span", { textContent: pattern }),
    tierButtons(pattern, tier, (chosen) => setRule(pattern, chosen)),
    make("button", { ...remove, onclick: () => setRule(pattern, null) }),
  );
}

/** @param {string | null} host */
function showPolicy(host) {
  const focused = document.activeElement?.id;
  byId("unreadable").hidden = !isUnreadable;
  byId("here").hidden = !host;
  if (host) {
    const [tier, rule] = [tierUnder(policy, host), ruleFor(policy, host)];
    const source = rule?.pattern === host ? "" : rule ? ` That comes from ${rule.pattern}.` : " That is the default.";
    byId("host").textContent = host;
    byId("here-tiers").replaceChildren(tierButtons("This site", tier, (chosen) => setRule(host, chosen)));
    byId("here-means").textContent = MEANINGS[tier] + source;
  }
  byId("rules").replaceChildren(...policy.rules.toSorted((a, b) => a.pattern.localeCompare(b.pattern)).map(ruleRow));
  const setDefault = (/** @type {Tier} */ tier) => changePolicy((stored) => ({ ...stored, default: tier }));
  byId("default").replaceChildren(tierButtons("Every other site", policy.default, setDefault));
  byId("default-means").textContent = policy.default
    ? MEANINGS[policy.default]
    : "Until you choose, localhost is Full and everything else is Closed.";
  if (focused) byId(focused)?.focus();
}

async function showLink() {
  const { link } = await chrome.storage.session.get("link");
  byId("link").textContent = link?.id ? `Connected as ${link.id}` : "Not connected";
  byId("link").title = link?.error ?? "";
  byId("link").className = link?.id ? "connected" : "";
  byId("unlinked").hidden = Boolean(link?.id);
}

byId("tier").append(...TIERS.map((tier) => new Option(NAMES[tier], tier, false, tier === "read")));
byId("add").onsubmit = (event) => {
  event.preventDefault();
  const pattern = parsePattern(byId("pattern").value);
  byId("invalid").hidden = Boolean(pattern);
  if (!pattern) return;
  byId("pattern").value = "";
  setRule(pattern, /** @type {Tier} */ (byId("tier").value));
};
chrome.storage.session.onChanged.addListener(showLink);
showLink();
chrome.tabs
  .query({ active: true, currentWindow: true })
  .then(([tab]) => followPolicy(() => showPolicy(hostOf(tab?.url ?? ""))));
