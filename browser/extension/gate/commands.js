// @ts-check
// Which protocol commands reach a tab. One that is not listed here does not.

import { hostOf, sharesCookie, tierOf } from "../policy/match.js";
import { isDenied, policy } from "../policy/store.js";
import { shown } from "../relay/events.js";
import { fence } from "./fence.js";
import { checkWhereInputGoes } from "./frames.js";
import { pauseDocuments } from "./navigation.js";
import { actedIn } from "./popups.js";
import { Refusal, closedCommand, denied, deniedAt } from "./refusal.js";
import { addScript, callFunction, evaluate, requireContext } from "./scripts.js";

/** @typedef {import("../relay/tab.js").Session} Session */
/**
 * @typedef {object} Verdict
 * @property {object} [params] What is sent, in place of what was given.
 * @property {object} [answer] What is answered, with nothing sent.
 * @property {"action" | "input" | "script" | "navigation"} [effect] What it sets off, which must be fenced first.
 */
/** @typedef {(session: Session, params: any) => Verdict | Promise<Verdict>} Rule */
/** @typedef {(session: Session, params: any) => Promise<Verdict>} SlowRule */

/** They reach every frame of the page at once, so all of it must be the agent's to change. */
const WHOLE_PAGE = new RegExp(
  String.raw`^(Accessibility|Animation|CSS|DOM|DOMSnapshot|Emulation|Input|IO|Overlay|Performance|Profiler)\.` +
    String.raw`|^Page\.(bringToFront|captureSnapshot|getFrameTree|printToPDF)$` +
    String.raw`|^Network\.(emulateNetworkConditions|setCacheDisabled|setUserAgentOverride)$`,
);
/** With these, the agent's input could pass for the person's, or the person's go unseen. */
const NEVER = /^Emulation\.(setVirtualTimePolicy|setEmitTouchEventsForMouse|setScriptExecutionDisabled)$/;
/** They end a wait, so they must not queue behind it. */
const URGENT = /^(Fetch\.|Page\.(handleJavaScriptDialog|navigate|stopLoading)$|Runtime\.terminateExecution$)/;

/** @param {Session} session */
function requireFull({ tab }) {
  if (tab.tier === "full") return;
  throw deniedAt(tab.tierOf(tab.target) === "full" ? tab.destination : tab.addressOf(tab.target), tab.tier);
}

/** @param {string} url */
function requireOpen(url) {
  if (isDenied(url) || !/^(https?:|about:blank$)/i.test(url)) throw deniedAt(url, "deny");
}

/** @type {Rule} */
const always = () => ({});
/** The gate has turned it on already, and will not have it set otherwise. @type {Rule} */
const alreadyOn = () => ({ answer: {} });

/** @type {Rule} */
function acts(session) {
  requireFull(session);
  return { effect: "action" };
}

/** @type {Rule} */
function readsObject(session, params) {
  requireContext(session, params, "read");
  return {};
}

/** @type {SlowRule} */
async function input(session, params) {
  const { tab } = session;
  await session.framesKnown;
  if (session !== tab.session) throw new Refusal("input goes to a tab, not to a frame", "reverie click <REF>");
  try {
    if (tab.tier !== "full" || tab.guardedFrames.length) await checkWhereInputGoes(tab, params);
  } catch (refusal) {
    // The key that led to a read-only page or frame comes up there.
    if (params.type === "keyUp") return { answer: {} };
    throw refusal;
  }
  // With its native code, a key that the page ignores would go on to the browser's own shortcuts.
  return { params: { ...params, nativeVirtualKeyCode: undefined }, effect: "input" };
}

/** @type {Rule} */
const keys = (session, params) => input(session, { ...params, x: undefined });

/** @type {SlowRule} */
async function picture({ tab, framesKnown }) {
  await framesKnown;
  if (!tab.deniedFrame) return {};
  const { message, denial } = deniedAt(tab.addressOf(tab.deniedFrame), "deny");
  throw new Refusal(`${message}, which a frame of this page shows`, "reverie nav reload (it loads without)", denial);
}

