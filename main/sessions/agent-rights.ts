// What a program inside a session may do to other sessions. An agent outside Crystal has an id that no session has.
import type { PermissionMode } from '../../shared/api/common.ts';
import { limits } from '../../shared/limits.ts';
import { Refusal } from '../../shared/refusal.ts';
import { storedTime } from '../db/time.ts';
import type { SessionDeps } from './deps.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

async function asksFirst({ store }: SessionDeps, callerId: string | null): Promise<boolean> {
  return callerId !== null && (await store.get(callerId).catch(() => null))?.permission_mode !== 'ignore';
}

const mustAsk = (what: string): Refusal =>
  new Refusal('user_only', `An agent that must ask for approval cannot ${what} that need not. Ask the user to.`);

/** A session started from inside another may do no more unasked than that one may. */
export async function permissionModeFor(
  deps: SessionDeps,
  { asked, usual, callerId }: { asked: PermissionMode | undefined; usual: PermissionMode; callerId: string | null },
): Promise<PermissionMode> {
  if (!(await asksFirst(deps, callerId))) return asked ?? usual;
  if (asked === 'ignore') throw mustAsk('start a session');
  return 'approve';
}

/** Otherwise it could have another session do what it would have to ask for. */
export async function checkMayInstruct(deps: SessionDeps, callerId: string | null, id: string): Promise<void> {
  if (!(await asksFirst(deps, callerId))) return;
  if ((await deps.store.get(id)).permission_mode === 'ignore') throw mustAsk('instruct a session');
}

/** Whose allowance a new session comes out of. Sessions that an agent started share it, or they could multiply. */
export async function starterFor({ db }: SessionDeps, callerId: string | null): Promise<string | null> {
  if (callerId === null) return null;
  return db.read((reader) => {
    const own = reader.get<{ started_by: string | null }>('SELECT started_by FROM sessions WHERE id = ?', callerId);
    const starter = own?.started_by ?? callerId;
    const since = storedTime(new Date(Date.now() - DAY_MS));
    const started = reader.all('SELECT 1 FROM sessions WHERE started_by = ? AND created_at > ?', starter, since);
    if (started.length < limits.sessionsByAgentPerDay) return starter;
    throw new Refusal(
      'too_many_sessions',
      `An agent and those it starts can start ${limits.sessionsByAgentPerDay} sessions in a day, and have. ` +
        'Send the work to one of them, or ask the user to start more.',
    );
  });
}
