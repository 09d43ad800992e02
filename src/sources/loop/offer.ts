import { type Choice, type Offer, type Selection, textInput } from '../../model/action.ts';
import type { Task } from '../../model/snapshot.ts';
import { isFinished } from '../../model/vocabulary.ts';
import { TEAM_KEYS } from './config/config.ts';
import { CONFIG_FILE } from './paths.ts';
import { describeDirect } from './rules/authority/verdict.ts';
import { hashes } from './rules/board.ts';
import { isMove, type Move, obstacleTo } from './rules/moves.ts';
import { type Details, detailsOf, factOf, isPullTask } from './view/details.ts';

export function offer(action: string, selection: Selection): Offer {
  if (action === 'setup') return { effect: 'Create whatever is missing of the labels and the coordination issue.' };
  const details = detailsOf(selection.view);
  // A command goes on to its plan, which names the file's fault and exits as a failure.
  if (!details) return selection.inputs ? { effect: `Run ${action}.` } : { refusal: `${CONFIG_FILE} cannot be read.` };
  if (!isMove(action)) return offerOnSource(action, selection, details);
  const { task } = selection;
  if (!task) return { refusal: 'Select an issue or a pull request first.' };
  const refusal = obstacleTo(action, task.id, isPullTask(task), task.nativeStatus ?? 'unknown');
  return refusal ? { refusal } : offerOnTask(action, task, selection, details);
}

/** The least busy first. */
function teamChoices({ view }: Selection, { teams, wipLimit }: Details): Choice[] {
  const load = (key: string) =>
    view.tasks.filter((task) => task.agent === key && task.nativeStatus === 'in-progress').length;
  return TEAM_KEYS.toSorted((one, other) => load(one) - load(other)).map((key) => ({
    value: key,
    note: `${teams[key]}, WIP ${load(key)}/${wipLimit}`,
  }));
}

function offerOnTask(move: Move, task: Task, selection: Selection, details: Details): Offer {
  const it = `#${task.id}`;
  const teams = teamChoices(selection, details);
  const routed = factOf(task, 'Routed') ?? '';
  const routes = [details.teams.a, details.teams.b];
  const isRouted = ({ value }: Choice) => [routes[value === 'a' ? 0 : 1], routes.join(' or ')].includes(routed);
  switch (move) {
    case 'claim':
      if (details.resumed && !details.resumed.includes(Number(task.id))) return { refusal: 'The loop is paused.' };
      return {
        effect: `Claim ${it} for a team, with a comment in its name.`,
        choices: { agent: teams.filter(isRouted) },
      };
    case 'promote': {
      const team = [
        { value: '', note: `as routed: ${routed}` },
        { value: 'any', note: 'whoever claims first' },
        ...teams,
      ];
      return { effect: `Make ${it} ready. That allows work on it, not a merge.`, choices: { team } };
    }
    case 'swap': {
      const others = teams.filter((team) =>
        task.agent ? team.value !== task.agent : routed !== details.teams[team.value === 'a' ? 'a' : 'b'],
      );
      return { effect: `Route ${it} to the other team. Claimed work goes back to ready.`, choices: { agent: others } };
    }
    case 'decide':
      return {
        effect: `Post your decision on ${it} as "Owner:", and clear needs-owner.`,
        preset: { asked: details.asked[task.id] },
      };
    case 'complete':
      return { effect: `Close ${it} and drop its state labels.` };
    case 'fail':
      return { effect: `Label ${it} blocked, with your reason as a comment.` };
    case 'retry':
      return {
        effect: `Make ${it} ${isPullTask(task) ? 'open for review' : 'ready'} again, with an "Owner:" comment.`,
      };
    case 'skip':
      return { effect: `Move ${it} to the backlog.` };
    case 'unblock':
      return { effect: `Take the blocked label off ${it}; whoever had it goes on.` };
    case 'review':
      return {
        effect: withEvidence(`Approve the current head of ${it} and label it ready-for-owner.`, details, [
          Number(task.id),
        ]),
        preset: { head: details.evidence?.[task.id]?.head },
      };
  }
}

