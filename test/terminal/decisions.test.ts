/** The contract for a decision, for the actions on running agents. test/swarm has it for the others. */
import { testDecisions } from '../support/decisions.ts';
import { SCENES } from '../support/writing-actions.ts';

for (const scene of SCENES.filter(({ needsTmux }) => needsTmux)) testDecisions(scene);
