// Agent panes in a private tmux server. Each is a shell script, run under the name of one of the seven programs, that
// draws that program's screens and writes its records. The one for OpenCode keeps no database, so its screen alone is read.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { cpuMs, residentMb } from '../processes.js';
import { interleaved, median } from '../sampling.js';

const SWARMTOP = [process.execPath, fileURLToPath(new URL('../../bin/swarmtop.js', import.meta.url))];
const PANES = 200;
const PRINTING = 40;
const PROJECTS = 5;
const LONGEST_WATCH_SECONDS = 60;
/** The first seconds go to start-up and to collecting its garbage. */
const SETTLE_MS = 10_000;

/**
 * It obeys one letter at a time: `i` to be idle, `a` to ask, and `p` to print ten times a second and make a call, which
 * runs for 0.3 s, every three seconds. For Claude Code and Codex, a request's start is in the transcript alone.
 */
const STAND_IN = String.raw`
printf -v rule '─%.0s' {1..120}
printf -v dashes '╌%.0s' {1..120}
printf -v output 'One more line of output. %.0s' {1..80}
printf -v session '01a2cc32-0000-7000-8000-%012d' $1
stty -echo
mode=i count=$1 asked=0
state() { :; }
prompt() { :; }; call() { :; }; result() { :; }; end() { :; }
folder=$HOME/.bench file=$session.jsonl indent='  '
printf -v began '%(%FT%T%z)T' -1
case $2 in
claude)
  folder=$HOME/.claude/projects/bench file=$session.jsonl
  state() { printf '{"pid":%d,"sessionId":"%s","cwd":"%s","status":"%s","statusUpdatedAt":%s}' $$ $session "$PWD" $1 $EPOCHREALTIME >"$HOME/.claude/sessions/$$.json"; }
  prompt() { printf '{"type":"user","uuid":"p%d","promptSource":"typed","message":{"content":"Tidy module %d"}}\n' $((++count)) $1; }
  call() { printf '{"type":"assistant","message":{"id":"m%s","usage":{"input_tokens":%d},"content":[{"type":"tool_use","id":"%s","name":"Bash","input":{"command":"%s"}}]}}\n' $1 $count $1 "$2"; }
  result() { printf '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"%s","content":"%s"}]}}\n' $1 "$output"; }
  end() { echo '{"type":"system","subtype":"turn_duration"}'; }
  idle="\n$rule\n❯ \n$rule\n  ? for shortcuts" working="\n✻ Working…\n\n$rule\n❯ \n$rule\n  esc to interrupt"
  asking="\e[H\e[2J │ make all\n$dashes\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n ↑ 4 more lines\n tab to amend · esc to cancel"
  ;;
codex)
  folder=$HOME/.codex/sessions file=rollout-bench-$session.jsonl
  prompt() { printf '{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"UserMessage","id":"p%d","content":"Tidy module %d"}}}\n' $((++count)) $1; }
  call() { printf '{"type":"response_item","payload":{"type":"function_call","call_id":"%s","name":"exec_command","arguments":"{\\"cmd\\":\\"%s\\"}"}}\n' $1 "$2"; }
  result() { printf '{"type":"response_item","payload":{"type":"function_call_output","call_id":"%s","output":"%s"}}\n' $1 "$output"; }
  end() { echo '{"type":"event_msg","payload":{"type":"turn_aborted"}}'; }
  idle="\n$rule\n› Ask Codex to do anything\n$rule\n  ? for shortcuts" working="\n$rule\n› Ask Codex to do anything\n$rule\n  esc to interrupt"
  asking="\n  Would you like to run the following command?\n\n  [… 4 lines] ^a view all\n› 1. Yes, proceed (y)\n  2. No (esc)\n  Press enter to confirm or esc to cancel"
  ;;
gemini)
  project=$HOME/.gemini/tmp/$(basename "$PWD")
  folder=$project/chats file=session-$session.jsonl
  head="{\"sessionId\":\"$session\",\"startTime\":\"$began\"}"
  mkdir -p "$project"; printf %s "$PWD" >"$project/.project_root"
  prompt() { printf '{"type":"user","id":"p%d","content":"Tidy module %d"}\n' $((++count)) $1; }
  call() { printf '{"type":"gemini","id":"m%s","toolCalls":[{"id":"%s","name":"run_shell_command","args":{"command":"%s"},"status":"scheduled"}]}\n' $1 $1 "$2"; }
  result() { printf '{"type":"gemini","id":"m%s","toolCalls":[{"id":"%s","name":"run_shell_command","status":"success","result":"%s"}]}\n' $1 $1 "$output"; }
  end() { echo '{"type":"info","content":"Request cancelled."}'; }
  box="$rule\n >   Type your message\n workspace"
  idle=" > Tidy\n\n\n$box" working="\n ⠋ Thinking (esc to cancel, 1s)\n$box"
  asking="╭─────╮\n│ ? Shell │\n│ ╭───╮ │\n│ │ JOB │ │\n│ ╰───╯ │\n│ Allow execution of: make? │\n│ ● 1. Allow once │\n│   2. No (esc) │\n╰─────╯"
  ;;
opencode)
  indent='     ' box='\n  ┃\n  ┃\n  ┃\n  ┃  Build · script\n  ╹▀▀▀▀▀▀▀▀\n'
  idle="$box   ctrl+p commands" working="$box   ⬝⬝⬝⬝  esc interrupt"
  asking='\n\n\n  ┃\n  ┃  △ Permission required\n  ┃    # Shell command\n  ┃\n  ┃  $ JOB\n  ┃\n  \e[33m┃\e[m  \e[43m Allow once \e[m  Allow always   Reject\n  ┃'
  ;;
copilot)
  folder=$HOME/.copilot/session-state/$session file=events.jsonl indent='   '
  mkdir -p "$folder"; : >"$folder/inuse.$$.lock"
  prompt() { printf '{"type":"user.message","id":"p%d","data":{"content":"Tidy module %d"}}\n' $((++count)) $1; }
  call() { printf '{"type":"assistant.message","data":{"toolRequests":[{"toolCallId":"%s","name":"bash","arguments":{"command":"%s"}}]}}\n' $1 "$2"; }
  result() { printf '{"type":"tool.execution_complete","data":{"toolCallId":"%s","success":true,"result":"%s"}}\n' $1 "$output"; }
  end() { echo '{"type":"abort"}'; }
  box="\n ~/app\n$rule\n❯\n$rule\n"
  idle="$box / commands" working="$box ● Working esc esc interrupt"
  asking='╭─────╮\n│ ╭───╮ │\n│ │ JOB │ │\n│ ╰───╯ │\n│ Do you want to run this command? │\n│ ❯ 1. Yes │\n│   2. No │\n│ ↑/↓ to navigate · enter to select │\n╰─────╯'
  ;;
qwen)
  folder=$HOME/.qwen/projects/$(printf %s "$PWD" | tr -c 'a-zA-Z0-9' -)/chats indent='    '
  mkdir -p "$folder"; echo "{\"pid\":$$}" >"$folder/$session.runtime.json"
  prompt() { printf '{"type":"user","uuid":"p%d","message":{"parts":[{"text":"Tidy module %d"}]}}\n' $((++count)) $1; }
  call() { printf '{"type":"assistant","uuid":"m%s","message":{"parts":[{"functionCall":{"id":"%s","name":"run_shell_command","args":{"command":"%s"}}}]}}\n' $1 $1 "$2"; }
  result() { printf '{"type":"tool_result","toolCallResult":{"callId":"%s","status":"success","resultDisplay":"%s"}}\n' $1 "$output"; }
  box="$rule\n>   Type your message or @path/to/file\n$rule\n  ➜ app"
  idle="  > Tidy\n$box" working="\n  .. Thinking (1s · esc to cancel)\n$box"
  asking='  ? Shell make ←\n\n     JOB\n\n   Allow execution of: make?\n\n   › 1. Yes, allow once\n     2. No (esc)\n\n  ⠏ Waiting for user confirmation...'
  ;;
pi)
  folder=$HOME/.pi/agent/sessions/-$(printf %s "$PWD" | tr / -)--
  head="{\"type\":\"session\",\"id\":\"$session\",\"timestamp\":\"$began\"}"
  prompt() { printf '{"id":"p%d","message":{"role":"user","content":"Tidy module %d"}}\n' $((++count)) $1; }
  call() { printf '{"id":"m%s","message":{"role":"assistant","content":[{"type":"toolCall","id":"%s","name":"bash","arguments":{"command":"%s"}}]}}\n' $1 $1 "$2"; }
  result() { printf '{"message":{"role":"toolResult","toolCallId":"%s","content":"%s"}}\n' $1 "$output"; }
  end() { echo '{"message":{"role":"assistant","stopReason":"aborted"}}'; }
  footer="$rule\n~/app\n0.1%/128k"
  idle="$rule\n\n$footer" working="\n \e[36m⠋\e[m Working...\n\n$rule\n\n$footer"
  asking="$rule\n\n Command:\n\n   JOB\n\n Allow?\n\n → Yes\n   No\n\n ↑↓ navigate  enter select  escape cancel\n\n$footer"
  ;;
esac
mkdir -p "$folder" "$HOME/.claude/sessions"
exec 3>>"$folder/$file"
echo "$head" >&3
{ prompt $1; end; } >&3
state idle
while :; do
  screen='\e[H\e[2J'
  [[ $mode == p ]] && for ((line = count; line < count + 20; line++)); do screen+="$indent""Step \e[1m$line\e[0m renames one more function.\n"; done
  case $mode in
    i) printf '%b' "$screen$idle" ;;
    a) printf '%b' "$screen${'$'}{asking/JOB/"make job-$1-$asked && make all"}" ;;
    p) printf '%b' "$screen$working"
       case $((++count % 30)) in 0) call $((open = count)) "make step-$count" ;; 3) result $((open)) ;; esac >&3 ;;
  esac
  if [[ $mode == p ]]; then read -rn1 -t 0.1 key; else read -rn1 key || exit; fi
  case $key in
    i) end >&3; state idle ;;
    p) prompt $1 >&3; state busy ;;
    a) { result $((open)); call a$((++asked)) "make job-$1-$asked && make all"; } >&3; state waiting ;;
  esac
  [[ $key ]] && mode=$key
done
`;

