// @ts-check
// One run, to scrub through: the same view on the dashboard and in a report.

import { button, fill, h, icon, pill } from "./dom.js";
import { capital, counted, dateAndTime, duration, elapsed, modelUse } from "./format.js";
import { details, iconOf, timelineRow } from "./moment.js";
import { failureBanner, planParts } from "./plan.js";
import { narrate } from "./speech.js";
import { createStage, picture } from "./stage.js";
import { Story, hasFailed, isHeading, wordsOf } from "./story.js";
import { strip } from "./strip.js";

/** @import { Moment, Row, Viewed } from "./types.js" */

const ROW_HEIGHT = 30;
const THUMB_WIDTH = 108;
const NARRATED = ["act", "check", "mark", "say", "ask", "answer", "finding", "heal", "checkpoint"];

/** @param {Moment} moment */
const thumbOf = (moment) => (moment.frameBefore?.mark ? moment.frameBefore : (moment.frameAfter ?? moment.frameBefore));

/**
 * @param {Viewed} viewed
 * @param {object} host
 * @param {import("./stage.js").FrameUrl} host.frameUrl
 * @param {number} host.at The reference to open on. With 0 it is the failure, or the present, or the first action.
 * @param {(at: number | undefined) => void} host.moved It has no reference while it follows a live run.
 * @param {(viewed: Viewed) => {crumbs: import("./dom.js").Child[], tools: import("./dom.js").Child[]}} host.links
 */
