/** Works out which transcript is each agent's, keeps it read, and gives what it adds to the agent's screen. */
import { isAbsolute, resolve } from 'node:path';
import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import { readBytes } from '../../../files/read-bytes.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { LIMITS } from '../../../model/limits.ts';
import { SECOND } from '../../../model/time.ts';
import { processStartTime } from '../../../programs/process-facts.ts';
import type { Context } from '../../system.ts';
import type { AgentSighting, TranscriptReading } from '../finding/sightings.ts';
import { type AgentProgram, knownPrograms } from '../programs/index.ts';
import type { AgentRecord } from '../records/record-file.ts';
import { inspectScreen } from '../screen/read-screen.ts';
import type { Report } from '../status.ts';
import { findExecutable } from '../steering/installed.ts';
import type { Conversation, OpenCall, Step } from './conversation.ts';
import type { Candidate, Fit } from './fit-call.ts';
import { type AgentToFind, type FoundTranscript, foldersUpFrom, type TranscriptAdapter } from './format.ts';
import { TranscriptFile } from './transcript-file.ts';

type Found = FoundTranscript & { file: TranscriptFile };

/** What is kept of one agent from look to look. */
interface Followed {
  /** Whether the command that reads its transcript was missing when the transcript was first missed. */
  lacksCommand?: boolean;
  program: AgentProgram;
  adapter: TranscriptAdapter;
  folder: string;
  found: Found[];
  /** What was known of the agent when its transcripts were last looked for. */
  searchKey: string;
  own: Found | null;
  startedAt?: number | null;
  /** What its transcripts were last looked for by. */
  sought?: AgentToFind;
  /** Where a hook was found that may rewrite its calls. The program keeps a hook whose file has gone. */
  hookPlace?: string;
}

/** While an agent works, its transcripts are looked for this often. Any other change of its screen does it at once. */
const SEARCH_MS = 10 * SECOND;
/** A program may say that it waits a moment before it has written the call. */
const WRITE_LAG_MS = 400;
const LONGEST_BLOCK_MS = 10;

const NOTHING = { session: null, conversation: null, topic: null, fit: null };

const isAsking = ({ pane, reports }: AgentSighting) =>
  pane?.screen?.state === 'asking' || reports.some(({ state }) => state === 'asking');

export class AgentTranscripts {
  private followed = new Map<string, Followed>();
  /** Agents in one folder share the files that may be theirs. */
  private files = new Map<string, TranscriptFile>();
  private filesBefore = new Map<string, TranscriptFile>();
  private programs?: readonly AgentProgram[];

  constructor(private readonly context: Context) {}

  /** The files that may be this agent's, for watching. */
  filesOf(identity: string): TranscriptFile[] {
    return this.followed.get(identity)?.found.map(({ file }) => file) ?? [];
  }

  /** Sets the `transcript` of each sighting. `reports` are all that were heard, also those that are no agent's yet. */
  async read(sightings: readonly AgentSighting[], reports: readonly Report[]): Promise<void> {
    this.filesBefore = this.files;
    this.files = new Map();
    const followed = new Map<string, Followed>();
    let pausedAt = performance.now();
    for (const sighting of sightings) {
      const agent = await this.follow(sighting, reports);
      if (agent) followed.set(sighting.identity, agent);
      // The first reading of many transcripts must not hold up a key or a frame.
      if (performance.now() - pausedAt < LONGEST_BLOCK_MS) continue;
      await nextTick();
      pausedAt = performance.now();
    }
    this.followed = followed;
    for (const sighting of sightings) {
      const agent = followed.get(sighting.identity);
      if (agent) sighting.transcript = await this.readingOf(sighting, agent);
    }
  }

  /** Call it after `read`. */
  readEnded({ program, session }: AgentRecord): TranscriptReading | undefined {
    const adapter = this.programNamed(program)?.transcript;
    if (!adapter || !session?.transcript || !this.context.settings.transcripts) return undefined;
    const file = this.fileAt(session.transcript, adapter);
    return { session, conversation: file.conversation, topic: file.topic, fit: null, limits: file.limits };
  }