/** @type {SlowRule} */
async function wholePage(session) {
  const { tab } = session;
  await session.framesKnown;
  requireFull(session);
  const [guarded] = tab.guardedFrames;
  if (guarded) throw deniedAt(tab.addressOf(guarded), tab.tierOf(guarded));
  return { effect: "script" };
}

/** @type {Rule} */
function answersRequest(session, params) {
  if (!session.lentRequests.delete(params.requestId)) throw new Error("Invalid InterceptionId.");
  return { params: { ...params, url: undefined, interceptResponse: undefined } };
}

/** @type {(wantsRequests: boolean) => Rule} */
const intercepts = (wantsRequests) => (session) => {
  session.wantsRequests = wantsRequests;
  pauseDocuments(session);
  return { answer: {} };
};

/** @param {any} params */
function requireCookies({ url, urls = [], domain }) {
  const domains = [url, ...urls].filter((each) => each !== undefined).map((each) => hostOf(each) ?? "");
  for (const each of domain === undefined ? domains : [...domains, String(domain)]) {
    if (!sharesCookie(policy, each)) throw denied(`the site policy keeps the cookies of ${each} out of reach`, each);
  }
}

/** @type {Rule} */
function changesCookie(session, params) {
  requireFull(session);
  requireCookies(params);
  return {};
}

/** @type {SlowRule} */
async function readsCookies(session, { urls }) {
  requireCookies({ urls });
  const { cookies } = await session.send("Network.getCookies", { urls });
  return { answer: { cookies: cookies.filter((/** @type {any} */ cookie) => sharesCookie(policy, cookie.domain)) } };
}

/** @type {Rule} */
function answersDialog({ tab }, { accept }) {
  const tier = tierOf(policy, tab.dialogAddress);
  if (accept && tier !== "full") throw deniedAt(tab.dialogAddress, tier);
  return { effect: "action" };
}

/** @type {Record<string, Rule>} */
const RULES = {
  "Page.enable": alreadyOn,
  "Runtime.enable": alreadyOn,
  "Target.setAutoAttach": alreadyOn,
  "Network.enable": alreadyOn,
  "Emulation.setFocusEmulationEnabled": always,
  "Page.addScriptToEvaluateOnNewDocument": addScript,
  "Runtime.runIfWaitingForDebugger": always,
  "Runtime.releaseObjectGroup": always,

  "Runtime.evaluate": evaluate,
  "Runtime.callFunctionOn": callFunction,
  "Runtime.getProperties": readsObject,
  "Runtime.releaseObject": readsObject,
  "Runtime.awaitPromise": (session, params) => readsObject(session, { objectId: params.promiseObjectId }),
  "Runtime.terminateExecution": acts,
  "DOMDebugger.getEventListeners": readsObject,
  "DOM.describeNode": (session, params) =>
    params.objectId && params.depth === 0
      ? { ...readsObject(session, params), params: { objectId: params.objectId, depth: 0 } }
      : wholePage(session, params),
  "DOM.resolveNode": (session, params) => (params.executionContextId ? readsObject : wholePage)(session, params),
  async "DOM.setFileInputFiles"(session, { files, objectId, backendNodeId }) {
    if (!(await chrome.extension.isAllowedFileSchemeAccess())) {
      const hint = 'ask the user to turn on "Allow access to file URLs" in the details of the Reverie extension';
      throw new Refusal("the browser does not let the extension upload files", hint);
    }
    objectId ??= (await session.send("DOM.resolveNode", { backendNodeId })).object.objectId;
    requireContext(session, { objectId }, "full");
    return { params: { files, objectId }, effect: "action" };
  },

  "Input.dispatchMouseEvent": input,
  "Input.dispatchDragEvent": input,
  "Input.dispatchKeyEvent": keys,
  "Input.insertText": keys,
  "Input.setInterceptDrags": acts,
  "Page.setInterceptFileChooserDialog": acts,
  "Page.handleJavaScriptDialog": answersDialog,

  "Page.navigate"(_, { url }) {
    requireOpen(String(url));
    return { params: { url }, effect: "navigation" };
  },
  async "Page.navigateToHistoryEntry"(session, { entryId }) {
    const { entries } = await session.send("Page.getNavigationHistory");
    const entry = entries.find((/** @type {any} */ each) => each.id === entryId);
    if (!entry || isDenied(entry.url))
      throw denied("the site policy denies the site at that place in the tab's history");
    return { effect: "navigation" };
  },
  async "Page.getNavigationHistory"(session) {
    const { currentIndex, entries } = await session.send("Page.getNavigationHistory");
    return {
      answer: { currentIndex, entries: entries.map((/** @type {any} */ { id, url }) => ({ id, url: shown(url) })) },
    };
  },
  "Page.reload": (_, { ignoreCache }) => ({ params: { ignoreCache }, effect: "navigation" }),
  "Page.stopLoading": always,

  "Page.captureScreenshot": picture,
  "Page.getLayoutMetrics": always,
  "Page.startScreencast": always,
  "Page.stopScreencast": always,
  "Page.screencastFrameAck": always,
  "Emulation.setDeviceMetricsOverride": always,
  "Emulation.setLocaleOverride": always,
  "Emulation.setTimezoneOverride": always,
  "Emulation.setUserAgentOverride": always,

  "Fetch.enable": intercepts(true),
  "Fetch.disable": intercepts(false),
  "Fetch.continueRequest": answersRequest,
  "Fetch.fulfillRequest": answersRequest,
  "Fetch.failRequest": answersRequest,
  "Network.getCookies": readsCookies,
  "Network.setCookie": changesCookie,
  "Network.deleteCookies": changesCookie,
};

