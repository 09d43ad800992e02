import { execFileSync } from 'node:child_process';

let built = false;

/** The tests run the bundle that users run. */
export default function setup() {
  if (!built) execFileSync(process.execPath, ['scripts/build.js'], { stdio: 'inherit' });
  built = true;
}