  /** A reading of its own that goes back for that many turns. */
  readTurns(program: string, path: string, count: number): TranscriptFile | null {
    if (this.files.get(path)?.row) return this.files.get(path) ?? null;
    const adapter = this.programNamed(program)?.transcript;
    const file = adapter ? new TranscriptFile(path, adapter, count) : null;
    file?.update();
    return file;
  }

  /** Whether the call is still open. A key must not be pressed for one that has been answered in the pane meanwhile. */
  isWaiting(identity: string, callId: string): boolean {
    return this.filesOf(identity).some((file) => {
      file.update();
      return file.conversation?.openCalls.get(callId)?.hasStarted === false;
    });
  }

  /** Gives a test of whether a call that is open now, and that `isMeant` picks, has since been denied. */
  watchForDenial(identity: string, isMeant: (call: OpenCall) => boolean): () => boolean {
    const conversations = () =>
      this.filesOf(identity).flatMap((file) => {
        file.update();
        return file.conversation ?? [];
      });
    const calls = conversations().flatMap(({ openCalls }) => [...openCalls.values()].filter(isMeant));
    const isIt = ({ id, outcome }: Step) => outcome === 'denied' && calls.some(({ step }) => step.id === id);
    return () => conversations().some(({ turns }) => turns.some(({ steps }) => steps.some(isIt)));
  }

  private programNamed(name: string | undefined): AgentProgram | undefined {
    this.programs ??= knownPrograms(this.context.settings);
    return this.programs.find((program) => program.name === name);
  }

  private fileAt(path: string, adapter: TranscriptAdapter, row?: FoundTranscript['row']): TranscriptFile {
    const file = this.files.get(path) ?? this.filesBefore.get(path) ?? new TranscriptFile(path, adapter);
    this.files.set(path, file);
    if (row) file.takeRow(row);
    file.update();
    return file;
  }

  private async follow(sighting: AgentSighting, allReports: readonly Report[]): Promise<Followed | null> {
    const { identity, pane, reports } = sighting;
    const program = pane?.running?.program ?? this.programNamed(reports[0]?.program);
    const adapter = program?.transcript;
    // A program at the far end of `ssh` or `docker` writes its transcript there.
    if (!adapter || pane?.running?.isRelayed) return null;
    const folder = reports[0]?.folder || pane?.folder || '/';
    const agent = this.followed.get(identity) ?? { program, adapter, folder, found: [], searchKey: '', own: null };
    if (!this.context.settings.transcripts) return agent;

    const session = reports[0]?.session ?? null;
    const sessionsNearby = allReports
      .filter((report) => report.pid === null && report.program === program.name && report.folder === folder)
      .map((report) => report.session);
    const capturedAt = pane?.capturedAt ?? 0;
    const isSteady = pane?.screen?.state === 'working' && agent.own?.file.conversation;
    const moment = isSteady ? Math.floor(capturedAt / SEARCH_MS) : capturedAt;
    const searchKey = [folder, session, sessionsNearby, reports[0]?.state, reports[0]?.since, moment].join(' ');
    const isDue = searchKey !== agent.searchKey;
    const found = isDue ? await this.search(sighting, agent, { folder, session, sessionsNearby }) : agent.found;
    agent.found = found.map((each) => ({ ...each, file: this.fileAt(each.path, adapter, each.row) }));
    return Object.assign(agent, { folder, searchKey });
  }

  private search(
    sighting: AgentSighting,
    agent: Followed,
    known: Pick<AgentToFind, 'folder' | 'session' | 'sessionsNearby'>,
  ) {
    const { pane, reports } = sighting;
    const pid = pane?.running?.pid ?? reports[0]?.pid;
    const startedAt = async () => {
      agent.startedAt ??= pid ? await processStartTime(pid, this.context.run) : null;
      return agent.startedAt;
    };
    // A launcher starts the program proper as its child. What the agent runs itself comes after those.
    const all = pane?.processes ?? [];
    const first = all.findIndex((process) => process.pid === pid);
    const processes = first === -1 ? [] : all.slice(first, first + 1 + (agent.adapter.launchers ?? 1));
    const sought = { ...known, processes, isAsking: isAsking(sighting), startedAt };
    agent.sought = sought;
    return agent.adapter.find(sought, this.context);
  }

