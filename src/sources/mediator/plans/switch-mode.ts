import type { Plan } from '../../../model/plan.ts';
import type { Mode } from '../actions.ts';
import { logEdit, modeEdit, type Scene } from './scene.ts';

export function switchMode(scene: Scene, mode: Mode): Plan {
  const { name } = scene.view.source;
  if (scene.team.state?.mode === mode)
    return { summary: `${name} was already in ${mode} mode`, edits: [], data: { mode } };
  return {
    summary: `Switched ${name} to ${mode} mode`,
    edits: [modeEdit(scene, mode), logEdit(scene, { action: 'mode', subject: mode })],
    data: { mode },
    tell: { agent: null, line: `/agent-team mode ${mode}` },
  };
}
