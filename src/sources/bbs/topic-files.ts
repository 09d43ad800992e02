/** The topic files beside the board. Nothing here reaches outside its folder. */
import { lstatSync, realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import { errnoOf } from '../../model/errors.ts';
import { BOARD_FOLDER, BOARD_NAMES } from './rules.ts';

const isBoardName = (name: string): boolean => BOARD_NAMES.some((board) => board === name.toLowerCase());

/** What an archive may delete: Markdown files of the folder's own, and no links. */
export function isTopic(folder: string, name: string): boolean {
  if (!/^[^./][^/]*\.md$/i.test(name) || isBoardName(name) || name.toLowerCase() === 'readme.md') return false;
  return tryStat(join(folder, name), lstatSync)?.isFile() ?? false;
}

type TopicFile = { is: 'file'; path: string } | { is: 'missing' | 'outside' | 'prose' };

/** What a `detail` value names. It may be a Markdown link, have an anchor, or be no path at all. */
export function findDetail(folder: string, detail: string): TopicFile {
  const linked = /\]\(([^()]+)\)$/.exec(detail.slice(-1024))?.[1] ?? detail;
  const written = linked
    .replace(/^["'`]|["'`]$/g, '')
    .replaceAll('\\', '/')
    .replace(/^\.\//, '')
    .replace(/(\.md)[#\s（].*$/is, '$1');
  if (!/\.\w{1,8}$/.test(written) && !/^[^\s]*\//.test(written)) return { is: 'prose' };
  const prefix = [`${BOARD_FOLDER}/`, `${folder}/`].find((start) => written.startsWith(start));
  if (!prefix && written.includes('/')) return { is: 'outside' };
  const path = join(folder, written.slice(prefix?.length ?? 0));
  if (!path.startsWith(folder + sep)) return { is: 'outside' };
  try {
    const real = realpathSync(path);
    if (!real.startsWith(folder + sep)) return { is: 'outside' };
    return isBoardName(real.slice(folder.length + 1)) ? { is: 'prose' } : { is: 'file', path: real };
  } catch (error) {
    // The reader names the cause, and keeps what it last read.
    if (errnoOf(error) === 'EACCES') return { is: 'file', path };
    return { is: prefix ? 'missing' : 'prose' };
  }
}
