// Writes config.schema.json from src/model/config-schema.ts. With --print, prints it instead.
import { writeFileSync } from 'node:fs';
import { importSource } from './import-source.js';

const { toJSONSchema, configSchema, DEFAULT_SETTINGS } = await importSource(`
  export { toJSONSchema } from 'zod/mini';
  export { configSchema } from './src/model/config-schema.ts';
  export { DEFAULT_SETTINGS } from './src/model/settings.ts';`);

function addDefaults({ properties }, defaults) {
  for (const [name, value] of Object.entries(defaults)) {
    if (properties[name].properties) addDefaults(properties[name], value);
    else properties[name].default = value;
  }
}

const schema = { title: 'swarmtop config', ...toJSONSchema(configSchema, { target: 'draft-7' }) };
addDefaults(schema, DEFAULT_SETTINGS);
const text = `${JSON.stringify({ ...schema, allowComments: true, allowTrailingCommas: true }, null, 2)}\n`;
if (process.argv.includes('--print')) process.stdout.write(text);
else writeFileSync(new URL('../config.schema.json', import.meta.url), text);
