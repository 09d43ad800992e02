/** What `swarmtop ask` needs to put a question and wait for its answer. */
export { checkOptions } from '../../sources/ask/options.ts';
export { type Question, questionsFolder, type Reply } from '../../sources/ask/question.ts';
export { waitForAnswer } from '../../sources/shared/requests/pending-wait.ts';
