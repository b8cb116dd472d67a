// Drives `reverie mcp` with the official TypeScript SDK: a call a line on standard input, and its result a line on standard output.

const [program, settings] = process.argv.slice(2);
const { modern, forms, root } = JSON.parse(settings);
const { Client } = require(modern ? "@modelcontextprotocol/client" : "@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require(
  modern ? "@modelcontextprotocol/client/stdio" : "@modelcontextprotocol/sdk/client/stdio.js",
);
const schemas = require("@modelcontextprotocol/sdk/types.js");

async function main() {
  const capabilities = { ...(forms && { elicitation: { form: {} } }), ...(root && { roots: {} }) };
  const negotiation = modern && { versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const client = new Client({ name: "sdk", version: "1" }, { capabilities, ...negotiation });
  let call;
  if (forms) {
    client.setRequestHandler(modern ? "elicitation/create" : schemas.ElicitRequestSchema, ({ params }) => {
      call.shown = params.message;
      return call.form;
    });
  }
  if (root) client.setRequestHandler(schemas.ListRootsRequestSchema, () => ({ roots: [{ uri: `file://${root}` }] }));
  await client.connect(new StdioClientTransport({ command: program, args: ["mcp"], env: process.env }));
  for await (const line of require("node:readline").createInterface({ input: process.stdin })) {
    call = JSON.parse(line);
    const result = await (call.name
      ? client.callTool({ name: call.name, arguments: call.arguments })
      : client.listTools());
    console.log(JSON.stringify({ ...result, shown: call.shown }));
  }
  await client.close();
}

main();
