import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from 'marked';
import {
  bold,
  fit,
  gap,
  joined,
  type Line,
  lineWidth,
  muted,
  plainLines,
  type Span,
  span,
  wrap,
  wrapWithHangingIndent,
} from './line.ts';

/** Past these the lexer can take seconds or overflow the stack, so the text is shown as it is. */
const MOST_CHARS = 40_000;
const DEEPLY_NESTED = /^[ >*+-]{60}|(?:[*_[`][^*_[`\n]*){200}/m;
const HAS_MARKUP = /[*_`#>|~[\\-]|^\d+[.)] /m;

/** Three of marked's patterns take longer to compile than a frame takes to draw, so they are tried only where they could match. */
class GuardedTokenizer extends Tokenizer {
  private readonly hasUnderline: boolean;

  constructor(text: string) {
    super();
    this.hasUnderline = /[=-][ \t]*$/m.test(text);
  }

  override lheading = (rest: string) => (this.hasUnderline ? super.lheading(rest) : undefined);
  override blockquote = (rest: string) => (/^ {0,3}>/.test(rest) ? super.blockquote(rest) : undefined);
  override html = (rest: string) => (/^ {0,3}</.test(rest) ? super.html(rest) : undefined);
}

export function markdownLines(text: string, width: number): Line[] {
  const trimmed = text.replace(/^\s*\n/, '').trimEnd();
  if (trimmed.length > MOST_CHARS || !HAS_MARKUP.test(trimmed) || DEEPLY_NESTED.test(trimmed))
    return plainLines(trimmed, width);
  try {
    return blocks(Lexer.lex(trimmed, { gfm: true, breaks: true, tokenizer: new GuardedTokenizer(trimmed) }), width);
  } catch {
    return plainLines(trimmed, width);
  }
}

function blocks(tokens: Token[], width: number): Line[] {
  return (tokens as MarkedToken[]).flatMap((token): Line[] => {
    const after: Line[] = token.type !== 'space' && /\n\s*\n$/.test(token.raw) ? [[]] : [];
    return [...block(token, width), ...after];
  });
}

function block(token: MarkedToken, width: number): Line[] {
  switch (token.type) {
    case 'space':
      return /\n\s*\n/.test(token.raw) ? [[]] : [];
    case 'checkbox':
      return [];
    case 'heading':
      return paragraph(inline(token.tokens, { tone: 'accent', bold: true }), width);
    case 'paragraph':
    case 'text':
      return paragraph(inline(token.tokens ?? [token]), width);
    case 'code':
      return plainLines(token.text, Math.max(4, width - 2), 'info').map((line) => [gap(2), ...line]);
    case 'blockquote':
      return blocks(token.tokens, Math.max(4, width - 2)).map((line) => [muted('│ '), ...line]);
    case 'hr':
      return [[span('─'.repeat(width), 'border')]];
    case 'list':
      return token.items.flatMap((item, index) => {
        const bullet = bulletOf(token, item, index);
        const lines = blocks(item.tokens, Math.max(4, width - bullet.length));
        return lines.map((line, row) => [row === 0 ? muted(bullet) : gap(bullet.length), ...line]);
      });
    case 'table':
      return table(token, width);
    default:
      return plainLines(token.raw.trimEnd(), width);
  }
}

function bulletOf({ ordered, start }: Tokens.List, { task, checked }: Tokens.ListItem, index: number): string {
  if (task) return checked ? '[x] ' : '[ ] ';
  return ordered ? `${Number(start) + index}. ` : '• ';
}

/** Stands for a line break inside a paragraph. */
const BREAK: Span = { text: '' };

function paragraph(spans: Line, width: number): Line[] {
  const lines: Line[] = [[]];
  for (const part of spans) {
    if (part === BREAK) lines.push([]);
    else lines.at(-1)?.push(part);
  }
  return lines.flatMap((line) => wrap(line, width));
}

function inline(tokens: Token[], style: Partial<Span> = {}): Line {
  return (tokens as MarkedToken[]).flatMap((token): Line => {
    switch (token.type) {
      case 'strong':
        return inline(token.tokens, { ...style, bold: true });
      case 'em':
        return inline(token.tokens, { ...style, italic: true });
      case 'codespan':
        return [{ ...style, ...span(token.text, 'info') }];
      case 'br':
        return [BREAK];
      case 'link':
        return [
          ...inline(token.tokens, { ...style, tone: 'accent' }),
          ...(token.text === token.href ? [] : [muted(` (${token.href})`)]),
        ];
      default:
        // An escape keeps its backslash: here it is more often part of a Windows path.
        return [{ ...span(token.raw), ...style }];
    }
  });
}

/** A table too wide for the pane becomes a list, so that no cell is cut. */
function table({ header, rows }: Tokens.Table, width: number): Line[] {
  const cells = [header, ...rows].map((row, index) => row.map(({ tokens }) => inline(tokens, { bold: index === 0 })));
  const widths = header.map((_, column) => Math.max(...cells.map((row) => lineWidth(row[column] ?? []))));
  if (widths.reduce((sum, each) => sum + each + 2, -2) <= width) {
    return cells.map((row) =>
      joined(
        row.map((cell, column) => fit(cell, widths[column] ?? 0)),
        gap(2),
      ),
    );
  }
  return cells.slice(1).flatMap((row) =>
    row.flatMap((cell, column) =>
      column === 0
        ? wrap(
            cell.map(({ text }) => bold(text)),
            width,
          )
        : wrapWithHangingIndent([muted(`  ${header[column]?.text ?? ''}: `)], cell, width),
    ),
  );
}
