import type { ListedSession } from '../../../../shared/api/workspace.ts';
import type { Computer } from '../../../app/client/computer.ts';
import { ancestorsOf } from '../../../app/client/tree.ts';
import { sessionsInOrder } from '../../../app/client/workspace.ts';
import { showSession } from '../../../app/navigation.ts';
import { toast } from '../../../ui/toasts.tsx';
import { sessionInView } from '../in-view.ts';
import { needsUser } from '../status.tsx';
import { compileFilter } from './filter.ts';
import { isFiltering, sidebarOf } from './state.ts';

/** The next wanted session in the sidebar's order, going round at the ends. */
function nextSession(
  computer: Computer,
  direction: 1 | -1,
  wanted: (session: ListedSession) => boolean,
): ListedSession | undefined {
  const all = sessionsInOrder(computer.workspace.getState());
  if (direction < 0) all.reverse();
  const from = sessionInView(computer);
  const after = all.findIndex(({ id }) => id === from) + 1;
  return [...all.slice(after), ...all.slice(0, after)].find(wanted);
}

/** Goes to the next row of a session that can be seen. */
export function stepToSession(computer: Computer, direction: 1 | -1): void {
  const workspace = computer.workspace.getState();
  const { filter, collapsed, collapsedInFilter } = sidebarOf(computer).getState();
  const tests = isFiltering(filter) ? compileFilter(filter, workspace) : null;
  const closed = tests ? collapsedInFilter : collapsed;
  const next = nextSession(computer, direction, (session) => {
    const node = workspace.tree.sessions.get(session.id);
    return Boolean(node && (!tests || tests.session(session)) && !ancestorsOf(node).some(({ key }) => closed.has(key)));
  });
  if (next) showSession(computer, next.id);
}

/** No closed row or filter hides a session that waits. */
export function goToWaiting(computer: Computer): void {
  const next = nextSession(computer, 1, needsUser);
  if (next) showSession(computer, next.id);
  else toast('No session needs you.', undefined, { id: 'none-waiting' });
}
