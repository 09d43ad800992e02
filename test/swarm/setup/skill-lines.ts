import { SKILL } from '../../../src/cli/skill-text.ts';

/** The command lines of each code block in one section of the skill. */
export function skillBlocks(heading) {
  const section = SKILL.split(/^## /m).find((text) => text.startsWith(`${heading}\n`));
  return [...section.matchAll(/```sh\n(.*?)\n```/gs)].map(([, block]) => block.split('\n'));
}
