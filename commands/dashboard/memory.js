// @ts-check
// The review queue and the search of memory: a list, and the card that is chosen in it.

import { MEMORY_KINDS, address, complain, get, post, serially, toast, touches } from "./api.js";
import { DECIDED, cardParts, tags } from "./card.js";
import { button, fill, h, nothing, searchBox } from "./dom.js";

/** @import { Card, Change, Place, View } from "./types.js" */

const PAGE = 100;

/** @type {{decision: string, label: string, key: string, fits: (card: Card) => boolean}[]} */
const DECISIONS = [
  { decision: "accept", label: "Accept", key: "a", fits: (card) => card.state !== "accepted" || card.unconfirmed },
  { decision: "reject", label: "Reject", key: "r", fits: (card) => card.state === "captured" || card.unconfirmed },
  { decision: "skip", label: "Skip", key: "s", fits: (card) => card.state === "captured" || card.unconfirmed },
  { decision: "global", label: "Accept for every repo", key: "g", fits: (card) => !card.global },
  { decision: "local", label: "Accept for this repo only", key: "l", fits: (card) => card.global },
  {
    decision: "retire",
    label: "Retire",
    key: "t",
    fits: (card) => card.state === "accepted" || (card.state === "retired" && card.unconfirmed),
  },
];

/**
 * @param {Place} place
 * @returns {Promise<View>}
 */
