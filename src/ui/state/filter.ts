/** What a filter can ask of a row. */
export interface Searchable {
  text: string;
  agent: string;
  status: string;
  source: string;
  project: string;
}

const FACETS = ['agent', 'status', 'source', 'project'] as const;

/** Makes letter case, and the full-width forms that an input method types, no difference. */
export const foldText = (text: string): string => text.normalize('NFKC').replaceAll('、', ',').toLowerCase();

/** Every word must match. `agent:a,b` takes either, and a leading `-` turns a word round. `null` is no filter. */
export function parseFilter(query: string): ((row: Searchable) => boolean) | null {
  const tests = (foldText(query).match(/\S+/g) ?? []).map(testOfWord);
  return tests.length > 0 ? (row) => tests.every((test) => test(row)) : null;
}

function testOfWord(word: string): (row: Searchable) => boolean {
  const isNegated = word.length > 1 && word.startsWith('-');
  const term = isNegated ? word.slice(1) : word;
  const facet = FACETS.find((name) => term.startsWith(`${name}:`));
  const wanted = facet ? (term.slice(facet.length + 1).match(/[^,]+/g) ?? []) : [term];
  return (row) => {
    const value = foldText(facet ? row[facet] : `${row.text} ${row.agent} ${row.status}`);
    return wanted.length === 0 || wanted.some((each) => value.includes(each)) !== isNegated;
  };
}
