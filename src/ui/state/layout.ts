/** Decides where each pane goes. Space goes to what has content. */
import type { Rect, Size } from './geometry.ts';
import { PANES, type PaneId } from './state.ts';

export interface Layout {
  /** The line of pane names, when only one pane shows at a time. */
  tabs: Rect | null;
  panes: Partial<Record<PaneId, Rect>>;
  /** The one line that stands for all the panes which have nothing to list. */
  collapsed: { rect: Rect; panes: readonly PaneId[] } | null;
  detail: Rect | null;
  /** Whether there is room for a second line in each row of the inbox and the agents. */
  hasTallRows: boolean;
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
  /** The columns that the longest name of a row takes, with its project. */
  nameWidth: number;
  hasProblem: boolean;
}

type Arrangement = Pick<Layout, 'panes' | 'collapsed' | 'detail' | 'hasTallRows'>;

/** 80x24, less the row that tmux's status line takes. */
const ALL_PANES_FROM = { width: 80, height: 23 };
const DETAIL_BESIDE_FROM = 100;
const DETAIL_BELOW_FROM = 8;
const LEAST_DETAIL_WIDTH = 44;
const LEAST_LIST_WIDTH = 56;
/** The columns of a row besides its name. A tall row has its step on its second line. */
const BESIDE_NAME = { short: 56, tall: 36 };
/** The lists widen in steps, so that a new topic seldom moves the border. */
const WIDTH_STEP = 8;
const BORDERS = 2;
/** The lines of the note in a pane that has the focus and nothing to list. */
const emptyNoteLines = (pane: PaneId) => (pane === 'inbox' ? 1 : 4);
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
  if (fillsBody) return { ...frame, panes: {}, collapsed: null, detail: body, hasTallRows: false };
  return { ...frame, ...(showsOnePane ? onePane(body, needs) : allPanes(body, needs)) };
}

const hasDetailBeside = ({ width }: Rect, { detail, zoom }: LayoutNeeds) =>
  width >= DETAIL_BESIDE_FROM && detail !== 'none' && !zoom;

/** Splits an area into the lists' part, which is no wider than they need, and the detail's at its right. */
function besideDetail(area: Rect, needs: LayoutNeeds, hasTallRows = false): [Rect, Rect | null] {
  if (!hasDetailBeside(area, needs)) return [area, null];
  const wanted = Math.ceil((needs.nameWidth + BESIDE_NAME[hasTallRows ? 'tall' : 'short']) / WIDTH_STEP) * WIDTH_STEP;
  const most = Math.min(area.width * (needs.lines.tasks === null ? 0.5 : 0.58), area.width - LEAST_DETAIL_WIDTH);
  const width = Math.floor(Math.min(most, Math.max(LEAST_LIST_WIDTH, wanted)));
  return [
    { ...area, width },
    { ...area, x: width, width: area.width - width },
  ];
}

function onePane(body: Rect, needs: LayoutNeeds): Arrangement {
  const [pane, beside] = besideDetail(body, needs);
  const height = claimOf([needs.focus], needs).wanted;
  const spare = body.height - height;
  const hasDetailBelow = !beside && !needs.zoom && needs.detail !== 'none' && spare >= DETAIL_BELOW_FROM;
  return {
    panes: { [needs.focus]: hasDetailBelow ? { ...pane, height } : pane },
    detail: hasDetailBelow ? { ...body, y: body.y + height, height: spare } : beside,
    collapsed: null,
    hasTallRows: false,
  };
}

/** The inbox, the tasks and the agents are stacked. The BBS and the chat share a row below them. */
function allPanes(body: Rect, needs: LayoutNeeds): Arrangement {
  const shown = PANES.filter((pane) => pane === needs.focus || needs.lines[pane] !== null);
  const hidden = PANES.filter((pane) => !shown.includes(pane));
  const height = body.height - Math.min(1, hidden.length);
  const stacked = shown.filter((pane) => STACKED.includes(pane));
  const bottom = shown.filter((pane) => !STACKED.includes(pane));
  const isBeside = hasDetailBeside(body, needs) && stacked.length > 0;
  const { heights, bottomHeight, detailHeight, hasTallRows } = heightsOf(stacked, bottom, needs, height, isBeside);

  // With nothing below it, the detail also takes the end of the line of empty panes.
  const area = { ...body, height: bottom.length > 0 ? height - bottomHeight : body.height };
  const [column, beside] = isBeside ? besideDetail(area, needs, hasTallRows) : [area, null];
  const panes: Layout['panes'] = {};
  let y = body.y;
  for (const [index, pane] of stacked.entries()) {
    panes[pane] = { ...column, y, height: heights[index] ?? 0 };
    y += heights[index] ?? 0;
  }
  const edge = (index: number) => Math.round((body.width * index) / bottom.length);
  for (const [index, pane] of bottom.entries()) {
    panes[pane] = { x: edge(index), y, width: edge(index + 1) - edge(index), height: bottomHeight };
  }
  const lastLine = { ...(bottom.length > 0 ? body : column), y: body.y + height, height: 1 };
  return {
    panes,
    detail: detailHeight > 0 ? { ...body, y: y + bottomHeight, height: detailHeight } : beside,
    collapsed: hidden.length > 0 ? { rect: lastLine, panes: hidden } : null,
    hasTallRows,
  };
}

/** Shares the height between the stacked panes, the row below them, and a detail that is not beside them. */
function heightsOf(stacked: PaneId[], bottom: PaneId[], needs: LayoutNeeds, height: number, isBeside: boolean) {
  const bands = [...stacked.map((pane) => [pane]), bottom].filter((panes) => panes.length > 0);
  const claimsOf = (rowHeight: number) => bands.map((panes) => claimOf(panes, needs, rowHeight));
  const hasOnlyAgents = bottom.length === 0 && !stacked.includes('tasks');
  const hasTallRows = isBeside && hasOnlyAgents && sum(claimsOf(2).map(({ wanted }) => wanted)) <= height;
  // One or two lists scroll rather than crowd the detail out. More of them need every line.
  const mayBeBelow = !isBeside && needs.detail !== 'none';
  const reserved = mayBeBelow && bands.length <= 2 ? DETAIL_BELOW_FROM : 0;
  const shares = shareHeight(claimsOf(hasTallRows ? 2 : 1), height - reserved);
  const spare = height - sum(shares);
  const detailHeight = mayBeBelow && spare >= DETAIL_BELOW_FROM ? spare : 0;
  // Spare lines go to the last of the stacked panes, so that the rows of all of them stay close together.
  const last = Math.max(0, stacked.length - 1);
  const heights = shares.with(last, (shares[last] ?? 0) + spare - detailHeight);
  return { heights, bottomHeight: heights[stacked.length] ?? 0, detailHeight, hasTallRows };
}

const sum = (numbers: readonly number[]) => numbers.reduce((total, each) => total + each, 0);

interface Claim {
  wanted: number;
  /** Its share of the lines when not everything fits. */
  weight: number;
}

const WEIGHTS: Record<PaneId, number> = { inbox: 3, tasks: 2, agents: 2, messages: 1, chat: 1 };
const FOCUS_WEIGHT = 2;

function claimOf(panes: readonly PaneId[], { lines, focus }: LayoutNeeds, rowHeight = 1): Claim {
  const linesOf = (pane: PaneId) => {
    const count = lines[pane];
    return count === null ? emptyNoteLines(pane) : count * rowHeight;
  };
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
