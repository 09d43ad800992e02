import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Scratch } from '../../support/scratch.ts';
import { anthropic } from './apis/anthropic.ts';
import type { ModelApi } from './apis/api.ts';
import { google } from './apis/google.ts';
import { openai } from './apis/openai.ts';

export type ProgramName = 'claude' | 'codex' | 'gemini';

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

export const PROGRAMS: Record<ProgramName, Program> = { claude, codex, gemini };

/** The path of an installed program. Only the copies that `scripts/test-agents.sh` names are ever run. */
export function executableOf(name: ProgramName): string {
  const folder = process.env.SWARMTOP_TEST_AGENTS;
  if (!folder) throw new Error('SWARMTOP_TEST_AGENTS is not set. Run these tests with `npm run test:agents`.');
  return join(folder, 'node_modules', PROGRAMS[name].executable);
}
