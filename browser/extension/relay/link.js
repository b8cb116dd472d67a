// @ts-check
// The line to reverie's native-messaging host. While it is open, Chrome keeps this worker alive.

const HOST = "reverie.host";
const LONGEST_WAIT_MS = 10_000;

/** @type {chrome.Port | null} */
let port = null;
let wait = 250;
/** Counts the host's clients, so that none gets a reply that was meant for the one before. */
let client = 0;

/** @param {object} message */
const post = (message) => port?.postMessage(message);

/**
 * @param {string} method
 * @param {object} params
 * @param {string} [sessionId]
 */
export const emit = (method, params, sessionId) => post({ method, params, sessionId });

/**
 * @typedef {object} Service
 * @property {object} hello
 * @property {(method: string, params: any, sessionId?: string) => Promise<object | void>} answer
 * @property {() => void} clientLeft
 */

/** @param {Service} service */
export function connect(service) {
  if (port) return;
  const leave = () => {
    client += 1;
    service.clientLeft();
  };
  let pieces = "";
  port = chrome.runtime.connectNative(HOST);
  port.onMessage.addListener((message) => {
    // Chrome takes a megabyte at most from a host, so a longer request comes as strings.
    if (typeof message === "string") return void (pieces += message);
    if (message.host === "joined") [message, pieces] = [JSON.parse(pieces), ""];
    else if (message.host === "left") return leave();
    else if (message.host === "ready") {
      wait = 250;
      return void chrome.storage.session.set({ link: { id: message.id } });
    }
    respond(service, message);
  });
  port.onDisconnect.addListener(() => {
    chrome.storage.session.set({ link: { error: chrome.runtime.lastError?.message } });
    port = null;
    leave();
    setTimeout(connect, wait, service);
    wait = Math.min(wait * 2, LONGEST_WAIT_MS);
  });
  post(service.hello);
}

/**
 * @param {Service} service
 * @param {{id: number, method: string, params?: object, sessionId?: string}} request
 */
async function respond(service, { id, method, params, sessionId }) {
  const asker = client;
  const reply = await service.answer(String(method), params ?? {}, sessionId).then(
    (result) => ({ id, result: result ?? {} }),
    ({ message, hint }) => ({ id, error: { message: unwrap(message), hint } }),
  );
  if (asker === client) post(reply);
}

/** Chrome gives the protocol's errors as JSON, and its own as text. @param {string} message */
function unwrap(message) {
  try {
    return JSON.parse(message).message ?? message;
  } catch {
    return message;
  }
}
