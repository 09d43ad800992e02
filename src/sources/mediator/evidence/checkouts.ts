/** The worktrees and branches in which a team's work may be. */
import { messageOf } from '../../../model/errors.ts';
import { isWithin } from '../../../model/text.ts';
import { type Git, HEADS, isNoRepository, type Worktree } from '../../../programs/git/git.ts';

export type Checkouts =
  /** `worktrees` leaves out the main one and the one that was asked. `branches` are local, and checked out nowhere. */
  | { is: 'listed'; worktrees: Worktree[]; branches: string[] }
  | { is: 'no-repository' }
  | { is: 'failed'; cause: string };

export async function listCheckouts(git: Git): Promise<Checkouts> {
  try {
    const [all, refs] = await Promise.all([
      git.worktrees(),
      git.output(['for-each-ref', '--format=%(refname)', HEADS]),
    ]);
    const names = refs.split('\n').flatMap((ref) => ref.slice(HEADS.length) || []);
    return {
      is: 'listed',
      worktrees: all.slice(1).filter(({ path }) => !isWithin(git.folder, path)),
      branches: names.filter((name) => !all.some(({ branch }) => branch === name)),
    };
  } catch (error) {
    const cause = messageOf(error);
    // A `.git` file that leads nowhere gets the same words without "or any", and is a fault.
    return isNoRepository(cause) && cause.includes('(or any') ? { is: 'no-repository' } : { is: 'failed', cause };
  }
}
