import { messageOf } from '../../model/errors.ts';
import type { Problem } from '../../model/snapshot.ts';
import { listSome } from '../../model/text.ts';
import { ageOf, MINUTE } from '../../model/time.ts';
import type { Context } from '../system.ts';
import { TrainGit } from './commands/train-git.ts';
import type { Config } from './config.ts';
import { connect } from './forge/connect.ts';
import { loadBoard } from './forge/load/load-board.ts';
import { abandonedPullsIn, stateFolderIn } from './formats/run-note.ts';
import { coordinationIssue, formatNumbers } from './rules/board.ts';
import { missingLabels, sharedLogins } from './rules/states.ts';
import { itemsInTrain } from './rules/stops.ts';
import { unreadableItems } from './rules/unreadable.ts';

type Finding = Pick<Problem, 'severity' | 'message' | 'remedy'>;

const SETUP = 'Run "swarmtop loop setup".';

export async function diagnose(root: string, config: Config, context: Context): Promise<Finding[]> {
  const findings: Finding[] = [];
  const warn = (message: string, remedy: string) => findings.push({ severity: 'warning', message, remedy });
  if (!config.gateCommand)
    warn('gate_command is empty, so no train can be built', 'Set it to the command that tests a tree.');
  const clone = await new TrainGit(context.run, root)
    .locate()
    .catch((error) => void warn(messageOf(error), 'Gates, trains and deploys need a clone of the repository.'));
  try {
    const { forge } = await connect(context, config, { seconds: 0 });
    const now = context.now();
    const [board, names] = await Promise.all([
      loadBoard(forge, config, now, null, { kind: 'act' }),
      forge.labelNames(),
    ]);
    const missing = missingLabels(config, names).map(({ name }) => name);
    if (missing.length > 0) warn(`the repository lacks the labels ${listSome(missing)}`, SETUP);
    for (const why of unreadableItems(board).values())
      warn(why.replace(/\.$/, ''), 'Look at it on the forge. The rest goes on.');
    if (!coordinationIssue(board)) warn('there is no open coordination issue', SETUP);
    if (board.tip === null) warn(`${config.repository} has no branch ${config.branch}`, 'Correct protected_branch.');
    const rules = board.tip === null ? null : await forge.branchRules(config.branch);
    for (const obstacle of rules?.obstacles ?? [])
      warn(obstacle.replace(/\.$/, ''), 'No train can merge with this token until that changes on the forge.');
    if (rules?.needsUpToDate)
      warn(
        `${config.branch} needs up-to-date heads, so only trains of one can merge`,
        "Turn that rule off: a train's gate tests the merged tree.",
      );
    const abandoned = clone ? abandonedPullsIn(stateFolderIn(clone.commonDir)) : [];
    const held = itemsInTrain({ config, board, now });
    const dead = held.filter(({ number }) => abandoned.includes(number));
    const { stalledMinutes } = context.settings.thresholds;
    if (dead.length > 0) {
      warn(
        `a run that was killed in this clone still holds ${formatNumbers(dead)}, so nothing else can merge`,
        'The next train, merge or deploy in this clone clears it.',
      );
    } else if (held.some(({ updatedAt }) => ageOf(updatedAt, now) >= stalledMinutes * MINUTE)) {
      warn(
        `a train has held ${formatNumbers(held)} for over ${stalledMinutes} minutes, so nothing else can merge`,
        'If it has died, the owner runs "swarmtop loop release".',
      );
    }
    for (const login of sharedLogins({ config, board, now })) {
      warn(
        `a team posts from the owner's own login (${login}), so authorship proves nothing, and each merge or deploy needs confirmation at a terminal`,
        'Give each team its own account, and list only people under owners.',
      );
    }
  } catch (error) {
    findings.push({ severity: 'error', message: messageOf(error), remedy: null });
  }
  return findings;
}
