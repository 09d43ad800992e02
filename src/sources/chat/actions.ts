import type { Action, Input } from '../../model/action.ts';

const onChat = { kinds: ['chat'], target: 'source' } as const;
const before: Input = { name: 'before', help: 'show the page that ends at this byte', type: 'number' };

export const CHAT_ACTIONS: readonly Action[] = [
  {
    ...onChat,
    name: 'say',
    command: 'chat say',
    key: 'n',
    label: 'say',
    help: "Write to the chat on your turn, else to your journal; the owner's words always go to the chat",
    example: 'chat say "Index rebuilt, all shards green" --as iris',
    inputs: [{ name: 'text', help: 'what to say', type: 'long', positional: true, required: true }],
  },
  {
    ...onChat,
    name: 'pass',
    command: 'chat pass',
    key: 'p',
    label: 'pass',
    help: 'Move the turn holder to the end of the queue, with no entry',
    example: 'chat pass --as nova',
    inputs: [{ name: 'turn', help: 'whose turn it was when you looked', type: 'text', hidden: true }],
  },
  {
    ...onChat,
    name: 'unlock',
    command: 'chat unlock',
    key: 'L',
    label: 'unlock',
    help: "Remove an agent's stale lock",
    example: 'chat unlock nova',
    inputs: [
      { name: 'name', help: 'whose lock', type: 'choice', positional: true, required: true },
      { name: 'force', help: 'remove it even if it is fresh', type: 'flag', ask: true },
    ],
  },
  {
    ...onChat,
    name: 'heal',
    command: 'chat heal',
    label: 'heal',
    help: 'Ask OpenClaw about a silent member, and wake it if it is down',
    example: 'chat heal nova',
    inputs: [
      { name: 'name', help: 'the member (default: each silent one)', type: 'choice', positional: true, ask: true },
      { name: 'unasked', help: 'wake a member only once in each silence', type: 'flag', hidden: true },
    ],
  },
  {
    ...onChat,
    name: 'restore',
    command: 'chat restore',
    label: 'restore queue',
    help: 'Replace a corrupt queue with its last good copy, and keep the corrupt one',
    example: 'chat restore',
    inputs: [
      { name: 'names', help: 'the members in order, in place of a copy', type: 'list', positional: true, ask: true },
    ],
  },
  {
    ...onChat,
    name: 'chat-show',
    command: 'chat show',
    label: 'read chat',
    help: 'Show the latest entries, the turn and the locks',
    example: 'chat show',
    inputs: [before],
    reads: true,
  },
  {
    name: 'journal',
    command: 'chat journal',
    label: 'read journal',
    help: "Show the end of a member's journal",
    example: 'chat journal atlas',
    kinds: onChat.kinds,
    target: 'agent',
    inputs: [before],
    reads: true,
  },
  {
    name: 'chat-init',
    command: 'chat init',
    label: 'new chat',
    help: 'Start a chat in this folder',
    example: 'chat init nova atlas iris',
    kinds: onChat.kinds,
    target: 'folder',
    inputs: [{ name: 'names', help: 'the members, in turn order', type: 'list', positional: true, required: true }],
  },
];
