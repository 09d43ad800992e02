/** Runs OpenClaw's command line. A call takes seconds, so callers avoid waiting for one. */
import { basename } from 'node:path';
import { isRecord } from '../model/json-value.ts';
import type { Settings } from '../model/settings.ts';
import { parseTime, SECOND } from '../model/time.ts';
import type { RunResult } from './child-process.ts';
import type { Environment, Runner } from './run.ts';

/** What a call needs from outside. A source's `Context` has all of it. */
interface OpenClawContext {
  run: Runner;
  settings: Pick<Settings, 'openclaw'>;
}

export interface OpenClawInstance {
  /** Where the team's files are. */
  root: string;
  /** Where OpenClaw keeps sessions and workspaces: the root, unless only a moved config led to the root. */
  state: string;
  config: string;
  /** What OpenClaw takes `~` for. */
  home: string;
  /** The user's `OPENCLAW_*` variables describe this instance, and no other. */
  isCurrent: boolean;
}

export interface OpenClawFailure {
  ok: false;
  /** `down` and `starting` are the gateway's states; `missing` means that OpenClaw is not installed. */
  cause: 'missing' | 'timeout' | 'cancelled' | 'down' | 'starting' | 'unknown-agent' | 'failed';
  /** A lower-case phrase in our own words, never OpenClaw's, because its output can quote its config. */
  message: string;
}

interface AgentHealth {
  id: string;
  name: string | null;
  sessions: number;
  lastActiveMs: number | null;
}

export interface OpenClawSession {
  agent: string;
  updatedMs: number | null;
  /** The status of its latest turn: `running`, `done`, `failed` and others. */
  status: string | null;
}

type OpenClawResult<T = unknown> = ({ ok: true } & T) | OpenClawFailure;

interface CallOptions {
  /** The instance to call. The default is the one that the environment selects. */
  instance?: OpenClawInstance;
  signal?: AbortSignal;
  /** How long the gateway is waited for. */
  timeoutMs?: number;
}

const GATEWAY_WAIT_MS = 15 * SECOND;
/** Extra time for the command to start, which is slow, and slower on a busy machine. */
const START_UP_MS = 45 * SECOND;
const DEV_PORT = '19001';
/**
 * How many sessions are asked for. The limit is across agents, so with the default of 100 a busy one hides the others.
 */
const MOST_SESSIONS = '5000';
const UNKNOWN_OPTION = 'this OpenClaw does not know an option that swarmtop gave it';

/** `ok` means that the gateway answers; an agent that is not in `agents` is one that it does not run. */
export async function checkGatewayHealth(
  host: OpenClawContext,
  options: CallOptions = {},
): Promise<OpenClawResult<{ agents: AgentHealth[] }>> {
  const result = await call(host, ['health', '--json', ...waitFlag(options)], options, ({ ok }) => ok === true);
  if (!result.ok) return result;
  const agents = records(result.reply.agents).flatMap(({ agentId, name, sessions }) => {
    const { count, recent } = isRecord(sessions) ? sessions : { count: 0, recent: [] };
    const times = records(recent).flatMap(({ updatedAt }) => parseTime(updatedAt) ?? []);
    const activity = { sessions: Number(count) || 0, lastActiveMs: times.length > 0 ? Math.max(...times) : null };
    return typeof agentId === 'string' ? { id: agentId, name: textOrNull(name), ...activity } : [];
  });
  return { ok: true, agents };
}

/** Wakes an agent with a text. That starts a model turn, which costs money. */
export async function wakeAgent(
  host: OpenClawContext,
  agent: string,
  text: string,
  options: CallOptions = {},
): Promise<OpenClawResult> {
  // A colon would address another session.
  if (!/^[^\s:]+$/.test(agent)) return failure('unknown-agent', 'that is not an OpenClaw agent id');
  const event = ['system', 'event', '--session-key', `agent:${agent}:main`, '--text', text, '--mode', 'now'];
  const result = await call(host, [...event, '--json', ...waitFlag(options)], options, ({ ok }) => ok === true);
  return result.ok ? { ok: true } : result;
}

/** The newest sessions' metadata. They are read from disk, so this works with the gateway down. */
export async function listSessions(
  host: OpenClawContext,
  options: CallOptions = {},
): Promise<OpenClawResult<{ sessions: OpenClawSession[] }>> {
  const isList = (reply: Reply) => Array.isArray(reply.sessions);
  const list = (...flags: string[]) => call(host, ['sessions', '--all-agents', '--json', ...flags], options, isList);
  const limited = await list('--limit', MOST_SESSIONS);
  const result = !limited.ok && limited.message === UNKNOWN_OPTION ? await list() : limited;
  if (!result.ok) return result;
  const found = records(result.reply.sessions).flatMap(({ key, agentId, updatedAt, status }) => {
    const agent = textOrNull(agentId) ?? /^agent:([^:]+):/.exec(textOrNull(key) ?? '')?.[1];
    return agent ? { agent, updatedMs: parseTime(updatedAt), status: textOrNull(status) } : [];
  });
  return { ok: true, sessions: found };
}

