/** The dialog that asks before an action runs, with the choices of a question. */
import { Box } from 'ink';
import { needsExplicitYes } from '../actions/offers.ts';
import type { Hint } from '../input/hints.ts';
import {
  afterDrawing,
  currentQuestion,
  labelWidthOf,
  linesWanted,
  type PromptText,
  promptText,
} from '../pages/prompt-text.ts';
import { type AnswersField, type Field, mayEdit, type Prompt } from '../state/mode.ts';
import type { DrawnPrompt } from '../state/store.ts';
import { visibleLines } from '../text/document.ts';
import { type Line, span } from '../text/line.ts';
import { choiceLines } from '../text/requests.ts';
import { useTerminalSize } from './contexts.ts';
import { hintLine } from './Footer.tsx';
import { Label, StyledLines } from './Label.tsx';
import { Pane, plainTitle } from './Pane.tsx';
import { Cell, columnWidth, Row } from './Row.tsx';
import { TextBox } from './TextBox.tsx';

/** The numbered choices of an agent's question and, where it takes one, a box for free text. */
function AnswerChoices({ field, width, rows }: { field: AnswersField; width: number; rows: number }) {
  const question = currentQuestion(field);
  if (!question) return null;
  const { cursor } = field;
  const choices = choiceLines(question, field, width);
  const room = Math.max(1, rows - (question.freeText ? 1 : 0));
  const shownChoices = windowOf(choices, typeof cursor === 'number' ? cursor : 0, room);
  return (
    <Box flexDirection="column">
      <StyledLines lines={shownChoices} />
      {question.freeText && (
        <Box>
          <Label bold tone="focus">
            {cursor === 'text' ? '>  ' : '   '}
          </Label>
          <TextBox
            field={field.text}
            width={width - 3}
            rows={room - shownChoices.length + 1}
            focused={cursor === 'text'}
            hint="type your own answer"
          />
        </Box>
      )}
    </Box>
  );
}

/** The choices that fit, from the one under the cursor if not all do. */
function windowOf(choices: Line[][], cursor: number, rows: number): Line[] {
  const all = choices.flat();
  if (all.length <= rows) return all;
  const start = Math.min(choices.slice(0, cursor).flat().length, all.length - rows + 1);
  return [...all.slice(start, start + rows - 1), [span(`   ↑↓ for all ${choices.length} choices`, 'warn')]];
}

/** Says what an action will do, and takes its inputs. It sits at the bottom, so that the evidence stays in view. */
export function PromptDialog({ prompt, drawn }: { prompt: Prompt; drawn: DrawnPrompt | null }) {
  const size = useTerminalSize();
  const text = promptText(prompt, size);
  const { body, error, fields, isSpacious } = text;
  const { length } = body.document;
  const isAllDrawn = (afterDrawing(drawn, prompt, size)?.lines ?? 0) >= length;
  return (
    <Pane
      width={size.width}
      title={plainTitle(prompt.title)}
      focused
      note={hintLine(promptHints(prompt, text.width, isAllDrawn))}
    >
      <Box flexDirection="column" paddingX={1} rowGap={isSpacious ? 1 : 0}>
        {length > 0 && (
          <Box flexDirection="column">
            <StyledLines lines={visibleLines(body)} first={body.top} />
            {length > body.rows && (
              <Label tone="warn">{`${body.top + body.rows} of ${length} lines. PageDown, PageUp`}</Label>
            )}
          </Box>
        )}
        {fields.length > 0 && <Fields prompt={prompt} text={text} />}
        {error.length > 0 && (
          <Box flexDirection="column">
            <StyledLines lines={error} />
          </Box>
        )}
      </Box>
    </Pane>
  );
}

