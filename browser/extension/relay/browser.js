// @ts-check
// What the driver asks of the browser itself. An extension has no session with that, so each is answered here.

import { unwatched } from "../gate/fence.js";
import { OWN_BROWSER, Refusal, closedCommand, deniedAt, deniedTab } from "../gate/refusal.js";
import { hostOf, readPolicy, tierOf, tighten } from "../policy/match.js";
import { changePolicy, isDenied, isUnreadable, policy } from "../policy/store.js";
import { attach, forget, opened, release } from "./attach.js";
import { group, listGroups, ungroup } from "./groups.js";
import { numberedTabs, tabsNumbered } from "./numbers.js";
import { tabs } from "./tab.js";

/** @param {string} targetId */
function attached(targetId) {
  const tab = [...tabs.values()].find((each) => each.target === targetId && each.owner);
  if (!tab) throw new Error("No target with given id found");
  return tab;
}

/**
 * A window of the driver stays with its tab, also across a restart, wherever the person goes meanwhile.
 * @param {string | null} owner
 * @param {number} tabId
 */
const stayWith = (owner, tabId) => chrome.storage.session.set({ [`current ${owner}`]: tabId });

/** The tab that the person is looking at. */
const activeTab = async () => (await chrome.tabs.query({ active: true, lastFocusedWindow: true })).at(0);

/** @param {string} owner */
async function currentOf(owner) {
  const kept = (await chrome.storage.session.get(`current ${owner}`))[`current ${owner}`];
  const id = kept ?? (await activeTab())?.id;
  const tab = (await numberedTabs()).find((each) => each.id === id);
  if (tab) return tab;
  const message = kept ? "the tab that this session was using has been closed" : "the browser has no tab open";
  throw new Refusal(message, "reverie open <URL> (or reverie switch <ID>)");
}

async function listTabs() {
  const [open, targets, active] = await Promise.all([numberedTabs(), chrome.debugger.getTargets(), activeTab()]);
  return open.map(({ id, number, url, title, groupId }) => {
    const known = { id: number, active: id === active?.id, tier: tierOf(policy, url) };
    if (known.tier === "deny") return known;
    // A blank tab has the title that its opener gave it, and that may be a denied site.
    const target = targets.find((each) => each.tabId === id)?.id;
    return { ...known, target, url, title: hostOf(url) ? title : "", group: groupId < 0 ? null : groupId };
  });
}

/** @type {Record<string, (params: any) => Promise<object | void>>} */
const METHODS = {
  async "Target.createTarget"({ url, browserContextId: owner, background }) {
    if (url !== "about:blank") throw new Refusal("a new tab begins blank", "reverie open <URL>");
    const hasWindow = (await chrome.tabs.query({ windowType: "normal" })).length > 0;
    const { id } = hasWindow
      ? await chrome.tabs.create({ url, active: !background })
      : (await chrome.windows.create({ url })).tabs[0];
    opened.add(id);
    if (!background || ![...tabs.values()].some((tab) => tab.owner === owner)) await stayWith(owner, id);
    return { targetId: (await attach(id, String(owner))).target };
  },
  async "Target.closeTarget"({ targetId }) {
    const tab = attached(targetId);
    if (tab.tier !== "full" && !opened.has(tab.id)) throw deniedAt(tab.addressOf(tab.target), tab.tier);
    // Unlike `chrome.tabs.remove`, this does not stop to ask about unsaved changes, which the person's tab should.
    if (opened.has(tab.id)) await tab.session.tell("Target.closeTarget", { targetId });
    await chrome.tabs.remove(tab.id).catch(() => {});
    forget(tab, true);
  },
  async "Target.activateTarget"({ targetId }) {
    const { id, owner } = attached(targetId);
    await Promise.all([chrome.tabs.update(id, { active: true }), stayWith(owner, id)]);
  },
  async "Target.getTargetInfo"({ targetId }) {
    const { url, title } = await chrome.tabs.get(attached(targetId).id);
    if (isDenied(url)) throw deniedTab();
    return { targetInfo: { title } };
  },
  async "Target.disposeBrowserContext"({ browserContextId: owner }) {
    await Promise.all([...tabs.values()].filter((tab) => tab.owner === owner).map(release));
  },
  async "Target.createBrowserContext"() {
    throw new Refusal("an extension cannot give a tab cookies of its own", OWN_BROWSER);
  },
  async "Storage.getCookies"() {
    throw new Refusal("the logins of the user's browser stay in it", OWN_BROWSER, {});
  },

  async "Reverie.attach"({ owner, tab: name, isCurrent }) {
    const isTarget = typeof name === "string";
    const number = isTarget ? (await listTabs()).find((each) => "target" in each && each.target === name)?.id : name;
    if (isTarget && !number) throw new Refusal("that tab has been closed, or is denied", "reverie tabs");
    const [tab] = number ? await tabsNumbered([number]) : [await currentOf(owner)];
    const { target } = await attach(tab.id, String(owner), { number: tab.number });
    if (isCurrent) await stayWith(owner, tab.id);
    return { target };
  },
  "Reverie.leave": ({ owner }) => chrome.storage.session.remove(`current ${owner}`),
  "Reverie.tabs": async () => ({ tabs: await listTabs() }),
  "Reverie.groups": async () => ({ groups: await listGroups() }),
  "Reverie.group": group,
  "Reverie.ungroup": ungroup,
  "Reverie.policy": async () => policy,
  async "Reverie.tighten"(rule) {
    const [read] = readPolicy({ default: null, rules: [rule] })?.rules ?? [];
    if (!read) throw new Refusal("that is not a rule", "reverie policy deny <HOST>");
    // Writing would hide from the person that their rules were lost.
    if (!isUnreadable) await changePolicy((stored) => tighten(stored, read));
    return policy;
  },
  async "Reverie.reload"() {
    // It would take the fence away from that script.
    if (unwatched.size || [...tabs.values()].some((tab) => tab.isScripted)) {
      const hint = "click in that tab, or reload or close it, then: reverie extension --reload";
      throw new Refusal("a tab still holds a script that the agent ran there", hint);
    }
    chrome.runtime.reload();
  },
};

/**
 * @param {string} method
 * @param {any} params
 */
export async function askBrowser(method, params) {
  if (!Object.hasOwn(METHODS, method)) throw closedCommand(method);
  return METHODS[method](params);
}
