import type { Session } from '../../../../shared/api/sessions.ts';
import { type Computer, useComputer } from '../../../app/client/computer.ts';
import { useCommand } from '../../../app/commands.ts';
import { showSession, useView } from '../../../app/navigation.ts';
import { needsUser } from '../status.tsx';

/** Opens the next wanted session in the sidebar's order, going round at the ends. */
export function stepToSession(
  computer: Computer,
  from: string | null,
  direction: 1 | -1,
  wanted: (session: Session) => boolean = () => true,
): void {
  const { projects, order, sessions } = computer.workspace.getState();
  const all = projects.flatMap(({ id }) => order.get(id) ?? []).flatMap((id) => sessions.get(id) ?? []);
  if (direction < 0) all.reverse();
  const after = all.findIndex(({ id }) => id === from) + 1;
  const next = [...all.slice(after), ...all.slice(0, after)].find(wanted);
  if (next) showSession(computer, next.id);
}

export function useSelectedSessionId(): string | null {
  const view = useView();
  return view.kind === 'session' ? view.id : null;
}

export function useSessionCommands(): void {
  const computer = useComputer();
  const selected = useSelectedSessionId();
  useCommand('previous-session', () => stepToSession(computer, selected, -1));
  useCommand('next-session', () => stepToSession(computer, selected, 1));
  useCommand('next-waiting', () => stepToSession(computer, selected, 1, needsUser));
}
