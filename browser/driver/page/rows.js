// @ts-check
// The row, list item or card that an element belongs to, which is what tells twins apart.

/** @typedef {{element: Element, cells: string[], repeats: boolean, inTable: boolean}} Row */

const MAX_ROW_PIECES = 400;
const MAX_CELLS = 24;
/** Something that does not repeat counts as a row only if it is as small as one. */
const MAX_LONE_CELLS = 4;

/** @type {WeakMap<Span, Row>} Spans belong to one walk, so this never goes stale. */
const rowCache = new WeakMap();

/**
 * @param {Scene} scene
 * @param {Element} element
 * @param {Span} span
 */
function asRow(scene, element, span) {
  let row = rowCache.get(span);
  if (!row) {
    // Captions of buttons say what can be done to a row, not which row it is.
    const text = scene.pieces
      .slice(span.start, span.end)
      .join("")
      .replace(/\ufdd1[^\ufdd2]*\ufdd2/g, "");
    const cells = text
      .split(/[\n\ufdd0-\ufdd2]/)
      .map(tidy)
      .filter((cell) => /[\p{L}\p{N}]/u.test(cell));
    const inTable = element.matches("tr,[role=row]");
    const repeats = inTable || element.matches("li,article,[role=listitem]") || hasLookalike(element);
    rowCache.set(
      span,
      (row = { element, repeats, inTable, cells: cells.slice(0, MAX_CELLS).map((cell) => clip(cell, 120)) }),
    );
  }
  return row;
}

/** @param {Element} element */
function hasLookalike(element) {
  return [element.previousElementSibling, element.nextElementSibling].some(
    (sibling) => sibling?.localName === element.localName && sibling.classList[0] === element.classList[0],
  );
}

/**
 * The nearest repeated block around `element` that says something other than `ownText`.
 * @param {Scene} scene
 * @param {Element | null} element
 * @param {string[]} ownText
 */
function rowAround(scene, element, ownText) {
  let lone;
  for (; element && element !== document.body; element = parentOf(element)) {
    const span = scene.blocks.get(element);
    if (!span || element.matches("td,th,[role=cell],[role=gridcell],[role=rowheader]")) continue;
    if (span.end - span.start > MAX_ROW_PIECES || element.matches("table,tbody,thead,ul,ol,dialog,main")) break;
    const row = asRow(scene, element, span);
    if (row.cells.every((cell) => ownText.includes(cell))) continue;
    if (row.repeats) return row;
    if (row.cells.length <= MAX_LONE_CELLS) lone ??= row;
  }
  return lone;
}

/**
 * @param {Scene} scene
 * @param {Entry} entry
 */
function rowOfEntry(scene, entry) {
  return rowAround(scene, parentOf(entry.element), [entry.name, tidy(plainText(scene, entry.start, entry.end))]);
}

/**
 * Rows of data in a span of the page: those of its tables, or failing that the items of its lists.
 * @param {Scene} scene
 * @param {Span} span
 * @param {boolean} orItems
 */
function countRows(scene, span, orItems) {
  const inside = [...scene.blocks].filter(([, { start, end }]) => start >= span.start && end <= span.end);
  /** @param {string} selector */
  const count = (selector) => inside.filter(([element]) => element.matches(selector)).length;
  const rows = count(":not(thead,tfoot) > tr:has(> td):not(nav *), [role=row]:has([role=cell],[role=gridcell])");
  return rows || !orItems ? rows : count("li,[role=listitem]");
}

/**
 * The groups whose name or role mentions `wanted`, and the rows whose text does. An empty `wanted` gives all groups.
 * @param {Scene} scene
 * @param {string} wanted
 * @param {boolean} withRows Whether to count each region's rows.
 */
function regionsMentioning(scene, wanted, withRows) {
  const needle = squash(wanted);
  /**
   * @param {string} role
   * @param {string[]} names
   * @param {Span} span
   */
  const region = (role, names, span) => {
    const text = linesOf(plainText(scene, span.start, span.end)).join("\n");
    return { role, names, text, rows: withRows ? countRows(scene, span, true) : 0 };
  };
  // "The table" and "the list" are the page's own, not those that its menus are made of.
  const isMenu = (/** @type {Group} */ { element, role }) => role !== "navigation" && element.closest("nav") !== null;
  const groups = scene.groups.filter((group) =>
    wanted ? squash(group.name).includes(needle) || group.role === needle : !isMenu(group),
  );
  /** @type {object[]} */
  const regions = groups.map((group) => region(group.role, [group.name], group));
  if (!wanted) return regions;

  /** @type {Set<Element>} */
  const found = new Set();
  let coveredFrom = -1;
  // Blocks were recorded as they ended, so the innermost that mentions the text comes first.
  for (const [element, span] of scene.blocks) {
    if (span.start <= coveredFrom || span.end - span.start > MAX_ROW_PIECES) continue;
    const text = plainText(scene, span.start, span.end);
    if (!squash(text).includes(needle)) continue;
    coveredFrom = span.start;
    // A name alone in its block is a cell of something larger, unless the block is plainly an item itself.
    const row = rowAround(scene, element, element.matches("li,tr") ? [] : [tidy(text)]);
    if (!row?.repeats && element.matches("h1,h2,h3,h4,h5,h6")) continue;
    const { element: whole, cells, inTable } = row ?? asRow(scene, element, span);
    if (!found.has(whole)) regions.push({ ...region("row", cells, scene.blocks.get(whole) ?? span), inTable });
    found.add(whole);
  }
  return regions;
}
