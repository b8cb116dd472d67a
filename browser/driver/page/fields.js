// @ts-check
// Focusing, setting and reading back fields.

/**
 * Gives an element the keyboard. Returns what took the focus instead, if anything did.
 * @typedef {"all" | "end" | "keep"} Caret
 * @param {Element} element
 * @param {Caret} selection
 */
function focusOn(element, selection) {
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return "nothing";
  element.focus({ preventScroll: true });
  const focused = focusedElement();
  if (focused !== element) return focused && focused !== document.body ? sketch(focused) : "nothing";
  if (selection === "keep") return null;
  if (isTextInput(element)) element.select();
  else getSelection()?.selectAllChildren(element);
  // Unlike `setSelectionRange`, this works in email and number fields.
  if (selection === "end") getSelection()?.modify("move", "forward", "documentboundary");
  guardInput(element, ["beforeinput"]);
  return null;
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Sets a date, time, colour or slider. Returns false, with nothing changed, if the field cannot hold the value.
 * @param {number} number
 * @param {string} value
 */
function setPicked(number, value) {
  const element = elementAt(number);
  if (!(element instanceof HTMLInputElement) || !PICKED_TYPES.has(element.type)) return false;
  const trial = /** @type {HTMLInputElement} */ (element.cloneNode());
  trial.value = value;
  if (trial.value.toLowerCase() !== value.toLowerCase().replace(" ", "t")) return false;
  element.focus({ preventScroll: true });
  element.value = value;
  announceChange(element);
  return true;
}

/**
 * The whole value, even of a password, to compare with what was typed. Null if the field is gone.
 * @param {number} number
 */
function readBack(number) {
  const element = elementAt(number);
  return element && (currentValue(element) ?? "");
}

/** @param {number} number */
function optionsOf(number) {
  const element = elementAt(number);
  if (!(element instanceof HTMLSelectElement)) return null;
  const options = [...element.options].map((option) => {
    const disabled = option.matches(":disabled") || option.hidden;
    return { label: tidy(option.label), value: option.value, disabled, selected: option.selected };
  });
  return { multiple: element.multiple, options };
}

/**
 * @param {number} number
 * @param {number[]} indexes
 */
function chooseOptions(number, indexes) {
  const element = elementAt(number);
  if (!(element instanceof HTMLSelectElement)) return;
  element.focus({ preventScroll: true });
  element.selectedIndex = -1;
  for (const index of indexes) element.options[index].selected = true;
  announceChange(element);
}

/**
 * The file input that an element is, or labels.
 * @param {number} number
 */
function fileInputAt(number) {
  const element = elementAt(number);
  const input = element instanceof HTMLLabelElement ? element.control : element;
  return input instanceof HTMLInputElement && input.type === "file" ? input : null;
}
