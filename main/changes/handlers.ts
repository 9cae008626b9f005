import type { Changes, changesApi, Range } from '../../shared/api/changes.ts';
import { limits } from '../../shared/limits.ts';
import type { Handlers } from '../api/handlers.ts';
import { type Checkout, readCheckout } from '../git/checkout.ts';
import { type Difference, readDifference, readPatch } from '../git/diff.ts';
import type { Git } from '../git/runner.ts';
import { headOfSnapshot, readFiles } from '../git/snapshot.ts';
import { openProject } from '../projects/repository.ts';
import { readOwnWork } from '../sessions/own-work.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { SessionRow } from '../sessions/store.ts';

const NOTHING: Changes = { range: null, files: [], fileCount: 0, additions: 0, deletions: 0 };

const toChanges = (range: Range, { files, additions, deletions }: Difference): Changes => ({
  range,
  files: files.slice(0, limits.changedFiles),
  fileCount: files.length,
  additions,
  deletions,
});

export function changeHandlers(sessions: Sessions): Handlers<typeof changesApi> {
  const { git, projects, store, turns } = sessions.deps;

  /** Snapshots are in the repository, so they can be read with the worktree archived or gone. */
  const repositoryOf = async (row: SessionRow): Promise<Git> =>
    (await openProject(git, await projects.get(row.project_id))).git;

  const checkoutOf = async (row: SessionRow): Promise<Checkout | null> =>
    row.archived || row.setup_step === 'worktree' ? null : readCheckout(git.at(row.worktree_path));

  async function ofTurn(row: SessionRow, number: number): Promise<Changes> {
    const { startSnapshot: from, endSnapshot, outcome } = await turns.get(row.id, number);
    const running = outcome === null && (await checkoutOf(row));
    const to = running ? (await readFiles(running)).tree : endSnapshot;
    return from && to ? toChanges({ from, to }, await readDifference(await repositoryOf(row), { from, to })) : NOTHING;
  }

  async function ofSession(row: SessionRow): Promise<Changes> {
    const checkout = await checkoutOf(row);
    if (!checkout) {
      if (!row.last_snapshot) return NOTHING;
      const repository = await repositoryOf(row);
      const head = await headOfSnapshot(repository, row.last_snapshot);
      const { range, difference } = await readOwnWork({ turns }, repository, row, { head, to: row.last_snapshot });
      return toChanges(range, difference);
    }
    const { tree } = await readFiles(checkout);
    const { range, difference, totals } = await readOwnWork({ turns }, checkout.git, row, {
      head: checkout.head,
      to: tree,
    });
    // Having looked, keep the sidebar and the header true: the user may have edited, committed or switched by hand.
    const seen = { ...totals, head_branch: checkout.branch };
    const now = await store.get(row.id);
    const outdated = Object.entries(seen).some(([column, value]) => now[column as keyof SessionRow] !== value);
    if (outdated && now.last_snapshot === row.last_snapshot) await (await sessions.runner(row.id)).report.update(seen);
    return toChanges(range, difference);
  }

  return {
    async list({ sessionId, turn }) {
      const row = await store.get(sessionId);
      return turn === undefined ? ofSession(row) : ofTurn(row, turn);
    },

    async patch({ sessionId, range, file, large }) {
      const paths = file ? [file.path, file.oldPath ?? []].flat() : [];
      const maxBytes = file && !large ? limits.filePatchBytes : limits.patchBytes;
      const { path } = await projects.get((await store.get(sessionId)).project_id);
      return readPatch(git.at(path), range, { paths, maxBytes });
    },
  };
}
