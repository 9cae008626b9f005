import { limits } from '../../shared/limits.ts';
import { storedTime } from '../db/time.ts';
import { readCheckout } from '../git/checkout.ts';
import { readDifference, readPatch } from '../git/diff.ts';
import { keepSnapshot, readFiles } from '../git/snapshot.ts';
import { readOwnWork, refsOf } from '../sessions/own-work.ts';
import type { Report } from '../sessions/report.ts';
import type { SessionChanges } from '../sessions/store.ts';
import type { TurnWork } from '../turns/record.ts';
import { lastMarker } from '../turns/store.ts';
import type { Conversation } from './store.ts';

/** The agent does not wait for Crystal, so the files speak only for a moment that has just been. */
const START_WITHIN_MS = 2000;
const END_WITHIN_MS = 10_000;

export type Start = Pick<Conversation, 'start_snapshot' | 'start_head' | 'start_at'>;

export const NO_START: Start = { start_snapshot: null, start_head: null, start_at: null };

export interface End {
  markerId: number;
  work: TurnWork;
  changes: SessionChanges;
}

/** A turn is worth having without its diff. */
const orNothing = <Result>({ deps, id }: Report, taking: Promise<Result>): Promise<Result | null> =>
  taking.catch((error) => {
    deps.log.warn({ err: error, session: id }, "an outside session's files could not be read");
    return null;
  });

/** The files as a prompt that was sent at that time found them. */
export async function snapshotStart(report: Report, at: Date): Promise<Start> {
  async function take(): Promise<Start | null> {
    const checkout = await readCheckout(report.deps.git.at((await report.row()).worktree_path));
    if (!checkout) return null;
    const { tree } = await readFiles(checkout);
    const start_snapshot = await keepSnapshot(checkout, tree, `${refsOf(report.id)}${at.getTime()}-start`);
    return { start_snapshot, start_head: checkout.head, start_at: storedTime(at) };
  }
  return (Date.now() - at.getTime() < START_WITHIN_MS && (await orNothing(report, take()))) || NO_START;
}

/** What the open turn has done to the files, given that it ended at that time. */
export async function snapshotEnd(report: Report, at: Date): Promise<End | null> {
  async function take(): Promise<End | null> {
    const marker = await report.deps.db.read((reader) => lastMarker(reader, report.id));
    if (marker?.outcome !== null || !marker.startSnapshot) return null;
    const row = await report.row();
    const checkout = await readCheckout(report.deps.git.at(row.worktree_path));
    if (!checkout) return null;
    const { git, head, branch } = checkout;
    const range = { from: marker.startSnapshot, to: (await readFiles(checkout)).tree };
    const [snapshot, difference, { patch }, { totals }] = await Promise.all([
      keepSnapshot(checkout, range.to, `${refsOf(row.id)}${marker.id}-end`),
      readDifference(git, range),
      readPatch(git, range, { maxBytes: limits.storedPatchBytes }),
      readOwnWork(report.deps, git, row, { head, to: range.to }),
    ]);
    return {
      markerId: marker.id,
      work: { snapshot, head, branch, difference, patch, commitMessage: null },
      changes: { ...totals, head_branch: branch, last_snapshot: snapshot },
    };
  }
  return Date.now() - at.getTime() < END_WITHIN_MS ? orNothing(report, take()) : null;
}