function offerOnSource(action: string, selection: Selection, details: Details): Offer {
  const { branch, frozen, held, resumed, gateCommand } = details;
  const chosen = selection.marked?.length ? selection.marked : selection.task ? [selection.task] : [];
  const open = chosen.filter(({ status }) => !isFinished(status));
  const noGate = { refusal: `${CONFIG_FILE} has no gate_command.` };
  switch (action) {
    case 'train': {
      const waiting = selection.view.tasks.filter((task) => task.nativeStatus === 'ready-for-owner');
      const stray = selection.marked?.find((task) => !isPullTask(task) || isFinished(task.status));
      const prs = (open.some(isPullTask) ? open : waiting).filter(isPullTask).map(({ id }) => id);
      if (stray) return { refusal: `#${stray.id} is marked, but is not an open pull request.` };
      if (resumed?.length === 0) return { refusal: 'The loop is paused.' };
      if (prs.length === 0) return { refusal: 'Mark the reviewed pull requests first.' };
      if (!gateCommand) return noGate;
      return { effect: `Merge these onto ${branch} in a temporary worktree and run: ${gateCommand}`, preset: { prs } };
    }
    case 'merge':
    case 'deploy':
      // A command's plan reads the forge again and gives the fuller reason.
      if (!selection.inputs && resumed?.length === 0) return { refusal: 'The loop is paused.' };
      if (!selection.inputs && frozen.length > 0) return { refusal: `There is a freeze (${hashes(frozen)}).` };
      return action === 'merge' ? offerMerge(selection, details) : offerDeploy(selection, details);
    case 'grant':
      return offerGrant(selection, details, chosen);
    case 'confirm':
      return offerConfirm(selection, details);
    case 'revoke':
      return { effect: 'Take back the grants and decisions for these pull requests; with none named, all of them.' };
    case 'gate':
      return gateCommand ? { effect: `Unless the checked-out tree has a certificate, run: ${gateCommand}` } : noGate;
    case 'freeze':
      return frozen.length > 0 && !resumed
        ? { refusal: 'There is a freeze already.' }
        : { effect: 'Stop all merges and deploys until you unfreeze.' };
    case 'unfreeze':
      if (resumed?.length === 0) return { refusal: 'The loop is paused: post a restart list instead.' };
      return frozen.length > 0
        ? { effect: `Take the freeze label off ${hashes(frozen)}.` }
        : { refusal: 'There is no freeze.' };
    case 'pause':
    case 'abort':
      if (resumed?.length === 0 && !selection.inputs) return { refusal: 'The loop is paused already.' };
      return {
        effect: `Pause ${details.repository}: no claims, trains, merges or deploys until you post a restart list.`,
      };
    case 'restart':
      if (!resumed) return { refusal: 'The loop is not paused.' };
      return {
        effect: 'Let only these items resume, or "all" to end the pause.',
        preset: { items: open.map(({ id }) => id) },
      };
    case 'release':
      if (held.length === 0 && !selection.inputs) return { refusal: 'No train holds anything.' };
      return {
        effect: `Take the train's label off ${hashes(held) || 'every pull request'}. Do this only if that train has died.`,
      };
    case 'incident':
      return { effect: 'Mark the latest deploy as failed, on the coordination issue.' };
    case 'scorecard':
      return { effect: 'Show the last seven days beside the seven before.' };
    default:
      return { refusal: `"${action}" is for the teams, on the command line.` };
  }
}

const withEvidence = (effect: string, { evidence }: Details, pulls: readonly number[]) =>
  [effect, ...pulls.flatMap((number) => evidence?.[number]?.lines ?? [])].join('\n');