/**
 * Judges a command and sends it. Returns once it is on its way, with its reply to come.
 * @param {Session} session
 * @param {string} method
 * @param {any} given
 */
async function admit(session, method, given) {
  const { tab } = session;
  const rule = Object.hasOwn(RULES, method) ? RULES[method] : WHOLE_PAGE.test(method) && wholePage;
  if (!rule || NEVER.test(method)) throw closedCommand(method);
  const { params = given, answer, effect } = await rule(session, given);
  if (answer) return { reply: answer };
  const isInput = method.startsWith("Input.");
  if (effect) {
    actedIn.add(tab.id);
    tab.actedAt = Date.now();
    if (isInput || effect === "script") tab.gesturedAt = Date.now();
    tab.isScripted ||= effect === "script";
    await fence();
  }
  // A link that is dropped on a page is opened as if the person had typed it.
  const navigates = effect === "navigation" || (method === "Input.dispatchDragEvent" && params.type === "drop");
  if (navigates) [tab.navigations, tab.stopped] = [tab.navigations + 1, null];
  if (isInput) tab.inputs += 1;
  const reply = session.send(method, params).finally(() => {
    if (isInput) [tab.inputs, tab.inputEndedAt] = [tab.inputs - 1, Date.now()];
    // Only `Page.navigate` is answered after its request has been made.
    if (method === "Page.navigate") tab.navigations -= 1;
    else if (navigates) setTimeout(() => (tab.navigations -= 1), 1000);
  });
  if (isInput) tab.lastInput = reply.catch(() => {});
  if (method !== "Page.navigate") return { reply };
  return { reply: reply.then((result) => (tab.stopped ? Promise.reject(tab.stopped) : result)) };
}

/**
 * @param {Session} session
 * @param {string} method
 * @param {any} params
 */
export async function command(session, method, params) {
  const { tab } = session;
  const inTurn = () => admit(session, method, params);
  const admitted = URGENT.test(method) ? inTurn() : (tab.queue = tab.queue.then(inTurn, inTurn));
  return (await admitted).reply;
}
