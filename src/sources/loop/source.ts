import { join, resolve } from 'node:path';
import { FreshFiles } from '../../files/fresh.ts';
import type { Reader } from '../../files/reader.ts';
import { LIMITS } from '../../model/limits.ts';
import { newProblem } from '../../model/records.ts';
import type { BackgroundAccess, Context, Source, SourceLocation, SourceReading } from '../system.ts';
import { BoardCache, POLL_MS } from './board-cache.ts';
import type { Config } from './config.ts';
import { redact, secretsIn } from './forge/http/secrets.ts';
import { parseConfig } from './formats/config-file.ts';
import { CONFIG_FILE, cacheFolder, TRAINS_FOLDER } from './paths.ts';
import { readingOf } from './read.ts';
import type { Board } from './rules/board.ts';
import { waitingTrains } from './view/trains.ts';

const EMPTY: Board = { items: [], comments: [], admins: [], tip: null };

export class LoopSource implements Source {
  private readonly boardCache: BoardCache;
  private readonly configPath: string;
  private config: Config | undefined;
  private onNewConfig: (() => void) | undefined;

  constructor(
    private readonly root: string,
    private readonly id: string,
    private readonly context: Context,
  ) {
    this.boardCache = new BoardCache(context);
    this.configPath = join(root, CONFIG_FILE);
  }

  private readonly parse = (text: string) => parseConfig(text, this.context.env);

  scope = () => null;

  folders(): string[] {
    const certificates = this.config ? [resolve(this.root, this.config.certificateDir)] : [];
    return [this.root, join(this.root, TRAINS_FOLDER), ...certificates, cacheFolder(this.context)];
  }

  read(reader: Reader, now: number): SourceReading {
    const config = reader.file(this.configPath, this.parse, LIMITS.smallFileBytes)?.value;
    if (config !== this.config) this.onNewConfig?.();
    this.config = config;
    if (!config) return { source: { stale: { since: null, remedy: `Repair ${CONFIG_FILE}.` } } };

    const { board, stale } = this.boardCache.read(config, reader, now);
    // A command that was set through the environment may have had a token expanded into it.
    const hide = (command: string) => redact(command, secretsIn(this.context.env));
    const shown = { ...config, gateCommand: hide(config.gateCommand), deployCommand: hide(config.deployCommand) };
    const loop = { config: shown, board: board ?? EMPTY, now };
    const trains = waitingTrains(this.root, loop, reader);
    const direct = this.boardCache.direct?.tip === loop.board.tip ? this.boardCache.direct?.commits : undefined;
    const reading = readingOf(this.id, loop, trains, this.context.settings.thresholds.stalledMinutes, direct);
    const problem = { path: this.configPath, severity: board ? 'warning' : 'error' } as const;
    // Whoever quotes a problem ends its sentence.
    const message = this.boardCache.failure && stale?.remedy.replace(/\.$/, '');
    const problems = message ? [newProblem(this.id, { ...problem, message })] : [];
    return { ...reading, source: { ...reading.source, stale }, problems };
  }

  async fetch(signal?: AbortSignal): Promise<void> {
    const config = this.currentConfig();
    if (config) await this.boardCache.refresh(config, signal);
  }

  start(live: BackgroundAccess): () => void {
    const stopper = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const pollIn = (ms: number) => {
      clearTimeout(timer);
      timer = setTimeout(async () => {
        await this.fetch(stopper.signal);
        if (stopper.signal.aborted) return;
        live.changed();
        pollIn(Math.max(POLL_MS, (this.boardCache.failure?.retryAt ?? 0) - Date.now()));
      }, ms).unref();
    };
    this.onNewConfig = () => pollIn(0);
    pollIn(0);
    return () => {
      this.onNewConfig = undefined;
      clearTimeout(timer);
      stopper.abort();
    };
  }

  /** What a handler needs to open a session with the forge. */
  sessionOptionsFor<Job>(job: Job) {
    return { root: this.root, context: this.context, boardCache: this.boardCache, job };
  }

  async diagnose() {
    const config = this.currentConfig();
    if (!config || this.boardCache.failure) return [];
    const findings = await (await import('./diagnose.ts')).diagnose(this.root, config, this.context);
    return findings.map((finding) => newProblem(this.id, { path: this.configPath, ...finding }));
  }

  /** A config that cannot be read is reported by `read`. */
  private currentConfig(): Config | null {
    try {
      return new FreshFiles().parse(this.configPath, this.parse);
    } catch {
      return null;
    }
  }
}

export const open = ({ path }: SourceLocation, id: string, context: Context) => new LoopSource(path, id, context);
