/** Gemini CLI's screens. A dialog is the last frame on the screen, and takes the place of the input box. */
import {
  answerRow,
  commandSummary,
  type Dialog,
  type DialogRow,
  headline,
  menuDialog,
  permissionRow,
  questionDialog,
  requestTypeFromWords,
  reviewDialog,
} from '../screen/dialog.ts';
import { blockText, joinWrapped, unframe } from '../screen/lines.ts';
import { findDialogMenu, type Menu, numberButton } from '../screen/menu.ts';
import type { Screen } from '../screen/screen.ts';
import { readArguments } from './arguments.ts';
import type { AgentProgram, PromptBox } from './program.ts';

const OWN_ANSWER = 'Enter a custom value';
const HIDDEN_LINES = /^\.\.\. .*\bhidden\b/;
const SCROLL_ARROW = /^[▲▼]$/;
const PLAN_FEEDBACK = 'Type your feedback...';
const HINT_BELOW = /^\s*(press |ctrl\+|esc |enter )/i;
const MOST_STATUS_LINES = 3;

const PLACEHOLDER = /^ [>*] {3}(Type your|Press '(Esc|i)' for \w+ mode)/;
/** The rule that opens the input area is this near the box, with the mode's lines and the box's own edge between. */
const MOST_LINES_TO_RULE = 6;

