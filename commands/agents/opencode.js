// @ts-check
// Written by `reverie install`. Delete this line to keep your edits.
// OpenCode has no command hooks, so this hands its events to `reverie hook`. No fault here may reach the agent.

// @ts-expect-error: the project is checked without Node's types.
import { execFile } from "node:child_process";
// @ts-expect-error: as above.
import { env } from "node:process";

/**
 * @typedef {{ id: string, sessionID: string, messageID: string }} PartIds
 * @typedef {PartIds & { type: string, text?: string, synthetic?: boolean }} Part
 * @typedef {{ type: string, properties: { sessionID: string, info: { id: string, parentID?: string } } }} AgentEvent
 */

const LAUNCH = { program: "reverie", env: {} };
const PATIENCE_MS = 5000;

/**
 * @template {unknown[]} Arguments
 * @param {(...args: Arguments) => Promise<void>} callback
 * @returns {(...args: Arguments) => Promise<void>}
 */
function harmless(callback) {
  return (...args) => callback(...args).catch(() => {});
}

/** @param {{ directory: string }} project */
export const Reverie = async (project) => {
  /** What the start hook said, by session. @type {Map<string, Promise<string>>} */
  const openings = new Map();
  /** The text of each session's latest reply. @type {Map<string, { messageID: string, texts: string[] }>} */
  const replies = new Map();
  /** @type {Set<string>} */
  const subagents = new Set();

  /**
   * The context that a hook has for the agent, which is empty if it has none or fails.
   * @param {string} name
   * @param {string} sessionID
   * @param {object} [fields]
   * @returns {Promise<string>}
   */
  async function hook(name, sessionID, fields) {
    if (subagents.has(sessionID)) return "";
    try {
      const printed = await new Promise((resolve) => {
        const options = { env: { ...env, ...LAUNCH.env }, timeout: PATIENCE_MS, killSignal: "SIGKILL" };
        /** @type {(error: unknown, stdout: string) => void} */
        const ended = (error, stdout) => resolve(error ? "" : stdout);
        const { stdin } = execFile(LAUNCH.program, ["hook", name], options, ended);
        stdin.on("error", () => {});
        stdin.end(JSON.stringify({ agent: "opencode", session_id: sessionID, cwd: project.directory, ...fields }));
      });
      const context = JSON.parse(printed).hookSpecificOutput.additionalContext;
      return typeof context === "string" ? context : "";
    } catch {
      return "";
    }
  }

  /** @param {string} sessionID */
  function opening(sessionID) {
    if (!openings.has(sessionID)) openings.set(sessionID, hook("session-start", sessionID));
    return openings.get(sessionID);
  }

  /** @type {(input: { sessionID: string }, output: { parts: Part[] }) => Promise<void>} */
  const onPrompt = async ({ sessionID }, { parts }) => {
    await opening(sessionID);
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
    if (typed.length === 0) return;
    const text = await hook("prompt", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
    // As a part it stays in the history, and leaves the system prompt, and so the provider's cache, alone.
    const { id, messageID } = parts[parts.length - 1];
    if (text) parts.push({ id: `${id}r`, sessionID, messageID, type: "text", text, synthetic: true });
  };

  /** @type {(input: { sessionID?: string }, output: { system: string[] }) => Promise<void>} */
  const onSystemPrompt = async ({ sessionID }, { system }) => {
    const text = sessionID && (await opening(sessionID));
    if (text) system.push(text);
  };

  /** @type {(input: { sessionID: string, messageID: string }, output: { text: string }) => Promise<void>} */
  const onText = async ({ sessionID, messageID }, { text }) => {
    const reply = replies.get(sessionID);
    replies.set(sessionID, { messageID, texts: reply?.messageID === messageID ? [...reply.texts, text] : [text] });
  };

  /** @type {(input: { event: AgentEvent }) => Promise<void>} */
  const onEvent = async ({ event: { type, properties } }) => {
    if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
    const reply = type === "session.idle" && replies.get(properties.sessionID);
    if (!reply) return;
    replies.delete(properties.sessionID);
    await hook("stop", properties.sessionID, { last_assistant_message: reply.texts.join("\n\n") });
  };

  return {
    "chat.message": harmless(onPrompt),
    "experimental.chat.system.transform": harmless(onSystemPrompt),
    "experimental.text.complete": harmless(onText),
    event: harmless(onEvent),
  };
};
