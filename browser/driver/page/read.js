// @ts-check
// Answers a `reverie_core::page::Query` for this document.

/**
 * @typedef {object} Query
 * @property {boolean} text
 * @property {boolean} rows
 * @property {number} limit
 * @property {string | null} named
 * @property {string[]} grep
 * @property {string | null} selector
 * @property {string | null} region
 * @property {boolean} changes
 * @property {boolean} remember
 */

const MAX_SUSPECTS = 400;
/** A reading that may have more controls than this is a search, and not for show. */
const MAX_SHOWN = 1 << 20;
const MAX_NEW_LINES = 40;
const HAS_STATE = "[aria-expanded],[aria-selected],[aria-pressed],[aria-disabled]";

/** @type {{states: Map<Element, string>, lines: Set<string>} | undefined} What the caller was last told of. */
let baseline;
/** @type {typeof baseline} The last reading, which may yet be thrown away unseen. */
let draftBaseline;
/** @type {WeakMap<Element, string>} The row and group that each control had when it was last described. */
const describedContext = new WeakMap();

/**
 * @param {Query} query
 * @param {boolean} mayAsk Whether to stop and ask for help with elements that a script cannot look into.
 */
function read(query, mayAsk) {
  const page = { url: location.href, title: document.title, complaint: formComplaint() };
  if (!query.text && !query.rows && !query.limit && query.region === null) return { reading: page };
  // An answer to the last question is reused if the driver found nothing more inside the suspects.
  const scene = !mayAsk ? sceneOfSameMarkup() : query.remember ? sceneOfSameLooks() : freshScene();
  if (mayAsk && scene.suspects.length) return { hasSuspects: true };

  let entries = query.selector === null ? scene.entries : selected(scene, query.selector);
  if (query.named !== null) entries = entries.filter(isNamed(scene, squash(query.named)));
  if (query.grep.length) entries = entries.filter((entry) => mentions(scene, entry, query.grep));
  const lines = query.text || query.remember ? (scene.lines ??= linesOf(plainText(scene, 0, Infinity))) : [];
  const news = query.changes ? changesIn(scene, lines) : undefined;
  if (query.remember) {
    draftBaseline = { states: news?.states ?? statesIn(scene), lines: (scene.lineSet ??= new Set(lines)) };
  }
  entries = news?.entries ?? entries;

  const ranked = query.limit
    ? entries.map((entry, order) => ({ entry, order, rank: (entry.rank ??= rankOf(scene, entry)) }))
    : [];
  const controls = ranked.sort((a, b) => a.rank - b.rank).slice(0, query.limit);
  const reading = {
    ...page,
    text: query.text ? (news?.lines ?? lines).join("\n") : "",
    rows: query.rows ? spansOf(scene, DATA_ROW).length : 0,
    controls: controls.map(({ entry, order, rank }) => {
      describedContext.set(entry.element, contextOf(scene, entry));
      const company = query.limit > MAX_SHOWN ? companyOf(scene, entry) : {};
      return { ...describe(scene, entry), ...company, hidden: "hidden" in entry && entry.hidden, order, rank };
    }),
    omitted: ranked.length - controls.length,
    removed: news?.removed ?? 0,
    regions: query.region === null ? [] : regionsMentioning(scene, query.region, query.rows),
  };
  const frames = scene.frames
    .filter(({ element }) => frameIds.has(element))
    .map((frame) => describeFrame(scene, frame));
  return { reading, frames };
}

function keepBaseline() {
  baseline = draftBaseline ?? baseline;
  draftBaseline = undefined;
}

function forgetBaseline() {
  baseline = draftBaseline = undefined;
}

/**
 * The elements that the driver should look into, which will not be suspected again unless they change size.
 * @param {boolean} all Otherwise some are left for later readings, as there may be thousands.
 */
function takeSuspects(all) {
  const suspects = [...new Set(lastScene?.suspects.splice(0))].slice(0, all ? Infinity : MAX_SUSPECTS);
  for (const element of suspects) suspected.set(element, drawnHeight(element));
  return suspects;
}

/**
 * One control as it is now, or the focused one. Null if it is gone.
 * @param {number | null} number
 */
function readOne(number) {
  const element = number === null ? focusedElement() : elementAt(number);
  if (!element || (number === null && (!document.hasFocus() || matches(element, "body,iframe,object,embed"))))
    return null;
  let scene = sceneOfSameMarkup();
  if (!scene.entries.some((entry) => entry.element === element)) scene = freshScene();
  const entry = entryFor(scene, element);
  return { ...describe(scene, entry), ...companyOf(scene, entry), hidden: entry.hidden };
}

/**
 * The visible text inside one element.
 * @param {number} number
 */
function textOf(number) {
  const element = elementAt(number);
  if (!element) return null;
  const scene = freshScene();
  const span = scene.blocks.get(element) ?? scene.entries.find((entry) => entry.element === element);
  const inline = () => (element instanceof HTMLElement && isShown(element) ? element.innerText : "");
  return linesOf(span ? plainText(scene, span.start, span.end) : inline()).join("\n");
}

/**
 * @param {Scene} scene
 * @param {string} selector
 */
