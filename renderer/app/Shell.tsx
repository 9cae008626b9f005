import { lazy, type ReactNode, Suspense, useLayoutEffect } from 'react';
import { useStore } from 'zustand';
import { AddProjectDialog } from '../features/projects/AddProjectDialog.tsx';
import { ProjectSettingsDialog } from '../features/projects/ProjectSettingsDialog.tsx';
import { ArchivedView } from '../features/sessions/ArchivedView.tsx';
import { NewSessionView } from '../features/sessions/new/NewSessionView.tsx';
import { Sidebar } from '../features/sessions/sidebar/Sidebar.tsx';
import { useSessionCommands } from '../features/sessions/sidebar/useSessionCommands.ts';
import { SettingsDialog } from '../features/settings/SettingsDialog.tsx';
import { Welcome } from '../features/system/Welcome.tsx';
import { Boundary } from '../ui/Boundary.tsx';
import { useComputer, useWorkspace } from './client/computer.ts';
import { useCommand } from './commands.ts';
import { showDialog, showNewSession, usePane, usePassing, useView } from './navigation.ts';
import { WithPane } from './panes.tsx';
import { DisconnectedBar, StatusBar } from './StatusBar.tsx';

// Fetched at once, beside the first paint: it must not be missing when the core goes away.
const sessionModule = import('../features/sessions/SessionView.tsx');
const SessionView = lazy(async () => ({ default: (await sessionModule).SessionView }));

function MainView(): ReactNode {
  const view = useView();
  const project = useWorkspace(({ projects }) => projects.find(({ active }) => active) ?? projects[0]);
  if (!project) return <Welcome />;
  if (view.kind === 'archived') return <ArchivedView />;
  if (view.kind !== 'session') return <NewSessionView key={project.id} project={project} />;
  return (
    <Boundary key={view.id} what="This session">
      <Suspense>
        <SessionView id={view.id} />
      </Suspense>
    </Boundary>
  );
}

function Dialogs(): ReactNode {
  const computer = useComputer();
  const dialog = usePassing((passing) => passing.dialog);
  const close = (): void => showDialog(computer, null);
  if (dialog?.kind === 'add-project') return <AddProjectDialog onClose={close} />;
  if (dialog?.kind === 'settings') return <SettingsDialog onClose={close} />;
  return dialog && <ProjectSettingsDialog id={dialog.id} onClose={close} />;
}

export function Shell(): ReactNode {
  const computer = useComputer();
  const sidebar = usePane('sidebar');
  const theme = useStore(computer.settings, (settings) => settings.theme);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  useCommand('new-session', () => showNewSession(computer));
  useCommand('add-project', () => showDialog(computer, { kind: 'add-project' }));
  useCommand('settings', () => showDialog(computer, { kind: 'settings' }));
  useCommand('toggle-sidebar', () => sidebar.setOpen(!sidebar.open));
  useSessionCommands();

  return (
    <div className="flex h-full flex-col">
      <DisconnectedBar />
      <div className="min-h-0 flex-1">
        <WithPane pane="sidebar" content={<Sidebar />}>
          <MainView />
        </WithPane>
      </div>
      <StatusBar />
      <Dialogs />
    </div>
  );
}