  private async readingOf(sighting: AgentSighting, agent: Followed): Promise<TranscriptReading> {
    const { pane } = sighting;
    const title = agent.adapter.title?.exec(pane?.title ?? '')?.[1] ?? null;
    if (!this.context.settings.transcripts)
      return { ...NOTHING, topic: title, limits: ['Reading transcripts is turned off in the config.'] };
    agent.own = ownTranscript(agent, this.followed, pane?.content?.screen ?? '');
    const fit = isAsking(sighting) ? await this.fit(sighting, agent) : null;
    const hasCall = ({ owner, file }: Found) =>
      owner === 'nearby' && file.conversation?.openCalls.has(fit?.callId ?? '');
    agent.own = agent.found.find(hasCall) ?? agent.own;
    if (!agent.own) {
      const doubt = `It is not known which of ${agent.found.length} transcripts in its folder is this agent's.`;
      const { needs } = agent.adapter;
      agent.lacksCommand ??= needs !== undefined && !findExecutable(needs, this.context.env);
      const missing = agent.lacksCommand
        ? `Reading it takes the ${needs} command, which is not on the PATH.`
        : 'It is missing.';
      return { ...NOTHING, topic: title, fit, limits: [agent.found.length > 0 ? doubt : missing] };
    }
    const { session: id, path, file } = agent.own;
    const { conversation, limits } = file;
    return { session: { id, transcript: path }, conversation, topic: title ?? file.topic, fit, limits };
  }

  private async fit({ pane, reports }: AgentSighting, agent: Followed): Promise<Fit | null> {
    const askedAt = reports.find(({ state }) => state === 'asking')?.since ?? 0;
    const isLagging = () => Math.abs(Date.now() - askedAt) < WRITE_LAG_MS && agent.found.length > 0;
    while (candidatesOf(agent).length === 0 && isLagging()) {
      await sleep(25);
      for (const { file } of agent.found) file.update();
    }
    // With a session for each agent in the folder, this one's is among them, even if it is not known which.
    const sessions = agent.found.filter(({ owner }) => owner === 'nearby').length;
    const candidates = candidatesOf(agent, sessions > peersOf(agent, this.followed).length);
    if (!pane?.content || candidates.length === 0) return null;
    const { fitDialog, fitUnreadScreen, noFit } = await import('./fit-call.ts');
    const { dialog } = inspectScreen(agent.program, pane.content, null);
    if (!dialog || (dialog.blocked && !dialog.excerpt)) return fitUnreadScreen(pane.content.screen, candidates);
    const { request, excerpt, blocked } = dialog;
    if (!excerpt) return null;
    const canHideRewrite = !excerpt.isWhole && excerpt.type !== 'question' && excerpt.type !== 'plan';
    if (canHideRewrite) agent.hookPlace ??= findHook(agent, this.context);
    if (canHideRewrite && agent.hookPlace)
      return noFit(`A hook in ${agent.hookPlace} may have rewritten the call, so only the screen is believed.`);
    const knowsEveryCall = agent.found.every(
      ({ file, hasOtherAskers }) => file.knowsEveryOpenCall && (!hasOtherAskers || excerpt.isAgentsOwn),
    );
    return fitDialog({ ...request, blocked }, excerpt, candidates, knowsEveryCall);
  }
}

/** The calls that wait in any transcript which may be the agent's. So a wrong guess at its own borrows no text. */
const candidatesOf = ({ found, own, folder }: Followed, hasOwnAmongThem = false): Candidate[] =>
  found.flatMap(({ file: { conversation }, owner, session }) =>
    [...(conversation?.openCalls.values() ?? [])]
      .filter(({ hasStarted }) => !hasStarted)
      .map((call) => ({
        call,
        folder: conversation?.folder ?? folder,
        isOwn:
          hasOwnAmongThem ||
          owner === 'own' ||
          session === own?.session ||
          (owner === 'subagent' && own?.owner === 'own'),
      })),
  );

/**
 * A program that does not say which transcript is whose is matched by what its screen shows, then by the last match,
 * then by when each process and each session began. Among several agents in one folder, one in doubt has none.
 */
