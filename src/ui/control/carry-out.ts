/** Does what a prompt was accepted for, through the same `perform` as the command line, and shows the result. */
import type { Action, Channel, Inputs, Outcome, Request } from '../../model/action.ts';
import { messageOf, SwarmError } from '../../model/errors.ts';
import { revisionOf } from '../../model/fingerprint.ts';
import { listSome } from '../../model/text.ts';
import { targetOf } from '../../swarm/act/select.ts';
import type { Aim, Field, Prompt } from '../state/state.ts';
import { notify } from './notices.ts';
import { OutputView, showText } from './pagers.ts';
import type { Ui } from './ui.ts';

export function inputsOf({ fields }: Prompt, preset: Inputs): Inputs {
  return { ...preset, ...Object.fromEntries(fields.map((field) => [field.input.name, valueIn(field)])) };
}

function valueIn(field: Field): Inputs[string] {
  const text = (field.kind === 'text' ? field.text.value : (field.choices[field.index]?.value ?? '')).trim();
  if (text === '') return undefined;
  if (field.input.type === 'flag') return text === 'yes';
  if (field.input.type === 'list') return text.split(/[\s,]+/);
  return field.input.type === 'number' ? Number(text) : text;
}

function requestFor({ actor }: Ui, action: Action, prompt: Prompt, aim?: Aim): Request {
  const target = aim && targetOf(action, aim.selection);
  return {
    action: action.name,
    source: aim?.selection.view.source.id ?? null,
    target: target?.ref ?? null,
    expect: target && !action.reads ? revisionOf(target) : undefined,
    inputs: inputsOf(prompt, aim?.preset ?? {}),
    actor,
    confirmed: action.confirm ? 'terminal' : undefined,
  };
}

export async function performNow({ swarm }: Ui, request: Request, channel: Channel): Promise<Outcome> {
  return (await import('../../swarm/act/perform.ts')).perform(swarm, request, channel);
}

export async function carryOut(ui: Ui, prompt: Prompt): Promise<void> {
  const { store, swarm, actor, dryRun } = ui;
  const { deed } = prompt;
  const working: Prompt = { ...prompt, stage: 'working', error: null };
  if (store.state.overlay === prompt) store.set({ overlay: working });

  const controller = new AbortController();
  const output = new OutputView(ui, prompt.title, controller, working);
  const requests =
    deed.type === 'undo'
      ? []
      : (deed.aims.length > 0 ? deed.aims : [undefined]).map((aim) => requestFor(ui, deed.action, prompt, aim));
  const steps =
    deed.type === 'undo'
      ? deed.entries.map((target) => async () => {
          const { undo } = await import('../../swarm/act/undo.ts');
          return undo(swarm, { actor, confirmed: 'terminal', target, dryRun }, output);
        })
      : requests.map((request) => () => performNow(ui, { ...request, dryRun }, output));

  const outcomes: Outcome[] = [];
  const failures: unknown[] = [];
  for (const [index, step] of steps.entries()) {
    const host = deed.type === 'action' && deed.aims[index]?.selection.view.source.host;
    if (controller.signal.aborted) break;
    await ui.work.track(step(), controller).then(
      (outcome) => outcomes.push(host ? { ...outcome, summary: `${outcome.summary} on ${host}` } : outcome),
      (error) => failures.push(error),
    );
  }
  // The owner's own change moves the selection; that is no slip.
  store.show(swarm.snapshot, swarm.views, swarm.context.now());
  if (deed.type === 'undo') {
    store.set({ undoable: [], refusedUndo: outcomes.length === 0 ? (deed.entries.at(-1) ?? null) : null });
  } else if (outcomes.length > 0 && !deed.action.reads) {
    store.set({ undoable: outcomes.flatMap(({ undoable }) => undoable ?? []), refusedUndo: null });
  }
  const isOpen = store.state.overlay === working;
  const [failure] = failures;
  const hasTyped = prompt.fields.some((field) => field.kind === 'text' && field.text.value !== '');
  output.end(failures.length > 0 ? messageOf(failure) : (outcomes[0]?.summary ?? 'Cancelled'), failures.length === 0);

  if (outcomes.length === 0 && failures.length > 0) {
    // What was typed is not lost to a refusal.
    if (isOpen && hasTyped) return store.set({ overlay: { ...prompt, stage: 'fields', error: messageOf(failure) } });
    if (isOpen) store.set({ overlay: null });
    return notify(ui, messageOf(failure), failure instanceof SwarmError && failure.code !== 'failed' ? 'warn' : 'bad');
  }
  const isBatch =
    deed.type === 'action' && (deed.aims.length > 1 || deed.action.together || store.state.marks.size === 1);
  store.set({ slidAt: 0, ...(isOpen && { overlay: null }), ...(isBatch && { marks: new Set() }) });
  const [first] = outcomes;
  if (first?.diff !== undefined)
    showText(ui, `Dry run: ${first.summary}`, { ...first, text: outcomes.map(({ diff }) => diff).join('') });
  else if (first?.text !== undefined && requests[0]) showText(ui, first.summary || prompt.title, first, requests[0]);
  else if (first?.data?.jumped && ui.swarm.context.env.SWARMTOP_POPUP) ui.shell.quit();
  else await ui.work.track(report(ui, outcomes, failures));
}

async function report(ui: Ui, outcomes: Outcome[], failures: unknown[]): Promise<void> {
  const done = listSome(
    outcomes.map(({ summary }) => summary),
    3,
  );
  const troubles = [...failures.map(messageOf), ...outcomes.flatMap(({ warnings = [] }) => warnings)];
  const say = (rest: string, isGood: boolean) =>
    notify(
      ui,
      [`${done}.`, rest, ...troubles.slice(0, 2)].filter(Boolean).join(' '),
      isGood && troubles.length === 0 ? 'good' : 'warn',
    );
  const pending = outcomes.flatMap(({ delivery }) => delivery ?? []);
  say(pending.length > 0 ? 'Telling the agent…' : '', true);
  if (pending.length === 0) return;
  const deliveries = await Promise.all(pending);
  const unheard = deliveries.find(({ told }) => !told);
  say(
    unheard ? `Not told: ${unheard.note}. The inbox has the line to give.` : `Told: ${deliveries[0]?.note}.`,
    !unheard,
  );
}
