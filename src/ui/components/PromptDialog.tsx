import { Box } from 'ink';
import { needsExplicitYes } from '../actions/offers.ts';
import { currentQuestion } from '../input/answers.ts';
import type { Hint } from '../input/hints.ts';
import { type PromptText, promptText } from '../pages/prompt-text.ts';
import type { Field, Prompt } from '../state/mode.ts';
import { visibleLines } from '../text/document.ts';
import { AnswerChoices } from './AnswerChoices.tsx';
import { useTerminalSize } from './contexts.ts';
import { hintLine } from './Footer.tsx';
import { Label, StyledLines } from './Label.tsx';
import { Pane, plainTitle } from './Pane.tsx';
import { Cell, columnWidth, Row } from './Row.tsx';
import { TextBox } from './TextBox.tsx';

/** Says what an action will do, and takes its inputs. It sits at the bottom, so that the evidence stays in view. */
export function PromptDialog({ prompt }: { prompt: Prompt }) {
  const size = useTerminalSize();
  const text = promptText(prompt, size);
  const { effect, error, fields, isSpacious } = text;
  const hiddenLines = effect.document.length - effect.rows;
  return (
    <Pane width={size.width} title={plainTitle(prompt.title)} focused note={hintLine(promptHints(prompt, text))}>
      <Box flexDirection="column" paddingX={1} rowGap={isSpacious ? 1 : 0}>
        {effect.document.length > 0 && (
          <Box flexDirection="column">
            <StyledLines lines={visibleLines(effect)} />
            {hiddenLines > 0 && (
              <Label tone="warn">{`${effect.top + effect.rows} of ${effect.document.length} lines. PageDown, PageUp`}</Label>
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

/** The field that has the keys gets the spare lines, and the others one each. */
function Fields({ prompt, text: { fields, fieldRows, width } }: { prompt: Prompt; text: PromptText }) {
  const labelWidth = Math.max(...fields.map(({ input }) => input.name.length)) + 2;
  const first = Math.max(0, prompt.field - fieldRows + 1);
  const shown = fields.slice(first, first + fieldRows);
  return (
    <Box flexDirection="column">
      {shown.map((field) => {
        const focused = field === fields[prompt.field] && prompt.stage === 'fields';
        const rows = focused ? fieldRows - shown.length + 1 : 1;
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
  const top = Math.max(0, field.index - rows + 1);
  return (
    <Box flexDirection="column">
      {field.choices.slice(top, top + rows).map(({ value, note }, offset) => (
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

function promptHints(prompt: Prompt, { width, mustReadOn }: PromptText): Hint[] {
  const { stage, fields, operation } = prompt;
  if (stage === 'working')
    return [
      { key: '', label: 'working…' },
      { key: 'Ctrl-c', label: 'cancel' },
    ];
  if (stage === 'confirm') return [{ key: 'y', label: 'yes' }, CANCEL];
  const field = fields[prompt.field];
  if (mustReadOn) return [{ key: field ? 'PageDown' : 'Enter', label: 'read on' }, CANCEL];
  if (field?.kind === 'answers') return [...answerHints(field).slice(0, width >= 60 ? undefined : 1), CANCEL];
  const extras: Hint[] = [];
  if (field?.kind === 'choice') extras.push({ key: '↑↓', label: 'choose' });
  if (field?.input.type === 'long') extras.push({ key: 'Ctrl-j', label: 'new line' });
  if (fields.length > 1) extras.push({ key: 'Tab', label: 'next' });
  return [
    { key: 'Enter', label: needsExplicitYes(operation) ? 'go on' : prompt.verb },
    ...(width >= 60 ? extras : []),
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
