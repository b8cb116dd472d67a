// @ts-check
// Files that the agent's actions save. An extension cannot choose the folder, so it says where each one went.

import { emit } from "./link.js";

const LOOKS_FOR_FILE = 100;

/** By the protocol's id. @type {Map<string, {finalUrl: string, startedAfter: string}>} */
const running = new Map();

/**
 * @param {import("./tab.js").Tab} tab
 * @param {{guid: string, url: string, suggestedFilename: string}} download
 */
export function downloadBegan(tab, { guid, url, suggestedFilename }) {
  if (!tab.isDriven || !tab.owner) return;
  running.set(guid, { finalUrl: url, startedAfter: new Date(tab.actedAt - 1000).toISOString() });
  emit("Browser.downloadWillBegin", { guid, frameId: tab.target, suggestedFilename });
}

/** @param {{guid: string, state: string}} progress */
export async function downloadMoved({ guid, state }) {
  const query = running.get(guid);
  if (!query || state === "inProgress") return;
  running.delete(guid);
  for (let look = 0; state === "completed" && look < LOOKS_FOR_FILE; look++) {
    const [item] = await chrome.downloads.search({ ...query, orderBy: ["-startTime"], limit: 1 });
    if (item?.state === "complete") return emit("Browser.downloadProgress", { guid, state, filePath: item.filename });
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  emit("Browser.downloadProgress", { guid, state: "canceled" });
}
