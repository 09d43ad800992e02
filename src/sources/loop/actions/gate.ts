import { SwarmError } from '../../../model/errors.ts';
import { listSome } from '../../../model/text.ts';
import { flag } from '../../inputs.ts';
import { certify, dirtyFiles, requireGateCommand } from '../commands/certify.ts';
import { checkoutOf, isCertified } from '../commands/checkout.ts';
import { loopCommand, loopHandler, NO_GATE_REFUSAL } from './define.ts';

export const gate = loopHandler(
  {
    ...loopCommand('gate', 'Run the gate on the checked-out tree, once, and certify it', ''),
    target: 'source',
    inputs: { force: flag('run it even if the tree has a certificate') },
  },
  {
    offer: ({ gateCommand }) =>
      gateCommand
        ? { effect: `Unless the checked-out tree has a certificate, run: ${gateCommand}`, basis: [gateCommand] }
        : NO_GATE_REFUSAL,
    async run(session, { force = false }) {
      const { job, config } = session;
      requireGateCommand(session);
      const checkout = await checkoutOf(session);
      const dirty = await dirtyFiles(session, checkout.git, checkout.prefix);
      if (dirty.length > 0) {
        throw new SwarmError(
          'refused',
          `The work tree is dirty (${listSome(dirty.map(({ path }) => path))}), so it is not the tree of HEAD. Commit or stash first.`,
        );
      }
      if (job.dryRun) {
        const tree = await checkout.git.treeOf('HEAD');
        const stands = !force && isCertified(session, tree);
        return {
          summary: `Tree ${tree.slice(0, 7)} ${stands ? 'is already certified' : 'would be gated'}`,
          diff: stands ? '' : `run: ${config.gateCommand}`,
        };
      }
      session.checkBasis();
      const result = await certify(session, checkout, checkout.git, force);
      const summary = `Tree ${result.tree.slice(0, 7)} ${result.ran ? 'passed the gate' : 'is already certified'}`;
      if (result.ran) job.record(summary);
      return { summary, data: result };
    },
  },
);
