import { ACTIONS } from '../actions/catalogue.ts';

const KEY =
  /^(.|Space|Enter|Esc|Tab|Shift-Tab|Backspace|Delete|Up|Down|Left|Right|Home|End|PageUp|PageDown|Ctrl-[a-bd-gk-ln-y])$/u;

/** Which keys an action or a command has, after the user's own choices. */
export class Keymap {
  /** The user's choices that were left out, with the cause. */
  readonly faults: { name: string; cause: string }[] = [];
  private readonly keys = new Map<string, readonly string[]>();

  constructor(commands: readonly { name: string; keys: readonly string[] }[], chosen: Record<string, string>) {
    for (const { name, key } of ACTIONS) this.keys.set(name, key ? [key] : []);
    for (const { name, keys } of commands) this.keys.set(name, keys);
    const valid: [name: string, key: string][] = [];
    for (const [name, key] of Object.entries(chosen)) {
      const cause = this.faultIn(name, key);
      if (cause) this.faults.push({ name, cause });
      else valid.push([name, key]);
    }
    // A chosen key is taken from whatever had it by default.
    const isFree = (key: string) => !valid.some(([, taken]) => taken === key);
    for (const [name, keys] of this.keys) this.keys.set(name, keys.filter(isFree));
    for (const [name, key] of valid) this.keys.set(name, [key, ...(this.keys.get(name)?.slice(1) ?? [])]);
  }

  private faultIn(name: string, key: string): string | null {
    if (!this.keys.has(name)) return 'no action or command has this name; docs/reference.md lists them';
    return KEY.test(key) ? null : `"${key}" is not a key; write one character, or a name such as "Ctrl-r" or "Space"`;
  }

  /** The key to show; empty if it has none. */
  keyOf(name: string): string {
    return this.keys.get(name)?.[0] ?? '';
  }

  keysOf(name: string): readonly string[] {
    return this.keys.get(name) ?? [];
  }

  has(name: string, key: string): boolean {
    return this.keysOf(name).includes(key);
  }
}
