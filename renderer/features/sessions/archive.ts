import type { Session } from '../../../shared/api/sessions.ts';
import type { Computer } from '../../app/client/computer.ts';
import { leaveSession, showSession } from '../../app/navigation.ts';
import { attempt, toast } from '../../ui/toasts.tsx';

export async function restoreSession(computer: Computer, id: string): Promise<void> {
  await computer.call('sessions.restore', { id });
  showSession(computer, id);
}

export async function archiveSession(computer: Computer, { id, name }: Session): Promise<void> {
  await computer.call('sessions.archive', { id });
  leaveSession(computer, id);
  toast(`Archived “${name}”.`, { label: 'Undo', run: () => attempt(restoreSession(computer, id)) });
}
