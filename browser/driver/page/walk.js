// @ts-check
// One pass over the rendered tree that gathers its visible text, its controls and its groups.

/**
 * `start` and `end` index `Scene.pieces`.
 * @typedef {{start: number, end: number}} Span
 * @typedef {Span & {role: string, name: string, element: Element, level: number, contentBefore: number}} Group
 * @typedef {Span & {element: Element, role: string, name: string, groups: Group[]} & Learnt} Entry
 * @typedef {{twins?: boolean, namesakes?: boolean, beside?: string[], rank?: number, isStateless?: boolean}} Learnt Filled in after the walk, when needed.
 * @typedef {object} Scene
 * @property {string[]} pieces Visible text in reading order, with the marks below between the pieces.
 * @property {Entry[]} entries
 * @property {Entry[]} frames
 * @property {Group[]} groups
 * @property {Map<Element, Span>} blocks
 * @property {Element[]} suspects Elements that only the DevTools protocol can look into.
 * @property {Element | null} modal
 * @property {string[]} [lines] The whole text, once it has been asked for.
 * @property {Set<string>} [lineSet]
 *
 * What an element inherits from its ancestors.
 * @typedef {{reach: Reach, reachIfAbsolute: Reach, pointer: boolean, inControl: boolean, slides: boolean}} Surround
 */

// Noncharacters, which Unicode reserves for a program's internal use.
const CELL_EDGE = "\ufdd0";
const BUTTON_START = "\ufdd1";
const BUTTON_END = "\ufdd2";

const NEVER_SHOWN = setOf("head script style noscript template title desc defs symbol metadata");
const OPAQUE = setOf("input textarea select canvas video audio object embed iframe frame progress meter");
const SECTIONING = setOf("section article main aside nav dialog form fieldset li tr body");
const MAY_HOST = setOf("div span p section article aside main nav header footer body");
const MAX_CLICKABLE_PIECES = 60;

/** @type {WeakMap<Element, number>} Each suspect's height when it was last looked into. */
const suspected = new WeakMap();

/** @param {Element} element */
function drawnHeight(element) {
  const { width, height } = element.getBoundingClientRect();
  return width && height;
}

/** @param {Element} element */
function isEmpty({ firstChild }) {
  return !firstChild || (!firstChild.nextSibling && firstChild instanceof Text && !/\S/.test(firstChild.data));
}

