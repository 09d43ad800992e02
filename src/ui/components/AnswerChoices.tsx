import { Box } from 'ink';
import { currentQuestion } from '../pages/prompt-text.ts';
import type { AnswersField } from '../state/mode.ts';
import { type Line, span } from '../text/line.ts';
import { choiceLines } from '../text/requests.ts';
import { Label, StyledLines } from './Label.tsx';
import { TextBox } from './TextBox.tsx';

/** The numbered choices of an agent's question and, where it takes one, a box for free text. */
export function AnswerChoices({ field, width, rows }: { field: AnswersField; width: number; rows: number }) {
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
