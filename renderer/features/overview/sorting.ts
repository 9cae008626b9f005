import type { ListedSession } from '../../../shared/api/workspace.ts';
import { isWorking, needsUser } from '../sessions/status.tsx';

export const lastActive = (session: ListedSession): number => Date.parse(session.lastActivity ?? session.createdAt);

const hasWork = ({ additions, deletions, ahead }: ListedSession): boolean => additions + deletions + ahead > 0;

function placeOf(session: ListedSession): 'waiting' | 'running' | 'review' | 'quiet' {
  if (needsUser(session)) return 'waiting';
  if (isWorking(session)) return 'running';
  if (session.merged) return 'quiet';
  return session.attention === 'unread' || hasWork(session) ? 'review' : 'quiet';
}

const firstIf = (test: (session: ListedSession) => boolean) => (a: ListedSession, b: ListedSession) =>
  Number(test(b)) - Number(test(a));
const byStart = (a: ListedSession, b: ListedSession): number => Date.parse(a.createdAt) - Date.parse(b.createdAt);

/** Each session is in one list at most. Whoever has waited longest comes first, so a new card moves no other. */
export function sortOut(sessions: Iterable<ListedSession>): Record<'waiting' | 'running' | 'review', ListedSession[]> {
  const { waiting = [], running = [], review = [] } = Object.groupBy(sessions, placeOf);
  return {
    waiting: waiting.sort(
      (a, b) => firstIf(({ attention }) => attention !== 'failed')(a, b) || lastActive(a) - lastActive(b),
    ),
    running: running.sort(byStart),
    review: review.sort(
      (a, b) => firstIf(({ attention }) => attention === 'unread')(a, b) || lastActive(b) - lastActive(a),
    ),
  };
}
