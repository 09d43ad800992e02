/** Where each agent program looks for a project's skills, and the variables that it sets for the commands that it runs. */
export const AGENT_PROGRAMS = [
  { command: 'claude', name: 'Claude Code', skills: '.claude/skills', variables: ['CLAUDECODE'] },
  {
    command: 'codex',
    name: 'Codex',
    skills: '.agents/skills',
    variables: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED', 'CODEX_CI'],
  },
  { command: 'gemini', name: 'Gemini CLI', skills: '.agents/skills', variables: ['GEMINI_CLI'] },
];
