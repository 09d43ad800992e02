/** Answers GraphQL requests by running them against GitHub's published schema, so that a wrong query is an error. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { buildClientSchema, graphql } from 'graphql';

const path = createRequire(import.meta.url).resolve('../../../node_modules/@octokit/graphql-schema/schema.json');
let schema = null;

function rollupOf(nodes) {
  if (!nodes) return null;
  const typed = nodes.map((node) => ({ __typename: node.context ? 'StatusContext' : 'CheckRun', ...node }));
  return { state: 'PENDING', contexts: { pageInfo: { hasNextPage: false }, nodes: typed } };
}

export async function answerQuery({ items, checks }, { query, variables = undefined }) {
  // The published schema breaks a newer rule about deprecated fields, so only the queries are validated.
  schema ??= buildClientSchema(JSON.parse(readFileSync(path, 'utf8')), { assumeValid: true });
  const issue = ({ number, isPinned = false }) => ({ id: `I_${number}`, number, isPinned });
  const rootValue = {
    repository: {
      issue: ({ number }) => issue(items[number - 1]),
      pinnedIssues: () => ({ nodes: items.filter(({ isPinned }) => isPinned).map((each) => ({ issue: issue(each) })) }),
      object: ({ oid }) => ({ __typename: 'Commit', statusCheckRollup: rollupOf(checks[oid]) }),
    },
    pinIssue: ({ input }) => ({ issue: issue(Object.assign(items[input.issueId.slice(2) - 1], { isPinned: true })) }),
  };
  const { data, errors } = await graphql({ schema, source: query, variableValues: variables, rootValue });
  if (errors) throw new Error(errors.join('; '));
  return { data };
}
