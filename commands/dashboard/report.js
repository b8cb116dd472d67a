// @ts-check
// The start of a report, whose run and frames are in the file itself.

import { button, h, listenForKeys, showKeys } from "./dom.js";
import { createViewer } from "./viewer.js";

/** @type {{viewed: import("./types.js").Viewed, frames: Record<string, string>}} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
/** @type {ReturnType<typeof createViewer>} */
const reportViewer = createViewer(
  { ...report.viewed, stream: null },
  {
    frameUrl: (blob) => `data:image/jpeg;base64,${report.frames[blob] ?? ""}`,
    at: Number(new URLSearchParams(location.hash.slice(1)).get("at")),
    moved: (at) => location.replace(`#at=${at}`),
    links: ({ run }) => ({
      crumbs: [run.source],
      tools: [button("Keys", () => showKeys(reportViewer.keys), { key: "?" })],
    }),
  },
);
document.title = `${report.viewed.run.result}: ${report.viewed.run.title}`;
document.body.append(h("main", reportViewer.element));
listenForKeys(() => reportViewer.keys);
