/** The text of the plugin that `swarmtop connect claude` installs. */
import { version } from '../../../../../package.json';
import { shellQuote } from '../../../../model/text.ts';
import { pluginFolders } from './state-folders.ts';

export const PLUGIN_NAME = 'swarmtop-hooks';

/**
 * The exit code with which `swarmtop hook` says that it has printed the owner's answer. Claude Code gives meanings to
 * 0 and 2, which a broken or older swarmtop could exit with too, so the script passes nothing on after any other code.
 */
export const ANSWERED_EXIT_CODE = 75;

/** How the hooks find swarmtop, whatever the agent's PATH is. */
export interface Installation {
  node: string;
  launcher: string;
  stateFolder: string;
}

const WEEK_IN_SECONDS = 7 * 24 * 60 * 60;

/** The files by their path in the plugin's folder. The manifest is last, since it makes Claude Code load the rest. */
export function pluginFiles(installation: Installation): Record<string, string> {
  const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
  const description = "Shows this agent's requests and last words in swarmtop, and passes on your answers";
  return {
    'hook.sh': script(installation),
    'hooks/hooks.json': json({ hooks: hookTable() }),
    '.claude-plugin/plugin.json': json({ name: PLUGIN_NAME, version, description, author: { name: 'swarmtop' } }),
  };
}

function hookTable() {
  // A shell exits with 2 when its script is missing, and Claude Code would take that for a veto.
  const hook = (step: string, options = {}) => ({
    type: 'command',
    command: `script="$CLAUDE_PLUGIN_ROOT/hook.sh"; [ ! -r "$script" ] || exec sh "$script" ${step}`,
    ...options,
  });
  const awaitPrompt = hook('prompt', {
    timeout: WEEK_IN_SECONDS,
    asyncRewake: true,
    rewakeSummary: 'A message from swarmtop',
    rewakeMessage: 'This message was sent to you through swarmtop:',
  });
  const on = (...hooks: object[]) => [{ hooks }];
  return {
    SessionStart: on(hook('session-start'), awaitPrompt),
    UserPromptSubmit: on(hook('begin-turn'), awaitPrompt),
    PermissionRequest: on(hook('request', { timeout: WEEK_IN_SECONDS })),
    PostToolUse: on(hook('tool-ended')),
    PostToolUseFailure: on(hook('tool-ended')),
    Stop: on(hook('keep-turn')),
    StopFailure: on(hook('keep-turn')),
    SessionEnd: on(hook('forget-turn')),
  };
}

function script({ node, launcher, stateFolder }: Installation): string {
  const { requests, turns } = pluginFolders(stateFolder);
  return `#!/bin/sh
# Written by \`swarmtop connect claude\`, and removed by \`swarmtop connect claude --remove\`.
# Whatever goes wrong, this script prints nothing and exits with 0, so that the agent goes on as it would without it.
node=${shellQuote(node)}
swarmtop=${shellQuote(launcher)}
state=${shellQuote(stateFolder)}
requests=${shellQuote(requests)}
turns=${shellQuote(turns)}

exec 3>&2 2>/dev/null
umask 077
# An unattended run, such as \`claude -p\`, would wait for these hooks.
[ "$CLAUDE_CODE_SESSION_ATTENDED" = 1 ] && [ -n "$CLAUDE_PID" ] && [ -r "$swarmtop" ] || exit 0
[ -x "$node" ] || node=node
turn="$turns/$CLAUDE_PID.json"

# Succeeds only if swarmtop has printed the owner's answer.
run_swarmtop() {
  answer=$("$node" "$swarmtop" hook "$1" "$state" 3>&-)
  [ $? = ${ANSWERED_EXIT_CODE} ]
}

case $1 in
  request)
    run_swarmtop request && printf '%s\\n' "$answer" ;;
  prompt)
    # In tmux, swarmtop types a prompt into the pane, so no process has to wait. Exit code 2 wakes the agent.
    [ -z "$TMUX" ] && run_swarmtop prompt && printf '%s' "$answer" >&3 && exit 2 ;;
  tool-ended)
    set -- "$requests/$CLAUDE_PID"-*.json
    [ -e "$1" ] && run_swarmtop tool-ended ;;
  keep-turn)
    mkdir -p "$turns" && cat >"$turn.new" && mv -f "$turn.new" "$turn" ;;
  begin-turn)
    mkdir -p "$turns" && echo '{}' >"$turn" ;;
  forget-turn)
    rm -f "$turn" ;;
  session-start)
    # A session that was killed leaves its last turn behind.
    mkdir -p "$turns" "$requests" && find "$turns" -type f -mtime +30 -exec rm -f {} + ;;
esac
exit 0
`;
}
