/** The other names under which agents write a task's fields. `dependsOn` and `Depends On` are already `depends_on`. */
import type { Field, Fields } from './fields.ts';

const OTHER_NAMES: Record<string, readonly string[]> = {
  title: ['name', 'subject'],
  status: ['state'],
  owner: ['assignee', 'assigned_to', 'agent'],
  attempts: ['attempt'],
  depends_on: ['dependencies', 'depends', 'depend_on', 'dependson', 'deps', 'blocked_by', 'prerequisites', '依赖'],
  outputs: ['output'],
};

/** Each field that is there under one of the key's names, the usual name first. */
export function fieldsNamed(byKey: Fields['byKey'], key: string): Field[] {
  return [key, ...(OTHER_NAMES[key] ?? [])].flatMap((name) => byKey.get(name) ?? []);
}

/** The field that is read and written for a key. */
export const fieldNamed = (byKey: Fields['byKey'], key: string): Field | undefined =>
  byKey.get(key) ?? fieldsNamed(byKey, key)[0];
