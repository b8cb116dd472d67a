// @ts-check
// The policy as declarativeNetRequest rules, for the requests that the debugger cannot pause in time or at all.

import { baseOf, hostOf, rank, ruleFor } from "../policy/match.js";

/** @typedef {import("../policy/match.js").Policy} Policy */
/** @typedef {{tier: import("../policy/match.js").Tier, priority: number, isDefault?: boolean, where: object}} Scope */

const LOOPBACK = String.raw`([^/@]*\.)?localhost|127\.\d+\.\d+\.\d+|\[::1\]`;
/** What a page needs in order to be drawn. */
const ASSETS = ["font", "image", "media", "script", "stylesheet"];
const [BLOCK, ALLOW] = [{ type: "block" }, { type: "allow" }];
const WITHOUT_LOGIN = {
  type: "modifyHeaders",
  requestHeaders: ["cookie", "authorization"].map((header) => ({ header, operation: "remove" })),
};

/**
 * Whether a driven tab may still get this from a denied host. A site would be no use without its CDN, which nobody has named.
 * @param {Policy} policy
 * @param {string} url
 * @param {string} type
 */
export const isSparedAsset = (policy, url, type) =>
  ASSETS.includes(type.toLowerCase()) && !ruleFor(policy, hostOf(url) ?? "");

/** @param {string} hosts A regular expression. */
const at = (hosts) => ({ regexFilter: String.raw`^[a-z]+://([^/]*@)?(${hosts})\.*(:\d+)?/` });

/**
 * Each set of hosts with its tier. The closer a rule, the higher its priority.
 * @param {Policy} policy
 * @returns {Scope[]}
 */
function scopesOf(policy) {
  /** @type {Scope[]} */
  const scopes = [{ tier: policy.default ?? "deny", priority: 1, isDefault: true, where: {} }];
  if (!policy.default) scopes.push({ tier: "full", priority: 3, where: at(LOOPBACK) });
  for (const rule of policy.rules) {
    const host = baseOf(rule.pattern);
    // Chrome takes only short expressions, so this one tells the host from those under it by counting labels.
    const exact = at(String.raw`[^./@]+(\.[^./@]+){${host.split(".").length - 1}}`);
    const where = { requestDomains: [host], ...(host === rule.pattern && exact) };
    scopes.push({ tier: rule.tier, priority: rank(rule) * 2, where });
  }
  return scopes;
}

/**
 * @param {Policy} policy
 * @param {object} fenced
 * @param {number[]} fenced.driven The tabs that the agent is driving.
 * @param {number[]} fenced.writing Those of them in which it may act.
 * @param {object[]} fenced.pages The conditions for a tab's next page to be the agent's, where the debugger cannot pause it.
 */
export function rulesFor(policy, { driven, writing, pages }) {
  /** @type {object[]} */
  const rules = [];
  for (const { tier, priority, isDefault, where } of scopesOf(policy)) {
    /** @type {(action: object, condition: object, above?: number) => unknown} */
    const add = (action, condition, above = 0) =>
      rules.push({ id: rules.length + 1, priority: priority + above, action, condition: { ...where, ...condition } });
    const writes = { excludedRequestMethods: ["get", "head", "options"] };
    for (const unpaused of pages) {
      const opens = { ...unpaused, resourceTypes: ["main_frame"] };
      add(tier === "deny" ? BLOCK : ALLOW, opens);
      if (tier === "read") add(BLOCK, { ...opens, ...writes }, 1);
    }
    if (!driven.length) continue;
    const inTabs = { tabIds: driven, excludedResourceTypes: ["main_frame"] };
    if (tier === "deny" && isDefault) {
      add(BLOCK, { tabIds: driven, excludedResourceTypes: ["main_frame", ...ASSETS] });
      add(WITHOUT_LOGIN, { tabIds: driven, resourceTypes: ASSETS });
    } else add(tier === "deny" ? BLOCK : ALLOW, inTabs);
    if (tier === "read" && writing.length) add(BLOCK, { ...inTabs, tabIds: writing, ...writes }, 1);
  }
  return rules;
}
