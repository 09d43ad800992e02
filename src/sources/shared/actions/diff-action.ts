/** The action `diff`. A source says where a subject's work is, and this shows it. */
import type { Outcome, ReadingOffer, Selection } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { listSome, plural } from '../../../model/text.ts';
import { declareAction, defineHandler, type JobFor } from '../../handler.ts';
import { offeredChoice, optional, text } from '../../inputs.ts';
import type { Context, Source } from '../../system.ts';
import { revealHidden } from '../evidence/reveal-hidden.ts';
import { type Comparison, DIFF_LIMITS, type Diff, type FoundWork, type WorkSearch } from '../work.ts';

export const DIFF = declareAction({
  name: 'diff',
  command: 'diff',
  label: 'diff',
  help: 'Show the work behind a task, an agent, a candidate or a pull request, as a unified diff',
  example: 'diff 02-payment-api',
  target: 'subject',
  inputs: {
    pick: optional(offeredChoice('which branch, fork or snapshot to show, where there are several')),
    base: optional(text('the branch or commit to compare with (default: the one that the work came from)')),
  },
  reads: true,
  tab: 'diff',
});

const BINARY = /^Binary files (?:.* and "?b\/(.*?)"?|"?a\/(.*?)"? and \/dev\/null) differ$/gm;

/** Cuts a huge diff at the end of a line, and puts what the text does not say in the warnings. */
export function diffOutcome(summary: string, diff: Diff): Outcome {
  const warnings = [...diff.notes];
  let { text } = diff;
  if (text.length > DIFF_LIMITS.characters) {
    text = text.slice(0, text.lastIndexOf('\n', DIFF_LIMITS.characters) + 1);
    warnings.push(`The diff is too large to show whole: it is cut off after ${DIFF_LIMITS.characters / 2 ** 20} MB.`);
  }
  const visible = revealHidden(text);
  text = visible.text;
  warnings.push(...visible.notes);
  const binary = [...text.matchAll(BINARY)].map(([, changed, deleted]) => changed ?? deleted ?? '');
  if (binary.length > 0) warnings.push(`Not shown, being binary or too large: ${listSome(binary)}.`);
  if (text === '' && warnings.length === 0) warnings.push('Nothing has changed.');
  return { summary, text, warnings };
}

/** Of several likely ones none is shown unasked, because the wrong one could decide the matter. */
function choose({ certain, likely }: WorkSearch, pick: string | undefined): FoundWork | undefined {
  const all = [...certain, ...likely];
  if (pick === undefined) return certain[0] ?? (likely.length === 1 ? likely[0] : undefined);
  const picked = all.find(({ name }) => name === pick);
  if (picked) return picked;
  throw new SwarmError(
    'usage',
    `--pick is one of ${all.map(({ name }) => name).join(', ') || 'nothing here'}; not "${pick}".`,
  );
}

function notesOnChoice(search: WorkSearch, shown: FoundWork | undefined, choices: readonly FoundWork[]): string[] {
  const others = choices.filter((each) => each !== shown).map(({ name }) => name);
  const pickOne = `You can pick: ${listSome(others, 20)}.`;
  if (!shown) return [others.length > 0 ? `It is not certain which work is meant. ${pickOne}` : search.whyNone];
  return [
    ...(search.certain.includes(shown)
      ? []
      : ['It is not certain that this is the work meant: no record ties it to this one alone.']),
    ...(shown.notes ?? []),
    ...(others.length > 0 ? [`There is more. ${pickOne}`] : []),
  ];
}

function describeComparison({ base, commit, commits, uncommitted }: Comparison): string {
  const against = base === null ? commit.slice(0, 7) : `${base} at ${commit.slice(0, 7)}`;
  const rest = uncommitted.length === 0 ? 'nothing uncommitted' : `uncommitted: ${listSome(uncommitted, 3)}`;
  return `Against ${against}: ${commits === 0 ? 'no commit' : plural(commits, 'commit')}; ${rest}`;
}

export function diffHandler<Opened extends Source & { context: Context }>(behaviour: {
  offer(selection: Selection): ReadingOffer;
  find(job: JobFor<typeof DIFF>, source: Opened): WorkSearch | Promise<WorkSearch>;
}) {
  return defineHandler(DIFF, {
    offer: behaviour.offer,
    async run(job, source: Opened) {
      const search = await behaviour.find(job, source);
      const shown = choose(search, job.inputs.pick);
      const isCertain = shown !== undefined && search.certain.includes(shown);
      const choices = isCertain ? search.certain : [...search.certain, ...search.likely];
      const { diffOfWork } = await import('../evidence/diff-work.ts');
      const diff: Diff = shown
        ? await diffOfWork(shown.work, source.context.run, job.signal, job.inputs.base)
        : { text: '', notes: [] };
      const compared = diff.comparison && describeComparison(diff.comparison);
      // Standard output is the patch alone.
      if (compared) job.output(`${compared}.\n`);
      const { warnings = [], ...outcome } = diffOutcome(
        shown ? [compared, `The changes in ${shown.description}`].filter(Boolean).join('. ') : 'No diff',
        diff,
      );
      return {
        ...outcome,
        warnings: [...notesOnChoice(search, shown, choices), ...(shown ? warnings : [])],
        data: {
          certain: isCertain,
          comparison: diff.comparison ?? null,
          shown: shown?.name ?? null,
          choices: choices.map(({ name, description }) => ({ value: name, note: description })),
        },
      };
    },
  });
}
