// @ts-check
// What a tab reports: noted for the gate, and passed on as far as the policy lets it be known.

import { fence } from "../gate/fence.js";
import { notePageAsked, reportStopped, requestPaused } from "../gate/navigation.js";
import { WATCH_WORLD, inputSeen } from "../gate/person.js";
import { closePopup, popupArrived } from "../gate/popups.js";
import { isSparedAsset } from "../gate/rules.js";
import { hostOf } from "../policy/match.js";
import { isDenied, policy } from "../policy/store.js";
import { detach, learnFrames, setUp } from "./attach.js";
import { downloadBegan, downloadMoved } from "./downloads.js";
import { Session, sessions } from "./tab.js";

/** These say nothing that the page itself does not know. */
const PLAIN = new Set([
  "Input.dragIntercepted",
  "Inspector.targetCrashed",
  "Network.dataReceived",
  "Network.loadingFailed",
  "Network.loadingFinished",
  "Page.domContentEventFired",
  "Page.fileChooserOpened",
  "Page.frameStartedLoading",
  "Page.javascriptDialogClosed",
]);

/** @param {string} url */
export const shown = (url) => (isDenied(url) ? "about:blank#denied" : url);

/**
 * @param {import("./tab.js").Tab} tab
 * @param {any} frame
 */
export function noteFrame(tab, { id, parentId, url, urlFragment, unreachableUrl }) {
  const parent = parentId ?? tab.frames.get(id)?.parent;
  tab.frames.set(id, { url: unreachableUrl ?? url + (urlFragment ?? ""), parent, failed: Boolean(unreachableUrl) });
}

/**
 * As much of a denied frame as the driver needs in order to keep out of it.
 * @param {import("./tab.js").Tab} tab
 * @param {any} frame
 */
export function outline(tab, { id, parentId, unreachableUrl }) {
  const host = !unreachableUrl && hostOf(tab.addressOf(id));
  return { frame: { id, parentId, url: host ? `http://${host}/` : "" } };
}

/**
 * Each returns what is passed on, if anything is.
 * @type {Record<string, (session: Session, params: any) => object | false | undefined | void>}
 */