/** The field that has the keys gets the spare lines. The others get their whole text if all of it fits, or else a line. */
function Fields({ prompt, text: { fields, fieldRows, width } }: { prompt: Prompt; text: PromptText }) {
  const labelWidth = labelWidthOf(fields);
  const first = Math.max(0, prompt.field - fieldRows + 1);
  const shown = fields.slice(first, first + fieldRows);
  const wholeRows = (field: Field) => (field.kind === 'text' ? linesWanted(field, width - labelWidth, width) : 1);
  const rowsIn = (rowsOf: (field: Field) => number) => shown.reduce((sum, field) => sum + rowsOf(field), 0);
  const restingRows = rowsIn(wholeRows) <= fieldRows ? wholeRows : () => 1;
  return (
    <Box flexDirection="column">
      {shown.map((field) => {
        const focused = field === fields[prompt.field] && prompt.stage === 'fields';
        const rows = restingRows(field) + (focused ? fieldRows - rowsIn(restingRows) : 0);
        if (field.kind === 'answers')
          return <AnswerChoices key={field.input.name} {...{ field, width, rows: fieldRows }} />;
        return (
          <Box key={field.input.name}>
            <Box width={labelWidth} flexShrink={0}>
              <Label bold={focused} tone={focused ? 'focus' : 'muted'}>
                {field.input.name}
              </Label>
            </Box>
            <FieldValue {...{ field, rows, focused }} width={width - labelWidth} />
          </Box>
        );
      })}
    </Box>
  );
}

const MOST_CHOICES = 12;

interface FieldValueProps {
  field: Exclude<Field, { kind: 'answers' }>;
  width: number;
  rows: number;
  focused: boolean;
}

function FieldValue({ field, width, rows, focused }: FieldValueProps) {
  const { help, required } = field.input;
  if (field.kind === 'text') {
    return <TextBox {...{ width, rows, focused }} field={field.text} hint={required ? help : `${help} (optional)`} />;
  }
  const nameWidth = Math.max(
    1,
    columnWidth(field.choices, ({ value }) => value, width / 2),
  );
  const listed = Math.min(rows, MOST_CHOICES);
  const top = Math.max(0, field.index - listed + 1);
  return (
    <Box flexDirection="column">
      {field.choices.slice(top, top + listed).map(({ value, note }, offset) => (
        <Row key={value} width={width} selected={focused && top + offset === field.index}>
          <Cell width={nameWidth + 1}>{value || '-'}</Cell>
          <Cell width="fill" tone="muted">
            {note}
          </Cell>
        </Row>
      ))}
    </Box>
  );
}

const CANCEL: Hint = { key: 'Esc', label: 'cancel' };

function promptHints(prompt: Prompt, width: number, isAllDrawn: boolean): Hint[] {
  const { stage, fields } = prompt;
  if (stage === 'working')
    return [
      { key: '', label: 'working…' },
      { key: 'Ctrl-c', label: 'cancel' },
    ];
  if (!isAllDrawn) return [{ key: 'Enter', label: 'read on' }, CANCEL];
  if (stage === 'confirm')
    return [
      { key: 'y', label: 'yes' },
      ...(mayEdit(prompt) && width >= 44 ? [{ key: 'Tab', label: 'edit' }] : []),
      CANCEL,
    ];
  const field = fields[prompt.field];
  if (field?.kind === 'answers') return [...answerHints(field).slice(0, width >= 60 ? undefined : 1), CANCEL];
  const extras: Hint[] = [];
  if (field?.kind === 'choice') extras.push({ key: '↑↓', label: 'choose' });
  if (field?.input.type === 'long')
    extras.push({ key: 'Ctrl-j', label: 'new line' }, { key: 'Ctrl-g', label: 'editor' });
  if (fields.length > 1) extras.push({ key: 'Tab', label: 'next' });
  return [
    { key: 'Enter', label: needsExplicitYes(prompt) ? 'go on' : prompt.verb },
    ...extras.slice(width >= 76 ? 0 : -1, width >= 44 ? undefined : 0),
    CANCEL,
  ];
}

function answerHints(field: Extract<Field, { kind: 'answers' }>): Hint[] {
  const { choices = [], multiple, freeText } = currentQuestion(field) ?? {};
  const send = { key: 'Enter', label: 'answer' };
  if (field.cursor === 'text') return choices.length > 0 ? [send, { key: '↑', label: 'choices' }] : [send];
  const digits = { key: `1-${Math.min(9, choices.length)}`, label: multiple ? 'tick' : 'pick' };
  return [digits, ...(field.cursor === null ? [] : [send]), ...(freeText ? [{ key: 'Tab', label: 'type' }] : [])];
}