function selected(scene, selector) {
  const listed = new Map(scene.entries.map((entry) => [entry.element, entry]));
  const roots = [document, ...watchedRoots()];
  const elements = roots.flatMap((root) => [...root.querySelectorAll(selector)]).filter((each) => each !== overlayHost);
  const bare = { ...scene, entries: [] };
  return elements.map((element) => listed.get(element) ?? entryFor(bare, element));
}

/**
 * @param {Scene} scene
 * @param {string} needle
 * @returns {(entry: Entry) => boolean}
 */
function isNamed(scene, needle) {
  return (entry) => {
    const wordings = [entry.name, entry.role, ...aliasesOf(scene, entry), ...Object.values(hintsOf(entry.element))];
    return squash(wordings.join("")).includes(needle);
  };
}

/**
 * @param {Scene} scene
 * @param {Entry} entry
 * @param {string[]} words
 */
function mentions(scene, entry, words) {
  const { element, role, name } = entry;
  const row = entry.twins || !name ? (rowOfEntry(scene, entry)?.cells ?? []) : [];
  const value = element.localName === "a" ? "" : stateOf(scene, entry).value;
  const options = element instanceof HTMLSelectElement ? element.textContent : "";
  const text = [role, name, value, options, placeholderOf(element), ...Object.values(hintsOf(element)), ...row].join(
    " ",
  );
  return words.some((word) => text.toLowerCase().includes(word));
}

/**
 * When not everything fits, lower ranks are shown first.
 * @param {Scene} scene
 * @param {Entry} entry
 */
function rankOf(scene, entry) {
  // The squares of a chart or a palette should not crowd out what has a name.
  if (entry.role === "clickable" && !entry.name && entry.twins) return isInModal(scene, entry) ? 1 : 7;
  if (entry.role === "alert" || isInModal(scene, entry)) return 0;
  if (scene.modal) return 6;
  const isChrome = entry.groups.some(({ role }) =>
    ["navigation", "banner", "contentinfo", "complementary"].includes(role),
  );
  if (overlaps(entry.element.getBoundingClientRect(), viewportReach())) {
    if (isChrome) return 3;
    // One screen of a long table should not crowd out the rest.
    return entry.twins || entry.groups[0]?.role === "table" ? 2 : 1;
  }
  return entry.role === "link" || entry.twins || isChrome ? 5 : 4;
}

/**
 * @param {Scene} scene
 * @param {Entry} entry
 */
function contextOf(scene, entry) {
  const row = PASSIVE_ROLES.has(entry.role) ? undefined : rowOfEntry(scene, entry);
  const matters = entry.twins || row?.inTable;
  return matters ? [entry.groups.find((group) => group.name)?.name, row?.cells].join() : "";
}

/** @param {Scene} scene */
function statesIn(scene) {
  /** @param {Entry} entry */
  const state = (entry) => {
    entry.isStateless ??=
      PASSIVE_ROLES.has(entry.role) || (entry.role === "link" && !matches(entry.element, HAS_STATE));
    return entry.isStateless ? entry.name : entry.name + Object.values(stateOf(scene, entry)).join();
  };
  return new Map(scene.entries.map((entry) => [entry.element, state(entry)]));
}

/**
 * @param {Scene} scene
 * @param {string[]} lines
 */
function changesIn(scene, lines) {
  const states = statesIn(scene);
  const entries = scene.entries.filter((entry) => {
    if (baseline?.states.get(entry.element) !== states.get(entry.element)) return true;
    const context = describedContext.get(entry.element);
    return Boolean(context) && context !== contextOf(scene, entry);
  });
  // On a new page the text worth a few lines is in its main part, not in the banner above.
  const main = baseline
    ? undefined
    : scene.groups.find((group) => group.element === scene.modal || group.role === "main");
  const candidates = main ? linesOf(plainText(scene, main.start, main.end)) : lines;
  const names = new Set(scene.entries.map((entry) => entry.name));
  // A line that is nothing but the labels of listed controls would say everything twice.
  const listed = entries
    .slice(0, MAX_NEW_LINES * 2)
    .flatMap(({ name, start, end }) => [name, tidy(plainText(scene, start, end))]);
  const addsNothing = (/** @type {string} */ line) =>
    names.has(line) ||
    listed.includes(line) ||
    (line.length < 200 && !squash(listed.reduce((rest, name) => rest.replace(name, ""), line)));
  const fresh = [];
  for (const line of new Set(candidates)) {
    if (fresh.length < MAX_NEW_LINES && !baseline?.lines.has(line) && !addsNothing(line)) fresh.push(clip(line, 200));
  }
  const removed = [...(baseline?.states.keys() ?? [])].filter((element) => !states.has(element)).length;
  return { states, entries, removed, lines: fresh };
}

/**
 * @param {Scene} scene
 * @param {Entry} frame
 */
function describeFrame(scene, frame) {
  const { element, name } = frame;
  const source = element.getAttribute("src") ?? element.getAttribute("data") ?? "";
  const address = URL.canParse(source, location.href) ? new URL(source, location.href) : null;
  return {
    id: frameIds.get(element),
    owner: {
      ...describe(scene, frame),
      rank: rankOf(scene, frame),
      name: clip(name || address?.pathname.split("/").at(-1) || "frame", 40),
    },
  };
}

// A page that comes back from the back-forward cache is all news, though this script has seen it before.
addEventListener("pageshow", (event) => event.persisted && forgetBaseline());
