// @ts-check
// Saying no, with the next step.

import { hostOf } from "../policy/match.js";
import { isUnreadable } from "../policy/store.js";

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {string} hint
   * @param {{host: string, tier: string}} [denial] If it is the site policy that refuses.
   */
  constructor(message, hint, denial) {
    super(message);
    this.hint = hint;
    this.denial = denial;
  }
}

/** What may be said of an address that is closed. @param {string} address */
export const siteOf = (address) => hostOf(address) ?? `${address.split(":")[0]}:`;

/**
 * @param {string} message
 * @param {string} host
 * @param {import("../policy/match.js").Tier} tier
 */
export function denied(message, host, tier) {
  const hint = "ask the user, who can change that in the popup of the Reverie extension";
  return new Refusal(isUnreadable ? "the site policy is unreadable, so it refuses all" : message, hint, { host, tier });
}

/**
 * @param {string} address
 * @param {import("../policy/match.js").Tier} tier
 */
export function deniedAt(address, tier) {
  const host = siteOf(address);
  if (hostOf(address)) {
    return denied(`the site policy ${tier === "read" ? "allows only reading" : "denies"} ${host}`, host, tier);
  }
  return new Refusal(`${host} pages of the user's browser are closed`, "reverie open <URL>", { host, tier });
}

/** A tab that is closed to the agent gives away not even its host. */
export const deniedTab = () => denied("the site policy denies the page in that tab", "", "deny");
