// The replies are those of OpenClaw 2026.9.6, less its plugin, heartbeat and load figures.
// test/openclaw compares them with the real command's.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';

const [statePath, callsPath, ...args] = process.argv.slice(2);
const state = JSON.parse(readFileSync(statePath, 'utf8'));
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith('OPENCLAW_')));
appendFileSync(callsPath, `${JSON.stringify({ args, env })}\n`);

const URL = 'ws://127.0.0.1:28911';
const WARNING = '[config] warnings: agents.entries: Materialized legacy per-surface agent ownership.';
const flag = (name) => args[args.indexOf(name) + 1];
const refusal = (message, more = {}) => ({ ok: false, error: { type: 'cli_error', message }, ...more });

const stored = state.sessions.map(({ agentId, updatedAt, status = 'done' }) => ({
  key: `agent:${agentId}:main`,
  updatedAt,
  ageMs: Date.now() - updatedAt,
  status,
  agentId,
  kind: 'direct',
}));

function health() {
  if (state.gateway === 'starting') return { status: 'starting', startupPhase: 'waiting for Gateway listener' };
  if (state.gateway === 'down') {
    const timeoutMs = Number(flag('--timeout'));
    const message = `Gateway not reachable after waiting ${timeoutMs / 1000} s.`;
    const gateway = { url: URL, urlSource: 'local loopback', bindDetail: 'Bind: loopback' };
    return { ok: false, error: { type: 'gateway_transport_error', kind: 'timeout', message, timeoutMs }, gateway };
  }
  const agents = state.agents.map((agentId) => {
    const own = stored.filter((session) => session.agentId === agentId);
    const recent = own.map(({ key, updatedAt, ageMs }) => ({ key, updatedAt, age: ageMs }));
    return { agentId, isDefault: agentId === 'main', sessions: { count: own.length, recent } };
  });
  return { ok: true, ts: Date.now(), durationMs: 220, channels: {}, defaultAgentId: 'main', agents };
}

function event() {
  if (state.afterWake) writeFileSync(statePath, JSON.stringify({ ...state, ...state.afterWake }));
  if (state.gateway !== 'up') {
    const advice = 'Start it with `openclaw gateway run` or check `openclaw gateway status`.';
    return refusal(`Gateway not reachable at ${URL} (ECONNREFUSED).\n${advice}\nGateway target: ${URL}`);
  }
  const agent = flag('--session-key').split(':')[1].toLowerCase();
  return state.agents.includes(agent) ? { ok: true } : refusal(`Error: cron job agent is unavailable: ${agent}`);
}

function reply() {
  if (state.gateway === 'invalid') {
    const issues = [{ path: 'gateway', message: 'Unrecognized key: "bogus"' }];
    return refusal('OpenClaw config is invalid: ~/.openclaw/openclaw.json', { issues });
  }
  if (args[0] === 'sessions') {
    const limit = args.includes('--limit') ? Number(flag('--limit')) : 100;
    const sessions = stored.toSorted((a, b) => b.updatedAt - a.updatedAt).slice(0, limit);
    const counts = { count: sessions.length, totalCount: stored.length, hasMore: stored.length > limit };
    return { path: null, allAgents: true, ...counts, sessions };
  }
  if (state.gateway === 'unauthorized') return refusal('unauthorized: gateway token mismatch');
  return args[0] === 'health' ? health() : event();
}

if (state.gateway === 'hung') setInterval(() => {}, 1000);
else if (args.includes(state.unknownOption)) {
  console.error(`error: unknown option '${state.unknownOption}'`);
  process.exitCode = 1;
} else if (state.gateway === 'crash') {
  console.error(state.stderr ?? 'TypeError: Cannot read properties of undefined');
  process.exitCode = 1;
} else {
  const answer = reply();
  console.error(WARNING);
  if (state.noise) console.log(`${WARNING}\n{ not: json }`);
  console.log(JSON.stringify(answer, null, 2));
  if (state.noise) console.log('{"level":"warn"}\n[plugins] took {long}');
  process.exitCode = answer.ok === false ? 1 : 0;
}
