// @ts-check
// One control, in the shape of `reverie_core::page::Control`. Fields at their default are left out.

const HAS_POPUP = "[aria-haspopup]:not([aria-haspopup=false]),[aria-autocomplete=list],[aria-autocomplete=both]";

/**
 * @param {Element} element
 * @param {string} attribute
 */
function ariaState(element, attribute) {
  const state = element.getAttribute(attribute);
  return state === null ? undefined : state === "true";
}

/**
 * What a person can change about a control.
 * @param {Scene} scene
 * @param {Entry} entry
 */
function stateOf(scene, { element, role, start, end }) {
  const input = element instanceof HTMLInputElement ? element : null;
  const isNativeToggle = input?.type === "checkbox" || input?.type === "radio";
  const isPassword = input?.type === "password";
  const toggled = TOGGLE_ROLES.has(role)
    ? (ariaState(element, "aria-checked") ?? false)
    : ariaState(element, "aria-pressed");
  const details = element.localName === "summary" ? element.closest("details") : null;
  const shownValue = role === "combobox" ? tidy(plainText(scene, start, end)) : undefined;
  return {
    value: isPassword ? undefined : (currentValue(element) ?? shownValue),
    hasPassword: (isPassword && input.value !== "") || undefined,
    checked: isNativeToggle ? input.checked : toggled,
    mixed: matches(element, "[type=checkbox]:indeterminate,[aria-checked=mixed],[aria-pressed=mixed]") || undefined,
    selected: ariaState(element, "aria-selected"),
    expanded: details?.open ?? ariaState(element, "aria-expanded"),
    disabled: isDisabled(element) || undefined,
    readonly: isReadOnly(element) || undefined,
    invalid: ariaState(element, "aria-invalid") || matches(element, ":user-invalid") || undefined,
  };
}

/**
 * @param {Element} element
 * @returns {string | undefined}
 */
function currentValue(element) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map((file) => file.name).join(", ");
  const editor = editorAround(element);
  if (editor instanceof HTMLElement) return tidy(editor.innerText);
  if (isTextInput(element) || matches(element, "input[type=radio],input[type=checkbox]")) {
    return /** @type {HTMLInputElement} */ (element).value;
  }
  // `innerText` puts a blank line between paragraphs, which an editor shows as lines.
  if (isEditingHost(element) && element.firstChild instanceof HTMLParagraphElement) {
    return [...element.children]
      .map((line) => /** @type {HTMLElement} */ (line).innerText?.replace(/\n$/, ""))
      .join("\n");
  }
  if (isEditingHost(element)) return /** @type {HTMLElement} */ (element).innerText.replace(/\n$/, "");
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
}

/**
 * @param {Scene} scene
 * @param {Entry} entry
 */
function aliasesOf(scene, { element, role, name, start, end }) {
  const labels = labelsOf(element).map((label) => contentOf(label, element));
  const shown = end - start <= MAX_CLICKABLE_PIECES ? plainText(scene, start, end) : "";
  const wordings = [shown, placeholderOf(element), element.getAttribute("title") ?? "", ...labels].map(tidy);
  if (!labels.length && !TOGGLE_ROLES.has(role)) wordings.push(tidy(looseLabel(element)));
  return [...new Set(wordings)].filter((wording) => wording && wording !== name && wording.length <= MAX_NAME);
}

/**
 * The title of a card or an option that goes on to say more, in other lines.
 * @param {Scene} scene
 * @param {Entry} entry
 */
function firstLineOf(scene, { role, start, end }) {
  if (!TITLED_ROLES.has(role) || end - start > MAX_CLICKABLE_PIECES) return undefined;
  const [first, second] = linesOf(plainText(scene, start, end));
  return second && first.length <= MAX_NAME ? first : undefined;
}

/** @param {Entry} entry */
function inputTypeOf({ element, role }) {
  if (element instanceof HTMLInputElement) return role !== "button" || element.files ? element.type : undefined;
  return editorAround(element) && "code";
}

/** @param {Element} element */
function hintsOf(element) {
  const testId = ["data-testid", "data-test-id", "data-test", "data-cy"]
    .map((name) => element.getAttribute(name))
    .find(Boolean);
  return {
    field: element.getAttribute("name") || undefined,
    elementId: element.getAttribute("id") || undefined,
    testId: testId || undefined,
  };
}

