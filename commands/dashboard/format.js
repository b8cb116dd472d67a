// @ts-check
// Numbers and times, as they are shown.

/** @param {number | null} ms */
export function duration(ms) {
  if (ms === null) return "";
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  return minutes < 60
    ? `${minutes} min ${Math.floor(ms / 1000) % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {number} ms Since the start of a run. */
export function elapsed(ms) {
  const tenths = Math.max(0, Math.floor(ms / 100));
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** @type {Intl.DateTimeFormat | undefined} Making one takes milliseconds. */
let dateFormat;

/** @param {number} ms */
export function dateAndTime(ms) {
  dateFormat ??= new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  return Number.isFinite(ms) ? dateFormat.format(ms) : "";
}

/** @param {number} ms */
export function ago(ms) {
  const minutes = Math.floor((Date.now() - ms) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)} h ago` : `${counted(Math.floor(minutes / 1440), "day")} ago`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {{model_calls: number, cost_usd: number}} spent */
export function modelUse({ model_calls, cost_usd }) {
  const cost = cost_usd ? `, $${cost_usd.toFixed(cost_usd < 0.1 ? 4 : 2)}` : "";
  return model_calls ? counted(model_calls, "call") + cost : "";
}

/** @param {{steps_done: number, steps_total: number}} run */
export const progress = ({ steps_done, steps_total }) => (steps_total ? `${steps_done} of ${steps_total}` : "");

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