const PROGRAMS = ['claude', 'codex', 'gemini', 'opencode', 'copilot', 'qwen', 'pi'];
const programOf = (index) => PROGRAMS[index % PROGRAMS.length];

function startPanes(stage, count) {
  const folder = stage.project('agents', (at) => {
    mkdirSync(at, { recursive: true });
    writeFileSync(join(at, 'stand-in.sh'), STAND_IN);
    const bash = execFileSync('bash', ['-c', 'printf %s "$BASH"'], { env: stage.env });
    for (const program of PROGRAMS) symlinkSync(bash, join(at, program));
    for (let project = 0; project < PROJECTS; project++)
      execFileSync('git', ['init', '-q', join(at, `app${project}`)], { env: stage.env });
  });
  const words = (args) => ['-u', '-L', `bench-${count}`, '-f', '/dev/null', ...args];
  const tmux = (...args) => execFileSync('tmux', words(args), { env: stage.env, encoding: 'utf8' }).trim();
  const stop = () => {
    spawnSync('tmux', words(['kill-server']), { env: stage.env });
    // Otherwise later rows would list these agents as crashed.
    for (const kept of [...PROGRAMS.map((name) => `.${name}`), '.bench', '.local/state/swarmtop/agents'])
      rmSync(join(stage.env.HOME, kept), { recursive: true, force: true, maxRetries: 5 });
  };
  // The stage removes the socket's folder on exit, so the server must be stopped before that.
  process.prependOnceListener('exit', stop);
  const ids = Array.from({ length: count }, (_, index) => {
    const open = index === 0 ? ['new-session', '-x', '120', '-y', '40'] : ['new-window'];
    const command = [join(folder, programOf(index)), join(folder, 'stand-in.sh'), `${index}`, programOf(index)];
    return tmux(...open, '-d', '-P', '-F', '#{pane_id}', '-c', join(folder, `app${index % PROJECTS}`), ...command);
  });
  return { folder, stop, tell: (index, letter) => tmux('send-keys', '-t', ids[index], letter) };
}

