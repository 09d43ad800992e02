/** The inputs of the shared task actions that a Pond task has no field for. */
export const MISSING_FIELDS = ['after', 'body'];

export function missingFieldRefusal({ after, body }: { after?: string[]; body?: string }): string | null {
  if (after) return 'Pond tasks have no dependencies. Leave --after out.';
  return body === undefined ? null : 'Pond tasks have only a title. Leave --body out.';
}
