// @ts-check
// Saying no, with the next step.

import { hostOf } from "../policy/match.js";
import { isUnreadable } from "../policy/store.js";
import { emit } from "../relay/link.js";

export const OWN_BROWSER = "reverie start --url <URL> (for a browser of reverie's own)";

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {string} hint
   * @param {{host?: string}} [denial] If it is the site policy that refuses.
   */
  constructor(message, hint, denial) {
    super(message);
    this.hint = hint;
    this.denial = denial;
  }
}

/**
 * @param {string} message
 * @param {string} [host]
 */
export function denied(message, host) {
  const hint = "ask the person to grant it in the popup of reverie's extension";
  return new Refusal(isUnreadable ? "the site policy is unreadable, so it refuses all" : message, hint, { host });
}

/**
 * @param {string} address
 * @param {import("../policy/match.js").Tier} tier
 */
export function deniedAt(address, tier) {
  const host = hostOf(address) ?? `${address.split(":")[0]}:`;
  if (!hostOf(address)) return new Refusal(`the site policy denies ${host} pages`, "reverie open <URL>", {});
  return denied(
    `the site policy ${tier === "read" ? `lets ${host} be read, but not changed` : `denies ${host}`}`,
    host,
  );
}

/** A tab that is closed to the agent gives away not even its host. */
export const deniedTab = () => denied("the site policy denies the site in that tab");

/** @param {string} method */
export function closedCommand(method) {
  const message = `the site policy rules out ${method}, which could reach past this page`;
  return new Refusal(message, OWN_BROWSER, {});
}

/**
 * Tells a window of the driver what the policy stopped, for its audit.
 * @param {string | null | undefined} owner
 * @param {"action" | "load" | "request"} kind
 * @param {Refusal} refusal
 * @param {string} [sessionId]
 */
export function report(owner, kind, { message, hint, denial }, sessionId) {
  if (owner && denial) emit("Reverie.denied", { owner, kind, message, hint, host: denial.host }, sessionId);
}
