import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import { decodeLoosely } from './encoding.ts';
import type { WriteStep } from './steps.ts';
import { readPage } from './tail.ts';

const textOf = (bytes: Buffer | null) => (bytes ? decodeLoosely(bytes) : '');

/** What `--dry-run` shows: a unified diff. */
export function diffOf(steps: readonly WriteStep[]): string {
  return steps
    .map((step) => {
      if (step.op === 'hold') return '';
      if (step.op === 'append') {
        const lines = decodeLoosely(step.bytes, readPage(step.path, 0)?.encoding.charset)
          .replace(/\r?\n$/, '')
          .split(/\r?\n/);
        return `--- ${step.path}\n+++ ${step.path}\n@@ appended @@\n${lines.map((line) => `+${line}\n`).join('')}`;
      }
      const patch = structuredPatch('', '', textOf(step.before), textOf(step.after), '', '', { context: 2 });
      const name = (bytes: Buffer | null) => (bytes ? step.path : '/dev/null');
      return `--- ${name(step.before)}\n+++ ${name(step.after)}\n${formatPatch(patch, OMIT_HEADERS)}`;
    })
    .join('');
}
