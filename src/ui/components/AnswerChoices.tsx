import { Box } from 'ink';
import { currentQuestion } from '../input/answers.ts';
import { shorten } from '../pages/prompt-text.ts';
import type { AnswersField } from '../state/mode.ts';
import { bold, type Line, muted, span, wrap, wrapWithHangingIndent } from '../text/line.ts';
import { choiceLine } from '../text/requests.ts';
import { Label, StyledLines } from './Label.tsx';
import { TextBox } from './TextBox.tsx';

/** One question of an agent's request, with its numbered choices and, where it takes one, a box for free text. */
export function AnswerChoices({ field, width, rows }: { field: AnswersField; width: number; rows: number }) {
  const question = currentQuestion(field);
  if (!question) return null;
  const { questions, answers, cursor, picked } = field;
  const number = Math.min(answers.length + 1, questions.length);
  const heading =
    questions.length > 1 ? wrap([muted(`${number} of ${questions.length}  `), bold(question.text)], width) : [];
  const shownHeading = shorten(heading, Math.floor(rows / 3), width);

  const choices = question.choices.map((choice, index) => {
    const tick = picked.includes(index) ? '[x] ' : '[ ] ';
    const lead = [
      bold(index === cursor ? '>' : ' ', 'focus'),
      bold(`${index + 1} `, 'accent'),
      span(question.multiple ? tick : ''),
    ];
    return wrapWithHangingIndent(lead, choiceLine(choice), width);
  });
  const room = Math.max(1, rows - shownHeading.length - (question.freeText ? 1 : 0));
  const shownChoices = windowOf(choices, typeof cursor === 'number' ? cursor : 0, room);
  return (
    <Box flexDirection="column">
      <StyledLines lines={[...shownHeading, ...shownChoices]} />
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
