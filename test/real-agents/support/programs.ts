import { existsSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Scratch } from '../../support/scratch.ts';
import { anthropic } from './apis/anthropic.ts';
import { describeQuestion, type ModelApi } from './apis/api.ts';
import { chatApi } from './apis/chat.ts';
import { google } from './apis/google.ts';
import { openai } from './apis/openai.ts';

export type ProgramName = keyof typeof PROGRAMS;

export interface Launch {
  scratch: Scratch;
  repository: string;
  modelUrl: string;
  /** Whether the folder is trusted already. If not, the program starts at its trust dialog. */
  trusted: boolean;
  planMode: boolean;
  /** Whether Codex runs its threads in its shared daemon. */
  daemon: boolean;
}

/** How to start one real program so that it asks nothing at start-up and talks only to the scripted model. */
export interface Program {
  api: ModelApi;
  /** Its executable, below `node_modules`. */
  executable: string;
  /** Writes its settings into the scratch HOME, and gives its arguments and environment. */
  prepare(launch: Launch): { args: string[]; env: Record<string, string> };
  /** Shows once the input box takes a prompt. */
  ready: RegExp;
  /** Shows while the program waits for a command to be approved. */
  commandPrompt: RegExp;
  /** What it cannot do, by scenario. */
  lacks?: ('check boxes' | 'queue' | 'whole requests')[];
}

const MADE_UP_KEY = 'made-up-key-for-a-scripted-model';

/** Changes a JSON file in the scratch HOME, keeping what a test or an earlier start has put there. */
function updateJson(scratch: Scratch, name: string, update: (old: Record<string, object>) => object) {
  const path = join(scratch.home, name);
  scratch.write(path, JSON.stringify(update(existsSync(path) ? JSON.parse(scratch.read(path)) : {}), null, 2));
}

const claude: Program = {
  api: anthropic,
  // Without its install script, the main package has only a placeholder for the binary.
  executable: `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
  prepare({ scratch, repository, modelUrl, trusted, planMode }) {
    updateJson(scratch, '.claude.json', (old) => ({
      ...old,
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [MADE_UP_KEY.slice(-20)], rejected: [] },
      projects: { ...old.projects, [repository]: { hasTrustDialogAccepted: trusted } },
    }));
    return {
      args: ['--permission-mode', planMode ? 'plan' : 'manual'],
      env: {
        ANTHROPIC_BASE_URL: modelUrl,
        ANTHROPIC_API_KEY: MADE_UP_KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
        DISABLE_AUTOUPDATER: '1',
      },
    };
  },
  ready: /^─+.*\n❯/m,
  commandPrompt: /Do you want to proceed\?/,
};

const codexConfig = (modelUrl: string) => `model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false

[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"

[model_providers.scripted]
name = "Scripted"
base_url = "${modelUrl}/v1"
env_key = "SCRIPTED_MODEL_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;

const codex: Program = {
  api: openai,
  executable: '@openai/codex/bin/codex.js',
  prepare({ scratch, repository, modelUrl, trusted, daemon }) {
    // Codex reads its config when a thread starts, so each start may name another model.
    const trust = trusted ? `\n[projects.${JSON.stringify(repository)}]\ntrust_level = "trusted"\n` : '';
    scratch.write(join(scratch.home, '.codex/config.toml'), codexConfig(modelUrl) + trust);
    return { args: daemon ? [] : ['--no-daemon'], env: { SCRIPTED_MODEL_KEY: MADE_UP_KEY } };
  },
  ready: /GPT-5\.5 \w+ · /i,
  commandPrompt: /Would you like to run the following command\?/,
  lacks: ['check boxes'],
};

const gemini: Program = {
  api: google,
  executable: '@google/gemini-cli/bundle/gemini.js',
  prepare({ scratch, modelUrl, trusted, planMode }) {
    updateJson(scratch, '.gemini/settings.json', (old) => ({
      ...old,
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: !trusted } },
      tools: { useRipgrep: false },
    }));
    return {
      // With a named model, it makes no request to choose one.
      args: ['--model', 'gemini-2.5-pro', ...(planMode ? ['--approval-mode', 'plan'] : [])],
      env: { GEMINI_API_KEY: MADE_UP_KEY, GOOGLE_GEMINI_BASE_URL: modelUrl },
    };
  },
  ready: /Type your message/,
  commandPrompt: /Allow execution of/,
};

/** The folder with a newer Node and `sqlite3`, which `scripts/test-agents.sh` installs. */
const tools = () => process.env.SWARMTOP_TEST_TOOLS ?? '';

/** A program's tools for a command, a new file and a set of questions, each with the input that it takes. */
const withTools = ({ run, write, ask }) =>
  chatApi((turn, repository) => {
    const call = ([name, input]) => ({ name, input });
    if (turn.kind === 'run') return turn.commands.map((command) => call(run(command)));
    if (turn.kind === 'write') return [call(write(resolve(repository, turn.path), turn.content))];
    if (turn.kind === 'plan') throw new Error('Plans are not scripted for this program.');
    return [
      call(ask(turn.questions.map((each, at) => ({ ...describeQuestion(each, at), multiSelect: !!each.multiSelect })))),
    ];
  });