/**
 * Menus and lists of options are often drawn outside the dialog that opened them.
 * @param {Scene} scene
 * @param {Entry} entry
 */
function isInModal(scene, { groups, role, element }) {
  const inside = element === scene.modal || groups.some((group) => group.element === scene.modal);
  return scene.modal !== null && (inside || role === "option" || role.startsWith("menuitem"));
}

/**
 * @param {Scene} scene
 * @param {Entry} entry
 */
function describe(scene, entry) {
  const { element, role, name, groups } = entry;
  const row = PASSIVE_ROLES.has(role) ? undefined : rowOfEntry(scene, entry);
  const inModal = isInModal(scene, entry);
  return {
    handle: { node: numberOf(element) },
    role,
    name,
    aliases: aliasesOf(scene, entry),
    ...hintsOf(element),
    ...stateOf(scene, entry),
    inputType: inputTypeOf(entry),
    firstLine: firstLineOf(scene, entry),
    isRichText: isEditingHost(element) || undefined,
    hasPopup: matches(element, HAS_POPUP) || undefined,
    focused: (isEditable(element) && element === focusedElement()) || undefined,
    href: element instanceof HTMLAnchorElement ? element.href : undefined,
    options:
      element instanceof HTMLSelectElement ? [...element.options].map((option) => tidy(option.label)) : undefined,
    editable: isEditable(element) || undefined,
    offscreen: !overlaps(element.getBoundingClientRect(), viewportReach()) || undefined,
    inModal: inModal || undefined,
    behindModal: (scene.modal !== null && !inModal) || undefined,
    hasTwins: entry.twins,
    row: row?.cells,
    inTable: row?.inTable || undefined,
    groups: groups.filter((group) => group.element !== element).map(({ role, name }) => ({ role, name })),
  };
}

/** @type {WeakSet<Entry[]>} The walks whose entries know their company. */
const accompanied = new WeakSet();
/** @type {WeakMap<Entry, Element>} */
const namesakeBefore = new WeakMap();

/**
 * The text of the dialog that a control is in, if it is as short as a question.
 * @param {Scene} scene
 * @param {Entry} entry
 */
function questionOver(scene, { groups }) {
  const dialog = groups.find((group) => group.role === "dialog");
  if (!dialog || dialog.end - dialog.start > MAX_ROW_PIECES) return undefined;
  const cells = cellsIn(scene, dialog);
  return cells.length <= 2 * MAX_LONE_CELLS ? clip(cells.join(". "), 400) : undefined;
}

/**
 * What a recording needs to know of the controls around one.
 * @param {Scene} scene
 * @param {Entry} entry
 */
function companyOf(scene, entry) {
  const { entries } = scene;
  if (!accompanied.has(entries)) {
    accompanied.add(entries);
    /** @type {Map<string, Entry>[]} */
    const [lastOfRole, lastOfName] = [new Map(), new Map()];
    for (const each of entries.filter(({ role }) => !PASSIVE_ROLES.has(role))) {
      const [before, name] = [lastOfRole.get(each.role), squash(each.name).replace(/\d+/g, "")];
      each.beside = [before?.name ?? "", ""];
      if (before?.beside) before.beside[1] = each.name;
      lastOfRole.set(each.role, each);
      const last = lastOfName.get(name);
      if (last) {
        last.namesakes = each.namesakes = true;
        namesakeBefore.set(each, last.element);
      }
      lastOfName.set(name, each);
    }
  }
  if (PASSIVE_ROLES.has(entry.role)) return {};
  return {
    beside: entry.beside,
    hasNamesakes: entry.namesakes,
    lead: leadOf(scene, entry.element, namesakeBefore.get(entry)),
    question: questionOver(scene, entry),
    ...columnsOf(scene, entry),
  };
}

/**
 * An entry for any element, even one that the walk did not list.
 * @param {Scene} scene
 * @param {Element} element
 * @returns {Entry & {hidden?: boolean}}
 */
function entryFor(scene, element) {
  const listed = scene.entries.find((entry) => entry.element === element);
  if (listed) return listed;
  const role = roleOf(element) ?? tagOf(element);
  const groups = scene.groups.filter((group) => !group.level && contains(group.element, element)).reverse();
  return { element, role, name: nameOf(element, role), groups, start: 0, end: 0, hidden: !isShown(element) };
}