async function shareOfCore({ pid }, seconds) {
  const before = cpuMs(pid);
  await sleep(seconds * 1000);
  return (cpuMs(pid) - before) / seconds / 10;
}

/** Each round asks in another working pane, at a random moment of the dashboard's cycle. */
async function timePrompts(panes, terminal, rounds) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const index = round % PRINTING;
    await sleep(2000 + Math.random() * 1000);
    const askedAt = performance.now();
    panes.tell(index, 'a');
    times.push((await terminal.shows(`job-${index}-${1 + Math.floor(round / PRINTING)}`)) - askedAt);
    panes.tell(index, 'p');
  }
  return median(times);
}

export async function* agents(stage, { repeats, idle }) {
  const panes = startPanes(stage, PANES);
  try {
    const seconds = Math.min(idle, LONGEST_WATCH_SECONDS);
    const swarmtop = stage.program(SWARMTOP, panes.folder, [], `${PANES} idle`);
    const terminal = await swarmtop.open();
    const cpu = { unit: '% of a core', against: 'the limit', reach: 1 };
    await sleep(SETTLE_MS);
    yield { ...cpu, measure: `${PANES} quiet agents`, ours: await shareOfCore(terminal, seconds), theirs: 2 };

    for (let index = 0; index < PRINTING; index++) panes.tell(index, 'p');
    await terminal.shows(`${PRINTING} working`);
    const busy = `${PANES} agents, ${PRINTING} printing`;
    yield { ...cpu, measure: busy, ours: await shareOfCore(terminal, seconds), theirs: 8 };

    const ours = await timePrompts(panes, terminal, repeats * 3);
    yield { measure: `A prompt on screen, ${busy}`, unit: 'ms', ours, against: 'the limit', theirs: 250, reach: 1 };
    await terminal.close();

    panes.tell(0, 'a');
    const node = stage.program([process.execPath], panes.folder);
    const [line, bare] = await interleaved(repeats * 5, [
      () => swarmtop.time(['status', '--line'], /needs? you/),
      () => node.time(['-e', '0']),
    ]);
    yield {
      measure: `\`status --line\`, ${busy}`,
      unit: 'ms',
      ours: line.ms,
      against: '`node -e 0`',
      theirs: bare.ms,
      reach: 4,
    };
  } finally {
    panes.stop();
  }
}

