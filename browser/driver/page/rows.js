// @ts-check
// The row, list item or card that an element belongs to, its column and what stands before it, which tell twins apart.

/** @typedef {{element: Element, cells: string[], repeats: boolean, inTable: boolean}} Row */

const MAX_ROW_PIECES = 400;
const MAX_CELLS = 24;
/** Something that does not repeat counts as a row only if it is as small as one. */
const MAX_LONE_CELLS = 4;

/** @type {WeakMap<Span, Row>} Spans belong to one walk, so this never goes stale. */
const rowCache = new WeakMap();

/**
 * @param {Scene} scene
 * @param {Span} span
 */
function cellsIn(scene, span) {
  // Captions of buttons say what can be done to a row, not which row it is.
  const text = scene.pieces
    .slice(span.start, span.end)
    .join("")
    .replace(/\ufdd1[^\ufdd2]*\ufdd2/g, "");
  return text
    .split(/[\n\ufdd0-\ufdd2]/)
    .map(tidy)
    .filter((cell) => /[\p{L}\p{N}]/u.test(cell));
}

/**
 * @param {Scene} scene
 * @param {Element} element
 * @param {Span} span
 */
function asRow(scene, element, span) {
  let row = rowCache.get(span);
  if (!row) {
    const cells = cellsIn(scene, span);
    const inTable = matches(element, "tr,[role=row]");
    const repeats = inTable || matches(element, "li,article,[role=listitem]") || hasLookalike(element);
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
    if (!span || matches(element, "td,th,[role=cell],[role=gridcell],[role=rowheader]")) continue;
    if (span.end - span.start > MAX_ROW_PIECES || matches(element, "table,tbody,thead,ul,ol,dialog,main")) break;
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

const DATA_ROW = ":not(thead,tfoot) > tr:has(> td):not(nav *), [role=row]:has([role=cell],[role=gridcell])";

/**
 * @param {Scene} scene
 * @param {string} selector
 * @returns {Span[]}
 */
function spansOf(scene, selector) {
  return [...scene.blocks].filter(([element]) => matches(element, selector)).map(([, span]) => span);
}

/**
 * Counts the rows of data in any span of the page: those of its tables, or failing that the items of its lists.
 * @param {Scene} scene
 * @returns {(span: Span) => number}
 */
function rowCounter(scene) {
  const [rows, items] = [spansOf(scene, DATA_ROW), spansOf(scene, "li,[role=listitem]")];
  return (span) => {
    const isInside = (/** @type {Span} */ { start, end }) => start >= span.start && end <= span.end;
    return rows.filter(isInside).length || items.filter(isInside).length;
  };
}

/**
 * The groups whose name or role mentions `wanted`, and the rows whose text does. An empty `wanted` gives all groups.
 * @param {Scene} scene
 * @param {string} wanted
 * @param {boolean} withRows Whether to count each region's rows.
 */
function regionsMentioning(scene, wanted, withRows) {
  const needle = squash(wanted);
  const countRows = withRows ? rowCounter(scene) : () => 0;
  /**
   * @param {string} role
   * @param {string[]} names
   * @param {Span} span
   */
  const region = (role, names, span) => {
    const text = linesOf(plainText(scene, span.start, span.end)).join("\n");
    return { role, names, text, rows: countRows(span) };
  };
  // "The table" and "the list" are the page's own, not those that its menus are made of.
  const isMenu = (/** @type {Group} */ { element, role }) => role !== "navigation" && closest(element, "nav") !== null;
  const groups = scene.groups.filter((group) =>
    wanted ? squash(group.name).includes(needle) || group.role === needle : !isMenu(group),
  );
  /** @type {object[]} */
  const regions = groups.map((group) => region(group.role, [group.name], group));
  if (!wanted) {
    const headings = scene.entries.filter(({ role }) => role === "heading");
    const text = headings.map(({ start, end }) => tidy(plainText(scene, start, end))).join("\n");
    return headings.length ? [...regions, { role: "heading", names: [""], text, rows: 0 }] : regions;
  }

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
    const row = rowAround(scene, element, matches(element, "li,tr") ? [] : [tidy(text)]);
    if (!row?.repeats && matches(element, "h1,h2,h3,h4,h5,h6")) continue;
    const { element: whole, cells, inTable } = row ?? asRow(scene, element, span);
    if (!found.has(whole)) regions.push({ ...region("row", cells, scene.blocks.get(whole) ?? span), inTable });
    found.add(whole);
  }
  return regions;
}

const CELL = "td,th,[role=cell],[role=gridcell],[role=rowheader],[role=columnheader]";
const MAX_LEAD_NODES = 16;

/** @typedef {{headers: string[], columns: number[], starts: Map<Element, number>}} Layout */
/** @type {WeakMap<Span, string[]>} */
const headerCache = new WeakMap();
/** @type {WeakMap<Span, Layout | undefined>} */
const layoutCache = new WeakMap();

/**
 * The cell in each column of a row, so a wide one comes more than once.
 * @param {Element} row
 */
function slotsOf(row) {
  const cells = [...member(row, "children")].filter((child) => matches(child, CELL));
  return cells.flatMap((cell) => Array(cell instanceof HTMLTableCellElement ? cell.colSpan : 1).fill(cell));
}

/**
 * The first line of each column's header.
 * @param {Scene} scene
 * @param {Element} row
 * @returns {string[]}
 */
function headersOver(scene, row) {
  const table = closest(row, "table,[role=table],[role=grid],[role=treegrid]");
  const span = table && scene.blocks.get(table);
  if (!span) return [];
  let headers = headerCache.get(span);
  if (!headers) {
    const head = table instanceof HTMLTableElement ? table.tHead?.lastElementChild : undefined;
    const first = head ?? table.querySelector("tr,[role=row]");
    const slots = first ? slotsOf(first) : [];
    const isHeader = (/** @type {Element} */ cell) => matches(cell, "th,[role=columnheader]") || isEmpty(cell);
    headers = (head || slots.every(isHeader) ? slots : []).map((cell) => {
      const { start = 0, end = 0 } = scene.blocks.get(cell) ?? {};
      return clip(linesOf(plainText(scene, start, end))[0] ?? "", 60);
    });
    headerCache.set(span, headers);
  }
  return headers;
}

/**
 * The column of each piece of a row's text. A row that does not line up with the headers has none.
 * @param {Scene} scene
 * @param {Element | null | undefined} row
 */
function layoutOf(scene, row) {
  const span = row && scene.blocks.get(row);
  if (!span) return undefined;
  if (!layoutCache.has(span)) {
    const [headers, slots] = [headersOver(scene, row), slotsOf(row)];
    const starts = new Map(slots.map((cell) => [cell, slots.indexOf(cell)]));
    const columns = [...starts].flatMap(([cell, column]) => {
      const within = scene.blocks.get(cell);
      return within ? cellsIn(scene, within).map(() => column) : [];
    });
    const linesUp = headers.length === slots.length && columns.length === cellsIn(scene, span).length;
    layoutCache.set(span, linesUp ? { headers, columns, starts } : undefined);
  }
  return layoutCache.get(span);
}

/**
 * The headers over a control's row and over the control itself.
 * @param {Scene} scene
 * @param {Entry} entry
 */
function columnsOf(scene, entry) {
  const cell = closest(entry.element, CELL);
  const layout = layoutOf(scene, cell?.parentElement);
  if (!cell || !layout) return {};
  const { headers, columns, starts } = layout;
  const isItsRow = rowOfEntry(scene, entry)?.element === cell.parentElement;
  return { column: headers[starts.get(cell) ?? -1] || undefined, ...(isItsRow && { headers, columns }) };
}

/**
 * What a node shows, be it text, a picture or a field's value. Buttons are left out.
 * @param {Node} node
 * @returns {string}
 */
function shownBy(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || matches(node, "button,[role=button],[type=password]")) return "";
  if (!node.checkVisibility()) return "";
  if (node instanceof HTMLImageElement) return node.alt;
  if (isTextInput(node) || node instanceof HTMLSelectElement) return currentValue(node) ?? "";
  return [...member(node, "childNodes")].slice(0, MAX_LEAD_NODES).map(shownBy).join(" ");
}

/**
 * What stands just before a control: the rest of its line, or else the block above.
 * @param {Scene} scene
 * @param {Element} element
 * @param {Element} [namesake] The one before it, whose line and block are not its own.
 */
function leadOf(scene, element, namesake) {
  let lead = "";
  /** @type {Node | null} */
  let node = element;
  for (let steps = 0; node && node !== document.body && steps < MAX_LEAD_NODES; steps++) {
    /** @type {Node | null} */
    const before = member(node, "previousSibling");
    if (!before) {
      if (lead) break;
      node = member(node, "parentNode");
      continue;
    }
    node = before;
    if (node instanceof HTMLBRElement || (namesake && contains(node, namesake))) break;
    const span = node instanceof Element ? scene.blocks.get(node) : undefined;
    if (span && (lead || span.end - span.start > MAX_CLICKABLE_PIECES)) break;
    const shown = shownBy(node);
    if (!/[\p{L}\p{N}]/u.test(shown)) continue;
    lead = `${shown} ${lead}`;
    if (span) break;
  }
  return clip(tidy(lead), 80) || undefined;
}