export async function memoryView({ name, query, follow, overview, remember }) {
  const state = { q: query.get("q") ?? "", list: query.get("list") ?? "" };
  let [selected, limit, isDeciding] = [name, PAGE, false];
  /** @type {Card[]} */
  let cards = [];
  /** @type {{card: Card, events: Change[]} | undefined} It is never redrawn unasked: a decision is of what was read. */
  let shown;
  /** @type {{id: string, version: number}[]} */
  const undoable = [];
  const isQueue = () => !state.q && !state.list;
  const [modes, list, sheet, bar] = [h("div.segments"), h("ul.cards"), h("article.conclusion"), h("footer.tools")];
  const search = searchBox("Search memory", state.q, (q) => change({ q }));

  /** @param {Partial<typeof state>} part */
  function change(part) {
    Object.assign(state, part);
    [selected, limit] = ["", PAGE];
    refresh();
  }

  async function loadList() {
    const reply = await get(isQueue() ? "review" : "recall", { q: state.q, limit });
    const removed = (reply.removed_unconfirmed ?? [])
      .slice(0, PAGE)
      .map(async (/** @type {string} */ id) => (await get("conclusion", { id })).card);
    cards = [...reply.conclusions, ...(await Promise.all(removed))];
    const item = (/** @type {Card} */ card) => {
      const attributes = { type: "button", "data-key": card.id, onclick: () => select(card.id) };
      return h("li", h("button", attributes, h("p", card.text), h("div.tags", tags(card), h("small", card.repo))));
    };
    const more =
      reply.omitted > 0 &&
      h(
        "li.more",
        `${reply.omitted} more`,
        button("Show more", () => ((limit += PAGE), refresh())),
      );
    fill(list, cards.map(item), more);
    fill(
      modes,
      button("To review", () => (search.clear(), change({ q: "", list: "" })), { pressed: isQueue() }),
      button("In use here", () => change({ list: "recall" }), { pressed: !isQueue() }),
    );
    await select(selected || (cards[0]?.id ?? ""));
  }

  /** @param {string} id */
  async function select(id) {
    selected = id;
    remember(address(`#/memory${id && `/${encodeURIComponent(id)}`}`, state));
    for (const item of list.querySelectorAll("button")) item.ariaCurrent = String(item.dataset.key === id);
    if (id && shown?.card.id === id) return;
    list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    shown = undefined;
    const loaded = id && (await get("conclusion", { id }).catch(complain));
    if (selected !== id) return;
    shown = loaded || undefined;
    drawCard();
  }

  function drawCard() {
    bar.hidden = !shown || !!shown.card.superseded_by;
    if (!shown) {
      if (state.q)
        return fill(sheet, nothing("Nothing matches", "A search finds what is in use on this repo and branch."));
      if (isQueue())
        return fill(
          sheet,
          nothing("Nothing waits for review", "What an agent concludes shows here, for you to accept or reject."),
        );
      return fill(sheet, nothing("No conclusions here", "Turn memory on in a git repo with:", "reverie enable"));
    }
    const { card, events } = shown;
    fill(sheet, cardParts(card, events, h("h1", card.text))).scrollTop = 0;
    const offered = DECISIONS.filter(({ fits }) => fits(card));
    const buttons = offered.map(({ decision, label, key }) =>
      button(label, () => decide(decision), { key, kind: key === "a" ? "main" : "" }),
    );
    return fill(bar, buttons, canEdit(card) && button("Edit", edit, { key: "e" }));
  }

  const canEdit = (/** @type {Card} */ card) => card.state === "captured" || card.unconfirmed;

  /**
   * Whether it went through or not, the card is read again afterwards.
   * @param {{id: string, version: number, decision?: string, text?: string}} body
   * @param {(changed: boolean) => string} done Returns the conclusion to show next.
   */
  async function send(body, done) {
    if (isDeciding) return;
    isDeciding = true;
    selected = await post("review", body).then(
      ({ decided }) => done(decided[0].changed),
      (error) => (complain(error), selected),
    );
    [shown, isDeciding] = [undefined, false];
    refresh();
  }

  /** @param {string} decision */
  function decide(decision) {
    if (!shown || sheet.querySelector("textarea")) return;
    const { id, version } = shown.card;
    const at = cards.findIndex((card) => card.id === id);
    const next = isQueue() && at >= 0 ? ((cards[at + 1] ?? cards[at - 1])?.id ?? "") : id;
    send({ id, version, decision }, (changed) => {
      const canUndo = changed && decision !== "skip";
      if (canUndo) undoable.push({ id, version: version + 1 });
      toast(`${DECIDED[decision]}: ${id}`, canUndo && button("Undo", undo, { key: "u" }));
      return next;
    });
  }

  function undo() {
    const last = isDeciding ? undefined : undoable.pop();
    if (last) send({ ...last, decision: "undo" }, () => (toast(`Undone: ${last.id}`), last.id));
  }

  function edit() {
    if (!shown || !canEdit(shown.card)) return;
    const { id, version, text } = shown.card;
    // If saving is refused, the typed words stay until the person leaves the field.
    const leave = () => ((shown = undefined), refresh());
    const save = () => post("review", { id, version, text: field.value }).then(leave, complain);
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key === "Escape") leave();
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      save();
    };
    const field = /** @type {HTMLTextAreaElement} */ (
      h("textarea.field", { rows: 3, "aria-label": "Its words", onkeydown }, text)
    );
    fill(sheet, cardParts(shown.card, shown.events, field));
    fill(bar, button("Save", save, { key: "Enter", kind: "main" }), button("Cancel", leave, { key: "Esc" }));
    field.focus();
    field.setSelectionRange(text.length, text.length);
  }

  /** @param {number} by */
  function move(by) {
    const next = cards[cards.findIndex((card) => card.id === selected) + by];
    if (next) select(next.id);
  }

  const refresh = serially(loadList);
  const { next } = await overview();
  await loadList();
  follow({ since: next }, (news) => touches(news, MEMORY_KINDS) && refresh());
  const side = h("div.queue", h("div.controls", search.element, modes), list);
  /** @type {(each: (typeof DECISIONS)[number]) => import("./dom.js").Key} A key that is held down decides once. */
  const decisionKey = ({ decision, label, key, fits }) => [
    [key],
    label,
    (event) => !event.repeat && shown && fits(shown.card) && decide(decision),
  ];
  return {
    element: h("div.memory", side, h("div.desk", sheet, bar)),
    title: "Memory",
    keys: [
      [["ArrowDown", "j"], "Next conclusion", () => move(1)],
      [["ArrowUp", "k"], "Previous conclusion", () => move(-1)],
      ...DECISIONS.map(decisionKey),
      [["e"], "Edit", edit],
      [["u"], "Undo", undo],
      search.key,
    ],
  };
}
