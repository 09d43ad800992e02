/** What a filter can ask of a row. */
export interface Searchable {
  text: string;
  agent: string;
  status: string;
  source: string;
}

const FACETS = ['agent', 'status', 'source'] as const;

/** Every word must match. `agent:a,b` takes either; a leading `-` turns a word round. `null` for no filter. */
export function parseFilter(query: string): ((row: Searchable) => boolean) | null {
  const tests = (query.toLowerCase().match(/\S+/g) ?? []).map((word) => {
    const negated = word.length > 1 && word.startsWith('-');
    const term = negated ? word.slice(1) : word;
    const facet = FACETS.find((name) => term.startsWith(`${name}:`));
    const wanted = facet
      ? term
          .slice(facet.length + 1)
          .split(',')
          .filter(Boolean)
      : [term];
    return (row: Searchable) => {
      const value = (facet ? row[facet] : `${row.text} ${row.agent} ${row.status}`).toLowerCase();
      return wanted.length === 0 || wanted.some((each) => value.includes(each)) !== negated;
    };
  });
  return tests.length > 0 ? (row) => tests.every((test) => test(row)) : null;
}
