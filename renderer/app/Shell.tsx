import { lazy, type ReactNode, Suspense, useLayoutEffect } from 'react';
import { useStore } from 'zustand';
import { Outside } from '../features/headless/Outside.tsx';
import { Merging } from '../features/landing/Merging.tsx';
import { useNotifications } from '../features/notifications/useNotifications.ts';
import { useVisit } from '../features/overview/absence.ts';
import { SearchView } from '../features/search/SearchView.tsx';
import { ArchivedView } from '../features/sessions/ArchivedView.tsx';
import { NewSessionView } from '../features/sessions/new/NewSessionView.tsx';
import { Organising } from '../features/sessions/sidebar/Organising.tsx';
import { Sidebar } from '../features/sessions/sidebar/Sidebar.tsx';
import { StoreTrouble } from '../features/storage/StoreHealth.tsx';
import { Welcome } from '../features/system/Welcome.tsx';
import { Boundary } from '../ui/Boundary.tsx';
import { useComputer, useWorkspace } from './client/computer.ts';
import { Dialogs } from './Dialogs.tsx';
import { useView } from './navigation.ts';
import { WithPane } from './panes.tsx';
import { DisconnectedBar, StatusBar } from './StatusBar.tsx';
import { useWindowCommands } from './useWindowCommands.ts';

// Fetched at once, beside the first paint: they must not be missing when the core goes away.
const sessionModule = import('../features/sessions/SessionView.tsx');
const overviewModule = import('../features/overview/OverviewView.tsx');
const OverviewView = lazy(async () => ({ default: (await overviewModule).OverviewView }));
const AttemptsView = lazy(async () => ({
  default: (await import('../features/attempts/AttemptsView.tsx')).AttemptsView,
}));
const SessionView = lazy(async () => ({ default: (await sessionModule).SessionView }));

function MainView(): ReactNode {
  const view = useView();
  const project = useWorkspace(({ projects }) => projects.find(({ active }) => active) ?? projects[0]);
  if (!project) return <Welcome />;
  if (view.kind === 'archived') return <ArchivedView />;
  if (view.kind === 'overview') {
    return (
      <Boundary what="The overview">
        <Suspense>
          <OverviewView />
        </Suspense>
      </Boundary>
    );
  }
  if (view.kind === 'search') {
    return (
      <Boundary what="The search">
        <SearchView />
      </Boundary>
    );
  }
  if (view.kind === 'attempts') {
    return (
      <Boundary key={view.id} what="The comparison">
        <Suspense>
          <AttemptsView id={view.id} />
        </Suspense>
      </Boundary>
    );
  }
  if (view.kind !== 'session') return <NewSessionView key={project.id} project={project} />;
  return (
    <Boundary key={view.id} what="This session">
      <Suspense>
        <SessionView id={view.id} />
      </Suspense>
    </Boundary>
  );
}

/** Apart from the shell, so that what these follow draws nothing again. */
function Background(): null {
  useWindowCommands();
  useNotifications();
  useVisit();
  return null;
}

export function Shell(): ReactNode {
  const computer = useComputer();
  const theme = useStore(computer.settings, (settings) => settings.theme);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  return (
    <div className="flex h-full flex-col">
      <Background />
      <DisconnectedBar />
      <StoreTrouble />
      <div className="min-h-0 flex-1">
        <WithPane pane="sidebar" content={<Sidebar />}>
          <MainView />
        </WithPane>
      </div>
      <StatusBar />
      <Organising />
      <Merging />
      <Outside />
      <Dialogs />
    </div>
  );
}
