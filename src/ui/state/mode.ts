/** The states of the input machine. Exactly one of them has the keyboard; `input/machine.ts` has the transitions. */
import type { Action, Choice, Input, Inputs, Outcome, Selection } from '../../model/action.ts';
import type { AgentRequest, RequestQuestion } from '../../model/agent-request.ts';
import type { Line } from '../text/line.ts';
import type { TextField } from './text-field.ts';

export type Mode = Browse | Filter | Search | Palette | Prompt | Pager | Waiting;

/** The panes or the detail have the keys. */
interface Browse {
  type: 'browse';
}

export const BROWSE: Browse = { type: 'browse' };

export interface Filter {
  type: 'filter';
  query: TextField;
}

/** A search in the detail's text is being typed. */
export interface Search {
  type: 'search';
  query: TextField;
  /** The line at which the search began. */
  from: number;
}

/** Something that a key asked for is on its way, such as a page of text or the user's editor. */
export interface Waiting {
  type: 'waiting';
  /** What is awaited, for the footer. */
  label: string;
}

export interface PaletteEntry {
  name: string;
  help: string;
  key: string;
  /** Why the entry does not apply now, if it does not. */
  refusal?: string;
  run(): void;
}

export interface Palette {
  type: 'palette';
  title: string;
  query: TextField;
  entries: PaletteEntry[];
  matches: PaletteEntry[];
  index: number;
}

export interface Pager {
  type: 'pager';
  title: string;
  /** Lays the text out. It is called again when the swarm or the width changes. */
  content(width: number): Line[];
  /** The first line that shows. `end` stays at the end as more text comes. */
  top: number | 'end';
  /** Fetches the page before this one. */
  loadEarlier?: () => void;
  /** What `/` does here, if anything. */
  search?: () => void;
  /** Set while the pager shows a program that is still running. */
  cancel?: () => void;
}

export type Field =
  | { kind: 'text'; input: Input; text: TextField }
  | { kind: 'choice'; input: Input; choices: Choice[]; index: number }
  | AnswersField;

/** The owner's answers to an agent's request, given one question at a time. */
export interface AnswersField {
  kind: 'answers';
  input: Input;
  questions: readonly RequestQuestion[];
  /** Those given so far, as the `answer` action takes them. */
  answers: string[];
  /** The position of the highlighted choice, or the text box. Nothing is highlighted at first. */
  cursor: number | 'text' | null;
  /** The ticked choices of a question that takes several. */
  picked: number[];
  text: TextField;
}

/** What a prompt says of one of its targets, or of several agents that ask the same thing. */
export interface PromptPart {
  /** Whom it is about. A prompt with one target and no request names that target in its title instead. */
  names: string[];
  effect: string;
  request?: AgentRequest;
  /** Long text that goes with the effect, such as what would be sent. */
  quoted?: string;
  /** The work that the action would merge. */
  diff?: LoadedEvidence;
}

/** One selection that an action is about to be done to, with the inputs that its offer filled in. */
export interface Target {
  selection: Selection;
  preset: Inputs;
  /** What a dry run gave, for an action whose prompt shows that. */
  preview?: LoadedEvidence;
}

/** What accepting a prompt will do. */
export type Operation =
  | { type: 'action'; action: Action; targets: Target[]; onDone?(outcome: Outcome): void }
  | { type: 'undo'; entries: readonly string[] }
  /** It changes only the dashboard's own notes, such as a review's comments. */
  | { type: 'note'; keep(inputs: Inputs): void };

export interface LoadedEvidence {
  subject: string;
  status: 'ready';
  /** What was read, such as the two things that a diff compares. */
  summary: string;
  text: string;
  isMarkdown: boolean;
  notes: readonly string[];
  /** The diffs that could be shown, and the one that is. */
  choices: readonly Choice[];
  shown: string | null;
  /** False for a diff that may be of other work than this row's. */
  isCertain: boolean;
}

export interface Prompt {
  type: 'prompt';
  /** Names one question put to the owner. A new stage gets a new id, and so must be drawn before it is accepted. */
  id: symbol;
  title: string;
  /** What Enter does, in a word or two. */
  verb: string;
  parts: readonly PromptPart[];
  /** Each marked row that the action does not apply to, with the reason. */
  leftOut: readonly string[];
  /** How far the text is scrolled, when it is taller than the screen. */
  top: number;
  fields: Field[];
  /** The fields as they were offered. Their values are part of what must be seen. */
  offeredFields: readonly Field[];
  /** The position of the field that has the keys. */
  field: number;
  /** `fields` is accepted with Enter, and `confirm` with `y`. */
  stage: 'fields' | 'confirm' | 'working';
  error: string | null;
  /** When a character last came that the prompt had no use for, by the store's clock. */
  strayKeyAt: number;
  operation: Operation;
}

/** Whether a prompt that asks for `y` has fields to go back to. */
export const mayEdit = ({ stage, fields }: Prompt): boolean =>
  stage === 'confirm' && fields.some(({ kind }) => kind !== 'answers');

export const onePart = (effect: string): PromptPart[] => [{ names: [], effect }];

export function newPrompt(given: Pick<Prompt, 'title' | 'parts' | 'operation'> & Partial<Prompt>): Prompt {
  const strayKeyAt = Number.NEGATIVE_INFINITY;
  const blank = {
    verb: 'do it',
    leftOut: [],
    offeredFields: given.fields ?? [],
    top: 0,
    fields: [],
    field: 0,
    stage: 'fields' as const,
    error: null,
    strayKeyAt,
  };
  return { type: 'prompt', ...blank, ...given, id: Symbol() };
}

/** Whether a text box has the keys, or had them until a moment ago. */
export const takesText = ({ type }: Mode): boolean => ['prompt', 'palette', 'filter', 'search'].includes(type);
