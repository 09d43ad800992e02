// Writes config.schema.json from the schema that checks the config. With --print, prints it instead.
import { writeFileSync } from 'node:fs';
import { importSource } from './import-source.js';

const { toJSONSchema, configSchema, ALL_DEFAULTS } = await importSource(`
  export { toJSONSchema } from 'zod/mini';
  export { configSchema, ALL_DEFAULTS } from './src/swarm/config/check-config.ts';`);

function addDefaults({ properties }, defaults) {
  for (const [name, value] of Object.entries(defaults)) {
    if (properties[name].properties) addDefaults(properties[name], value);
    else properties[name].default = value;
  }
}

const schema = { title: 'swarmtop config', ...toJSONSchema(configSchema, { target: 'draft-7' }) };
addDefaults(schema, ALL_DEFAULTS);
const text = `${JSON.stringify({ ...schema, allowComments: true, allowTrailingCommas: true }, null, 2)}\n`;
if (process.argv.includes('--print')) process.stdout.write(text);
else writeFileSync(new URL('../config.schema.json', import.meta.url), text);
