import { basename } from 'node:path';
import {
  branchAt,
  projectAt,
  type Repository,
  UNKNOWN_BRANCH,
  type Worktree,
  worktreesOf,
} from '../../../files/git-repository.ts';

export interface Checkout {
  folder: string;
  /** The name and the top folder of its project. Outside git they are the folder's own. */
  project: string;
  root: string;
  /** A detached commit is given by its short id. */
  branch: string | null;
}

/** Switching branch prints nothing in the pane of an agent that sits in the same folder, so it is read by the clock. */
const REFRESH_SECONDS = 15;

/** The project and branch of the folders that agents work in. Agents that share a folder share one reading. */
export class Checkouts {
  private readonly known = new Map<string, Checkout>();
  private readonly worktrees = new Map<string, Worktree[]>();
  private expiresAt = 0;

  at(folder: string): Checkout {
    if (process.uptime() >= this.expiresAt) {
      this.known.clear();
      this.worktrees.clear();
      this.expiresAt = process.uptime() + REFRESH_SECONDS;
    }
    const checkout = this.known.get(folder) ?? this.read(folder);
    this.known.set(folder, checkout);
    return checkout;
  }

  private read(folder: string): Checkout {
    const branch = branchAt(folder, this.listOnce)?.replace(/^([\da-f]{7})[\da-f]{33,}$/, '$1') ?? UNKNOWN_BRANCH;
    const { name, root } = projectAt(folder) ?? { name: basename(folder) || '/', root: folder };
    return { folder, project: name, root, branch: branch === UNKNOWN_BRANCH ? null : branch };
  }

  /** The agents of one repository share one listing, unless a worktree has been made since. */
  private readonly listOnce = (repository: Repository): Worktree[] => {
    const known = this.worktrees.get(repository.commonFolder);
    const worktrees = known?.some(({ root }) => root === repository.root) ? known : worktreesOf(repository);
    this.worktrees.set(repository.commonFolder, worktrees);
    return worktrees;
  };
}
