import { Scratch } from './scratch.ts';

/** For concurrent tests, which the clearing up of `aScratch` cannot tell apart. */
export async function inScratch(use) {
  const scratch = new Scratch();
  try {
    return await use(scratch);
  } finally {
    scratch.remove();
  }
}
