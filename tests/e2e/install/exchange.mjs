// Calls a plugin as OpenCode does in one exchange, and prints what the model would be shown.
import { pathToFileURL } from "node:url";

const [plugin] = Object.values(await import(pathToFileURL(process.argv[2])));
const hooks = await plugin({ directory: process.cwd() });
const sessionID = "ses_1";
const part = (id, text, synthetic) => ({ id, sessionID, messageID: "msg_1", type: "text", text, synthetic });
const parts = [part("prt_1", "Why cents?"), part("prt_2", "An attached file", true)];
const system = [];

for (const callback of Object.values(hooks)) await callback();
await hooks.event({ event: { type: "session.created", properties: { info: { id: "ses_2", parentID: sessionID } } } });
await hooks["chat.message"]({ sessionID: "ses_2" }, { parts: [part("prt_0", "A subagent's task")] });

await hooks["chat.message"]({ sessionID }, { parts });
await hooks["experimental.chat.system.transform"]({ sessionID }, { system });
for (const [messageID, text] of [
  ["msg_2", "Let me look."],
  ["msg_3", "Floats round."],
  ["msg_3", "Remember: money.py keeps cents."],
]) {
  await hooks["experimental.text.complete"]({ sessionID, messageID }, { text });
}
const idle = { event: { type: "session.idle", properties: { sessionID } } };
await Promise.all([hooks.event(idle), hooks.event(idle)]);
console.log(JSON.stringify({ system, prompt: parts.map(({ text }) => text) }));