function ownTranscript(agent: Followed, everyone: ReadonlyMap<string, Followed>, screen: string): Found | null {
  const sure = agent.found.filter(({ owner }) => owner === 'own');
  if (sure.length === 1) return sure[0] ?? null;
  const possible =
    sure.length > 0 ? sure : agent.found.filter((each) => each.owner === 'nearby' && !isFromBefore(each));
  if (possible.length === 0) return null;
  if (sure.length > 0) return newest(sure);

  const peers = peersOf(agent, everyone);
  const begunBy = (one: Followed) =>
    one.found.find(({ isNamed }) => isNamed)?.path ??
    one.found
      .filter(({ startedAt = 0 }) => startedAt >= (one.startedAt ?? Number.POSITIVE_INFINITY))
      .sort((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0))[0]?.path;
  const [begun, ...begunByPeers] = [agent, ...peers].map(begunBy);
  const free = possible.filter(({ path }) => path === begun || !begunByPeers.includes(path));
  const letters = lettersOf(screen);
  const scores = free.map(({ file }) => signsOf(file.conversation).filter((sign) => letters.includes(sign)).length);
  const best = free.filter((_, index) => scores[index] === Math.max(...scores));
  if (best.length === 1 && Math.max(...scores) > 0) return best[0] ?? null;
  const at = (path: string | undefined) => best.find((each) => each.path === path);
  if (peers.length === 0) return at(agent.own?.path) ?? newest(best);
  return at(agent.own?.path) ?? (begunByPeers.includes(begun) ? null : at(begun)) ?? null;
}

const isFromBefore = ({ countsFrom = 0, file }: Found): boolean =>
  (file.conversation?.turns.at(-1)?.lastWrittenAt ?? countsFrom) < countsFrom;

/** After `/clear`, the conversation goes on in a new file. */
const newest = (found: readonly Found[]) => found.reduce((a, b) => (b.file.modifiedAt > a.file.modifiedAt ? b : a));

const peersOf = (agent: Followed, everyone: ReadonlyMap<string, Followed>) =>
  [...everyone.values()].filter(
    (other) => other !== agent && other.program === agent.program && other.folder === agent.folder,
  );

/** The first place that sets a hook which runs before a tool. Nothing else of the files is kept. */
function findHook({ adapter: { hooks }, sought, found }: Followed, context: Context): string | undefined {
  const conversations = found.flatMap(({ file }) => file.conversation ?? []);
  if (conversations.some(({ hasRewrittenCall }) => hasRewrittenCall)) return 'its session';
  if (!hooks || !sought) return undefined;
  const setsHook = (text: string) => text.search(hooks.event) !== -1;
  if (sought.processes[0]?.argv.some(setsHook)) return 'its command line';
  const files = [...hooks.files(sought, context), ...conversations.flatMap(({ loadedFiles }) => [...loadedFiles])];
  const folders = foldersUpFrom(sought.folder);
  const paths = new Set(files.flatMap((file) => (isAbsolute(file) ? file : folders.map((at) => resolve(at, file)))));
  return [...paths].find((path) => {
    if (!tryStat(path)?.isFile()) return false;
    // Code can set a hook without naming it, as by importing one.
    if (/\.[cm]?[jt]s$/.test(path)) return true;
    try {
      const text = readBytes(path, LIMITS.smallFileBytes)?.toString() ?? '';
      // Below its front matter, a skill only talks about hooks.
      return setsHook(path.endsWith('.md') ? (/^\s*---[\s\S]*?\n---/.exec(text)?.[0] ?? '') : text);
    } catch {
      // A file that is too large to read here may set one.
      return true;
    }
  });
}

const lettersOf = (text: string) => text.replace(/\P{L}+/gu, '');
const SIGN_CHARS = 80;
const LEAST_SIGN_LETTERS = 6;

/** The ends of the last prompt, answer and step, one of which is usually on screen. */
function signsOf(conversation: Conversation | null): string[] {
  const turn = conversation?.turns.at(-1);
  const step = turn?.steps.at(-1)?.summary.replace(/^\S+/, '');
  return [turn?.prompt, [...(turn?.words.values() ?? [])].at(-1), step]
    .map((text) => lettersOf(text?.slice(-SIGN_CHARS) ?? ''))
    .filter((sign) => sign.length >= LEAST_SIGN_LETTERS);
}
