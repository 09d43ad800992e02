import { type Line, span } from './line.ts';

/** Full only when everything is done, and empty only when nothing is. */
export function bar(done: number, total: number, width: number): Line {
  const share = total === 0 ? 0 : (done / total) * width;
  const filled = done > 0 && done < total ? Math.min(width - 1, Math.max(1, Math.round(share))) : share;
  return [span('█'.repeat(filled), 'good'), span('░'.repeat(width - filled), 'border')];
}

const LEVELS = '▁▂▃▄▅▆▇█';

export function sparkline(counts: readonly number[]): Line {
  const most = Math.max(1, ...counts);
  return [span(counts.map((count) => LEVELS[Math.ceil((count / most) * (LEVELS.length - 1))]).join(''), 'accent')];
}
