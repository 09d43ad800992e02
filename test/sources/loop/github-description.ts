/** GitHub's published description of its REST API, as a judge of requests and replies. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

const path = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
const description = JSON.parse(readFileSync(path, 'utf8'));

const options = { strict: false, logger: false, validateSchema: false, inlineRefs: false, code: { optimize: false } };
const [exact, coercing] = [false, true].map((coerceTypes) => addFormats(new Ajv({ ...options, coerceTypes })));
const validators = new Map();
const added = new Set();

/** Hands Ajv only the named schemas that this one leads to: all of them would take it seconds. */
const forAjv = (schema) =>
  JSON.parse(JSON.stringify(schema), (key, value) => {
    if (key === '$ref') {
      const name = value.split('/').at(-1);
      if (!added.has(name) && added.add(name)) exact.addSchema(forAjv(resolved({ $ref: value })), name);
      return name;
    }
    // OpenAPI allows `nullable` beside `oneOf` and the like; Ajv wants a `type` with it.
    if (value?.nullable === undefined || value.type !== undefined) return value;
    const { nullable, ...rest } = value;
    return nullable === true ? { anyOf: [rest, { type: 'null' }] } : rest;
  });

function check(what, schema, value, ajv = exact) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(forAjv(schema)));
  const validate = validators.get(schema);
  if (!validate(value)) throw new Error(`${what}: ${ajv.errorsText(validate.errors.slice(0, 5))}`);
}

const resolved = (node) =>
  node?.$ref
    ? resolved(node.$ref.split('/').reduce((parent, key) => (key === '#' ? parent : parent[key]), description))
    : node;

/** Those with fewer variables first: `/issues/comments` is not issue number "comments". */
const ROUTES = Object.keys(description.paths)
  .map((template) => ({ template, pattern: new RegExp(`^${template.replace(/\{([\w-]+)\}/g, '([^/]+)')}$`) }))
  .sort((one, other) => one.template.split('{').length - other.template.split('{').length);

/** Throws unless the description has this request. Gives its operation and its parameters. */
export function checkRequest(method, url, body) {
  const what = `${method} ${url.pathname}`;
  const route = ROUTES.find(({ pattern }) => pattern.test(url.pathname));
  const operation = description.paths[route?.template]?.[method.toLowerCase()];
  if (!operation || operation.deprecated) throw new Error(`${what} is not in the API`);
  const values = route.pattern.exec(url.pathname).slice(1).map(decodeURIComponent);
  const given = [...route.template.matchAll(/\{([\w-]+)\}/g)].map(([, name], index) => [name, values[index]]);
  const parameters = Object.fromEntries([...given, ...url.searchParams]);
  for (const [name, value] of Object.entries(parameters)) {
    const known = operation.parameters.map(resolved).find((parameter) => parameter.name === name);
    if (!known) throw new Error(`${what} has no parameter ${name}`);
    check(`${what} ${name}`, known.schema, value, coercing);
  }
  const takes = operation.requestBody?.content['application/json'].schema;
  if (body === undefined ? operation.requestBody?.required : !takes) throw new Error(`${what}: wrong use of a body`);
  if (body !== undefined) {
    check(`${what} body`, takes, body);
    complete(takes, body);
  }
  return { operation, parameters };
}

/** Adds the required fields that `given` leaves out, and throws unless the result is a reply of this operation. */
export function replyOf(operation, status, given) {
  const what = `${operation.operationId} ${status}`;
  const schema = resolved(operation.responses[status])?.content['application/json'].schema;
  if (!schema) throw new Error(`${what} is not in the API`);
  const reply = complete(schema, given);
  check(what, schema, reply);
  return reply;
}

const BLANKS = { uri: 'https://example.invalid/', 'date-time': '2026-01-01T00:00:00Z', email: 'a@example.invalid' };

/** Throws at a field that the schema lacks. `$as` names the schema to use where there is a choice. */
function complete(reference, given) {
  const schema = given?.$as ? description.components.schemas[given.$as] : resolved(reference);
  const [choice] = schema.oneOf ?? schema.anyOf ?? schema.allOf ?? [];
  if (given === undefined && schema.nullable) return null;
  if (Array.isArray(given)) return given.map((each) => complete(schema.items, each));
  if (given !== undefined && (given === null || typeof given !== 'object')) return given;
  if (choice && !schema.properties) return complete(choice, given);
  if (!schema.properties) {
    const blank = { string: BLANKS[schema.format] ?? '', integer: 0, number: 0, boolean: false, array: [], object: {} };
    return given ?? schema.enum?.[0] ?? blank[schema.type];
  }
  const names = new Set([...(schema.required ?? []), ...Object.keys(given ?? {}).filter((name) => name !== '$as')]);
  return Object.fromEntries(
    [...names].map((name) => {
      if (!schema.properties[name]) throw new Error(`${schema.title ?? 'the body'} has no field ${name}`);
      return [name, complete(schema.properties[name], given?.[name])];
    }),
  );
}

const SAMPLES = { sha: '1'.repeat(40), state: 'open' };

function sampleOf(schema, name) {
  const blank = complete({ ...schema, nullable: false }, undefined);
  if (blank === '') return SAMPLES[name] ?? (name.endsWith('_at') ? BLANKS['date-time'] : '');
  return blank === 0 ? 1 : blank;
}

/** Each reply of this schema that has every field but one, which is missing or `null` as the schema allows. */
function variantsOf(reference, depth, name = '') {
  const schema = resolved(reference);
  const choices = schema.oneOf ?? schema.anyOf ?? schema.allOf;
  if (choices && !schema.properties) return choices.flatMap((choice) => variantsOf(choice, depth, name));
  if (schema.items)
    return variantsOf(schema.items, depth).map(({ path, value }) => ({ path: path && `0.${path}`, value: [value] }));
  if (!schema.properties || depth === 0) return [{ value: sampleOf(schema, name) }];
  const fields = Object.entries(schema.properties).map(([key, field]) => [
    key,
    field,
    variantsOf(field, depth - 1, key),
  ]);
  const whole = Object.fromEntries(fields.map(([key, , [first]]) => [key, first.value]));
  const changed = fields.flatMap(([key, field, [, ...inner]]) =>
    [
      ...(schema.required?.includes(key) ? [] : [{ path: `${key} missing`, value: undefined }]),
      ...(resolved(field).nullable ? [{ path: `${key} null`, value: null }] : []),
      ...inner.map(({ path, value }) => ({ path: `${key}.${path}`, value })),
    ].map(({ path, value }) => ({ path, value: { ...whole, [key]: value } })),
  );
  return [{ value: whole }, ...changed];
}

export function allowedReplies(operationId) {
  const operation = Object.values(description.paths)
    .flatMap(Object.values)
    .find((each) => each.operationId === operationId);
  const { schema } = resolved(operation.responses[200]).content['application/json'];
  return variantsOf(schema, 3).map(({ path = 'nothing', value }) => ({ change: path, reply: value }));
}
