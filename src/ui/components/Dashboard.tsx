import { Box } from 'ink';
import type { ReactNode } from 'react';
import { hintsOf } from '../input/hints.ts';
import { pagerViewport } from '../input/navigate.ts';
import { currentDetail } from '../pages/current-detail.ts';
import type { Rect } from '../state/geometry.ts';
import { PANES } from '../state/state.ts';
import type { Theme } from '../theme.ts';
import type { Ui } from '../ui.ts';
import { TerminalSizeContext, ThemeContext } from './contexts.ts';
import { DetailPane, PagerPane } from './DetailPane.tsx';
import { IgnoredLine, KeyHints, NoticeLines, ProblemLine, QueryLine } from './Footer.tsx';
import { Header } from './Header.tsx';
import { ListPaneOf } from './ListPaneOf.tsx';
import { PaletteDialog } from './PaletteDialog.tsx';
import { PromptDialog } from './PromptDialog.tsx';
import { Tabs } from './Tabs.tsx';
import { collapsedLabels, paneTabLabels } from './tab-labels.ts';

/** The whole screen. It only reads `ui`, and is rendered again after every change of state. */
export function Dashboard({ ui, theme }: { ui: Ui; theme: Theme }) {
  const { size } = ui.store;
  return (
    <ThemeContext value={theme}>
      <TerminalSizeContext value={size}>
        <Box width={size.width} height={size.height} flexDirection="column">
          {/* The panes keep their places, and a dialog or a long notice covers as much of them as it needs. */}
          <Box height={0} flexGrow={1} overflow="hidden">
            <Panes ui={ui} />
          </Box>
          <Box flexDirection="column" flexShrink={0}>
            <Bottom ui={ui} />
          </Box>
        </Box>
      </TerminalSizeContext>
    </ThemeContext>
  );
}

/** Puts its children at the place that the layout gave them. */
function At({ rect: { x, y, width, height }, children }: { rect: Rect; children: ReactNode }) {
  return (
    <Box position="absolute" marginLeft={x} marginTop={y} width={width} height={height}>
      {children}
    </Box>
  );
}

function Panes({ ui }: { ui: Ui }) {
  const { store, swarm, keymap, timeline, dryRun } = ui;
  const { layout, state, snapshot, now, size } = store;
  const { mode, filter, project, running } = state;
  const banners = [ui.banner, swarm.context.readOnly && 'read-only', dryRun && 'dry run'];
  return (
    <>
      <Header
        {...{ snapshot, now, filter, project, running }}
        projects={store.lists.origins.projects}
        unseen={timeline.unseen.size}
        banner={banners.filter(Boolean).join(', ')}
        problemsKey={keymap.keyOf('problems')}
        timelineKey={keymap.keyOf('timeline')}
      />
      {layout.tabs && (
        <At rect={layout.tabs}>
          <Tabs labels={paneTabLabels(size.width)} current={state.focus} />
        </At>
      )}
      {mode.type === 'pager' ? (
        <At rect={layout.body}>
          <PagerPane
            width={layout.body.width}
            height={layout.body.height}
            title={mode.title}
            viewport={pagerViewport(store, mode)}
          />
        </At>
      ) : (
        <Body ui={ui} />
      )}
      {layout.problem && (
        <At rect={layout.problem}>
          <ProblemLine snapshot={snapshot} now={now} moreKey={keymap.keyOf('problems')} />
        </At>
      )}
    </>
  );
}

function Body({ ui }: { ui: Ui }) {
  const { store } = ui;
  const { layout, state, snapshot } = store;
  const detail = layout.detail && currentDetail(ui, layout.detail);
  return (
    <>
      {PANES.map((pane) => {
        const rect = layout.panes[pane];
        return (
          rect && (
            <At key={pane} rect={rect}>
              <ListPaneOf pane={pane} ui={ui} width={rect.width} height={rect.height} />
            </At>
          )
        );
      })}
      {layout.detail && detail && (
        <At rect={layout.detail}>
          <DetailPane
            width={layout.detail.width}
            height={layout.detail.height}
            detail={detail}
            focused={state.detail.isOpen}
          />
        </At>
      )}
      {layout.collapsed && (
        <At rect={layout.collapsed.rect}>
          <Tabs labels={collapsedLabels(layout.collapsed.panes, snapshot, layout.collapsed.rect.width)} />
        </At>
      )}
    </>
  );
}

function Bottom({ ui }: { ui: Ui }) {
  const { mode, notice, ignored } = ui.store.state;
  switch (mode.type) {
    case 'prompt':
      return (
        <>
          <PromptDialog prompt={mode} drawn={ui.store.drawnPrompt} />
          {ignored !== null && <IgnoredLine text={ignored} />}
        </>
      );
    case 'palette':
      return <PaletteDialog palette={mode} />;
    case 'filter':
      return <QueryLine query={mode.query} tip="agent: status: project: source:" />;
    case 'search':
      return <QueryLine query={mode.query} tip="search the detail" />;
    default:
      return (
        <>
          {ignored !== null && <IgnoredLine text={ignored} />}
          {notice ? <NoticeLines {...notice} /> : <KeyHints {...hintsOf(ui)} />}
        </>
      );
  }
}
