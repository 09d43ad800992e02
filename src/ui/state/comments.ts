import { join } from 'node:path';
import * as z from 'zod/mini';
import { StateStore } from '../../files/state-store.ts';
import type { Selection } from '../../model/action.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { LIMITS } from '../../model/limits.ts';
import { type DiffPlace, isSamePlace } from '../text/document.ts';

export interface ReviewComment extends DiffPlace {
  text: string;
}

const savedSchema = z.lazy(() =>
  z.object({ comments: z.array(z.object({ path: z.string(), line: z.number(), code: z.string(), text: z.string() })) }),
);

/** Comments belong to a checkout, because an agent that is resumed there may have another id. */
const checkoutOf = ({ view, agent }: Selection) => JSON.stringify([view.source.host, agent?.folder]);

/** The comments on agents' diffs that have not been sent yet. They are saved, so that closing a popup loses none. */
export class Comments {
  private readonly known = new Map<string, readonly ReviewComment[]>();
  private readonly files: StateStore<{ comments: ReviewComment[] }>;

  constructor(stateFolder: string) {
    this.files = new StateStore(join(stateFolder, 'review-comments'), savedSchema, LIMITS.fileBytes);
  }

  /** In the order of their files and lines. It is the same list until one of them changes. */
  on(selection: Selection): readonly ReviewComment[] {
    const checkout = checkoutOf(selection);
    const comments = this.known.get(checkout) ?? this.files.read(fingerprint(checkout))?.comments ?? [];
    this.known.set(checkout, comments);
    return comments;
  }

  /** Replaces the comment at a place. An empty text deletes it. Says whether it could be saved. */
  write(selection: Selection, place: DiffPlace, text: string): boolean {
    return this.change(selection, (comments) =>
      [...comments.filter((other) => !isSamePlace(other, place)), ...(text === '' ? [] : [{ ...place, text }])].sort(
        (a, b) => a.path.localeCompare(b.path) || a.line - b.line,
      ),
    );
  }

  forget(selection: Selection, sent: readonly ReviewComment[]): void {
    const wasSent = (comment: ReviewComment) =>
      sent.some((each) => isSamePlace(each, comment) && each.text === comment.text);
    this.change(selection, (comments) => comments.filter((comment) => !wasSent(comment)));
  }

  /** It starts from the file, which another dashboard may have added to. */
  private change(selection: Selection, edit: (comments: readonly ReviewComment[]) => ReviewComment[]): boolean {
    const checkout = checkoutOf(selection);
    const name = fingerprint(checkout);
    const comments = edit(this.files.read(name)?.comments ?? this.on(selection));
    this.known.set(checkout, comments);
    if (comments.length > 0) return this.files.tryWrite(name, { comments });
    this.files.remove(name);
    return true;
  }
}