function walk() {
  /** @type {Scene} */
  const scene = { pieces: [], entries: [], frames: [], groups: [], blocks: new Map(), suspects: [], modal: null };
  const { pieces, entries } = scene;
  /** @type {Group[]} Replaced, never changed, so that entries can share it. */
  let open = [];
  // Counts plain text and fields, to tell a heading's title bar from its section.
  let content = 0;
  /** @type {Element | null | undefined} */
  let drawnDialog;

  /** @param {Element} element */
  const suspect = (element) => {
    const height = drawnHeight(element);
    if (suspected.get(element) !== height && (height || tagOf(element).includes("-"))) scene.suspects.push(element);
  };

  /** @param {(group: Group) => boolean} ends */
  const close = (ends) => {
    if (!open.some(ends)) return;
    for (const group of open) if (ends(group)) group.end = pieces.length;
    open = open.filter((group) => !ends(group));
  };

  /**
   * @param {Element} element
   * @param {string} role
   * @param {string} name
   */
  const openGroup = (element, role, name, level = 0) => {
    const group = { element, role, name, level, start: pieces.length, end: Infinity, contentBefore: content };
    scene.groups.push(group);
    open = [group, ...open];
  };

  /**
   * @param {Element} heading
   * @param {string} name
   */
  const openSection = (heading, name) => {
    const level = Number(heading.getAttribute("aria-level") ?? heading.localName[1]) || 2;
    const container = open.find((group) => !group.level && group.role !== "list");
    close((group) => group.level >= level && group.start >= (container?.start ?? 0));
    const dialog = open.find((group) => group.role === "dialog");
    if (dialog) dialog.name ||= name;
    openGroup(heading, "section", name, level);
  };

  /**
   * @param {Element} element
   * @param {Surround} outer
   */
  const visit = (element, outer) => {
    const tag = tagOf(element);
    if (NEVER_SHOWN.has(tag) || element === overlayHost) return;
    const style = getComputedStyle(element);
    const { display } = style;
    // An element with no style at all is a child that its parent's shadow root does not show.
    if (!display && element.parentElement && !shadowOf(element.parentElement)) suspect(element.parentElement);
    if (!display || display === "none" || isTransparent(element, style)) {
      if (display && hasStandIn(element)) addEntry(element, roleOf(element) ?? "button");
      return;
    }
    if (tag === "br") return void pieces.push("\n");

    const isBlock = !display.startsWith("inline") && display !== "contents";
    const { seen, inner, isFixed } = placeIn(element, style, display, outer);
    if (isFixed && seen) drawnDialog = dialogOn(element, style) ?? drawnDialog;
    let role = element.hasAttributes() || ROLE_OF_TAG.has(tag) || tag.length > 3 ? roleOf(element) : undefined;
    if (element === drawnDialog) role = "dialog";
    const isControl = role !== undefined && CONTROL_ROLES.has(role);
    const pointer = !outer.inControl && !isControl && style.cursor === "pointer";
    const clickable = !role && !outer.inControl && ((pointer && !outer.pointer) || hasClickListener.has(element));
    if (clickable && tag !== "html" && tag !== "body" && !(element instanceof HTMLLabelElement && element.control)) {
      role = "clickable";
    }

    if (isBlock) pieces.push("\n");
    const start = pieces.length;
    const listed = role && (!GROUP_ROLES.has(role) || role === "dialog");
    const shown = (listed || OPAQUE.has(tag)) && seen && style.visibility === "visible";
    const entry = role && listed && (shown || hasStandIn(element)) ? addEntry(element, role) : null;
    const entriesBefore = entries.length;
    const openBefore = open;
    if (role && GROUP_ROLES.has(role)) openGroup(element, role, entry?.name ?? nameOf(element, role));
    if (entry && role === "heading") openSection(element, entry.name);

    const isButton = role === "button";
    if (role && !isBlock) pieces.push(isButton ? ` ${CELL_EDGE}` : CELL_EDGE);
    if (isButton) pieces.push(BUTTON_START);
    if (OPAQUE.has(tag) || (isControl && isEditingHost(element))) {
      if (shown) addOpaque(element, isButton);
    } else if (!isBlock || style.contentVisibility !== "hidden") {
      const inControl = outer.inControl || role === "link" || isButton || role === "option" || role === "combobox";
      const changed = inner !== outer || pointer !== outer.pointer || inControl !== outer.inControl;
      addChildren(element, style, seen, changed ? { ...inner, pointer, inControl } : outer);
    }
    if (isButton) pieces.push(BUTTON_END);
    if (role && !isBlock) pieces.push(isButton ? `${CELL_EDGE} ` : CELL_EDGE);

    if (entry) {
      entry.end = pieces.length;
      if (role === "clickable") {
        const inside = entries.slice(entriesBefore);
        const title = titleAmongIcons(scene, entry, inside);
        if (title) entry.name = title;
        else if (delegates(scene, entry, inside, pointer)) entries.splice(entriesBefore - 1, 1);
      }
      if (role === "heading" && open[0]?.element === element) open[0].contentBefore = content;
      if (role === "dialog") entry.name ||= open.find((group) => group.element === element)?.name ?? "";
      if (role === "dialog" && isModal(element) && !(scene.modal && contains(scene.modal, element)))
        scene.modal = element;
    }
    if (open !== openBefore && role !== "heading") {
      const endsSections = SECTIONING.has(tag) || (role !== undefined && GROUP_ROLES.has(role));
      close((group) => !openBefore.includes(group) && (endsSections || content > group.contentBefore));
    }
    if (isBlock) {
      scene.blocks.set(element, { start, end: pieces.length });
      pieces.push("\n");
    }
  };

  /**
   * @param {Element} element
   * @param {string} role
   */
  const addEntry = (element, role) => {
    /** @type {Entry} */
    const entry = {
      element,
      role,
      name: nameOf(element, role),
      groups: open,
      start: pieces.length,
      end: pieces.length,
    };
    entries.push(entry);
    return entry;
  };

  /**
   * What was typed into a field is not the page's text, but a button's caption is.
   * @param {Element} element
   * @param {boolean} isButton
   */
  const addOpaque = (element, isButton) => {
    if (isButton && element instanceof HTMLInputElement && element.type !== "file") pieces.push(element.value);
    if (!isButton) {
      pieces.push(" ");
      content++;
    }
    if (matches(element, "iframe,frame,object,embed") && hasArea(element)) {
      const name = element.getAttribute("title") || element.getAttribute("name") || "";
      scene.frames.push({ element, role: "frame", name, groups: open, start: pieces.length, end: pieces.length });
      // Ahead of the rest, as only so many suspects are looked into at once.
      if (!frameIds.has(element)) scene.suspects.unshift(element);
    }
  };

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {boolean} seen
   * @param {Surround} surround
   */
  const addChildren = (element, style, seen, surround) => {
    const tag = tagOf(element);
    const root = shadowOf(element);
    if (root) watchForChanges(root);
    else if (tag.includes("-") || (seen && MAY_HOST.has(tag) && isEmpty(element))) suspect(element);
    if (element instanceof HTMLDetailsElement && !element.open) {
      const summary = element.querySelector(":scope > summary");
      return summary && visit(summary, surround);
    }
    /** @type {boolean | undefined} */
    let legible;
    /** @type {boolean | undefined} */
    let keepsLines;
    eachChild(element, (child) => {
      const nodeType = member(child, "nodeType");
      if (nodeType === Node.ELEMENT_NODE) return visit(/** @type {Element} */ (child), surround);
      if (nodeType !== Node.TEXT_NODE) return;
      const { data } = /** @type {Text} */ (child);
      const breaks = data.includes("\n") && (keepsLines ??= style.whiteSpaceCollapse !== "collapse");
      if (!/\S/.test(data)) return void pieces.push(breaks ? "\n" : " ");
      if (!(legible ??= seen && surround.reach !== NOWHERE && drawsText(style))) return;
      pieces.push(breaks ? data : data.replaceAll("\n", " "));
      if (!surround.inControl) content++;
    });
  };

  watchForChanges(document);
  if (document.documentElement) {
    const reach = pageReach();
    visit(document.documentElement, { reach, reachIfAbsolute: reach, pointer: false, inControl: false, slides: false });
  }
  finishNames(scene);
  return scene;
}

