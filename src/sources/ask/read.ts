import { projectAt } from '../../files/git-repository.ts';
import { isWithin } from '../../model/text.ts';
import type { PendingQuestion } from '../shared/requests/pending.ts';
import type { Context, SourceReading } from '../system.ts';
import { itemOf } from './inbox.ts';
import { questionIn } from './question.ts';

/** With a `scope`, a question shows if its folder, or its project, is at or below one of those folders. */
export function readQuestions(
  source: string,
  pending: readonly PendingQuestion[],
  scope: Context['scope'],
): SourceReading {
  const inbox = pending.flatMap((each) => {
    const question = questionIn(each.question);
    const project = projectAt(question.folder);
    const isBelow = (outer: string) => [question.folder, project?.root].some((path) => path && isWithin(path, outer));
    return !scope || scope.some(isBelow) ? itemOf(source, each, question, project?.name ?? null) : [];
  });
  return { inbox };
}
