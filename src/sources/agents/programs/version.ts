/** Which release of its program an agent runs. It is read from files, and no program is run to find out. */
import { dirname, isAbsolute, join } from 'node:path';
import { readBytes } from '../../../files/read-bytes.ts';
import { realPath } from '../../../files/real-path.ts';
import { LIMITS } from '../../../model/limits.ts';
import { newProblem } from '../../../model/records.ts';
import type { Problem } from '../../../model/snapshot.ts';
import { fieldsOf } from '../../shared/requests/tool-use.ts';
import type { Context } from '../../system.ts';
import type { RunningAgent } from '../running-agent.ts';
import { commandOf, findExecutable } from '../steering/installed.ts';
import { type AgentProgram, knownPrograms, programOfProcess } from './index.ts';

const VERSION = /^\d+\.\d+\.\d+/;
/** A package's manifest is at most this many folders above its executable. */
const MOST_FOLDERS = 5;

const compare = (a: string, b: string) => a.localeCompare(b, 'en', { numeric: true });

function manifestIn(folder: string) {
  try {
    return fieldsOf(JSON.parse(readBytes(join(folder, 'package.json'), LIMITS.smallFileBytes)?.toString() ?? ''));
  } catch {
    return {};
  }
}

/** From the program's npm package, or from a path such as `claude/versions/2.1.0` or `Cellar/opencode/1.2.3/bin`. */
function versionOfFile(path: string, { name }: AgentProgram): string | undefined {
  let folder = dirname(path);
  for (let depth = 0; depth < MOST_FOLDERS; depth++, folder = dirname(folder)) {
    const manifest = manifestIn(folder);
    if (new RegExp(`(^|/)${name}\\b`).test(String(manifest.name))) return VERSION.exec(String(manifest.version))?.[0];
  }
  return new RegExp(`/${name}[\\w-]*/(?:versions/)?(\\d+\\.\\d+\\.\\d+)`).exec(path)?.[1];
}

export interface Release {
  title: string;
  /** `null` if no file says. */
  version: string | null;
  proved: string;
  isNewer: boolean;
}

/** A program that updates itself leaves its package behind, and a resumed transcript names an older release. So the newest counts. */
export function releaseOf({ pane, program: name, pid, transcript }: RunningAgent, context: Context): Release | null {
  const program = knownPrograms(context.settings).find((each) => each.name === name);
  if (!program?.about) return null;
  const own = (pane?.processes ?? []).filter(({ argv }) => programOfProcess(argv, [program]));
  const files = [`/proc/${pid}/exe`, ...own.flatMap(({ argv }) => argv.slice(0, 3).filter(isAbsolute))];
  const versionsOf = (paths: string[]) => paths.flatMap((path) => versionOfFile(realPath(path), program) ?? []);
  const running = [...versionsOf(files), ...(VERSION.exec(transcript?.conversation?.version ?? '') ?? [])];
  // A program that renames its process leaves only the command that is installed to go by.
  const commands = pane?.running?.isRelayed ? [] : [...commandOf(context, program), program.name];
  const installed = () => versionsOf(commands.flatMap((word) => findExecutable(word, context.env) ?? [])).slice(0, 1);
  const version = (running.length > 0 ? running : installed()).sort(compare).at(-1) ?? null;
  const { title, proved } = program.about;
  return { title, version, proved, isNewer: version !== null && compare(version, proved) > 0 };
}

/** One warning for each release that runs and is newer than the one that the tests have proved. */
export function newerReleases(source: string, agents: readonly RunningAgent[], context: Context): Problem[] {
  const problems = new Map<string, Problem>();
  for (const agent of agents.filter(({ status }) => status.state !== 'gone')) {
    const release = releaseOf(agent, context);
    if (!release?.isNewer) continue;
    const message = `${release.title} ${release.version} is newer than ${release.proved}, with which this swarmtop was tested`;
    const remedy = `If its state or its request looks wrong, report it with the output of: swarmtop agent explain ${agent.id}`;
    problems.set(message, newProblem(source, { path: agent.folder, severity: 'warning', message, remedy }));
  }
  return [...problems.values()];
}