/** About 100 KB: a prompt, twenty calls with their output, and an answer. */
function aTurn() {
  const calls = Array.from({ length: 20 }, (_, id) => [
    { type: 'assistant', message: { id, usage: {}, content: [{ type: 'tool_use', id, name: 'Bash', input: {} }] } },
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content: 'output '.repeat(700) }] } },
  ]);
  const lines = [
    { type: 'user', promptSource: 'typed', message: { content: 'Tidy the module' } },
    ...calls.flat(),
    { type: 'assistant', message: { stop_reason: 'end_turn', content: [{ type: 'text', text: 'It is tidy.' }] } },
    { type: 'system', subtype: 'turn_duration' },
  ];
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}

/** One agent that asks, with a transcript of one turn and then of 500 MB. */
export async function* transcript(stage, { repeats }) {
  const panes = startPanes(stage, 1);
  try {
    const swarmtop = stage.program(SWARMTOP, panes.folder);
    await swarmtop.time(['status']);
    const folder = join(stage.env.HOME, '.claude/projects/bench');
    const turn = aTurn();
    const results = [];
    for (const [round, turns] of [1, Math.ceil(500e6 / turn.length)].entries()) {
      panes.tell(0, 'i');
      await sleep(500);
      for (let count = 0; count < turns; count++) appendFileSync(join(folder, readdirSync(folder)[0]), turn);
      panes.tell(0, 'a');
      const trial = async () => {
        const terminal = swarmtop.start([]);
        const ms = (await terminal.shows(`job-0-${round + 1}`)) - terminal.startedAt;
        await terminal.quiet(1000);
        const mb = residentMb(terminal.pid);
        await terminal.close();
        return { ms, mb };
      };
      results.push(...(await interleaved(repeats, [trial])));
    }
    const [small, huge] = results;
    const row = { against: 'with 100 KB', reach: 1.2 };
    yield {
      ...row,
      measure: 'A request on screen, with a 500 MB transcript',
      unit: 'ms',
      ours: huge.ms,
      theirs: small.ms,
    };
    yield { ...row, measure: 'Memory, with a 500 MB transcript', unit: 'MB', ours: huge.mb, theirs: small.mb };
  } finally {
    panes.stop();
  }
}