const HANDLERS = {
  "Target.attachedToTarget"(session, { sessionId, targetInfo: { targetId, type } }) {
    if (type !== "iframe") {
      const worker = { tabId: session.tab.id, sessionId };
      return void chrome.debugger.sendCommand(worker, "Runtime.runIfWaitingForDebugger").catch(() => {});
    }
    const child = new Session(session.tab, sessionId);
    setUp(child);
    if (!session.tab.owner) child.tell("Runtime.runIfWaitingForDebugger");
    return { sessionId, targetInfo: { targetId, type: "iframe", url: "" } };
  },
  "Target.detachedFromTarget": (_, { sessionId }) => sessions.delete(sessionId) && { sessionId },

  "Page.frameAttached"({ tab }, { frameId, parentFrameId }) {
    tab.frames.set(frameId, { url: "", ...tab.frames.get(frameId), parent: parentFrameId });
  },
  "Page.frameDetached"({ tab }, params) {
    if (params.reason === "swap") return params;
    tab.frames.delete(params.frameId);
    tab.forgetFramesIn(params.frameId);
    return params;
  },
  "Page.frameRequestedNavigation"(_, { frameId, disposition }) {
    if (disposition === "currentTab") notePageAsked(frameId);
    return { frameId, disposition };
  },
  "Page.frameStartedNavigating"({ tab }, { frameId, url, navigationType }) {
    if (frameId === tab.target) tab.navigationType = navigationType;
    return { frameId, navigationType, url: shown(url) };
  },
  "Page.frameNavigated"(session, { frame, type }) {
    const { tab } = session;
    tab.forgetFramesIn(frame.id);
    noteFrame(tab, frame);
    if (frame.id !== tab.target) return tab.tierOf(frame.id) === "deny" ? outline(tab, frame) : { frame };
    [tab.destination, tab.isScripted] = ["", false];
    if (frame.unreachableUrl && isDenied(frame.unreachableUrl)) closePopup(tab.id, frame.unreachableUrl);
    else if (!frame.unreachableUrl && frame.url !== "about:blank") popupArrived(tab.id);
    if (tab.tier === "deny" || !tab.owner) return void detach(tab);
    fence();
    if (type !== "BackForwardCacheRestore") return { frame };
    // A page that comes back from the cache is not parsed again, and tells of none of its frames.
    session.emit("Page.frameNavigated", { frame });
    session.emit("Page.frameStoppedLoading", { frameId: frame.id });
    session.tell("Runtime.disable");
    learnFrames(session);
  },
  "Page.navigatedWithinDocument"({ tab }, params) {
    const frame = tab.frames.get(params.frameId);
    if (frame) frame.url = params.url;
    return tab.tierOf(params.frameId) !== "deny" && params;
  },
  "Page.frameStoppedLoading"({ tab }, params) {
    if (params.frameId === tab.target) tab.destination = "";
    return params;
  },
  "Page.windowOpen": () => ({}),
  "Page.javascriptDialogOpening"({ tab }, params) {
    tab.dialogAddress = hostOf(params.url) ? params.url : tab.addressOf(params.frameId ?? tab.target);
    return isDenied(tab.dialogAddress) ? { type: params.type, message: "", url: "denied:" } : params;
  },
  "Page.screencastFrame"(session, params) {
    if (!session.tab.deniedFrame) return params;
    session.tell("Page.screencastFrameAck", { sessionId: params.sessionId });
  },
  "Page.downloadWillBegin": ({ tab }, params) => downloadBegan(tab, params),
  "Page.downloadProgress": (_, params) => void downloadMoved(params),

  "Runtime.executionContextCreated"({ tab, contexts }, params) {
    const { id, uniqueId, name, origin, auxData } = params.context;
    const isOurs = name.startsWith("reverie-") && !origin.startsWith("chrome-extension:");
    if (!auxData?.isDefault && !isOurs) return;
    const world = auxData.isDefault ? "page" : name === WATCH_WORLD ? "watch" : "driver";
    contexts.set(id, { id, uniqueId, frame: auxData.frameId, world });
    const frame = tab.frames.get(auxData.frameId);
    if (frame && world === "page" && hostOf(origin)) frame.origin = origin;
    if (tab.tier === "deny") return void detach(tab);
    return world !== "watch" && tab.tierOf(auxData.frameId) !== "deny" && params;
  },
  "Runtime.executionContextDestroyed"({ contexts }, params) {
    if (contexts.get(params.executionContextId)?.uniqueId === params.executionContextUniqueId) {
      contexts.delete(params.executionContextId);
    }
    return params;
  },
  "Runtime.executionContextsCleared"({ contexts }, params) {
    contexts.clear();
    return params;
  },
  "Runtime.consoleAPICalled": (session, params) => isReadable(session, params.executionContextId) && params,
  "Runtime.exceptionThrown": (session, params) =>
    isReadable(session, params.exceptionDetails.executionContextId) && params,
  "Runtime.bindingCalled": inputSeen,

  // Headers are left out, as they hold cookies.
  "Network.requestWillBeSent"({ tab }, { requestId, loaderId, frameId, type, request, redirectResponse }) {
    const { method, url, postData } = request;
    const isBlocked = type === "Document" ? frameId !== tab.target : !isSparedAsset(policy, url, type);
    if (tab.isDriven && /^http/.test(url) && isDenied(url) && isBlocked) reportStopped(tab, url, "request");
    const isHidden = type === "Document" ? isDenied(url) : tab.tierOf(frameId) === "deny";
    if (isHidden || (redirectResponse && isDenied(url))) return;
    redirectResponse &&= { status: redirectResponse.status };
    return { requestId, loaderId, frameId, type, request: { method, url, postData }, redirectResponse };
  },
  "Network.responseReceived": (_, { requestId, frameId, type, response: { status, mimeType } }) => ({
    requestId,
    frameId,
    type,
    response: { status, mimeType },
  }),
  "Fetch.requestPaused": requestPaused,
};

/**
 * @param {Session} session
 * @param {number} contextId
 */
function isReadable({ tab, contexts }, contextId) {
  const context = contexts.get(contextId);
  return context !== undefined && tab.tierOf(context.frame) !== "deny";
}

/**
 * @param {Session} session
 * @param {string} method
 * @param {any} params
 */
export function hear(session, method, params) {
  if (session.held && method.startsWith("Runtime.")) return void session.held.push([method, params]);
  const passed = PLAIN.has(method) ? params : HANDLERS[method]?.(session, params);
  if (passed) session.emit(method, passed);
}
