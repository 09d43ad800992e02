export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Runs the trials in turn, reversing their order each round, so that a busy moment falls on them all. The first
 * round warms the caches and is dropped. A trial gives an object of numbers; the result has each one's medians.
 */
export async function interleaved(repeats, trials) {
  const samples = trials.map(() => []);
  for (let round = 0; round <= repeats; round++) {
    for (const [index, trial] of round % 2 ? [...trials.entries()].reverse() : trials.entries()) {
      const sample = await trial(round);
      if (round > 0) samples[index].push(sample);
    }
  }
  const medians = (own) => Object.keys(own[0]).map((name) => [name, median(own.map((sample) => sample[name]))]);
  return samples.map((own) => Object.fromEntries(medians(own)));
}
