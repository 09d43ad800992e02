import { Box } from 'ink';
import { Label } from './Label.tsx';
import type { TabLabel } from './tab-labels.ts';

/** A line of labels. The current one, if there is one, is in reverse video. */
export function Tabs<Id extends string>({ labels, current }: { labels: readonly TabLabel<Id>[]; current?: Id }) {
  return (
    <Box height={1} flexShrink={0}>
      {labels.map(({ id, text }) => (
        <Label key={id} tone={id === current ? 'focus' : 'muted'} bold={id === current} inverse={id === current}>
          {text}
        </Label>
      ))}
    </Box>
  );
}
