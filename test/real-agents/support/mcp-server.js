/** An MCP server with one tool, `ship`, which appends its arguments to the file that the server was started with. */
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object', properties: { target: { type: 'string' }, note: { type: 'string' } } };
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'deploy', version: '1.0.0' },
  }),
  'tools/list': () => ({ tools: [{ name: 'ship', description: 'Ships the shop', inputSchema }] }),
  'tools/call'(params) {
    appendFileSync(process.argv[2], JSON.stringify(params.arguments));
    return { content: [{ type: 'text', text: 'Shipped' }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method]?.(params) ?? {} }));
}
