/** Where an agent's work can be, and the diff that shows it. */

export type WorkLocation =
  /** A git checkout: its commits since it forked, its uncommitted changes and its untracked files. */
  | { is: 'checkout'; folder: string; onlyBelow?: boolean; evenIfMerged?: boolean }
  /** The commits of a branch since it forked. */
  | { is: 'branch'; repository: string; branch: string }
  /** A copy of a folder, against the folder. `ignored` are names that are never compared. */
  | { is: 'copy'; original: string; copy: string; ignored: readonly string[] }
  | { is: 'files'; pairs: readonly FilePair[] }
  /** A file that holds a unified diff. */
  | { is: 'patch'; path: string };

/** Two versions of one file. A path is `null`, or missing on disk, where the file was added or deleted. */
export interface FilePair {
  name: string;
  before: string | null;
  after: string | null;
}

export interface FoundWork {
  /** What `--pick` takes, such as a branch's name. */
  name: string;
  /** Where it is, in a few words. */
  description: string;
  work: WorkLocation;
  /** What the reader of its diff should know. */
  notes?: string[];
}

export interface WorkSearch {
  /** What the records tie to the subject, the latest first. */
  certain: FoundWork[];
  /** What may be its work, or another's. */
  likely: FoundWork[];
  /** A sentence for when there is neither. */
  whyNone: string;
}

export interface Diff {
  /** A unified diff in git's form; empty if nothing differs. */
  text: string;
  notes: string[];
  /** Set for work in git. */
  comparison?: Comparison;
}

/** What a diff starts from, and how much of it is committed. */
export interface Comparison {
  /** The branch or other revision that has the commit, if one is known. */
  base: string | null;
  commit: string;
  commits: number;
  uncommitted: string[];
}

export const DIFF_LIMITS = { fileBytes: 4 * 1024 * 1024, characters: 8 * 1024 * 1024, files: 2000 } as const;
