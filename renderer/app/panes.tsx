import { clsx } from 'clsx';
import { PanelLeft } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import { IconButton } from '../ui/Button.tsx';
import { useComputer } from './client/computer.ts';
import { type Pane, usePane } from './navigation.ts';
import { shortcutLabel } from './shortcuts.ts';

const panes = {
  sidebar: { label: 'Resize the sidebar', least: 190, usual: 272, share: 0.23, rest: 660 },
  changes: { label: 'Resize the changes', least: 280, usual: 470, share: 0.33, rest: 360 },
};

/** Puts the sidebar to the left of its children, or the changes to their right, at a width that is remembered. */
export function WithPane({
  pane,
  content,
  children,
}: {
  pane: Pane;
  content: ReactNode;
  children: ReactNode;
}): ReactNode {
  const { uiState } = useComputer();
  const { open, narrow, setOpen } = usePane(pane);
  const panel = usePanelRef();
  const { label, least, usual, share, rest } = panes[pane];
  const key = `pane.${pane}.width`;
  const beside = open && !narrow;
  const width = useMemo(
    () => (beside ? uiState.get(key, Math.min(usual, window.innerWidth * share)) : 0),
    [beside, uiState, key, usual, share],
  );

  const side = beside && (
    <Panel id={pane} panelRef={panel} defaultSize={width} minSize={least} groupResizeBehavior="preserve-pixel-size">
      {content}
    </Panel>
  );
  const handle = beside && (
    <Separator
      aria-label={label}
      className="w-px bg-line outline-none focus-visible:bg-accent focus-visible:ring-1 focus-visible:ring-accent data-[separator=active]:bg-accent data-[separator=hover]:bg-edge"
    />
  );
  const remember = (): void => {
    if (panel.current) uiState.set(key, Math.round(panel.current.getSize().inPixels));
  };

  return (
    <div className="relative h-full">
      <Group
        inert={open && narrow}
        onLayoutChanged={(_, { isUserInteraction }) => isUserInteraction && requestAnimationFrame(remember)}
      >
        {pane === 'sidebar' && side}
        {pane === 'sidebar' && handle}
        <Panel id={`beside-${pane}`} minSize={narrow ? 0 : rest}>
          {children}
        </Panel>
        {pane === 'changes' && handle}
        {pane === 'changes' && side}
      </Group>
      {open && narrow && (
        <div className="absolute inset-0 z-10 flex">
          <div className={clsx('min-w-0 bg-bg', pane === 'sidebar' ? 'w-68 border-r' : 'w-full')}>{content}</div>
          {pane === 'sidebar' && (
            <button
              type="button"
              aria-label="Close the sidebar"
              className="flex-1 bg-veil"
              onClick={() => setOpen(false)}
            />
          )}
        </div>
      )}
    </div>
  );
}

/** The bar at the top of each main view. */
export function ViewHeader({ children }: { children?: ReactNode }): ReactNode {
  const { open, setOpen } = usePane('sidebar');
  return (
    <header className="row h-11.5 flex-none border-b px-3">
      <IconButton
        icon={PanelLeft}
        label="Sidebar"
        aria-expanded={open}
        shortcut={shortcutLabel('toggle-sidebar')}
        onClick={() => setOpen(!open)}
      />
      {children}
    </header>
  );
}