const opencode: Program = {
  api: withTools({
    run: (command) => ['bash', { command }],
    write: (filePath, content) => ['write', { filePath, content }],
    ask: (all) => [
      'question',
      { questions: all.map(({ multiSelect, ...each }) => ({ ...each, multiple: multiSelect })) },
    ],
  }),
  executable: `opencode-${process.platform}-${process.arch}/bin/opencode`,
  prepare({ scratch, modelUrl }) {
    const options = { baseURL: `${modelUrl}/v1`, apiKey: MADE_UP_KEY };
    const config = {
      autoupdate: false,
      share: 'disabled',
      model: 'scripted/script',
      permission: { bash: 'ask', edit: 'ask' },
      provider: { scripted: { npm: '@ai-sdk/openai-compatible', options, models: { script: {} } } },
    };
    updateJson(scratch, '.config/opencode/opencode.json', () => config);
    if (!existsSync(join(scratch.bin, 'sqlite3'))) symlinkSync(join(tools(), 'sqlite3'), join(scratch.bin, 'sqlite3'));
    const off = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];
    const env = Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, '1']));
    return { args: [], env: { ...env, npm_config_offline: 'true' } };
  },
  ready: /Build · script/,
  commandPrompt: /Permission required/,
  lacks: ['queue'],
};

function copilotField({ header, options, multiSelect }) {
  const one = { type: 'string', enum: options.map(({ label }) => label) };
  return [header, { title: header, ...(multiSelect ? { type: 'array', items: one } : one) }];
}

const copilot: Program = {
  api: withTools({
    run: (command) => ['bash', { command, description: 'Do the next step' }],
    write: (path, file_text) => ['create', { path, file_text }],
    ask: (all) => [
      'ask_user',
      { message: all[0].question, requestedSchema: { properties: Object.fromEntries(all.map(copilotField)) } },
    ],
  }),
  executable: '@github/copilot/npm-loader.js',
  prepare({ scratch, modelUrl, trusted }) {
    const config = { appTipShown: true, trustedFolders: trusted ? [scratch.base] : [] };
    scratch.write(join(scratch.home, '.copilot/config.json'), JSON.stringify(config));
    return {
      args: [],
      env: {
        COPILOT_OFFLINE: 'true',
        COPILOT_AUTO_UPDATE: 'false',
        COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
        COPILOT_PROVIDER_API_KEY: MADE_UP_KEY,
        COPILOT_MODEL: 'script',
      },
    };
  },
  ready: /Manual Approval.* script/,
  commandPrompt: /Do you want to run this command\?/,
};

const qwen: Program = {
  api: withTools({
    run: (command) => ['run_shell_command', { command }],
    write: (file_path, content) => ['write_file', { file_path, content }],
    ask: (questions) => ['ask_user_question', { questions }],
  }),
  executable: '@qwen-code/qwen-code/cli-entry.js',
  prepare({ scratch, modelUrl }) {
    updateJson(scratch, '.qwen/settings.json', () => ({
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'openai' } },
      tools: { approvalMode: 'default', useRipgrep: false },
      // These would take the script's turns.
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
      ui: { enableFollowupSuggestions: false },
    }));
    const model = { OPENAI_BASE_URL: `${modelUrl}/v1`, OPENAI_API_KEY: MADE_UP_KEY, OPENAI_MODEL: 'script' };
    // It needs Node 22.
    return { args: [], env: { ...model, PATH: `${tools()}:${scratch.env.PATH}` } };
  },
  ready: /Type your message/,
  commandPrompt: /Allow execution of/,
};

/** Pi asks nothing by itself. This extension asks before every command and edit, and gives the model a tool for questions. */
const PI_EXTENSION = `export default (pi) => {
  pi.on('tool_call', async ({ toolName, input }, { ui }) => {
    if (toolName === 'question') return;
    const choice = await ui.select('It wants to use ' + toolName + ':\\n\\n  ' + (input.command ?? input.path) + '\\n\\nAllow?', ['Yes', 'No']);
    if (choice !== 'Yes') return { block: true, reason: 'Blocked by the user' };
  });
  pi.registerTool({
    name: 'question', label: 'Question', description: 'Ask the user', parameters: { type: 'object', properties: {} },
    async execute(_id, { questions }, _signal, _update, { ui }) {
      const answers = [];
      for (const { question, options } of questions)
        answers.push(await (question.startsWith('What') ? ui.input(question) : ui.select(question, options.map(({ label }) => label))));
      return { content: [{ type: 'text', text: 'Answered: ' + answers.join(', ') }], details: {} };
    },
  });
};`;

const pi: Program = {
  api: withTools({
    run: (command) => ['bash', { command }],
    write: (path, content) => ['write', { path, content }],
    ask: (questions) => ['question', { questions }],
  }),
  executable: '@mariozechner/pi-coding-agent/dist/cli.js',
  prepare({ scratch, modelUrl }) {
    const scripted = {
      baseUrl: `${modelUrl}/v1`,
      api: 'openai-completions',
      apiKey: MADE_UP_KEY,
      models: [{ id: 'script' }],
    };
    updateJson(scratch, '.pi/agent/models.json', () => ({ providers: { scripted } }));
    scratch.write(join(scratch.home, '.pi/agent/extensions/ask.js'), PI_EXTENSION);
    return { args: [], env: { PI_OFFLINE: '1', PI_TELEMETRY: '0' } };
  },
  ready: /%\/128k/,
  commandPrompt: /Allow\?/,
  lacks: ['check boxes', 'whole requests'],
};

export const PROGRAMS = { claude, codex, gemini, opencode, copilot, qwen, pi };

/** The path of an installed program. Only the copies that `scripts/test-agents.sh` names are ever run. */
export function executableOf(name: ProgramName): string {
  const folder = process.env.SWARMTOP_TEST_AGENTS;
  if (!folder) throw new Error('SWARMTOP_TEST_AGENTS is not set. Run these tests with `npm run test:agents`.');
  return join(folder, 'node_modules', PROGRAMS[name].executable);
}
