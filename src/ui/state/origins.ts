import type { Snapshot, SourceInfo } from '../../model/snapshot.ts';

/** Anything that a pane lists. */
export interface ListedRow {
  ref: string;
  source: string;
  project?: string | null;
}

/** Says which project and which machine a row comes from. */
export class RowOrigins {
  /** Every project that has a source, an agent or an inbox item, in alphabetical order. */
  readonly projects: readonly string[];
  private readonly sources: ReadonlyMap<string, SourceInfo>;

  constructor({ sources, agents, inbox }: Pick<Snapshot, 'sources' | 'agents' | 'inbox'>) {
    this.sources = new Map(sources.map((source) => [source.id, source]));
    this.projects = [...new Set([...sources, ...agents, ...inbox].flatMap(({ project }) => project ?? []))].sort();
  }

  projectOf(row: Omit<ListedRow, 'ref'>): string | null {
    return row.project ?? this.sources.get(row.source)?.project ?? null;
  }

  /** What a row shows of its origin: its project (or its system, if it has none) where there are several, and its machine. */
  labelOf(row: Omit<ListedRow, 'ref'>): string {
    const source = this.sources.get(row.source);
    const project = this.projects.length > 1 ? (this.projectOf(row) ?? source?.kind) : null;
    const host = source?.host;
    return project && host ? `${project}@${host}` : (project ?? host ?? '');
  }

  /** Adds the row's project to a title, where there are several projects and the title does not name it yet. */
  withProject(title: string, row: Omit<ListedRow, 'ref'>): string {
    const project = this.projects.length > 1 ? this.projectOf(row) : null;
    return project === null || title.endsWith(` ${project}`) || title.includes(` · ${project}/`)
      ? title
      : `${title} · ${project}`;
  }

  /** Whether the row may be out of date, because its machine or its forge cannot be reached. */
  isStale({ source }: ListedRow): boolean {
    return Boolean(this.sources.get(source)?.stale);
  }
}