type Reply = Record<string, unknown>;

const records = (value: unknown) => (Array.isArray(value) ? value.filter(isRecord) : []);
const textOrNull = (value: unknown) => (typeof value === 'string' ? value : null);
const failure = (cause: OpenClawFailure['cause'], message: string): OpenClawFailure => ({ ok: false, cause, message });
const waitFlag = ({ timeoutMs = GATEWAY_WAIT_MS }: CallOptions) => ['--timeout', String(timeoutMs)];

async function call(
  { run, settings }: OpenClawContext,
  args: string[],
  { instance, signal, timeoutMs = GATEWAY_WAIT_MS }: CallOptions,
  isAnswer: (reply: Reply) => boolean,
): Promise<OpenClawResult<{ reply: Reply }>> {
  const env = instance && environmentOf(instance);
  const result = await run(settings.openclaw.command, args, { env, signal, timeoutMs: timeoutMs + START_UP_MS });
  if (result.ending === 'missing') return failure('missing', 'openclaw is not installed');
  if (result.ending === 'timeout') return failure('timeout', 'openclaw did not answer in time');
  if (result.ending === 'cancelled') return failure('cancelled', 'the call to openclaw was cancelled');
  const reply = replyIn(result.stdout) ?? replyIn(result.stderr);
  if (reply?.status === 'starting') return failure('starting', "OpenClaw's gateway is still starting");
  return reply && result.code === 0 && isAnswer(reply) ? { ok: true, reply } : explain(result, reply);
}

function environmentOf({ root, state, config, isCurrent }: OpenClawInstance): Environment {
  const paths = { OPENCLAW_STATE_DIR: state, OPENCLAW_CONFIG_PATH: config };
  if (isCurrent) return paths;
  // Another instance's address and credentials would send the call to its gateway.
  const foreign = ['URL', 'TOKEN', 'PASSWORD'].map((name) => [`OPENCLAW_GATEWAY_${name}`, undefined]);
  // A config that names no port gets one from its profile's name.
  const profile = /^\.openclaw-([\w-]+)$/.exec(basename(root))?.[1];
  // `--dev` and `--profile dev` set this port, over any in the config. The variable for the profile does not.
  const port = profile === 'dev' ? DEV_PORT : undefined;
  return { ...Object.fromEntries(foreign), ...paths, OPENCLAW_PROFILE: profile, OPENCLAW_GATEWAY_PORT: port };
}

/**
 * Finds the last JSON object that stands on lines of its own. Warnings, which may hold braces, come before and after.
 */
function replyIn(output: string): Reply | null {
  let end = output.length;
  for (const { index } of [...output.matchAll(/^\{/gm)].slice(-20).reverse()) {
    const rest = output.slice(index, end);
    end = index;
    for (const candidate of [rest, rest.split('\n', 1)[0] ?? '', rest.slice(0, rest.indexOf('\n}') + 2)]) {
      try {
        const reply: Reply = JSON.parse(candidate);
        if (['ok', 'status', 'sessions'].some((key) => key in reply)) return reply;
      } catch {}
    }
  }
  return null;
}

const KNOWN_FAILURES: readonly [RegExp, OpenClawFailure['cause'], string][] = [
  [/config is invalid|invalid config/i, 'failed', 'OpenClaw finds its config invalid (see `openclaw config validate`)'],
  [/unknown option/i, 'failed', UNKNOWN_OPTION],
  [/agent is unavailable|unknown agent/i, 'unknown-agent', "OpenClaw's gateway has no such agent"],
  [/unauthori[sz]ed|token mi(ssing|smatch)|pairing required/i, 'failed', "OpenClaw's gateway refused the credentials"],
  [/not reachable|ECONNREFUSED|gateway_transport_error/i, 'down', "OpenClaw's gateway is not reachable"],
  [/Node(\.js)? .{0,80}(required|unsupported)|(requires|unsupported) Node/i, 'failed', 'OpenClaw needs a newer Node'],
];

function explain({ code, stderr }: RunResult, reply: Reply | null): OpenClawFailure {
  const said = reply?.error ? JSON.stringify(reply.error) : stderr.slice(-4096);
  const known = KNOWN_FAILURES.find(([pattern]) => pattern.test(said));
  if (known) return failure(known[1], known[2]);
  const how = code === 0 ? 'gave an answer that swarmtop does not know' : `failed${code ? ` with code ${code}` : ''}`;
  return failure('failed', `openclaw ${how} (\`openclaw doctor\` may say why)`);
}
