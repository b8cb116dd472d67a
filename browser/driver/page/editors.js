// @ts-check
// Code editors draw their own text, and take the keyboard through a text area that cannot be seen and holds none of it.

/**
 * The drawn editor that an element takes keys for.
 * @param {Element} element
 */
function editorAround(element) {
  if (!(element instanceof HTMLTextAreaElement) || element.spellcheck || element.tabIndex < 0) return undefined;
  if (element.getAttribute("autocorrect") !== "off" || !element.checkVisibility({ visibilityProperty: true }))
    return undefined;
  const parent = parentOf(element);
  if (!parent) return undefined;
  const floats = [element, parent].some((each) => getComputedStyle(each).position === "absolute");
  const isClipped = !hasArea(parent) && getComputedStyle(parent).overflow !== "visible";
  if (!floats || (isShown(element) && !isClipped && element.clientWidth > 16)) return undefined;
  return [parent, parentOf(parent)].find((each) => each && isShown(each)) ?? undefined;
}

/**
 * Pastes over the editor's selection, or returns what is selected. Typed text would be indented and have its brackets closed.
 * The user's clipboard is not touched.
 * @param {number} number
 * @param {"paste" | "copy"} type
 * @param {string} text
 */
function useClipboard(number, type, text) {
  const element = elementAt(number);
  if (!(element instanceof HTMLTextAreaElement)) return null;
  const clipboardData = new DataTransfer();
  if (type === "paste") clipboardData.setData("text/plain", text);
  element.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
  // Some editors hand over a selection by putting it in the text area.
  return clipboardData.getData("text/plain") || element.value.slice(element.selectionStart, element.selectionEnd);
}
