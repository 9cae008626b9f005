import type { Session } from '../../../shared/api/sessions.ts';
import { isWorking, needsUser } from '../sessions/status.tsx';

export const lastActive = (session: Session): number => Date.parse(session.lastActivity ?? session.createdAt);

const hasWork = ({ additions, deletions, ahead, merged }: Session): boolean =>
  !merged && additions + deletions + ahead > 0;

function placeOf(session: Session): 'waiting' | 'running' | 'review' | 'quiet' {
  if (needsUser(session)) return 'waiting';
  if (isWorking(session)) return 'running';
  return session.attention === 'unread' || hasWork(session) ? 'review' : 'quiet';
}

const firstIf = (test: (session: Session) => boolean) => (a: Session, b: Session) => Number(test(b)) - Number(test(a));
const byStart = (a: Session, b: Session): number => Date.parse(a.createdAt) - Date.parse(b.createdAt);

/** Each session is in one list at most. Whoever has waited longest comes first, so a new card moves no other. */
export function sortOut(sessions: Iterable<Session>): Record<'waiting' | 'running' | 'review', Session[]> {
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