export function createViewer(viewed, { frameUrl, at, moved, links }) {
  const story = new Story().add(viewed.rows);
  const { moments, film } = story;
  const isLive = () => !viewed.run.ended && !!viewed.stream;
  let [index, isFollowing] = [0, isLive() && !at];
  /** @type {AbortController | undefined} */
  let playback;

  const stage = createStage(story, frameUrl);
  const [header, notices, prompts] = [h("header.title"), h("div.notices"), h("div.notices", { role: "status" })];
  const plan = h("aside.plan", { "aria-label": "Plan" });
  const detail = h("section.detail", { "aria-label": "Details", tabindex: 0 });
  const clock = h("span.clock");
  const scrubber = /** @type {HTMLInputElement} */ (
    h("input", { type: "range", "aria-label": "Position in the run", oninput: () => go(scrubber.valueAsNumber) })
  );
  const timeline = strip({
    name: "timeline",
    label: "Timeline",
    size: ROW_HEIGHT,
    count: () => moments.length,
    look: (each) => iconOf(moments[each], viewed.steps),
    draw: (each) => timelineRow(moments[each], viewed.steps, viewed.run.started_ms),
    choose: go,
  });
  const filmstrip = strip({
    name: "film",
    label: "Filmstrip",
    size: THUMB_WIDTH,
    across: true,
    count: () => film.length,
    look: (each) => thumbOf(film[each])?.blob ?? "",
    draw(each) {
      const [moment, frame] = [film[each], thumbOf(film[each])];
      const attributes = { title: moment.text, "aria-label": moment.text, "data-tone": hasFailed(moment) && "bad" };
      return h("div.thumb", attributes, frame ? picture(frame, frameUrl, "") : h("div.mount", icon("frame")));
    },
    choose: (each) => go(film[each].index),
  });
  const centre = h("div.centre", stage.element, h("div.scrub", scrubber, clock), filmstrip.element);
  const side = h("section.side", h("h3", "Timeline"), timeline.element, detail);
  const element = h("div.run", header, notices, prompts, h("div.columns", plan, centre, side));

  function drawHeader() {
    const { run } = viewed;
    const { crumbs, tools } = links(viewed);
    const about = [run.id, dateAndTime(run.started_ms), duration(run.duration_ms), modelUse(run)];
    about.push(run.heals ? counted(run.heals, "heal") : "");
    fill(
      header,
      h(
        "div",
        h("div.headline", pill(run.result), h("h1", { title: run.title }, run.title)),
        h(
          "p.about",
          [...crumbs, ...about].map((each) => each && h("span", each)),
        ),
      ),
      h(
        "div.tools",
        isLive() && button("Live", follow, { key: "l", pressed: isFollowing }),
        button(playback ? "Pause" : "Narrate", togglePlayback, { key: "n", pressed: !!playback }),
        tools,
      ),
    );
  }

  function drawFrameOfRun() {
    const failure = story.failure(viewed);
    drawHeader();
    fill(notices, failure && failureBanner(failure, goToFailure));
    plan.hidden = !fill(plan, planParts(viewed, goToStep)).hasChildNodes();
  }

  function drawMoment() {
    const moment = moments[index];
    if (!moment) return;
    const spoken = isFollowing && moments.findLast((each) => NARRATED.includes(each.kind));
    stage.show({ moment, words: lineFor(spoken || moment), isLive: isFollowing });
    if (detail.dataset.ref !== `${moment.ref}`)
      fill(detail, details(moment, viewed.steps)).dataset.ref = `${moment.ref}`;
    Object.assign(scrubber, { max: moments.length - 1, value: index, ariaValueText: lineFor(moment) });
    scrubber.style.setProperty("--done", `${(index / Math.max(1, moments.length - 1)) * 100}%`);
    const [now, end] = [moment, moments[moments.length - 1]].map(({ ms }) => elapsed(ms - viewed.run.started_ms));
    fill(clock, `${now} / ${end}`);
    for (const step of plan.querySelectorAll("button"))
      step.ariaCurrent = step.dataset.step === `${moment.inStep}` ? "step" : null;
    timeline.select(index);
    filmstrip.element.hidden = !film.length;
    filmstrip.select(film.findLastIndex((each) => each.index <= index));
  }

  /** @param {Moment} moment */
  const lineFor = (moment) => capital(moment.caption ?? wordsOf(moment, viewed.steps));

  /** @param {number} to */
  function show(to, follows = false) {
    const wasFollowing = isFollowing;
    [index, isFollowing] = [Math.max(0, Math.min(to, moments.length - 1)), follows];
    if (wasFollowing !== follows) drawHeader();
    drawMoment();
    moved(follows ? undefined : moments[index]?.ref);
  }

  /** @param {number} to Whatever a person does ends the playback. */
  function go(to) {
    playback?.abort();
    show(to);
  }

  function follow() {
    playback?.abort();
    show(moments.length, isLive());
  }

  function goToFailure() {
    go(story.failure(viewed)?.moment.index ?? index);
  }

  /** @param {number} step */
  function goToStep(step) {
    const own = moments.filter((each) => each.inStep === step);
    go((own.find((each) => each.kind === "act") ?? own[0])?.index ?? index);
  }

  /** @param {number} by Which way, to the next picture of the filmstrip. */
  function goInFilm(by) {
    const next = by > 0 ? film.find((each) => each.index > index) : film.findLast((each) => each.index < index);
    go(next?.index ?? index);
  }

  async function togglePlayback() {
    if (playback) return playback.abort();
    const { signal } = (playback = new AbortController());
    drawHeader();
    const isLast = !moments.some((each) => each.index > index && NARRATED.includes(each.kind));
    for (let next = isLast ? 0 : index; next < moments.length && !signal.aborted; next++) {
      if (!NARRATED.includes(moments[next].kind)) continue;
      show(next);
      await narrate(`${isHeading(moments[next]) ? "Step " : ""}${lineFor(moments[next])}`, signal);
    }
    playback = undefined;
    drawHeader();
  }

  const asked = at ? moments.findLast((each) => each.ref <= at) : undefined;
  const opening = asked ?? (isFollowing ? moments.at(-1) : (story.failure(viewed)?.moment ?? film[0]));
  index = opening?.index ?? 0;
  drawFrameOfRun();
  drawMoment();

  return {
    element,
    prompts,
    story,
    setLive: stage.setLive,
    isFollowing: () => isFollowing,
    stop: () => playback?.abort(),
    /** @param {Row[]} rows */
    add(rows) {
      story.add(rows);
      if (isFollowing) index = moments.length - 1;
      drawMoment();
    },
    /** @param {Viewed} now Its rows are not looked at. */
    update(now) {
      viewed = now;
      drawFrameOfRun();
      if (isFollowing && !isLive()) show(story.failure(viewed)?.moment.index ?? index);
      else drawMoment();
    },
    /** @type {import("./dom.js").Key[]} */
    keys: [
      [["ArrowDown", "j"], "Next event", () => go(index + 1)],
      [["ArrowUp", "k"], "Previous event", () => go(index - 1)],
      [["ArrowRight"], "Next action", () => goInFilm(1)],
      [["ArrowLeft"], "Previous action", () => goInFilm(-1)],
      [["Home"], "First event", () => go(0)],
      [["End"], "Last event", () => go(moments.length)],
      [["b"], "Before or after", stage.flip],
      [["f"], "The failure", goToFailure],
      [["l"], "Follow live", follow],
      [["n", " "], "Narrate or pause", togglePlayback],
    ],
  };
}
