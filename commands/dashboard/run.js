// @ts-check
// One run on the dashboard, kept level with the log; and the sessions that can be watched.

import { RUN_KINDS, address, framesOf, get, listen, runAddress, serially, touches } from "./api.js";
import { fill, h, nothing } from "./dom.js";
import { progress } from "./format.js";
import { createPrompts } from "./live.js";
import { historyAddress, named, rowKeys, table } from "./tables.js";
import { createViewer } from "./viewer.js";

/** @import { Place, Run, View, Viewed } from "./types.js" */

const CHANGES_THE_HEAD = ["plan", "mark", "note", "finding", "checkpoint", "exec", "resolve", "heal", "call", "stop"];

/**
 * @param {Place} place Its name is a run's, or with no `~` a session's, which is followed into its next run.
 * @returns {Promise<View>}
 */
export async function runView({ name, query, signal, follow, remember, reload }) {
  /** @type {Viewed} */
  let viewed = await get("run", { id: name });
  const { id } = viewed.run;
  // `last` would soon mean another run.
  const here = name === "last" ? runAddress(id) : location.hash.split("?")[0];
  const stream = viewed.run.ended ? null : viewed.stream;
  /** @type {AbortController | undefined} */
  let screencast;
  const viewer = createViewer(viewed, {
    frameUrl: framesOf(viewed.folder),
    at: Number(query.get("at")),
    moved(at) {
      remember(address(here, { at }));
      watchPicture();
    },
    links: ({ run }) => ({
      crumbs: [h("a", { href: address("#/runs", { suite: run.suite }) }, run.suite)],
      tools: [
        h("a.button", { href: address("#/replay", { run: id }), "data-key": "slides" }, "Slides"),
        h("a.button", { href: historyAddress(run), "data-key": "history" }, "History"),
      ],
    }),
  });

  /** The browser sends its picture only while this asks for it. */
  function watchPicture() {
    if (viewer.isFollowing() === !!screencast) return;
    screencast?.abort();
    screencast = viewer.isFollowing() ? new AbortController() : undefined;
    if (!screencast) return viewer.setLive();
    const show = (/** @type {string} */ jpeg) => viewer.setLive(jpeg === "none" ? undefined : jpeg);
    listen(() => address("api/picture", { stream }), AbortSignal.any([signal, screencast.signal]), show);
  }

  const refresh = serially(async () => {
    // The rows of a live run are pushed.
    viewed = await get("run", { id, since: stream ? Number.MAX_SAFE_INTEGER : viewer.story.last });
    viewer.add(viewed.rows);
    viewer.update(viewed);
  }, 30);
  const prompts = createPrompts(viewer.prompts, stream);
  follow({ since: viewed.stream ? viewer.story.last : Number.MAX_SAFE_INTEGER, stream }, (news) => {
    // A plan may begin the session's next run. A folder may have been replaced whole.
    if (news.rows.some((row) => row.kind === "plan") || (!viewed.stream && touches(news, "folder"))) return reload();
    if (news.rows.length) viewer.add(news.rows);
    if (news.rows.some((row) => CHANGES_THE_HEAD.includes(row.kind)) || touches(news, "resolve delete")) refresh();
    prompts.show(news.live);
  });
  watchPicture();
  signal.addEventListener("abort", viewer.stop);
  return { element: viewer.element, title: viewed.run.title, keys: viewer.keys };
}

/**
 * @param {Place} place
 * @returns {Promise<View>}
 */
export async function watchView(place) {
  if (place.name) return runView(place);
  const list = h("div");
  const cells = (/** @type {Run} */ run) => [
    named(run, `#/watch/${run.id.split("~")[0]}`, run.id),
    run.session,
    progress(run),
  ];
  async function load() {
    const { live, next } = await place.overview();
    const none = () =>
      nothing(
        "No session is running",
        "Start one, and its page shows here as it changes.",
        "reverie start --url <URL>",
      );
    fill(list, live.length ? table(["Run.main", "Session.roomy", "Steps.number"], live.map(cells)) : none());
    return next;
  }
  const refresh = serially(load, 80);
  place.follow({ since: await load() }, (news) => touches(news, RUN_KINDS) && refresh());
  const element = h("div.split", h("div.sheet", h("header.heading", h("h1", "Live sessions")), list));
  return { element, title: "Watch", keys: rowKeys(list) };
}
