import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import type { Transaction } from '../db/database.ts';
import { storedTime } from '../db/time.ts';
import { contains } from '../git/history.ts';
import { undoHalfMove } from '../git/move-branch.ts';
import { setRef } from '../git/refs.ts';
import { parseJson } from '../lib/text.ts';
import type { SessionDeps } from '../sessions/deps.ts';
import { refsOf } from '../sessions/own-work.ts';
import { type SessionRow, updateSession } from '../sessions/store.ts';
import { worktreesFolder } from '../worktrees/folder.ts';
import { changeEntry } from './queue-store.ts';
import { Scratch } from './scratch.ts';

const StoredMove = z.object({
  branch: z.string(),
  from: z.string().nullable(),
  to: z.string(),
  /** The snapshot that is being merged. */
  work: z.string(),
  queued: z.boolean(),
});
export type StoredMove = z.infer<typeof StoredMove>;

interface AttemptRow {
  id: string;
  session_id: string;
  repository: string;
  worktree_path: string;
  move: string | null;
}

export const mergedWorkRef = (sessionId: string): string => `${refsOf(sessionId)}merged`;

export const recordMerge = (tx: Transaction, sessionId: string, work: string, commit: string): void =>
  updateSession(tx, sessionId, {
    merged_work: work,
    merged_commit: commit,
    merged_at: storedTime(),
    merge_error: null,
  });

/** One try at a merge. Each step is stored before it is taken, so that the next start can tell what became of it. */
export class Attempt {
  readonly scratch: Scratch;
  readonly #deps: SessionDeps;
  readonly #row: AttemptRow;

  constructor(deps: SessionDeps, row: AttemptRow) {
    this.#deps = deps;
    this.#row = row;
    this.scratch = new Scratch(deps, row.repository, row.worktree_path);
  }

  /** Its worktree goes beside the sessions' own, where the same relative paths work. */
  static async begin(deps: SessionDeps, session: SessionRow): Promise<Attempt> {
    const project = await deps.projects.get(session.project_id);
    const folder = await worktreesFolder(project, { worktrees: deps.home.worktrees, userHome: deps.userHome });
    const id = randomUUID();
    const worktree_path = join(folder, `crystal_merge_${id.slice(0, 8)}`);
    const row = { id, session_id: session.id, repository: project.path, worktree_path, move: null };
    await deps.db.write((tx) => tx.insert('merge_attempts', row));
    return new Attempt(deps, row);
  }

  /** Settles and clears away those that a crash left. Gives the sessions that they were for. */
  static async recover(deps: SessionDeps): Promise<string[]> {
    const sessionIds: string[] = [];
    for (const row of await deps.db.read((reader) => reader.all<AttemptRow>('SELECT * FROM merge_attempts'))) {
      const attempt = new Attempt(deps, row);
      const git = deps.git.at(row.repository);
      const { data: move } = StoredMove.safeParse(parseJson(row.move));
      try {
        if (move && (await contains(git, `refs/heads/${move.branch}`, move.to))) await attempt.landed(move);
        else if (move) await undoHalfMove(git, move);
        sessionIds.push(row.session_id);
      } catch (error) {
        deps.log.warn({ err: error, session: row.session_id }, 'an interrupted merge could not be settled');
      }
      await attempt.end();
    }
    return sessionIds;
  }

  async aboutTo(move: StoredMove): Promise<void> {
    const stored = { move: JSON.stringify(move) };
    await this.#deps.db.write((tx) => tx.update('merge_attempts', this.#row.id, stored), { durable: true });
  }

  async landed({ work, to, queued }: StoredMove): Promise<void> {
    const { id, session_id: sessionId, repository } = this.#row;
    await setRef(this.#deps.git.at(repository), mergedWorkRef(sessionId), work);
    await this.#deps.db.write((tx) => {
      recordMerge(tx, sessionId, work, to);
      if (queued) changeEntry(tx, sessionId, { state: 'landed', landed_commit: to, reason: null, failure_code: null });
      tx.update('merge_attempts', id, { move: null });
    });
  }

  /** A worktree that cannot be removed now is tried again at the next start. */
  async end(): Promise<void> {
    const { db, log } = this.#deps;
    const { id } = this.#row;
    await db.write((tx) => tx.update('merge_attempts', id, { move: null }));
    await this.scratch.remove().then(
      () => db.write((tx) => tx.run('DELETE FROM merge_attempts WHERE id = ?', id)),
      (error) => log.warn({ err: error, path: this.#row.worktree_path }, 'a scratch worktree could not be removed'),
    );
  }
}
