import type { SessionStatus } from '../../shared/api/sessions.ts';
import { storedTime } from '../db/time.ts';
import type { Wait } from './admission.ts';
import type { Life } from './life.ts';
import { hasDue } from './queue.ts';
import type { Report } from './report.ts';
import { isAtWork, type SessionChanges, type SessionRow } from './store.ts';

interface Resting {
  life: Life;
  wait: Wait | null;
  /** More has been asked of it meanwhile. */
  looksAgain(): boolean;
}

/** Nothing is running or about to, so the row must say why. */
export async function rest(report: Report, { life, wait, looksAgain }: Resting): Promise<void> {
  const { db, transcript, turns } = report.deps;
  await transcript.flush();
  const row = await report.row();
  // Quitting cut nothing short here, so the wait goes on at the next start.
  if (life.stoppedAs === 'interrupted' && row.waits_for !== null) return;
  const [last] = await turns.summaries(report.id, undefined, 1);
  const due = await db.read((reader) => hasDue(reader, report.id));
  const waits = life.paused ? null : wait;

  function status(): SessionStatus {
    if (waits && (waits.for !== 'time' || !last)) return 'pending';
    if (!isAtWork(row) || (looksAgain() && !life.paused)) return row.status;
    return last?.outcome === 'completed' && !due ? 'completed' : 'stopped';
  }
  const changes = {
    queue_paused: life.paused ? 1 : 0,
    status: status(),
    waits_for: waits?.for ?? null,
    waits_until: waits?.until ? storedTime(new Date(waits.until)) : null,
  } satisfies SessionChanges;
  if (Object.entries(changes).some(([key, value]) => row[key as keyof SessionRow] !== value))
    await report.update(changes);
}
