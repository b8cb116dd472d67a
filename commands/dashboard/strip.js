// @ts-check
// A list of equal items, of which only those in view are elements.

import { h } from "./dom.js";

const BEYOND_VIEW = 6;
const ACROSS = /** @type {const} */ (["left", "width", "scrollLeft", "clientWidth"]);
const DOWN = /** @type {const} */ (["top", "height", "scrollTop", "clientHeight"]);

/**
 * @param {object} options
 * @param {string} options.name Its class, and what its items' ids begin with.
 * @param {string} options.label
 * @param {number} options.size Of an item, in pixels along the list.
 * @param {boolean} [options.across]
 * @param {() => number} options.count
 * @param {(index: number) => string} options.look An item is drawn again when this changes.
 * @param {(index: number) => HTMLElement} options.draw
 * @param {(index: number) => void} options.choose
 */
export function strip({ name, label, size, across, count, look, draw, choose }) {
  const [offset, length, scroll, extent] = across ? ACROSS : DOWN;
  const track = h("div.track", { role: "presentation" });
  const attributes = { role: "listbox", tabindex: 0, "aria-label": label, onscroll: refresh };
  const element = h(
    `div.strip.${name}`,
    { ...attributes, "aria-orientation": across ? "horizontal" : undefined },
    track,
  );
  /** @type {Map<number, {item: HTMLElement, look: string}>} */
  const drawn = new Map();
  let selected = -1;

  function refresh() {
    track.style[length] = `${count() * size}px`;
    const first = Math.max(0, Math.floor(element[scroll] / size) - BEYOND_VIEW);
    const end = Math.min(count(), Math.ceil((element[scroll] + element[extent]) / size) + BEYOND_VIEW);
    for (const [index, each] of drawn) {
      if (index >= first && index < end && each.look === look(index)) continue;
      each.item.remove();
      drawn.delete(index);
    }
    // From the end, so that each can be put before the next and the document keeps their order.
    for (let index = end - 1; index >= first; index--) {
      const item = drawn.get(index)?.item ?? add(index);
      item.ariaSelected = String(index === selected);
      item.ariaSetSize = String(count());
    }
    element.setAttribute("aria-activedescendant", drawn.has(selected) ? `${name}-${selected}` : "");
  }

  /** @param {number} index */
  function add(index) {
    const item = Object.assign(draw(index), { id: `${name}-${index}`, role: "option", ariaPosInSet: `${index + 1}` });
    Object.assign(item.style, { [offset]: `${index * size}px`, [length]: `${size}px` });
    item.onclick = () => choose(index);
    track.insertBefore(item, drawn.get(index + 1)?.item ?? null);
    drawn.set(index, { item, look: look(index) });
    return item;
  }

  /** @param {number} index A new choice is brought into view. The same one leaves the list where a person has it. */
  function select(index) {
    if (selected === (selected = index)) refresh();
    else scrollTo(index);
  }

  /** @param {number} index */
  function scrollTo(index) {
    track.style[length] = `${count() * size}px`;
    const margin = Math.min(size * 2, (element[extent] - size) / 2);
    const [least, most] = [(index + 1) * size + margin - element[extent], index * size - margin];
    if (index >= 0) element[scroll] = Math.min(Math.max(element[scroll], least), most);
    refresh();
  }

  new ResizeObserver(() => scrollTo(selected)).observe(element);
  return { element, refresh, select };
}
