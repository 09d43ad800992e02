import { test } from 'vitest';
import { cutShort } from '../support/crashes.ts';

/** Between them they rewrite in place, replace, create, remove, append and hold. */
const KINDS = ['Pond: a claim, which grows the file', 'mediator: a new task', 'BBS: an archive', 'chat: a turn'];

for (const error of ['ENOSPC', 'EIO']) {
  test.concurrent.each(KINDS)(`${error} at each call: %s`, async (name) => {
    console.log(`${name}: ${await cutShort(name, error)} runs with ${error}`);
  });
}
