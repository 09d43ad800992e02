/** Writes that must not happen twice. When a reply is lost, the result is looked up before anything is sent again. */
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, SwarmError } from '../../../../model/errors.ts';
import { HOUR } from '../../../../model/time.ts';
import { utcSeconds } from '../../rules/authority/decisions.ts';
import { type Comment, type Forge, fallbackOnStatus, isUncertain } from '../forge.ts';

/** The forge may still be at work on the request, so one look is not enough. */
const LOOKS_AFTER_MS = [150, 600];

export async function sendOnce<T>(
  what: string,
  send: () => Promise<T>,
  lookUp: () => Promise<T | undefined>,
): Promise<T> {
  const findResult = async () => {
    for (const wait of LOOKS_AFTER_MS) {
      await sleep(wait);
      const found = await lookUp().catch((cause) => {
        throw new SwarmError(
          'failed',
          `The reply to ${what} was lost, and whether it arrived cannot be looked up, so it was not sent again. ${messageOf(cause)}`,
        );
      });
      if (found !== undefined) return found;
    }
    return undefined;
  };
  const attempt = (isLast: boolean): Promise<T> =>
    send().catch(async (error) => {
      if (!isUncertain(error)) throw error;
      const found = await findResult();
      if (found === undefined && isLast) throw error;
      return found ?? attempt(true);
    });
  return attempt(false);
}

export async function commentOnce(forge: Forge, number: number, body: string): Promise<Comment> {
  // Only the last hour of the thread is read, since it may have thousands of comments.
  const since = utcSeconds((Math.floor(forge.clock() / HOUR) - 1) * HOUR);
  const recent = () => forge.comments(number, since);
  const before = new Set((await recent()).map(({ id }) => id));
  return sendOnce(
    `the comment on #${number}`,
    () => forge.comment(number, body),
    async () => {
      const [me, comments] = await Promise.all([forge.me().catch(fallbackOnStatus(null, 403)), recent()]);
      // An app's token belongs to no user, and posts as some `name[bot]`.
      const isOurs = ({ author }: Comment) => (me === null ? author.endsWith('[bot]') : author === me);
      return comments.find(
        (comment) => !before.has(comment.id) && isOurs(comment) && comment.body.trim() === body.trim(),
      );
    },
  );
}
