// @ts-check
// Slides of one run, or of the latest run of each test in a suite.

import { address, framesOf, get, runAddress } from "./api.js";
import { button, facts, fill, h, icon, nothing, pill } from "./dom.js";
import { capital, counted, dateAndTime } from "./format.js";
import { narrate } from "./speech.js";
import { picture } from "./stage.js";
import { Story, wordsOf } from "./story.js";

/** @import { Frame, Listing, Place, View, Viewed } from "./types.js" */
/** @typedef {{words: string, draw: () => HTMLElement, isCaptioned?: boolean}} Slide */

const MAX_TESTS = 100;

/**
 * @param {string} words
 * @param {() => (import("./dom.js").Child | import("./dom.js").Child[])[]} content
 * @returns {Slide}
 */
const textSlide = (words, content) => ({ words, draw: () => h("div.placard", ...content()) });

/** @param {Viewed} viewed */
function slidesOf(viewed) {
  const { run, steps, findings } = viewed;
  const story = new Story().add(viewed.rows);
  const slides = [
    textSlide(run.title, () => [h("small", run.suite), h("h1", run.title), h("p", dateAndTime(run.started_ms))]),
  ];
  let [step, lastBlob] = [0, ""];
  /**
   * @param {Frame | undefined} frame
   * @param {string} words
   */
  const addFrame = (frame, words, isRepeatable = true) => {
    if (!frame || (!isRepeatable && frame.blob === lastBlob)) return;
    lastBlob = frame.blob;
    slides.push({
      words: capital(words),
      isCaptioned: true,
      draw: () => picture(frame, framesOf(viewed.folder), words),
    });
  };
  for (const moment of story.moments) {
    const planned = moment.inStep !== step && steps[(moment.inStep ?? 0) - 1];
    if (planned) {
      const { n, title } = planned;
      step = n;
      slides.push(textSlide(`Step ${n}. ${title}`, () => [h("small", `Step ${n} of ${steps.length}`), h("h2", title)]));
    }
    const words = moment.caption ?? wordsOf(moment, steps);
    if (moment.kind === "act") {
      if (moment.frameBefore?.mark) addFrame(moment.frameBefore, words);
      addFrame(moment.frameAfter, moment.frameBefore?.mark ? `after: ${words}` : words, false);
    } else if (["check", "say", "finding"].includes(moment.kind)) {
      const text = moment.kind === "check" ? `${moment.passed ? "passed" : "failed"}: ${moment.text}` : words;
      const frame = moment.frameAfter ?? moment.lastAction?.frameAfter;
      if (frame) addFrame(frame, text);
      else slides.push(textSlide(text, () => [h("h2", capital(text))]));
    }
  }
  const failure = story.failure(viewed);
  const verdict = () => [
    pill(run.result),
    h("h2", failure?.title ?? run.title),
    facts([
      ["Steps", steps.length ? `${run.steps_done} of ${steps.length}` : ""],
      ["Expected", failure?.expected],
      ["Seen", failure?.seen],
      ["Reason", failure?.reason],
      ["Findings", findings.map(({ what }) => what).join("; ")],
    ]),
  ];
  return [...slides, textSlide(`The result is ${run.result}. ${failure?.title ?? ""}`, verdict)];
}

/** @param {string} suite */
async function slidesOfSuite(suite) {
  /** @type {Listing} */
  const { tests, total } = await get("runs", { suite, limit: MAX_TESTS });
  const runs = tests.map(({ latest }) => latest).sort((one, other) => one.title.localeCompare(other.title));
  if (!runs.length) return [];
  const all = await Promise.all(runs.map(({ id }) => get("run", { id })));
  const count = `${total.tests > runs.length ? `The latest ${runs.length} of ` : ""}${counted(total.tests, "test")}`;
  const verdicts = () =>
    h(
      "ul.results",
      runs.map((run) => h("li", icon(run.result, run.result), run.title)),
    );
  return [
    textSlide(suite, () => [h("small", "Suite"), h("h1", suite), h("p", count)]),
    ...all.flatMap(slidesOf),
    textSlide("Verdicts", () => [h("small", suite), h("h2", "Verdicts"), verdicts()]),
  ];
}

/**
 * @param {Place} place
 * @returns {Promise<View>}
 */
export async function deckView({ query, signal, remember }) {
  const [run, suite] = [query.get("run"), query.get("suite")];
  const slides = suite ? await slidesOfSuite(suite) : slidesOf(await get("run", { id: run ?? "last" }));
  if (!slides.length) return { element: nothing("No slides", "This suite has no runs."), title: "Slides", keys: [] };
  const [screen, bar] = [h("div.screen"), h("footer")];
  const back = suite ? address("#/runs", { suite }) : runAddress(run ?? "last");
  let [index, isOverview] = [0, false];
  /** @type {AbortController | undefined} */
  let playback;

  /** @param {number} to */
  function show(to, asOverview = false) {
    [index, isOverview] = [Math.max(0, Math.min(to, slides.length - 1)), asOverview];
    remember(address("#/replay", { run, suite, slide: index + 1 }));
    const tile = (/** @type {Slide} */ { words, draw }, /** @type {number} */ each) =>
      h("button.tile", { onclick: () => go(each), "aria-current": each === index, "aria-label": words }, draw());
    const { words, draw, isCaptioned } = slides[index];
    if (isOverview)
      fill(screen, h("div.tiles", slides.map(tile)))
        .querySelector("[aria-current=true]")
        ?.scrollIntoView({ block: "nearest" });
    else fill(screen, draw(), isCaptioned && h("p.caption", words));
    fill(
      bar,
      h("a.button", { href: back, "data-key": "close" }, "Close"),
      h(
        "div.tools",
        button("Back", () => go(index - 1)),
        h("span.clock", `${index + 1} / ${slides.length}`),
        button("Next", () => go(index + 1)),
      ),
      h(
        "div.tools",
        button("Overview", toggleOverview, { key: "o", pressed: isOverview }),
        button("Narrate", togglePlayback, { key: "n", pressed: !!playback }),
      ),
    );
  }

  /** @param {number} to */
  function go(to, asOverview = false) {
    playback?.abort();
    playback = undefined;
    show(to, asOverview);
  }

  const toggleOverview = () => go(index, !isOverview);

  async function togglePlayback() {
    if (playback) return go(index);
    const own = (playback = new AbortController());
    for (let next = index; next < slides.length && !own.signal.aborted; next++) {
      show(next);
      await narrate(slides[next].words, own.signal);
    }
    if (!own.signal.aborted) go(index);
  }

  signal.addEventListener("abort", () => playback?.abort());
  show((Number(query.get("slide")) || 1) - 1);
  return {
    element: h("div.deck", screen, bar),
    title: slides[0].words,
    keys: [
      [["ArrowRight", "ArrowDown", " ", "j"], "Next slide", () => go(index + 1, isOverview)],
      [["ArrowLeft", "ArrowUp", "k"], "Previous slide", () => go(index - 1, isOverview)],
      [["Home"], "First slide", () => go(0)],
      [["End"], "Last slide", () => go(slides.length)],
      [["o"], "Overview", toggleOverview],
      [["n"], "Narrate or pause", togglePlayback],
      [["Escape"], "Close", () => (isOverview ? go(index) : (location.hash = back))],
    ],
  };
}
