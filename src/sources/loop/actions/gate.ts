import { flag } from '../../inputs.ts';
import { loopCommand, loopHandler, NO_GATE_REFUSAL } from './define.ts';

export const gate = loopHandler(
  {
    ...loopCommand('gate', 'Run the gate on the checked-out tree, once, and certify it', ''),
    target: 'source',
    inputs: { force: flag('run it even if the tree has a certificate') },
  },
  {
    offer: ({ gateCommand }) =>
      gateCommand ? { effect: `Unless the checked-out tree has a certificate, run: ${gateCommand}` } : NO_GATE_REFUSAL,
    run: async (session, { force = false }) => (await import('../commands/gate.ts')).gate(session, force),
  },
);
