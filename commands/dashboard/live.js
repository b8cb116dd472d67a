// @ts-check
// What a live session waits for, with the buttons that answer it.

import { complain, post, toast } from "./api.js";
import { button, fill, h, icon } from "./dom.js";
import { capital, percent } from "./format.js";

/** @import { Waiting } from "./types.js" */
/** @import { Child } from "./dom.js" */

/**
 * @param {string} name Of its icon.
 * @param {string} title
 * @param {string} note
 * @param {Child[]} controls
 */
function prompt(name, title, note, ...controls) {
  const text = h("div", h("h2", title), note && h("p.faint", note));
  return h("div.banner", { "data-status": "running" }, icon(name), text, h("div.tools", controls));
}

/**
 * @param {HTMLElement} element
 * @param {string | null} stream
 */
export function createPrompts(element, stream) {
  /** @param {object} fields */
  const press = (fields) => post("session", { stream, ...fields }).catch(complain);

  /** @param {NonNullable<Waiting["question"]>} asked */
  function question({ question: shown, choices }) {
    const attributes = { placeholder: "Add words, if you like", "aria-label": "Your answer in words" };
    const words = /** @type {HTMLInputElement} */ (h("input.field", attributes));
    // With several choices, only a button can say which is meant.
    words.addEventListener("keydown", ({ key, isComposing }) => {
      if (key !== "Enter" || isComposing) return;
      if (choices.length === 1) press({ button: "reply", shown, choice: choices[0], text: words.value });
      else element.querySelector("button")?.focus();
    });
    const answer = (/** @type {string} */ choice, /** @type {number} */ index) =>
      button(choice, () => press({ button: "reply", shown, choice, text: words.value }), { kind: index ? "" : "main" });
    return prompt("say", shown, "The session waits for your answer.", words, ...choices.map(answer));
  }

  /** @param {NonNullable<Waiting["suggestion"]>} told */
  function suggestion({ what: shown, layer, confidence, reason }) {
    return prompt(
      "act",
      `Suggested: ${shown}`,
      `${capital(layer)}, ${percent(confidence)} sure${reason && reason !== shown ? `: ${reason}` : ""}`,
      button("Accept", () => press({ button: "accept", shown }), { kind: "main" }),
      button("Reject", () => press({ button: "reject", shown })),
    );
  }

  let drawn = "";
  return {
    /** @param {Waiting | null} live */
    show(live) {
      // Drawing it again would lose what has been typed.
      if (drawn === (drawn = JSON.stringify(live))) return;
      const stop = button(
        "Stop the pilot",
        () => (toast("The pilot will stop after its move."), press({ button: "stop_pilot" })),
      );
      fill(
        element,
        live?.question && question(live.question),
        live?.suggestion && suggestion(live.suggestion),
        live?.pilot && prompt("running", "The pilot is working through the plan", "", stop),
      );
    },
  };
}
