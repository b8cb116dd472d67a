// @ts-check
// Tab groups, which only an extension can reach.

import { Refusal, deniedTab } from "../gate/refusal.js";
import { isDenied } from "../policy/store.js";
import { tabsNumbered } from "./numbers.js";

/** A group of nothing but denied tabs is left out, as its title may say what they are. */
export async function listGroups() {
  if (!chrome.tabGroups) throw new Refusal("this browser has no tab groups", "reverie tabs");
  const [groups, tabs] = await Promise.all([chrome.tabGroups.query({}), chrome.tabs.query({})]);
  return groups.flatMap(({ id, title, color, collapsed, windowId }) => {
    const members = tabs.filter((tab) => tab.groupId === id);
    const isHidden = members.every((tab) => isDenied(tab.url));
    return isHidden ? [] : { id, title: title ?? "", color, collapsed, window: windowId, tabs: members.length };
  });
}

/** @param {number} id */
async function findGroup(id) {
  const found = (await listGroups()).find((each) => each.id === id);
  if (!found) throw new Refusal(`there is no group ${id}`, "reverie groups");
  return found;
}

/** One denied tab refuses them all. @param {chrome.Tab[]} tabs */
function idsOf(tabs) {
  if (tabs.some((tab) => isDenied(tab.url))) throw deniedTab();
  return tabs.map((tab) => tab.id);
}

/** @param {{tabs: number[], group?: number, title?: string, color?: string, collapsed?: boolean}} request */
export async function group({ tabs: numbers, group: given, title, color, collapsed }) {
  const tabs = await tabsNumbered(numbers);
  let groupId = typeof given === "number" ? (await findGroup(given)).id : undefined;
  if (groupId === undefined || tabs.length) {
    const where = groupId === undefined ? { createProperties: { windowId: tabs[0].windowId } } : { groupId };
    groupId = await chrome.tabs.group({ tabIds: idsOf(tabs), ...where });
  }
  const changes = Object.entries({ title, color, collapsed }).filter(([, value]) => (value ?? null) !== null);
  if (changes.length) await chrome.tabGroups?.update(groupId, Object.fromEntries(changes));
  return findGroup(groupId);
}

/** @param {{tabs: number[], group?: number}} request */
export async function ungroup({ tabs: numbers, group: given }) {
  const named = typeof given === "number" && chrome.tabs.query({ groupId: (await findGroup(given)).id });
  const tabs = await (named || tabsNumbered(numbers));
  await chrome.tabs.ungroup(idsOf(tabs));
  return { ungrouped: tabs.filter((tab) => tab.groupId >= 0).length };
}
