/**
 * Runs the real agent programs against a scripted model, in a private tmux server with a cleared
 * environment and a scratch HOME.
 *
 *     const machine = aMachine();
 *     const claude = await machine.start('claude');
 *     await claude.prompt('Make a file', run('touch made.txt'), say('I made it.'));
 *     await claude.asksToRun();
 *     await claude.choose('1');
 *     await claude.pane.shows('I made it.');
 *     expect(claude.has('made.txt')).toBe(true);
 */
export { aMachine } from './machine.ts';
export type { ProgramName } from './programs.ts';
export * from './turns.ts';
