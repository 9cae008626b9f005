import { setTimeout as sleep } from 'node:timers/promises';
import { diskFull, isDiskFull, lacksRoom } from '../lib/disk-full.ts';
import type { Report } from './report.ts';

const LOOK_EVERY_MS = 500;

/** Git does not always say why it could not write, so the disks are looked at too. */
export async function failedForRoom(report: Report, error: unknown): Promise<boolean> {
  if (isDiskFull(error)) return true;
  const { home, projects } = report.deps;
  const row = await report.row();
  return lacksRoom(home.root, row.worktree_path, (await projects.get(row.project_id)).path);
}

/** Tries `work` until the disk has room for it. Only quitting or deleting gives up, with `disk_full`. */
export async function withRoom<Result>(report: Report, work: () => Promise<Result>): Promise<Result> {
  const { db } = report.deps;
  for (let waited = false; ; waited = true) {
    try {
      const result = await work();
      if (waited) report.showProgress(null);
      return result;
    } catch (error) {
      if (!(await failedForRoom(report, error))) {
        report.showProgress(null);
        throw error;
      }
    }
    db.troubled.emit();
    report.showProgress('The disk is full. This turn is stored as soon as there is room');
    do {
      await sleep(LOOK_EVERY_MS);
      // Deleting this very session may be how the user makes room.
      const { closing_for: closing } = await report.row();
      if (db.patience.aborted || (closing && closing !== 'archive')) throw diskFull();
    } while (await failedForRoom(report, null));
  }
}
