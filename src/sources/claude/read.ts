/** One team's files. */

import { basename, join } from 'node:path';
import type { LoadedFile, Reader } from '../../files/reader.ts';
import { tryStat } from '../../files/try-stat.ts';
import { newProblem } from '../../model/records.ts';
import { listSome } from '../../model/text.ts';
import { type ProcessState, processState } from '../../programs/recorded-process.ts';
import { type Mail, type Mailbox, parseMailbox } from './formats/mailbox.ts';
import { type Member, parseConfig, type TeamConfig } from './formats/team-config.ts';
import { jsonFiles } from './formats/values.ts';
import { readTaskFiles, type TaskFiles, type TaskList, tasksOf } from './tasks.ts';
import { isRequest, isStopNotice, mailboxName, type TeamMail, teamMailOf } from './traffic.ts';

// The current Claude Code empties an inbox within a second of a message's arrival. A dashboard or `watch` remembers
// what it saw pass, so that a teammate's failure stays in view and the latest messages can be read.

const REMEMBERED = 200;

class DeliveredMail {
  private inFiles: readonly Mail[] = [];
  private delivered: Mail[] = [];

  /** Takes the messages that the files hold now, and gives them with those that have been delivered. */
  including(inFiles: readonly Mail[], members: readonly Member[]): Mail[] {
    const present = new Set(inFiles.map(({ id }) => id));
    // A delivered request is not kept: its answer could pass unseen, and its prompt is in the lead's pane by now.
    const gone = this.inFiles.filter((mail) => mail.id !== null && !present.has(mail.id) && !isRequest(mail));
    const working = new Set(members.flatMap(({ name, isActive }) => (isActive ? mailboxName(name) : [])));
    this.delivered = [...this.delivered, ...gone.map((mail) => ({ ...mail, isRead: true }))]
      .filter((mail) => !present.has(mail.id) && !(isStopNotice(mail) && working.has(mailboxName(mail.from))))
      .slice(-REMEMBERED);
    this.inFiles = inFiles;
    return [...this.delivered, ...inFiles];
  }
}

interface TeamContent extends TaskList {
  name: string;
  description: string | null;
  members: Member[];
  traffic: TeamMail;
}

export interface TeamState extends TeamContent {
  /** The lead's process, without which the team does no work. Older releases do not record it. */
  lead: { state: 'running'; pid: number } | { state: Exclude<ProcessState, 'running'> };
}

type Mailboxes = { path: string; file: LoadedFile<Mailbox> | null }[];

export class Team {
  readonly folders: readonly [config: string, inboxes: string, tasks: string];
  private readonly configPath: string;
  private readonly mail = new DeliveredMail();
  private last: { files: (LoadedFile<unknown> | null)[]; content: TeamContent } | undefined;

  constructor(
    private readonly source: string,
    home: string,
    readonly name: string,
  ) {
    this.folders = [join(home, 'teams', name), join(home, 'teams', name, 'inboxes'), join(home, 'tasks', name)];
    this.configPath = join(home, 'teams', name, 'config.json');
  }

  /** When a file last changed, or the first such time that is after `enough`. It parses nothing. */
  changedMs(reader: Reader, enough = Number.POSITIVE_INFINITY): number | null {
    let latest: number | null = null;
    for (const folder of this.folders) {
      for (const path of jsonFiles(reader, folder)) {
        latest = Math.max(latest ?? 0, tryStat(path)?.mtimeMs ?? 0);
        if (latest > enough) return latest;
      }
    }
    return latest;
  }

  /** Only the releases that name a team after its session record its lead, so no other config is parsed for this. */
  hasRunningLead(reader: Reader): boolean {
    if (!this.name.startsWith('session-')) return false;
    return leadOf(reader.file(this.configPath, parseConfig)?.value).state === 'running';
  }

  read(reader: Reader): TeamState {
    const [, inboxes, tasks] = this.folders;
    const config = reader.file(this.configPath, parseConfig);
    const mailboxes = jsonFiles(reader, inboxes).map((path) => ({ path, file: reader.file(path, parseMailbox) }));
    const taskFiles = readTaskFiles(reader, tasks);
    const files = [config, ...[...mailboxes, ...taskFiles].map(({ file }) => file)];
    const { last } = this;
    const isUnchanged = last?.files.length === files.length && files.every((file, at) => file === last.files[at]);
    const content = isUnchanged ? last.content : this.contentOf(config?.value, mailboxes, taskFiles);
    this.last = { files, content };
    return { ...content, lead: leadOf(config?.value) };
  }

  private contentOf(config: TeamConfig | undefined, mailboxes: Mailboxes, taskFiles: TaskFiles): TeamContent {
    const { source, name } = this;
    const { tasks, problems } = tasksOf(source, name, taskFiles);
    const warn = (path: string, message: string) =>
      problems.push(newProblem(source, { path, severity: 'warning', message }));
    if (config?.nameless) warn(this.configPath, 'a member has no name, and is not shown');
    for (const { path, file } of mailboxes) {
      const places = file?.value.unreadable.map(String) ?? [];
      if (places.length > 0) warn(path, `not a message: entry ${listSome(places)}`);
    }
    const members = config?.members ?? mailboxes.map(({ path }) => unlistedMember(basename(path, '.json')));
    const inFiles = mailboxes.flatMap(({ file }) => file?.value.messages ?? []);
    const traffic = teamMailOf(this.mail.including(inFiles, members));
    return { name, description: config?.description ?? null, members, traffic, tasks, problems };
  }
}

function leadOf(config: TeamConfig | undefined): TeamState['lead'] {
  if (!config?.leadProcess) return { state: 'unknown' };
  const state = processState(config.leadProcess);
  return state === 'running' ? { state, pid: config.leadProcess.pid } : { state };
}

/** In a team with no config, whoever has an inbox is a member. */
function unlistedMember(name: string): Member {
  return { name, isLead: false, type: null, model: null, folder: null, pane: null, isActive: null };
}