/** A train merges whole, so the grant for one of its pull requests is offered for them all. */
function offerGrant(selection: Selection, details: Details, chosen: readonly Task[]): Offer {
  const { task, marked, item } = selection;
  const train = marked?.length ? undefined : details.elsewhere.find(({ pulls }) => pulls.includes(Number(task?.id)));
  const toDeploy = item?.kind === 'deploy' && !marked?.length ? details.undeployed?.pulls : undefined;
  const pulls = toDeploy ?? train?.pulls ?? chosen.filter(isPullTask).map(({ id }) => Number(id));
  const heads = pulls.flatMap((number) =>
    [details.evidence?.[number]?.head ?? []].flat().map((head) => `${number}@${head}`),
  );
  const isLikely = ({ value }: Choice) => Number(value === (train?.team ?? task?.agent));
  const actions = toDeploy ? ['deploy'] : ['merge', 'merge,deploy', 'deploy'];
  const effect = 'Post an "Owner:" grant that lets a team act on these pull requests without asking again.';
  return {
    effect: withEvidence(effect, details, pulls),
    preset: { prs: pulls.map(String), until: '4h', heads: heads.join(' ') },
    choices: {
      team: teamChoices(selection, details).sort((one, other) => isLikely(other) - isLikely(one)),
      actions: actions.map((value) => ({ value, note: value.replace(',', ' and ') })),
    },
  };
}

function offerConfirm({ item, task, inputs = {} }: Selection, details: Details): Offer {
  const wanted = (textInput(inputs, 'id') ?? textInput(inputs, 'item') ?? task?.id ?? item?.subject)?.replace(
    /^.*[:#]/,
    '',
  );
  const [found, another] = (details.confirmations ?? []).filter(
    ({ id, pulls }) => wanted === undefined || id === wanted || pulls.includes(Number(wanted)),
  );
  if (!found) return { refusal: `No suspended or unclear decision waits${wanted ? ` for ${wanted}` : ''}.` };
  if (another)
    return { refusal: `Several decisions wait. Pick one in the inbox, such as ${found.id} or ${another.id}.` };
  const effect = [
    `Post ${found.sentences.map((sentence) => `"${sentence}"`).join(' and ')}.`,
    ...found.words.map((words) => `It comes after, and overrides, the words ${words}`),
  ];
  return {
    effect: withEvidence(effect.join('\n'), details, found.pulls),
    preset: { id: found.id, shown: found.revision },
  };
}

function offerMerge({ task, inputs, view }: Selection, details: Details): Offer {
  const { branch } = details;
  const trains = [...details.trains, ...details.elsewhere.flatMap(({ name, pulls }) => (name ? { name, pulls } : []))];
  const named = inputs && textInput(inputs, 'train');
  const train = named
    ? trains.find(({ name }) => name === named)
    : (trains.find(({ pulls }) => pulls.includes(Number(task?.id))) ?? trains[0]);
  if (!train)
    return named
      ? { effect: `Merge ${named} into ${branch}.` }
      : { refusal: 'No train that passed is waiting. Build one first.' };
  const effect = `Merge ${train.name} (${hashes(train.pulls)}) into ${branch}. This cannot be undone.`;
  // One choice only: the sentence that the owner confirms must name what merges.
  return {
    effect: withEvidence(view.source.stale ? `${effect} What follows is not current.` : effect, details, train.pulls),
    preset: { train: train.name, shown: details.revisions?.[train.name] },
    choices: { train: [{ value: train.name, note: hashes(train.pulls) }] },
  };
}

function offerDeploy({ view }: Selection, details: Details): Offer {
  const { branch, tip, deployCommand, direct, undeployed } = details;
  if (!deployCommand) return { refusal: `${CONFIG_FILE} has no deploy_command.` };
  const commit = view.source.stale ? null : tip;
  const what = commit ? `${branch} @ ${commit.slice(0, 7)}` : branch;
  const extra = direct?.length ? `, with ${describeDirect(direct)},` : '';
  const effect = `Deploy ${what}${extra} by running: ${deployCommand}`;
  if (!commit || !undeployed?.pulls.length) return { effect, preset: { commit: commit ?? undefined } };
  return {
    effect: withEvidence(`${effect}\nChecks of ${branch}: ${undeployed.checks}.`, details, undeployed.pulls),
    preset: { commit, shown: undeployed.revision },
  };
}
