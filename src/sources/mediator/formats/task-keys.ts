/** The names under which agents write a task's fields. `dependsOn` and `Depends On` are already `depends_on`. */
import type { Field, Fields } from './fields.ts';

const NAMES: Record<string, readonly string[]> = {
  title: ['title', 'name', 'subject'],
  status: ['status', 'state'],
  owner: ['owner', 'assignee', 'assigned_to', 'agent'],
  attempts: ['attempts', 'attempt'],
  depends_on: [
    'depends_on',
    'dependencies',
    'depends',
    'depend_on',
    'dependson',
    'deps',
    'blocked_by',
    'prerequisites',
    '依赖',
  ],
  outputs: ['outputs', 'output'],
};

/** Each field that is there under one of the key's names, the usual name first. */
export function fieldsNamed(byKey: Fields['byKey'], key: string): Field[] {
  const fields: Field[] = [];
  for (const name of NAMES[key] ?? [key]) {
    const field = byKey.get(name);
    if (field) fields.push(field);
  }
  return fields;
}

/** The field that is read and written for a key. */
export const fieldNamed = (byKey: Fields['byKey'], key: string): Field | undefined =>
  byKey.get(key) ?? fieldsNamed(byKey, key)[0];
