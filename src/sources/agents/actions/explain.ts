import { version } from '../../../../package.json';
import type { Agent } from '../../../model/snapshot.ts';
import { oneLine, plural } from '../../../model/text.ts';
import { ago } from '../../../model/time.ts';
import { defineHandler } from '../../handler.ts';
import type { RunningAgent } from '../running-agent.ts';
import type { RunningAgents } from '../source.ts';

interface Evidence {
  from: string;
  says: string;
  detail: string;
  /** Whether the agent's state was taken from it. */
  believed: boolean;
}

export const explain = defineHandler(
  {
    name: 'explain',
    command: 'agent explain',
    label: 'explain',
    help: 'Show why an agent has its state: the evidence, and the rule that matched',
    example: 'agent explain backend',
    target: 'agent',
    inputs: {},
    reads: true,
  },
  {
    offer: ({ agent }) => ({ effect: `Show why ${agent.name} is ${agent.nativeState ?? agent.state}.` }),
    async run({ selection: { agent } }, source: RunningAgents) {
      const running = source.find(agent.ref);
      const evidence = running ? [...evidenceOf(running), ...transcriptEvidence(running)] : [fileEvidence(agent)];
      const rule =
        running?.pane?.screen && !running.report
          ? running.pane.screen.rule
          : (evidence.find(({ believed }) => believed)?.from ?? 'no evidence');
      const since = agent.since ? `, since ${ago(agent.since, source.context.now())}` : '';
      const summary = `${agent.name} is ${agent.nativeState ?? agent.state}${since}`;
      const lines = evidence.map(({ from, says, detail, believed }) => {
        const quoted = detail
          .split('\n')
          .filter(Boolean)
          .map((line) => `\n    ${line}`);
        return `${believed ? '*' : '-'} ${from}: ${says}${quoted.join('')}`;
      });
      const report = running && (await reportOn(running, source));
      const text = [
        `${oneLine(summary)}.`,
        `Rule: ${rule}`,
        '',
        'Evidence (* decided the state):',
        ...lines,
        ...(report ? describeReport(report) : []),
      ].join('\n');
      const { ref, state, nativeState, program } = agent;
      return { summary, text, data: { ref, state, nativeState, program, rule, evidence, report } };
    },
  },
);

/** The versions, and the screen as it was read. `styledScreen` has the form of the tests' fixtures. */
async function reportOn(running: RunningAgent, { context }: RunningAgents) {
  const { releaseOf } = await import('../programs/version.ts');
  const { pane } = running;
  const format = 'tmux #{version}, pane #{pane_width}x#{pane_height}';
  const tmux = await pane?.server.call([['display-message', '-p', '-t', pane.id, format]]);
  return {
    swarmtop: `swarmtop ${version}, Node ${process.versions.node} on ${process.platform}`,
    tmux: tmux?.stdout.trim() || null,
    release: releaseOf(running, context),
    title: pane?.title ?? null,
    screen: pane?.content?.screen ?? null,
    styledScreen: pane?.content ? `${pane.title}\n${pane.content.styled}` : null,
  };
}

function describeReport({ swarmtop, tmux, release, title, screen }: Awaited<ReturnType<typeof reportOn>>): string[] {
  const tested = release && `${release.isNewer ? 'newer than the tested' : 'tested with'} ${release.proved}`;
  return [
    '',
    'For a bug report (look for secrets in the screen first):',
    ...(release ? [`- ${release.title} ${release.version ?? 'of an unknown version'}, ${tested}`] : []),
    `- ${[swarmtop, tmux].filter(Boolean).join(', ')}`,
    ...(screen === null
      ? []
      : [`- Its screen, titled "${title}":`, ...screen.split('\n').map((line) => `    ${line}`)]),
  ];
}

const fileEvidence = ({ source, state, activity }: Agent): Evidence => ({
  from: `the files of ${source}`,
  says: state,
  detail: [activity, 'No running program or tmux pane is known for it.'].filter(Boolean).join('\n'),
  believed: true,
});

function transcriptEvidence({ transcript }: RunningAgent): Evidence[] {
  if (!transcript) return [];
  const { session, conversation, limits, fit } = transcript;
  const says = conversation?.events
    ? plural(conversation.openCalls.size, 'open call')
    : 'nothing, so the screen alone serves';
  const detail = [session?.transcript, ...limits, fit?.reason].filter(Boolean).join('\n');
  return [{ from: 'its transcript', says, detail, believed: false }];
}

function evidenceOf({ pane, reports, report, links, status, pid }: RunningAgent): Evidence[] {
  const evidence = reports.map(
    (heard): Evidence => ({
      from: heard.channel,
      says: heard.state,
      detail: heard.evidence,
      believed: heard === report,
    }),
  );
  if (status.state === 'gone')
    return [{ from: `process ${pid}`, says: 'gone', detail: 'It has ended.', believed: true }];
  if (!pane) return evidence;
  const { screen, running } = pane;
  if (screen) {
    const detail = `Rule: ${screen.rule}\n${screen.evidence}`;
    evidence.push({
      from: `the title and screen of pane ${pane.id}`,
      says: screen.state,
      detail,
      believed: report === null,
    });
  }
  const says = running
    ? `${running.program.name}, process ${running.pid}`
    : `${pane.command}, which is no known program`;
  const where = [
    `${pane.position} on the tmux server ${pane.server.socket}`,
    ...links.map(({ ref, by }) => `It is ${ref}, known by ${by}.`),
  ];
  return [...evidence, { from: `the foreground of pane ${pane.id}`, says, detail: where.join('\n'), believed: false }];
}
