import { figure } from '../report.js';
import { interleaved } from '../sampling.js';

export async function* start(stage, { sizes, repeats }) {
  for (const size of sizes) {
    const [ours, theirs] = await interleaved(repeats, [
      stage.swarm(size).timeFirstFrame,
      stage.backlog(size).timeFirstFrame,
    ]);
    yield {
      measure: `First frame, ${figure(size)} tasks`,
      unit: 'ms',
      ours: ours.ms,
      against: 'Backlog.md',
      theirs: theirs.ms,
      reach: size < 10_000 ? 0.4 : 0.15,
    };
  }
}
