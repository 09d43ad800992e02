#!/usr/bin/env node
// CommonJS, as this folder's package.json says: Node's loader of ES modules takes longer to start than most commands run.
const { closeSync, fstatSync, openSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { compile } = require('./compile-cache.js');

const path = join(__dirname, '../dist/main.js');

function readBundle() {
  try {
    const fd = openSync(path, 'r');
    // The build makes sure that the bundle is ASCII, and this reads it with no decoding and no second copy.
    const bundle = { path, stats: fstatSync(fd), source: readFileSync(fd, 'latin1') };
    closeSync(fd);
    return bundle;
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    console.error('swarmtop is not built yet. Run `npm ci` in its folder.');
    process.exit(1);
  }
}

compile(readBundle(), process.argv.slice(2)).runInThisContext()(require);
