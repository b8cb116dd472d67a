// @ts-check
// A run's rows, joined up: each action with its frames, its decision and its step.

/** @import { Frame, Moment, Row, Step, Viewed } from "./types.js" */

/** @type {Record<string, string>} */
const LEAD_INS = { check: "check ", suggest: "suggests: ", heal: "healed: " };

/** @param {Row} row */
export const hasFailed = (row) => !!row.error || row.passed === false || ["fail", "blocked"].includes(row.status ?? "");

/** @param {Row} row */
export const isHeading = (row) => row.status === "running";

/** @param {string} line Of the console or the network. */
export const isBadLine = (line) => !/^(log|info|debug|warn|pending|[123]\d\d) /.test(line);

/** @param {Row} row */
export const errorsOf = (row) => [...(row.network ?? []), ...(row.console ?? [])].filter(isBadLine);

/**
 * @param {Moment} moment
 * @param {Step[]} steps
 */
export function wordsOf(moment, steps) {
  if (moment.kind !== "mark") return (LEAD_INS[moment.kind] ?? "") + moment.text;
  if (isHeading(moment)) return `${moment.step}. ${steps[(moment.step ?? 0) - 1]?.title ?? ""}`;
  const outcome = { pass: "passed", fail: "failed", blocked: "is blocked", skipped: "was skipped" }[
    moment.status ?? ""
  ];
  return `step ${moment.step} ${outcome ?? "is open again"}${moment.text && `: ${moment.text}`}`;
}

export class Story {
  /** @type {Moment[]} */
  moments = [];
  /** @type {Moment[]} Those that the filmstrip shows. */
  film = [];
  /** The newest row's reference. */
  last = 0;
  /** @type {{lead?: Frame, decision?: Row, heal?: Row}} What the next action takes with it. */
  #ahead = {};
  /** @type {Moment | undefined} */
  #action;
  /** @type {number | undefined} */
  #running;
  /** @type {Moment[]} Done while no step was running, and so belonging to the next that is marked. */
  #unplaced = [];

  /** @param {Row[]} rows Those that it has already are passed over. */
  add(rows) {
    for (const row of rows.filter(({ ref }) => ref > this.last)) {
      this.last = row.ref;
      if (row.kind === "frame") this.#addFrame(row);
      else this.#addMoment(Object.assign(row, { index: this.moments.length, inStep: row.step ?? this.#running }));
    }
    return this;
  }

  /** @param {Moment} moment */
  #addMoment(moment) {
    const { kind } = moment;
    moment.lastAction = this.#action;
    if (kind === "mark") {
      const wasRunning = this.#running === moment.step;
      if (!isHeading(moment)) for (const each of this.#unplaced) each.inStep = moment.step;
      [this.#running, this.#unplaced] = [isHeading(moment) ? moment.step : undefined, []];
      // Its heading shows that it passed.
      if (wasRunning && moment.status === "pass" && !moment.text) return;
    } else if (kind === "plan") this.#unplaced = [];
    else if (moment.inStep === undefined) this.#unplaced.push(moment);

    if (kind === "suggest" || kind === "reject") this.#ahead.decision = kind === "suggest" ? moment : undefined;
    if (kind === "heal") this.#ahead.heal = moment;
    if (kind === "act") {
      const { lead, decision, heal } = this.#ahead;
      // The page as one action found it is also the page after the one before.
      if (lead && this.#action && this.#action.tab === moment.tab) this.#action.frameAfter ??= { blob: lead.blob };
      Object.assign(moment, { frameBefore: lead, heal, decision: decision?.by === moment.by ? decision : undefined });
      [this.#action, this.#ahead] = [moment, {}];
    }
    if (kind === "act" || (kind === "check" && !moment.passed)) this.film.push(moment);
    this.moments.push(moment);
  }

  /** @param {Row} row */
  #addFrame({ blob = "", mark, leads, after }) {
    if (leads) return void (this.#ahead.lead = { blob, mark });
    const isShown = (/** @type {Moment} */ each) =>
      after ? each.ref === after : ["act", "check", "legacy", "start"].includes(each.kind);
    const shown = this.moments.findLast(isShown);
    if (!shown) return;
    shown.frameAfter ??= { blob };
    const action = shown.lastAction;
    if (shown.kind === "check" && action && action.url_after === shown.url) action.frameAfter ??= { blob };
  }

  /** @param {Moment} moment The newest frame up to it, and the moment that this is of. */
  lastFrame(moment) {
    const of = this.moments.findLast((each) => each.index <= moment.index && each.frameAfter);
    return of?.frameAfter && { frame: of.frameAfter, of };
  }

  /**
   * Why the run did not pass, and where.
   * @param {Viewed} viewed
   * @returns {{moment: Moment, title: string, expected?: string, seen?: string, reason?: string, pageError?: string} | undefined}
   */
  failure({ run, steps }) {
    const step = steps.find(({ status }) => status === "fail" || status === "blocked");
    const mark = step && this.moments.findLast((each) => each.step === step.n);
    const deed = step
      ? this.moments.findLast((each) => each.inStep === step.n && (each.kind === "act" || each.kind === "check"))
      : this.moments.find((each) => run.result === "fail" && each.passed === false);
    const cause = deed && hasFailed(deed) ? deed : undefined;
    const moment = cause ?? mark ?? (run.result === "incomplete" ? this.moments.at(-1) : undefined);
    if (!moment) return undefined;
    if (!step && !cause) return { moment, title: "The run ended before it had a verdict", reason: moment.text };
    const verb = step?.status === "blocked" ? "is blocked" : "failed";
    const title = step ? `Step ${step.n} ${verb}: ${step.title}` : "A check failed";
    const unmet = cause?.results?.find((each) => !each.pass);
    const [, expected, seen] = /^expected (.*?); seen (.*)$/s.exec(step?.note ?? "") ?? [];
    const reason = expected ? undefined : step?.note || cause?.error || undefined;
    const action = deed?.kind === "act" ? deed : deed?.lastAction;
    const [pageError] = action ? errorsOf(action) : [];
    return { moment, title, pageError, expected: unmet?.check ?? expected, seen: unmet?.seen ?? seen, reason };
  }
}
