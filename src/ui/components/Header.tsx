import { Box } from 'ink';
import { memo } from 'react';
import { gap, joined } from '../text/line.ts';
import { useTerminalSize } from './contexts.ts';
import { type HeaderFacts, type HeaderPart, headerParts } from './header-parts.ts';
import { StyledLine } from './Label.tsx';

export const Header = memo(function Header(facts: HeaderFacts) {
  const { width } = useTerminalSize();
  const parts = headerParts(facts, width);
  const lineAt = (side: HeaderPart['side']) =>
    joined(
      parts.filter((part) => part.side === side).map(({ line }) => line),
      gap(2),
    );
  return (
    <Box width={width} height={1} flexShrink={0} paddingX={1} justifyContent="space-between">
      <StyledLine line={lineAt('left')} />
      <StyledLine line={lineAt('right')} />
    </Box>
  );
});
