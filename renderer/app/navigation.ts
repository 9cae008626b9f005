import { useMediaQuery } from '@base-ui/react/unstable-use-media-query';
import { createStore, useStore } from 'zustand';
import { attempt } from '../ui/toasts.tsx';
import { type Computer, perComputer, useComputer, useUiState } from './client/computer.ts';

type View = { kind: 'new-session' } | { kind: 'session'; id: string } | { kind: 'archived' };
type OpenDialog = { kind: 'add-project' } | { kind: 'settings' } | { kind: 'project-settings'; id: number };
export type Pane = 'sidebar' | 'changes';

interface Passing {
  dialog: OpenDialog | null;
  /** In a narrow window, the one side pane that is laid over the rest. */
  overlay: Pane | null;
  /** Counts requests to put the cursor in the composer. */
  focusRequests: number;
}

const passingOf = perComputer(() => createStore<Passing>(() => ({ dialog: null, overlay: null, focusRequests: 0 })));
const firstView: View = { kind: 'new-session' };

export const useView = (): View => useUiState<View>('view', firstView)[0];
export const usePassing = <Value>(select: (passing: Passing) => Value): Value =>
  useStore(passingOf(useComputer()), select);

export function focusComposer(computer: Computer): void {
  passingOf(computer).setState(({ focusRequests }) => ({ focusRequests: focusRequests + 1 }));
}

export function show(computer: Computer, view: View): void {
  computer.uiState.set('view', view);
  passingOf(computer).setState({ overlay: null });
  focusComposer(computer);
}

function activate(computer: Computer, id: number | undefined): void {
  const { projects } = computer.workspace.getState();
  if (id === undefined || projects.some((project) => project.id === id && project.active)) return;
  computer.workspace.setState({ projects: projects.map((project) => ({ ...project, active: project.id === id })) });
  if (computer.status.getState() === 'connected') attempt(computer.call('projects.activate', { id }));
}

export function showSession(computer: Computer, id: string): void {
  activate(computer, computer.workspace.getState().sessions.get(id)?.projectId);
  show(computer, { kind: 'session', id });
}

export function showNewSession(computer: Computer, projectId?: number): void {
  activate(computer, projectId);
  show(computer, firstView);
}

/** For a session that is going away: moves on only if it is the one in view. */
export function leaveSession(computer: Computer, id: string): void {
  const view = computer.uiState.get<View>('view', firstView);
  if (view.kind === 'session' && view.id === id) showNewSession(computer);
}

export function showDialog(computer: Computer, dialog: OpenDialog | null): void {
  passingOf(computer).setState({ dialog });
}

interface PaneControl {
  open: boolean;
  /** There is no room beside the conversation, so the pane lies over it. */
  narrow: boolean;
  setOpen(open: boolean): void;
}

export function usePane(pane: Pane): PaneControl {
  const computer = useComputer();
  const narrow = useMediaQuery('(max-width: 879px)', { noSsr: true });
  const [open, setOpen] = useUiState(`pane.${pane}.open`, true);
  const overlaid = usePassing(({ overlay }) => overlay === pane);
  if (!narrow) return { open, narrow, setOpen };
  return {
    open: overlaid,
    narrow,
    setOpen: (wanted) => passingOf(computer).setState({ overlay: wanted ? pane : null }),
  };
}
