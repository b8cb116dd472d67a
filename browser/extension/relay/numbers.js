// @ts-check
// Short numbers for the person's tabs. None is ever given to a second tab, so an old one cannot close the wrong tab.

import { Refusal } from "../gate/refusal.js";

/** Below this are the numbers that a session gives to the tabs that it opens. */
const FIRST = 10_001;

/**
 * Each open tab, with its number.
 * @returns {Promise<(chrome.Tab & {number: number})[]>}
 */
export async function numberedTabs() {
  return await navigator.locks.request("numbers", async () => {
    const open = await chrome.tabs.query({});
    const { numbers: known } = await chrome.storage.session.get({ numbers: {} });
    let { nextNumber } = await chrome.storage.local.get({ nextNumber: FIRST });
    const numbered = open.map((tab) => ({ ...tab, number: known[tab.id] ?? nextNumber++ }));
    await chrome.storage.local.set({ nextNumber });
    await chrome.storage.session.set({ numbers: Object.fromEntries(numbered.map((tab) => [tab.id, tab.number])) });
    return numbered;
  });
}

/** @param {number[]} numbers */
export async function tabsNumbered(numbers) {
  const open = await numberedTabs();
  return numbers.map((number) => {
    const tab = open.find((each) => each.number === number);
    if (tab) return tab;
    throw new Refusal(`there is no tab ${number}`, "reverie tabs");
  });
}