/** The box is a shaded band, a frame, or between two rules where there is no colour. The minimal view has the box alone. */
function findPromptBox(screen: Screen): PromptBox | null {
  const { lines } = screen;
  const first = lines.findLastIndex((line) => /^│? [>*!]( |$)/.test(line));
  const below = lines.slice(first).map((line) => (line.startsWith('│') ? ` ${unframe(line)}` : line));
  const rule = lines.findIndex(
    (line, index) => index < first && index >= first - MOST_LINES_TO_RULE && line.startsWith('───'),
  );
  const end = below.findIndex((line, index) => index > 0 && !/^( {3}|$)/.test(line));
  // Anything else at the left edge was printed after the program ended.
  const fits = rule === -1 ? /^( {3}|▀|$)/ : /^([ ▄▀╭╰─]|$)/;
  if (first === -1 || !below.slice(1).every((line) => fits.test(line))) return findSpokenBox(screen);
  const isEmpty = PLACEHOLDER.test(below[0] ?? '');
  const above = lines.slice(
    0,
    rule === -1 ? lines.findLastIndex((line, index) => index < first && /^[^▄]/.test(line)) + 1 : rule,
  );
  // The spinner and the hint about shortcuts share the lines just above.
  const gap = above.lastIndexOf('');
  const hasStatus = rule === -1 ? /press tab twice|\(esc to cancel/.test(above.at(-1) ?? '') : true;
  const transcriptEnd = hasStatus && above.length - gap <= MOST_STATUS_LINES ? gap : above.length;
  return {
    isShell: below[0]?.startsWith(' !') ?? false,
    state: isEmpty ? 'empty' : 'typed',
    text: isEmpty ? '' : joinWrapped(below.slice(0, end === -1 ? undefined : end)).slice(2),
    above: above.slice(0, transcriptEnd),
    status: above.slice(Math.max(transcriptEnd, 0)),
  };
}

/** In the layout for screen readers nothing has a frame or an indent, and this footer ends the conversation. */
const SPOKEN_FOOTER = /^(You are currently in screen reader|workspace \(\/directory\)$)/;

function findSpokenBox({ lines, title }: Screen): PromptBox | null {
  const footer = lines.findIndex((line) => SPOKEN_FOOTER.test(line));
  const first = lines.findLastIndex((line) => /^[>*!] {2}/.test(line));
  const text = joinWrapped(lines.slice(first)).slice(2);
  const isEmpty = /^[>*] {4}Type your/.test(lines[first] ?? '');
  // Only the title, which it clears as it ends, tells more lines of a draft from a shell's.
  if (footer === -1 || first < footer || (first < lines.length - 1 && (isEmpty || !/^[◇✦]/.test(title)))) return null;
  const asUsual = (line: string) => `  ${line}`.replace(/^ {2}User: /, ' >').replace(/^ {2}Model: /, '✦');
  return {
    isShell: lines[first]?.startsWith('!') ?? false,
    state: isEmpty ? 'empty' : 'typed',
    text: isEmpty ? '' : text,
    above: lines.slice(0, footer).map(asUsual),
    status: lines.slice(footer, first),
  };
}

/** A command's own lines can look like the start of this dialog, so its text is never known to be whole. */
function findSpokenDialog({ lines, title }: Screen): Dialog | null {
  const marked = lines.map((line) => (/^\(checked\) \d+\. /.test(line) ? line.replace('(checked)', '●') : `  ${line}`));
  const menu = title.startsWith('✋') && marked.some((line) => line.startsWith('●')) ? findDialogMenu(marked) : null;
  const question = lines[(menu?.top ?? 0) - 1] ?? '';
  if (!menu || !/^(Allow execution of|Apply this change)/.test(question)) return null;
  const start = lines.findIndex((line, index) => index < menu.top && /^\? [A-Z]/.test(line));
  const content = lines.slice(start + 1, menu.top - 1).map((line) => `│ ${line} │`);
  return readPermission([lines[start] ?? '', ...content, '╰─', question], menu, true);
}

/** The inside of the frame that ends the screen. */
function lastFrame({ lines }: Screen): { inside: string[]; isWhole: boolean } | null {
  const bottom = lines.findLastIndex((line) => /^ ?╰/.test(line));
  const below = lines.slice(bottom + 1).filter(Boolean);
  if (bottom === -1 || !below.every((line) => HINT_BELOW.test(line))) return null;
  const top = lines.findLastIndex((line, index) => index < bottom && !/^ ?│/.test(line));
  return { inside: lines.slice(top + 1, bottom).map(unframe), isWhole: /^ ?╭/.test(lines[top] ?? '') };
}

function findDialog(screen: Screen): Dialog | null {
  const frame = lastFrame(screen);
  if (!frame) return findSpokenDialog(screen);
  const scrolls = frame.inside.some((line) => SCROLL_ARROW.test(line));
  const lines = numberButton(
    frame.inside.filter((line) => !SCROLL_ARROW.test(line) && !/^ {3,4}Finish selection$/.test(line)),
    ['Done'],
  );
  const menu = findDialogMenu(lines);
  if (lines[0] === 'Answer Questions') return readQuestion(lines.slice(1), menu, scrolls);
  if (!menu || menu.rows[0]?.number === null) return null;
  if (menu.rows[1]?.text === 'Yes, manually accept edits')
    return readPlan(lines.slice(0, menu.top), menu, frame.isWhole);
  return readPermission(lines.slice(0, menu.top), menu, !frame.isWhole || scrolls);
}

function readPlan(body: readonly string[], menu: Menu, isWhole: boolean): Dialog {
  const feedback = menu.rows.at(-1);
  const rows = menu.rows.map((row): DialogRow => {
    if (row !== feedback) return permissionRow(row, row.text, joinWrapped(row.below));
    return { ...permissionRow(row, 'No, with feedback'), effect: 'deny', keys: '\x1b', opensField: 'cursor' };
  });
  const text = blockText(body.slice(isWhole ? 1 : 0));
  const partial = !isWhole || body.some((line) => HIDDEN_LINES.test(line));
  const summary = `Plan: ${text.split('\n', 1)[0]}`;
  const typed = feedback?.marked ? joinWrapped([feedback.text, ...feedback.below]).replace(PLAN_FEEDBACK, '') : null;
  return { ...menuDialog('gemini-plan', { type: 'plan', summary, text, partial }, rows), field: typed };
}

function readPermission(body: readonly string[], menu: Menu, isCutOff: boolean): Dialog {
  const rows = menu.rows.map((row) => permissionRow(row));
  const framed = body.filter((line) => line.startsWith('│')).map(unframe);
  // The heading repeats the command, and only its end is left when the dialog is taller than the pane.
  const top = body.findIndex((line) => /^[╭│]/.test(line));
  const shown = body.filter((line, index) => (index >= top || line.startsWith('? ')) && !/^[╭╰]─/.test(line));
  const text = blockText(
    shown.map((line) => (line.startsWith('│') ? unframe(line) : line.replace(/^\? +| {2,}/g, ' ').trim())),
  );
  // In a very low pane the frame around the command is drawn with nothing in it.
  const isFrameEmpty = top !== -1 && framed.length === 0;
  const partial = isCutOff || isFrameEmpty || framed.some((line) => HIDDEN_LINES.test(line));
  const question = joinWrapped(body.slice(body.findLastIndex((line) => line.startsWith('╰')) + 1));
  if (question.startsWith('Allow execution of') && framed.length > 0) {
    return menuDialog(
      'gemini-command',
      {
        type: 'command',
        summary: commandSummary(framed.join('\n').replace(/^\.\.\. .*\bhidden\b.*\n/, '… ')),
        text,
        partial,
      },
      rows,
    );
  }
  if (question.startsWith('Apply this change?')) {
    const file = /^\? +\S+ +(?:Writing to )?(.*?)(?::| {2}|$)/.exec(body[0] ?? '')?.[1] ?? 'a file';
    return menuDialog('gemini-edit', { type: 'edit', summary: `Edit ${file}`, text, partial }, rows);
  }
  const type = requestTypeFromWords(text);
  const summary = body.find((line) => line.startsWith('? '))?.slice(2) ?? headline(text);
  return menuDialog('gemini-menu', { type, summary, text, partial }, rows);
}

/** `lines` and the menu's line numbers differ by the title that was taken off. */
function readQuestion(lines: readonly string[], menu: Menu | null, scrolls: boolean): Dialog | null {
  const tabLine = lines.findIndex((line) => line.startsWith('← '));
  const tabs = [...(lines[tabLine] ?? '').matchAll(/([□✓]) (.*?) │/g)];
  const open = tabs.filter(([, mark]) => mark === '□').map(([, , name = '']) => name);
  const formId = tabs.map(([, , name]) => name).join('\n');
  const hints = lines.findLastIndex((line) => line.startsWith('Enter to '));
  const body = lines.slice(tabLine + 1, menu ? menu.top - 1 : hints);
  const page = { later: open.slice(1), formId, freeText: true };
  if (menu) {
    const text = joinWrapped(body.filter((line) => line !== '(Select all that apply)'));
    const { rows, field } = answerRows(menu, scrolls);
    return { ...questionDialog('gemini-question', { ...page, text, rows, partial: scrolls }), field };
  }
  if (body.find(Boolean) === 'Review your answers:') {
    const row = { number: null, marked: false, role: 'choice', effect: 'other' } as const;
    const rows = [
      { ...row, label: 'Submit answers', keys: '\r' },
      { ...row, label: 'Cancel', keys: '\x1b' },
    ];
    return reviewDialog('gemini-review', blockText(body), rows, { id: formId, open: open.length });
  }
  const input = body.findLastIndex((line) => /^>( |$)/.test(line));
  if (input === -1) return null;
  const typed = joinWrapped(body.slice(input)).slice(2);
  const dialog = questionDialog('gemini-question', { ...page, text: joinWrapped(body.slice(0, input)), rows: [] });
  return { ...dialog, field: typed === 'Enter your response' ? '' : typed };
}

function answerRows(menu: Menu, scrolls: boolean): { rows: DialogRow[]; field: string | null } {
  const rows = menu.rows.map((row) => answerRow(row));
  const last = rows.at(-1);
  const button =
    last?.label === 'Done' && last.ticked === undefined && rows[0]?.ticked !== undefined ? last : undefined;
  const lastAnswer = rows.at(button ? -2 : -1);
  const isLast = !scrolls || button !== undefined || (lastAnswer?.marked && !lastAnswer.description);
  const own = rows.find((row) => row.label === OWN_ANSWER) ?? (isLast ? lastAnswer : undefined);
  if (button) button.role = 'button';
  if (own) own.role = 'field';
  if (!own?.marked) return { rows, field: null };
  return { rows, field: own.label === OWN_ANSWER ? '' : joinWrapped([own.label, own.description ?? '']) };
}

export const gemini: AgentProgram = {
  name: 'gemini',
  commands: ['gemini'],
  path: /\/@google\/gemini-cli\/(bundle|dist)\/\w+\.js$/,
  readArguments(args) {
    const { subcommand, values } = readArguments(args, ['prompt,p', 'prompt-interactive,i', 'model,m', 'resume,r']);
    return { isNoAgent: /^(extensions|hooks|mcp|skills)$/.test(subcommand), isOneShot: 'prompt' in values };
  },
  choose: 'digit',
  settleMs: 250,
  launch: {
    prompt: (text) => [`--prompt-interactive=${text}`],
    newSession: (id) => ['--session-id', id],
    resume: (id) => ['--resume', id],
  },
  screens: {
    from: 'layout',
    findDialog,
    findPromptBox,
    working: /^ [\u2800-\u28ff] |\(esc to cancel|Retrying in/,
    retrying: /(?<reason>Cooling down)\.* Retrying in (?<wait>[\dhms ]+)(\(Attempt (?<attempt>\d+))?/,
    workingTitle: /^[✦⏲]/,
    askingTitle: /^✋/,
    queueKey: '\t',
    transcript: {
      entryStart: /^\S|^ [>▝]|^ Press Ctrl\+/,
      aside: /^(ℹ This request failed|⚠| Press Ctrl\+)/,
      reply: /^✦ /,
      error: /^✕ /,
    },
  },
};
