/** The inputs of the shared task actions that a Pond task has no field for. */
export const MISSING_FIELDS = ['after', 'body', 'outputs', 'gate', 'gate-note'];

export function missingFieldRefusal(inputs: Record<string, unknown>): string | null {
  const given = MISSING_FIELDS.find((name) => inputs[name] !== undefined);
  if (given === 'after') return 'Pond tasks have no dependencies. Leave --after out.';
  return given ? `Pond tasks have only a title. Leave --${given} out.` : null;
}
