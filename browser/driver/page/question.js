// @ts-check
// A question in the overlay, which only a person's own input answers.

/** The driver renews a question this often, and one that it stops renewing goes. */
const QUESTION_RENEWAL_MS = 200;
const QUESTION_LEASE_MS = 3000;
const QUESTION_EVENTS = `pointerdown mousedown pointerup mouseup click dblclick keydown keypress keyup
  beforeinput textInput input compositionstart compositionupdate compositionend paste focus focusin`.split(/\s+/);

/**
 * @typedef {{id: number, text: string, choices: string[], allowsText: boolean}} Question
 * @typedef {{choice: number, text: string}} Choice
 * @typedef {object} Posed
 * @property {number} id
 * @property {HTMLElement} panel
 * @property {HTMLElement[]} buttons
 * @property {HTMLInputElement} field
 * @property {string} typed What the person has put in the field.
 * @property {boolean} isTyping
 * @property {Promise<Choice>} answer
 * @property {(answer: Choice) => void} give
 * @property {EventTarget | null} focusBefore
 */

/** @type {Posed | undefined} */
let posed;

/**
 * Shows the question or keeps it showing, and waits a moment for its answer.
 * @param {Question} question
 * @param {Aside} aside
 * @returns {Promise<Choice | null>}
 */
function poseQuestion(question, aside) {
  if (posed?.id !== question.id) posed = buildQuestion(question);
  // `document.open()` may have removed the listeners.
  listenForAnswers();
  stepAside(aside);
  drawOverlay("question", posed.panel, QUESTION_LEASE_MS);
  return Promise.race([posed.answer, new Promise((resolve) => setTimeout(resolve, QUESTION_RENEWAL_MS, null))]);
}

/**
 * @param {Question} question
 * @returns {Posed}
 */
function buildQuestion({ id, text, choices, allowsText }) {
  const [panel, buttons] = [overlayElement("div"), choices.map((choice) => overlayElement("button", choice))];
  const field = /** @type {HTMLInputElement} */ (overlayElement("input"));
  field.placeholder = field.ariaLabel = "Your answer, if you want to add one";
  panel.role = "dialog";
  panel.ariaLabel = "A question from reverie";
  panel.append(overlayElement("p", text), ...(allowsText ? [field] : []), ...buttons);
  /** @type {Posed["give"]} */
  let give = () => {};
  const answer = new Promise((resolve) => (give = resolve));
  return { id, panel, buttons, field, typed: "", isTyping: false, answer, give, focusBefore: null };
}

function withdrawQuestion() {
  returnFocus();
  posed = undefined;
  eraseOverlay("question");
}

/**
 * The driver's own input is trusted too, so the question takes none while the driver acts.
 * @typedef {{acting: boolean, hidden: boolean}} Aside
 * @param {Aside} aside
 */
function stepAside({ acting, hidden }) {
  hideOverlay(hidden);
  if (acting) returnFocus();
  if (posed) posed.panel.inert = acting;
}

function returnFocus() {
  const focused = overlayRoot?.activeElement;
  if (!(focused instanceof HTMLElement)) return;
  focused.blur();
  if (posed?.focusBefore instanceof HTMLElement) posed.focusBefore.focus({ preventScroll: true });
}

/**
 * Listens at the window, ahead of the page, which thus can neither hear nor stop what the person does here.
 * @param {Event} event
 */
function hearAnswer(event) {
  const now = posed;
  if (!now || event.target !== overlayHost) return;
  event.stopImmediatePropagation();
  if (!event.isTrusted || now.panel.inert) return;
  const focused = overlayRoot?.activeElement;
  if (event instanceof FocusEvent) {
    now.focusBefore = event.relatedTarget ?? now.focusBefore;
  } else if (event.type === "beforeinput") {
    now.isTyping = true;
    setTimeout(() => (now.isTyping = false));
  } else if (event.type === "input") {
    // The page's `execCommand` edits whichever field has the focus, but with no `beforeinput`.
    if (now.isTyping) now.typed = now.field.value;
    else now.field.value = now.typed;
    now.isTyping = false;
  } else if (event instanceof MouseEvent && event.type === "click") {
    const pressed = event.detail ? overlayRoot?.elementFromPoint(event.clientX, event.clientY) : focused;
    const choice = now.buttons.findIndex((button) => button === pressed);
    if (choice >= 0) now.give({ choice, text: now.typed });
  } else if (event instanceof KeyboardEvent && event.type === "keydown" && event.key === "Enter") {
    const isClear = focused === now.field && now.buttons.length === 1 && !event.isComposing;
    if (isClear) now.give({ choice: 0, text: now.typed });
  }
}

function listenForAnswers() {
  for (const type of QUESTION_EVENTS) addEventListener(type, hearAnswer, true);
}

if (window === top) listenForAnswers();
