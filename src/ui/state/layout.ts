/** Decides where each pane goes. Space goes to what has content. */
import { clamp, type Rect, type Size } from './geometry.ts';
import { PANES, type PaneId } from './state.ts';

export interface Layout {
  /** The line of pane names, when only one pane shows at a time. */
  tabs: Rect | null;
  panes: Partial<Record<PaneId, Rect>>;
  /** The one line that stands for all the panes which have nothing to list. */
  collapsed: { rect: Rect; panes: readonly PaneId[] } | null;
  detail: Rect | null;
  /** Everything between the header and the footer. */
  body: Rect;
  problem: Rect | null;
}

export interface LayoutNeeds {
  focus: PaneId;
  zoom: boolean;
  /** `none`: nothing is selected. `open`: it has the keys. `wide`: it has them, and shows a diff or the like. */
  detail: 'none' | 'closed' | 'open' | 'wide';
  /** How many lines each pane could fill; `null` for one that has nothing to list. */
  lines: Record<PaneId, number | null>;
  hasProblem: boolean;
}

type Arrangement = Pick<Layout, 'panes' | 'collapsed' | 'detail'>;

/** 80x24, less the row that tmux's status line takes. */
const ALL_PANES_FROM = { width: 80, height: 23 };
const DETAIL_BESIDE_FROM = 100;
const DETAIL_BELOW_FROM = 8;
const BORDERS = 2;
/** The lines of the note in a pane that has the focus and nothing to list. */
const EMPTY_NOTE_LINES = 4;
const STACKED: readonly PaneId[] = ['inbox', 'tasks', 'agents'];

export function layoutOf({ width, height }: Size, needs: LayoutNeeds): Layout {
  const line = (y: number): Rect => ({ x: 0, y, width, height: 1 });
  const showsOnePane = needs.zoom || width < ALL_PANES_FROM.width || height < ALL_PANES_FROM.height;
  const hasKeys = needs.detail === 'open' || needs.detail === 'wide';
  const fillsBody = hasKeys && (needs.detail === 'wide' || needs.zoom || width < DETAIL_BESIDE_FROM);
  const tabs = showsOnePane && !fillsBody ? line(1) : null;
  const problem = needs.hasProblem && height >= 12 ? line(height - 2) : null;
  const y = tabs ? 2 : 1;
  const body = { x: 0, y, width, height: Math.max(BORDERS, (problem?.y ?? height - 1) - y) };
  const frame = { tabs, body, problem };
  if (fillsBody) return { ...frame, panes: {}, collapsed: null, detail: body };
  return { ...frame, ...(showsOnePane ? onePane(body, needs) : allPanes(body, needs)) };
}

/** Splits an area into the panes' part and, where there is room, the detail's at its right. */
function besideDetail(area: Rect, { detail, zoom }: LayoutNeeds): [Rect, Rect | null] {
  if (area.width < DETAIL_BESIDE_FROM || detail === 'none' || zoom) return [area, null];
  const side = clamp(area.width * 0.42, 44, 100);
  return [
    { ...area, width: area.width - side },
    { ...area, x: area.width - side, width: side },
  ];
}

function onePane(body: Rect, needs: LayoutNeeds): Arrangement {
  const [pane, detail] = besideDetail(body, needs);
  return { panes: { [needs.focus]: pane }, collapsed: null, detail };
}

/** The inbox, the tasks and the agents are stacked. The BBS and the chat share a row below them. */
function allPanes(body: Rect, needs: LayoutNeeds): Arrangement {
  const shown = PANES.filter((pane) => pane === 'inbox' || pane === needs.focus || needs.lines[pane] !== null);
  const hidden = PANES.filter((pane) => !shown.includes(pane));
  const height = body.height - (hidden.length > 0 ? 1 : 0);
  const stacked = shown.filter((pane) => STACKED.includes(pane));
  const bottom = shown.filter((pane) => !STACKED.includes(pane));
  const bands = [...stacked.map((pane) => [pane]), ...(bottom.length > 0 ? [bottom] : [])];
  const heights = shareHeight(
    bands.map((panes) => claimOf(panes, needs)),
    height,
  );

  const bottomHeight = heights[stacked.length] ?? 0;
  const [column, beside] = besideDetail({ ...body, height: height - bottomHeight }, needs);
  const spare = height - heights.reduce((sum, each) => sum + each, 0);
  const hasDetailBelow = !beside && needs.detail !== 'none' && spare >= DETAIL_BELOW_FROM;
  const stackHeights = padded(heights.slice(0, stacked.length), hasDetailBelow ? 0 : spare);

  const panes: Layout['panes'] = {};
  let y = body.y;
  for (const [index, pane] of stacked.entries()) {
    panes[pane] = { ...column, y, height: stackHeights[index] ?? 0 };
    y += stackHeights[index] ?? 0;
  }
  for (const [index, pane] of bottom.entries()) {
    const [x, end] = [index, index + 1].map((edge) => Math.round((body.width * edge) / bottom.length)) as [
      number,
      number,
    ];
    panes[pane] = { x, y, width: end - x, height: bottomHeight };
  }
  return {
    panes,
    detail: hasDetailBelow ? { ...body, y: y + bottomHeight, height: spare } : beside,
    collapsed: hidden.length > 0 ? { rect: { ...body, y: body.y + height, height: 1 }, panes: hidden } : null,
  };
}

interface Claim {
  wanted: number;
  /** Its share of the lines when not everything fits. */
  weight: number;
}

const WEIGHTS: Record<PaneId, number> = { inbox: 3, tasks: 2, agents: 2, messages: 1, chat: 1 };
const FOCUS_WEIGHT = 2;

function claimOf(panes: readonly PaneId[], { lines, focus }: LayoutNeeds): Claim {
  const linesOf = (pane: PaneId) => lines[pane] ?? (pane === focus ? EMPTY_NOTE_LINES : 1);
  const weight = Math.max(...panes.map((pane) => WEIGHTS[pane] + (pane === focus ? FOCUS_WEIGHT : 0)));
  return { wanted: BORDERS + Math.max(1, ...panes.map(linesOf)), weight };
}

/** Every band starts with one line. Each further line goes to the band that has the fewest for its weight. */
function shareHeight(claims: readonly Claim[], height: number): number[] {
  const bands = claims.map((claim) => ({ ...claim, height: BORDERS + 1 }));
  const fullness = (band: (typeof bands)[number]) => (band.height - BORDERS) / band.weight;
  for (let left = height - bands.length * (BORDERS + 1); left > 0; left--) {
    const [neediest] = bands.filter((band) => band.height < band.wanted).sort((a, b) => fullness(a) - fullness(b));
    if (!neediest) break;
    neediest.height++;
  }
  return bands.map((band) => band.height);
}

/** Spare lines go to the shortest panes, so that a row which comes or goes seldom moves a border. */
function padded(heights: readonly number[], spare: number): number[] {
  const result = [...heights];
  for (let left = spare; left > 0; left--) {
    const shortest = Math.min(...result);
    result[result.indexOf(shortest)] = shortest + 1;
  }
  return result;
}
