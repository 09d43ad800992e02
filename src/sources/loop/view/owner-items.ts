/** The inbox items that are about the whole loop: the owner's own words, what cannot be read, and finished work. */
import { newInboxItem } from '../../../model/records.ts';
import type { InboxItem } from '../../../model/snapshot.ts';
import { listSome, shorten } from '../../../model/text.ts';
import { TEAM_KEYS } from '../config.ts';
import { type Clarification, isConfirmable, type LabelAction } from '../rules/authority/clarifications.ts';
import { judgeRelease, quote } from '../rules/authority/verdict.ts';
import { coordinationThreads, formatNumbers, itemNumbered, type Loop } from '../rules/board.ts';
import { lastRelease, releaseContext, undeployedPulls } from '../rules/releases.ts';
import { closedWithStateLabels } from '../rules/states.ts';
import { unreadableItems } from '../rules/unreadable.ts';
import { asMarkdownText, evidenceLines } from './evidence.ts';

const LABEL_ADVICE: Record<LabelAction, string> = {
  freeze: 'set the freeze label, which stops every merge and deploy',
  pause: 'set the labels that pause the loop',
  unfreeze: 'take the freeze label off',
  restart: 'end the pause',
};

const FLAWS = {
  edited: 'It was edited, which others can do too, so it allows nothing.',
  'no-prefix': 'It does not start with "Owner:", so it allows nothing.',
  'in-review': "It is in a review, and only a comment on the pull request's own thread allows anything.",
};

const evidenceBody = (loop: Loop, pulls: readonly number[]) =>
  pulls.map((number) => evidenceLines(loop, number).map(asMarkdownText).join('  \n')).join('\n\n');

function explanation({ kind, statements, pulls, labelAction }: Clarification): string {
  const last = statements.at(-1);
  const words = `${statements.map((each) => `${each.comment.author} wrote ${quote(each)}`).join(', and ')}.`;
  const noLabel = labelAction ? ` A comment changes no label, so the ${labelAction} is not in force.` : '';
  if (kind === 'unapplied') return `${words}${noLabel}`;
  const flaw = last?.flaw && FLAWS[last.flaw];
  if (kind === 'unclear')
    return `${words} ${flaw ?? 'That is not a plain approval of named pull requests, so it allows nothing.'}`;
  const what = pulls.length > 0 ? `what was allowed for ${formatNumbers(pulls)}` : 'the deploy that was allowed';
  return `${words} That is not plain approval, so it suspends ${what}.${noLabel}`;
}

function adviceFor(clarification: Clarification): Record<string, string> {
  const { kind, labelAction, soundsLikeNo } = clarification;
  const label = labelAction ? { [labelAction]: LABEL_ADVICE[labelAction] } : {};
  const confirm = isConfirmable(clarification)
    ? { confirm: 'choose the team, the pull requests, the steps and the end' }
    : kind === 'suspended' && { deploy: 'if you still mean it, deploy it yourself' };
  const leave = { dismiss: kind === 'suspended' ? 'leave it suspended' : 'leave things as they are' };
  return Object.assign(label, ...(soundsLikeNo ? [leave, confirm] : [confirm, leave]));
}

export function clarificationItem(source: string, loop: Loop, clarification: Clarification): InboxItem {
  const { id, kind, statements, pulls } = clarification;
  const last = statements.at(-1);
  const advice = adviceFor(clarification);
  const quoted = statements.map(({ comment }) => comment.body.trim().replace(/^/gm, '> '));
  return newInboxItem(source, {
    tier: 1,
    kind: kind === 'unapplied' ? 'unclear' : kind,
    subject: id,
    subjectType: 'source',
    title: `${formatNumbers(pulls)} "${shorten(last?.text ?? '', 80)}"`.trim(),
    why: explanation(clarification),
    stops: pulls.map(String),
    options: Object.keys(advice),
    advice,
    since: last?.at ?? null,
    path: last?.comment.url || null,
    body: [...quoted, evidenceBody(loop, pulls)].join('\n\n').trim(),
  });
}

/** One item for all that is merged and not deployed. It is no decision any more once a team may deploy it. */
export function undeployedItem(source: string, loop: Loop): InboxItem[] {
  const { board, config } = loop;
  const pulls = undeployedPulls(loop);
  if (!pulls || !board.tip || (pulls.length === 0 && !lastRelease(board.comments, config.branch))) return [];
  const commit = board.tip;
  const verdicts = TEAM_KEYS.map((team) => ({ team, ...judgeRelease(loop, { step: 'deploy', team, pulls, commit }) }));
  const allowed = verdicts.find((verdict) => verdict.allowed);
  const [obstacle] = verdicts.flatMap((verdict) =>
    !verdict.allowed && verdict.cause !== 'undecided' && verdict.cause !== 'other-scope' ? verdict.reason : [],
  );
  const release = releaseContext(config.branch, commit);
  const state = allowed ? `${config.teams[allowed.team]} may deploy it.` : (obstacle ?? 'No team may deploy it yet.');
  const advice = { deploy: `deploy ${release} now`, ...(pulls.length > 0 && { grant: 'let a team deploy it' }) };
  const item = newInboxItem(source, {
    tier: allowed ? 2 : 1,
    kind: 'deploy',
    subject: 'deploy',
    subjectType: 'source',
    title: pulls.length > 0 ? `${formatNumbers(pulls)} merged, not deployed` : `${release} is not deployed`,
    why: `${release} has work that is not deployed. ${state}`,
    options: Object.keys(advice),
    advice,
    since:
      pulls
        .flatMap((number) => itemNumbered(board, number)?.mergedAt ?? [])
        .sort()
        .at(-1) ?? null,
    body: evidenceBody(loop, pulls),
  });
  return [item];
}

export function unreadableInboxItems(source: string, { board }: Loop): InboxItem[] {
  return [...unreadableItems(board)].map(([number, why]) => {
    const item = itemNumbered(board, number);
    const stopped = coordinationThreads(board).includes(number)
      ? 'Every merge and deploy waits'
      : 'Only this item and its pull requests wait';
    return newInboxItem(source, {
      tier: 1,
      kind: 'unreadable',
      subject: `unreadable-${number}`,
      subjectType: 'source',
      title: `#${number} ${item?.title ?? ''}`.trim(),
      why: `${why} ${stopped}, and each reading tries again.`,
      stops: [String(number)],
      options: ['dismiss'],
      advice: { dismiss: 'you have seen it' },
      path: item?.url || null,
    });
  });
}

/** One item for all that was merged or closed on the forge's page, and so still looks unfinished there. */
export function leftoverLabelsItem(source: string, loop: Loop): InboxItem[] {
  const items = closedWithStateLabels(loop);
  if (items.length === 0) return [];
  const item = newInboxItem(source, {
    tier: 2,
    kind: 'labels',
    subject: 'labels',
    subjectType: 'source',
    title: `${listSome(items.map(({ number }) => `#${number}`))} closed, with state labels`,
    why: "A merge or a close on the forge's page leaves labels such as in-progress on.",
    options: ['tidy', 'dismiss'],
    advice: { tidy: 'take the state labels off', dismiss: 'leave them' },
    since:
      items
        .map(({ closedAt }) => closedAt)
        .sort()
        .at(-1) ?? null,
  });
  return [item];
}
