/**
 * Keeps a React tree mounted in Ink, without Ink's own writing to the terminal. Ink has no public way to do that, so
 * this file, and no other, imports its internals. `test/ui/painter.slow.test.tsx` checks the result against Ink's own.
 */
import type { DOMElement } from 'ink';
import type { ReactNode } from 'react';
import { createNode } from '../../../node_modules/ink/build/dom.js';
import reconciler from '../../../node_modules/ink/build/reconciler.js';
import renderNodeToOutput from '../../../node_modules/ink/build/render-node-to-output.js';

/** One line of text with its colour codes, at an offset from its element's corner. */
interface StyledText {
  x: number;
  y: number;
  text: string;
}

const LEGACY_ROOT = 0;

export class InkTree {
  readonly root: DOMElement = createNode('ink-root');
  private readonly errors: unknown[] = [];
  private readonly container: unknown;

  constructor() {
    const onUncaught = (error: unknown) => this.errors.push(error);
    const ignore = () => {};
    this.container = reconciler.createContainer(
      this.root,
      LEGACY_ROOT,
      null,
      false,
      null,
      '',
      onUncaught,
      ignore,
      ignore,
      ignore,
    );
  }

  /** Renders the element and lays it out. React and Yoga both skip whatever has not changed. */
  update(element: ReactNode, width: number): void {
    reconciler.updateContainerSync(element, this.container, null, null);
    reconciler.flushSyncWork();
    if (this.errors.length > 0) throw this.errors.pop();
    this.root.yogaNode?.setWidth(width);
    this.root.yogaNode?.calculateLayout(undefined, undefined);
  }
}

/** What Ink draws for one element: a `<Text>`'s words, or a `<Box>`'s background and border without its children. */
export function drawElement(element: DOMElement, left: number, top: number): StyledText[] {
  const drawn: StyledText[] = [];
  const output: Pick<Parameters<typeof renderNodeToOutput>[1], 'write' | 'clip' | 'unclip'> = {
    write(x, y, block, { transformers }) {
      for (const [index, line] of block.split('\n').entries()) {
        drawn.push({ x, y: y + index, text: transformers.reduce((text, transform) => transform(text, index), line) });
      }
    },
    clip() {},
    unclip() {},
  };
  const alone = element.nodeName === 'ink-text' ? element : { ...element, childNodes: [] };
  const options = { offsetX: -left, offsetY: -top, skipStaticElements: true };
  renderNodeToOutput(alone, output as Parameters<typeof renderNodeToOutput>[1], options);
  return drawn;
}