/**
 * One line of text stays the same control when icon buttons appear in it, as they do under the pointer.
 * @param {Scene} scene
 * @param {Entry} entry
 * @param {Entry[]} inside
 */
function titleAmongIcons(scene, { element, start, end }, inside) {
  const isIcon = (/** @type {Entry} */ each) =>
    each.role === "button" && !plainText(scene, each.start, each.end).trim();
  if (!inside.length || end - start > MAX_CLICKABLE_PIECES || !inside.every(isIcon) || statedName(element)) return "";
  const [line, another] = linesOf(plainText(scene, start, end));
  const isShort = line && !another && line.length <= 80 && element.getBoundingClientRect().height <= 80;
  return isShort && inside.every(({ name }) => name !== line) ? line : "";
}

/**
 * A listener on something that holds controls, or much text, is there to hear of clicks on those.
 * A card with a pointer cursor is a control itself, unless it is a mere wrapper around one.
 * @param {Scene} scene
 * @param {Entry} entry
 * @param {Entry[]} inside
 * @param {boolean} hasPointer
 */
function delegates(scene, { element, start, end, name }, inside, hasPointer) {
  if (end - start > MAX_CLICKABLE_PIECES || (inside.length > 0 && !hasPointer)) return true;
  const [only, another] = inside;
  if (!only || another || PASSIVE_ROLES.has(only.role)) return false;
  if (only.name && [name, element.getAttribute("title")].some((own) => own && own !== only.name)) return false;
  return !(plainText(scene, start, only.start) + plainText(scene, only.end, end)).trim();
}

/** @param {Scene} scene */
function finishNames(scene) {
  /** @type {Map<string, Entry>} */
  const firstWithName = new Map();
  for (const [index, entry] of scene.entries.entries()) {
    if (!entry.name && !PASSIVE_ROLES.has(entry.role)) {
      entry.name = nameFromNeighbours(scene, index) || clip(tidy(plainText(scene, entry.start, entry.end)), 80);
    }
    const first = firstWithName.get(`${entry.role} ${entry.name}`);
    if (first) first.twins = entry.twins = true;
    else firstWithName.set(`${entry.role} ${entry.name}`, entry);
  }
  scene.entries = scene.entries.filter(({ role, name, element }) => {
    if (role === "alert" || role === "status" || role === "heading") return name !== "";
    return element.checkVisibility() || hasStandIn(element) || getComputedStyle(element).display === "contents";
  });
}

/**
 * @param {Scene} scene
 * @param {number} start
 * @param {number} end
 */
function plainText(scene, start, end) {
  return scene.pieces
    .slice(start, end)
    .join("")
    .replace(/[\ufdd0-\ufdd2]/g, "");
}

/** @param {string} text */
function linesOf(text) {
  return text
    .replace(/[^\S\n]+/g, " ")
    .split(/ ?\n\s*/)
    .map((line) => line.trim())
    .filter(Boolean);
}
